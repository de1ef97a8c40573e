/* Not for users: under --on-model, the harness starts this in the place of a card. */
#include "cmd/command.h"
#include "drivers/registry.h"

static int run_card(struct args *args, struct console *console, struct error *err)
{
    (void)console;
    if (args->words.count != 1)
        return usage_error(err, &cmd_card, "a card takes one folder");
    return driver_serve_card(args->words.items[0], err);
}

static const struct option_group *const groups[] = {NULL};

const struct command cmd_card = {
    .name = "card", .usage = "card FOLDER", .groups = groups, .run = run_card};
