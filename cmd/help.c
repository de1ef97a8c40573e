/* Help text, drawn from the command and option tables. */
#include "cmd/command.h"
#include "report/comparison/wording.h"
#include "report/draw/outline.h"
#include "results/read/format.h"

void help_command(struct buffer *out, const struct command *command)
{
    SCOPED(arena) arena = {0};
    struct strlist forms = {0};
    strlist_split(&forms, &arena, command->usage, "\n");
    buffer_printf(out, "sweepdiff %s: %s\n\n", command->name,
                  command->summary ? command->summary : "for sweepdiff's own use");
    for (size_t i = 0; i < forms.count; i++)
        buffer_printf(out, "%-6s sweepdiff %s\n", i ? "" : "usage:", forms.items[i]);

    for (const struct option_group *const *group = command->groups; *group; group++) {
        struct grid grid = outline_facts(&arena);
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            wording_add_fact(
                &grid,
                arena_printf(&arena, "%s--%s%s%s",
                             option->letter ? arena_printf(&arena, "-%c, ", option->letter) : "",
                             option->name, option->value_name ? " " : "",
                             option->value_name ? option->value_name : ""),
                option->help);
        buffer_printf(out, "\n%s:\n", (*group)->title);
        grid_draw_terminal(out, &grid, false);
    }
    for (const struct option_group *const *group = command->groups; *group; group++)
        if (*group == &options_reading)
            buffer_printf(out, "\n%s\n", format_summary(&arena));
    if (command->details)
        buffer_printf(out, "\n%s\n", command->details);
}

void help_overview(struct buffer *out)
{
    SCOPED(arena) arena = {0};
    struct grid grid = outline_facts(&arena);
    for (const struct command *const *command = all_commands; *command; command++)
        if ((*command)->summary)
            wording_add_fact(&grid, (*command)->name, (*command)->summary);
    buffer_puts(out,
                "sweepdiff: did this change make it slower, where, and which commit did it?\n\n"
                "usage: sweepdiff <command> [options]\n"
                "       sweepdiff <arch> <test> [options]    the same as compare\n"
                "       sweepdiff --version\n\n");
    grid_draw_terminal(out, &grid, false);
    buffer_puts(out, "\nNew here? Run 'sweepdiff demo'. 'sweepdiff <command> --help' lists the "
                     "options.\nExit status: 0 no regression, 1 a regression, 2 no verdict.\n");
}
