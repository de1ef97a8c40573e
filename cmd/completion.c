#include "cmd/generate.h"

#include <string.h>

#include "base/text.h"
#include "measure/catalog.h"

static const char *arch_words(struct arena *arena)
{
    struct strlist archs = {0};
    strlist_split(&archs, arena, DRIVER_ARCHS, ",");
    return text_shell_word(arena, strlist_join(&archs, arena, " "));
}

typedef void option_writer(struct buffer *out, struct arena *arena,
                           const struct option_spec *option);

/* A function that sets `first`, `later` and `options` for the command that it is given. */
static void put_grammar(struct buffer *out, struct arena *arena, option_writer *put_option)
{
    buffer_puts(out, "_sweepdiff_grammar() {\n    case $1 in\n");
    for (const struct command *const *each = all_commands; *each; each++) {
        const struct command *command = *each;
        if (!command->summary)
            continue;
        buffer_printf(out, "    %s)\n        first=%s\n        later=%s\n        options=(\n",
                      command->name, text_shell_word(arena, grammar_words(arena, command, true)),
                      text_shell_word(arena, grammar_words(arena, command, false)));
        for (const struct option_group *const *group = command->groups; *group; group++)
            for (const struct option_spec *option = (*group)->options; option->name; option++)
                put_option(out, arena, option);
        put_option(out, arena, &option_help);
        buffer_puts(out, "        )\n        ;;\n");
    }
    buffer_puts(out, "    esac\n}\n");
}

static void put_item(struct buffer *out, struct arena *arena, const char *item)
{
    buffer_printf(out, "            %s\n", text_shell_word(arena, item));
}

/* A function that sets `commands` and `archs`. */
static void put_commands(struct buffer *out, struct arena *arena, bool described)
{
    buffer_printf(out, "_sweepdiff_commands() {\n    archs=%s\n    commands=(\n",
                  arch_words(arena));
    for (const struct command *const *each = all_commands; *each; each++) {
        const struct command *command = *each;
        if (command->summary)
            put_item(out, arena,
                     described ? arena_printf(arena, "%s:%s", command->name, command->summary)
                               : command->name);
    }
    buffer_puts(out, "    )\n}\n\n");
}

/* "--name" for a switch, else "--name=OFFERS". */
static void put_bash_option(struct buffer *out, struct arena *arena,
                            const struct option_spec *option)
{
    const char *value =
        option->value_name ? arena_printf(arena, "=%s", grammar_value(arena, option)) : "";
    put_item(out, arena, arena_printf(arena, "--%s%s", option->name, value));
    if (option->letter)
        put_item(out, arena, arena_printf(arena, "-%c%s", option->letter, value));
}

void completion_bash(struct buffer *out, struct arena *arena)
{
    put_commands(out, arena, false);
    put_grammar(out, arena, put_bash_option);
}

static const char *zsh_escape(struct arena *arena, const char *text)
{
    struct buffer escaped = {0};
    for (; *text; text++) {
        if (strchr("\\[]:", *text))
            buffer_putc(&escaped, '\\');
        buffer_putc(&escaped, *text);
    }
    return buffer_finish(&escaped, arena);
}

/* A specification for _arguments. Any option that takes a value may be given again. */
static void put_zsh_option(struct buffer *out, struct arena *arena,
                           const struct option_spec *option)
{
    const bool valued = option->value_name;
    const char *rest = arena_printf(arena, "[%s]", zsh_escape(arena, option->help));
    if (valued)
        rest = arena_printf(arena, "%s:%s:{_sweepdiff_offer %s}", rest,
                            zsh_escape(arena, option->value_name), grammar_value(arena, option));
    put_item(out, arena, arena_printf(arena, valued ? "*--%s=%s" : "--%s%s", option->name, rest));
    if (option->letter)
        put_item(out, arena,
                 arena_printf(arena, valued ? "*-%c+%s" : "-%c%s", option->letter, rest));
}

void completion_zsh(struct buffer *out, struct arena *arena)
{
    put_commands(out, arena, true);
    put_grammar(out, arena, put_zsh_option);
}
