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

struct tour {
    struct args *args;
    struct console *console;
    const char *dirs[2]; /* by enum demo; NULL for one that was not made */
    const char *own_home;
};

static void show_next_steps(const struct tour *tour, bool caught)
{
    struct arena *arena = &tour->args->arena;
    const char *model = tour->dirs[DEMO_MODEL];
    const char *host = tour->dirs[DEMO_HOST];
    const char *self = escape_plain(arena, own_name(arena));
    struct buffer text = {0};
    buffer_printf(&text, "\n%s The repository is yours to play with:\n\n",
                  caught ? "The slowdown was caught." : "The slowdown was NOT caught.");
    buffer_printf(&text, "  cd %s\n",
                  escape_plain(arena, text_shell_word(arena, model ? model : host)));
    if (tour->own_home)
        buffer_printf(&text, "  export SWEEPDIFF_HOME=%s\n",
                      escape_plain(arena, text_shell_word(arena, tour->own_home)));
    if (!text_equal(self, "sweepdiff"))
        buffer_printf(&text, "  alias sweepdiff=%s\n", text_shell_word(arena, self));
    buffer_puts(&text, "  git show                             # the change that did it\n");
    buffer_puts(&text,
                model ? "  sweepdiff compare blackhole --all    # every sweep, on the other chip\n"
                        "  sweepdiff compare --all --dirty      # after editing sweeps/kernels/\n"
                      : "  cat .sweepdiff.yml                   # all that your own project needs\n"
                        "  sweepdiff compare words --meter instructions,cpu\n");
    if (model && host)
        buffer_printf(&text, "\nThe ordinary program is in %s.\n", escape_plain(arena, host));
    console_result(tour->console, &text);
}

/* Returns as a command's `run` does. */
static int show(json_t **json, struct tour *tour, enum demo demo, struct error *err)
{
    struct args *args = tour->args;
    const char *test = demo == DEMO_MODEL ? DEMO_TEST : DEMO_HOST_TEST;
    const char *dir = NULL;
    int rc = starter_make_demo(&dir, &args->arena, demo, err);
    if (rc < 0)
        return rc;
    struct buffer text = {0};
    buffer_printf(&text,
                  "%sMade a repository in %s: %s on 'main',\nand one harmless-looking commit on a "
                  "branch. Running 'sweepdiff compare %s' there.\n\n",
                  tour->dirs[DEMO_MODEL] ? "\n" : "", escape_plain(&args->arena, dir),
                  demo == DEMO_MODEL ? "the bundled kernels" : "an ordinary program", test);
    console_remark(tour->console, &text);

    if (!tour->own_home)
        tour->own_home = ensure_home(dir, &args->arena, tour->console);
    strlist_push(&args->words, &args->arena, test);
    if ((rc = compare_in(json, dir, args, tour->console, err)) < 0)
        return rc;
    tour->dirs[demo] = dir;
    json_object_set_new(*json, "repository", report_json_text(dir));
    return rc;
}

/* The model's example alone decides the exit status, and keeps --out-dir and --config. */
static int add_host_example(json_t *json, struct tour *tour, struct error *err)
{
    struct args *args = tour->args;
    args->words = (struct strlist){0};
    args->out_dir = args->config = NULL;
    json_t *example = NULL;
    const int rc = show(&example, tour, DEMO_HOST, err);
    if (rc >= 0)
        json_object_set_new(json, "host_example", example);
    else if (rc != ERR_INTERRUPTED)
        observer_note(&tour->console->observer, "the second example is left out: %s: %s", err->what,
                      err->cause);
    return rc == ERR_INTERRUPTED ? rc : 0;
}

static int run_demo(struct args *args, struct console *console, struct error *err)
{
    const char *word = args->words.count ? args->words.items[args->words.count - 1] : NULL;
    const bool is_host = text_equal(word, "host");
    if (args->words.count > 1 || (word && !is_host && !driver_is_arch(word)))
        return usage_error(err, &cmd_demo, "demo takes at most an arch or 'host', but got '%s'",
                           word);
    forget_callers_repository(&args->arena);
    if (is_host)
        args->words = (struct strlist){0};
    struct tour tour = {.args = args, .console = console};
    json_t *json = NULL;
    int rc = show(&json, &tour, is_host ? DEMO_HOST : DEMO_MODEL, err);
    /* The model's compiler is optional. */
    if (rc == ERR_IO && !word) {
        observer_note(&console->observer, "the model's example is left out: %s: %s; %s", err->what,
                      err->cause, err->hint);
        args->words = (struct strlist){0};
        rc = show(&json, &tour, DEMO_HOST, err);
    }
    if (rc < 0)
        return rc;
    if (!word && tour.dirs[DEMO_MODEL] && add_host_example(json, &tour, err) < 0) {
        json_decref(json);
        return ERR_INTERRUPTED;
    }
    show_next_steps(&tour, rc == EXIT_FINDING);
    console_json(console, json);
    return rc == EXIT_FINDING ? EXIT_PASS : rc == EXIT_PASS ? EXIT_FINDING : rc;
}

static const struct option_group *const groups[] = {&options_output, NULL};

const struct command cmd_demo = {
    .name = "demo",
    .summary = "commit a slowdown to a scratch repository, and watch it get caught",
    .usage = "demo [<arch> | host]",
    .details =
        "It shows a kernel on the bundled device model, so it needs no card, and then an\n"
        "ordinary program on this machine. An arch picks the first alone, and 'host' the second.\n"
        "Exit status: 0 when the slowdown was caught.",
    .groups = groups,
    .run = run_demo,
};
