#include "cmd/generate.h"

#include <ctype.h>
#include <string.h>

#include "cmd/command.h"

/* Hyphens and quotes are escaped so that what is copied from the page can be typed. */
static const char *roff(struct arena *arena, const char *text)
{
    struct buffer out = {0};
    for (const char *c = text; *c; c++) {
        if (*c == '.' && (c == text || c[-1] == '\n'))
            buffer_puts(&out, "\\&");
        if (*c == '\\')
            buffer_puts(&out, "\\e");
        else if (*c == '-')
            buffer_puts(&out, "\\-");
        else if (*c == '\'')
            buffer_puts(&out, "\\(aq");
        else
            buffer_putc(&out, *c);
    }
    return buffer_finish(&out, arena);
}

/* mandoc wants no line of text over 80 bytes. The page is filled, so a break changes nothing. */
static void put_text(struct buffer *out, struct arena *arena, const char *text)
{
    enum { LONGEST_LINE = 78 };
    struct strlist words = {0};
    strlist_split(&words, arena, text, " \n");
    size_t column = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = roff(arena, words.items[i]);
        const bool fits = column + strlen(word) < LONGEST_LINE;
        buffer_printf(out, "%s%s", !i ? "" : fits ? " " : "\n", word);
        column = (fits ? column + 1 : 0) + strlen(word);
    }
    buffer_putc(out, '\n');
}

static void put_options(struct buffer *out, struct arena *arena, const struct option_group *group)
{
    for (const struct option_spec *option = group->options; option->name; option++) {
        buffer_puts(out, ".TP\n");
        if (option->letter)
            buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
        buffer_printf(out, "\\fB\\-\\-%s\\fR", roff(arena, option->name));
        if (option->value_name)
            buffer_printf(out, " \\fI%s\\fR", roff(arena, option->value_name));
        buffer_putc(out, '\n');
        put_text(out, arena, option->help);
    }
}

/* The names of the commands that have the group. */
static struct strlist users_of(struct arena *arena, const struct option_group *wanted)
{
    struct strlist names = {0};
    for (const struct command *const *command = all_commands; *command; command++)
        for (const struct option_group *const *group = (*command)->groups; *group; group++)
            if (*group == wanted && (*command)->summary)
                strlist_push(&names, arena, (*command)->name);
    return names;
}

static void put_details(struct buffer *out, struct arena *arena, const char *details)
{
    const char *status = strstr(details, "Exit status:");
    if (status != details) {
        buffer_puts(out, ".PP\n");
        put_text(out, arena,
                 status ? arena_strndup(arena, details, (size_t)(status - details)) : details);
    }
    if (status) {
        buffer_puts(out, ".PP\n");
        put_text(out, arena, status);
    }
}

static void put_command(struct buffer *out, struct arena *arena, const struct command *command)
{
    struct strlist forms = {0};
    strlist_split(&forms, arena, command->usage, "\n");
    buffer_printf(out, ".SS %s\n", command->name);
    put_text(out, arena,
             arena_printf(arena, "%c%s.", toupper(command->summary[0]), command->summary + 1));
    for (size_t i = 0; i < forms.count; i++) {
        buffer_puts(out, ".SY sweepdiff\n");
        put_text(out, arena, forms.items[i]);
        /* groff turns hyphenation back on after a synopsis, and would break flags. */
        buffer_puts(out, ".YS\n.nh\n");
    }
    if (command->details)
        put_details(out, arena, command->details);

    struct strlist shared = {0};
    for (const struct option_group *const *group = command->groups; *group; group++) {
        if (users_of(arena, *group).count > 1)
            strlist_push(&shared, arena, (*group)->title);
        else
            put_options(out, arena, *group);
    }
    if (shared.count) {
        buffer_puts(out, ".PP\n");
        put_text(out, arena,
                 arena_printf(arena, "Shared options: %s.", strlist_join(&shared, arena, "; ")));
    }
}

/* The shared groups of which this command is the first user. */
static void put_shared(struct buffer *out, struct arena *arena, const struct command *command)
{
    for (const struct option_group *const *group = command->groups; *group; group++) {
        const struct strlist users = users_of(arena, *group);
        if (users.count < 2 || users.items[0] != command->name)
            continue;
        buffer_printf(out, ".SS %s\n", roff(arena, (*group)->title));
        put_text(out, arena, arena_printf(arena, "For %s.", strlist_join(&users, arena, ", ")));
        put_options(out, arena, *group);
    }
}

void man_sections(struct buffer *out, struct arena *arena)
{
    buffer_puts(out, ".SH COMMANDS\n");
    for (const struct command *const *command = all_commands; *command; command++)
        if ((*command)->summary)
            put_command(out, arena, *command);
    buffer_puts(out, ".SH SHARED OPTIONS\n");
    for (const struct command *const *command = all_commands; *command; command++)
        put_shared(out, arena, *command);
}
