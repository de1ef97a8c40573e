#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "cache/home.h"
#include "cmd/compare.h"
#include "jobs/starter/starter.h"
#include "measure/catalog.h"
#include "report/comparison/json.h"
#include "report/draw/escape.h"

/* The way to call us again: a build that is not installed is not on the PATH. */
static const char *own_name(struct arena *arena)
{
    const char *name = program_invocation_name;
    return strchr(name, '/') ? text_shell_word(arena, fs_absolute(arena, name)) : name;
}

/* Under a hook or an alias, git's variables name the user's repository, which is not the demo's. */
static void forget_callers_repository(struct arena *arena)
{
    struct strlist names = {0};
    for (char **entry = environ; *entry; entry++)
        if (text_starts_with(*entry, "GIT_") && !text_starts_with(*entry, "GIT_CONFIG") &&
            !text_starts_with(*entry, "GIT_EXEC_PATH="))
            strlist_push(&names, arena, arena_strndup(arena, *entry, strcspn(*entry, "=")));
    for (size_t i = 0; i < names.count; i++)
        unsetenv(names.items[i]);
}

/* A service's account or a container's user may have no home folder that it can write. The demo
 * then keeps one in its repository, and returns it; else NULL. */
static const char *ensure_home(const char *dir, struct arena *arena, struct console *console)
{
    struct home home;
    if (home_find(&home, arena, ERROR_IGNORED) == 0 && fs_make_dirs(home.dir, ERROR_IGNORED) == 0 &&
        access(home.dir, W_OK) == 0)
        return NULL;
    const char *own = fs_join(arena, dir, ".git/sweepdiff");
    setenv("SWEEPDIFF_HOME", own, true);
    observer_note(&console->observer,
                  "the usual home folder cannot be written, so runs and reports go to %s", own);
    return own;
}

static void show_next_steps(const char *dir, const char *own_home, bool caught, struct args *args,
                            struct console *console)
{
    struct arena *arena = &args->arena;
    const char *self = escape_plain(arena, own_name(arena));
    struct buffer text = {0};
    buffer_printf(&text, "\n%s The repository is yours to play with:\n\n",
                  caught ? "The slowdown was caught." : "The slowdown was NOT caught.");
    buffer_printf(&text, "  cd %s\n", escape_plain(arena, text_shell_word(arena, dir)));
    if (own_home)
        buffer_printf(&text, "  export SWEEPDIFF_HOME=%s\n",
                      escape_plain(arena, text_shell_word(arena, own_home)));
    if (!text_equal(self, "sweepdiff"))
        buffer_printf(&text, "  alias sweepdiff=%s\n", text_shell_word(arena, self));
    buffer_puts(&text, "  git show                             # the change that did it\n"
                       "  sweepdiff compare blackhole --all    # every sweep, on the other chip\n"
                       "  sweepdiff compare --all --dirty      # after editing sweeps/kernels/\n");
    console_result(console, &text);
}

static int run_demo(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count > 1 || (args->words.count && !driver_is_arch(args->words.items[0])))
        return usage_error(err, &cmd_demo, "demo takes at most an arch, but got '%s'",
                           args->words.items[args->words.count - 1]);
    forget_callers_repository(&args->arena);
    const char *dir = NULL;
    int rc = starter_make_demo(&dir, &args->arena, err);
    if (rc < 0)
        return rc;
    struct buffer text = {0};
    buffer_printf(
        &text,
        "Made a repository in %s: the bundled kernels on 'main',\nand one harmless-looking "
        "commit on a branch. Running 'sweepdiff compare " DEMO_TEST "' there.\n\n",
        escape_plain(&args->arena, dir));
    console_remark(console, &text);

    const char *own_home = ensure_home(dir, &args->arena, console);
    json_t *json = NULL;
    strlist_push(&args->words, &args->arena, DEMO_TEST);
    if ((rc = compare_in(&json, dir, args, console, err)) < 0)
        return rc;
    show_next_steps(dir, own_home, rc == EXIT_FINDING, args, console);
    json_object_set_new(json, "repository", report_json_text(dir));
    console_json(console, json);
    return rc == EXIT_FINDING ? EXIT_PASS : rc == EXIT_PASS ? EXIT_FINDING : rc;
}

static const struct option_group *const groups[] = {&options_output, NULL};

const struct command cmd_demo = {
    .name = "demo",
    .summary = "commit a slowdown to a scratch repository, and watch it get caught",
    .usage = "demo [<arch>]",
    .details = "It runs on the bundled device model, so it needs no card.\n"
               "Exit status: 0 when the slowdown was caught.",
    .groups = groups,
    .run = run_demo,
};
