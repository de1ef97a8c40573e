#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "cmd/command.h"
#include "jobs/cache/report/report.h"
#include "report/comparison/json.h"

struct cache_args {
    struct strlist tests;
    const char *arch;
    const char *host;
    const char *older_than;
    bool unused;
    bool repair;
    bool runs;
    bool reports;
};

static const struct option_spec verify_options[] = {
    {.name = "repair",
     OPTION_OWN(cache_args, repair),
     .help = "set damaged runs aside, and remove other damaged files"},
    {0},
};

static const struct option_spec trial_options[] = {
    {.name = "dry-run",
     .offset = offsetof(struct args, dry_run),
     .help = "show what would be removed or sent"},
    {0},
};

static const struct option_spec gc_options[] = {
    {.name = "reports",
     OPTION_OWN(cache_args, reports),
     .help = "also remove the reports in the home folder"},
    {.name = "runs",
     OPTION_OWN(cache_args, runs),
     .help = "also remove the runs chosen below, and the records that need them"},
    {0},
};

static const struct option_spec choice_options[] = {
    {.name = "test",
     .value_name = "NAME",
     OPTION_OWN(cache_args, tests),
     .repeats = true,
     .help = "those of this test; may be repeated"},
    {.name = "arch",
     .value_name = "ARCH",
     OPTION_OWN(cache_args, arch),
     .help = "those of this arch"},
    {.name = "host",
     .value_name = "NAME",
     OPTION_OWN(cache_args, host),
     .help = "those of this host"},
    {.name = "older-than",
     .value_name = "TIME",
     OPTION_OWN(cache_args, older_than),
     .help = "those measured longer ago, such as 90d; for prune too"},
    {.name = "unused",
     OPTION_OWN(cache_args, unused),
     .help = "those that no comparison would use: hidden by --refresh, or set aside"},
    {.name = "all", .offset = offsetof(struct args, all), .help = "every run"},
    {0},
};

static const struct option_spec output_options[] = {
    {OPTION_JSON},
    {0},
};

/* One use of the command. */
struct call {
    struct args *args;
    const struct cache_args *own;
    struct console *console;
    struct home home;
    struct run_filter filter;
    bool narrowed; /* the filter has some condition */
    struct cache_page page;
    json_t *json;
    struct strlist notes;
};

static int list(struct call *call, struct error *err)
{
    struct arena *arena = &call->args->arena;
    const struct home *home = &call->home;
    struct inventory inventory = {0};
    const int rc = call->narrowed ? inventory_add_home(&inventory, arena, home, err)
                                  : inventory_take(&inventory, arena, home, err);
    if (rc < 0)
        return rc;
    struct census census;
    struct census_group *groups = NULL;
    census_take(&census, arena, home, &inventory);
    const size_t count = census_group(&groups, arena, &census, &call->filter);
    call->json = cache_report_list(&call->page, groups, count, call->narrowed ? NULL : &inventory);
    call->notes = inventory.notes;
    return EXIT_PASS;
}

static int verify(struct call *call, struct error *err)
{
    struct arena *arena = &call->args->arena;
    struct home *home = &call->home;
    struct inventory inventory = {0};
    struct verification result = {0};
    /* What a gc is in the middle of removing would look damaged. */
    home_enter(home, false, &call->console->observer);
    int rc = inventory_add_home(&inventory, arena, home, err);
    if (rc == 0)
        rc = verify_inventory(&result, arena, home, &inventory, call->own->repair, err);
    home_leave(home);
    if (rc < 0)
        return rc;
    const bool sound =
        !result.counts[FLAW_DAMAGED] && !result.counts[FLAW_UNREADABLE] && !inventory.incomplete;
    call->json = cache_report_verify(&call->page, &result, sound, call->own->repair);
    call->notes = inventory.notes;
    return sound ? EXIT_PASS : EXIT_FINDING;
}

static int gc(struct call *call, struct error *err)
{
    const bool chosen = call->narrowed || call->args->all;
    if (call->own->runs && !chosen)
        return usage_error(err, &cmd_cache,
                           "--runs needs a choice of runs, such as --older-than 90d or --all");
    if (chosen && !call->own->runs)
        return usage_error(err, &cmd_cache,
                           "runs were chosen, but gc removes them only with --runs");
    const struct gc_request request = {.dry_run = call->args->dry_run,
                                       .reports = call->own->reports,
                                       .runs = call->own->runs ? &call->filter : NULL,
                                       .observer = &call->console->observer};
    struct gc_result result;
    const int rc = gc_collect(&result, &call->args->arena, &call->home, &request, err);
    if (rc < 0)
        return rc;
    call->json = cache_report_gc(&call->page, &result, &request);
    call->notes = result.notes;
    if (request.runs && !result.removed[ITEM_RUN].count && !result.removed[ITEM_RUN_ASIDE].count &&
        !result.removed[ITEM_CONFIRMING_RUN].count && !result.failures)
        strlist_push(&call->notes, &call->args->arena,
                     "no run fits that choice; 'sweepdiff cache list' shows what there is");
    return result.failures ? EXIT_NO_VERDICT : EXIT_PASS;
}

static int share(struct call *call, enum cache_transfer transfer, struct error *err)
{
    static int (*const works[])(struct remote_result *, struct arena *,
                                const struct remote_request *, struct error *) = {
        [CACHE_PULL] = remote_pull, [CACHE_PUSH] = remote_push, [CACHE_PRUNE] = remote_prune};
    const struct remote_request request = {.remote = call->args->words.items[1],
                                           .home = &call->home,
                                           .observer = &call->console->observer,
                                           .before = call->filter.before,
                                           .dry_run = call->args->dry_run};
    struct remote_result result;
    home_enter(&call->home, true, request.observer);
    const int rc = works[transfer](&result, &call->args->arena, &request, err);
    home_leave(&call->home);
    if (rc < 0)
        return rc;
    call->json =
        cache_report_transfer(&call->page, &call->notes, transfer, &result, request.dry_run);
    return EXIT_PASS;
}

static int pull(struct call *call, struct error *err)
{
    return share(call, CACHE_PULL, err);
}

static int push(struct call *call, struct error *err)
{
    return share(call, CACHE_PUSH, err);
}

static int prune(struct call *call, struct error *err)
{
    return call->own->older_than
               ? share(call, CACHE_PRUNE, err)
               : usage_error(err, &cmd_cache, "prune needs an age, such as --older-than 90d");
}

#define CHOICES " test arch host older-than unused all "

static const struct action {
    const char *name;
    int (*run)(struct call *call, struct error *err);
    const char *options; /* their names, each between spaces */
    bool takes_remote;
} actions[] = {
    {"list", list, CHOICES, false},
    {"verify", verify, " repair ", false},
    {"gc", gc, " dry-run reports runs" CHOICES, false},
    {"pull", pull, "", true},
    {"push", push, " dry-run ", true},
    {"prune", prune, " dry-run older-than ", true},
};

static const struct option_spec *first_stray(struct args *args, const struct action *action)
{
    static const struct option_spec *const tables[] = {choice_options, verify_options,
                                                       trial_options, gc_options};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct option_spec *option = tables[i]; option->name; option++)
            if (args_given(args, option) &&
                !strstr(action->options, arena_printf(&args->arena, " %s ", option->name)))
                return option;
    return NULL;
}

static int find_action(const struct action **out, struct args *args, struct error *err)
{
    const struct strlist *words = &args->words;
    const char *word = words->count ? words->items[0] : NULL;
    *out = NULL;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        *out = text_equal(actions[i].name, word) ? &actions[i] : *out;
    if (!*out)
        return usage_error(err, &cmd_cache,
                           "cache needs one of list, verify, gc, pull, push and prune");
    if ((*out)->takes_remote && (words->count != 2 || !*words->items[1]))
        return usage_error(err, &cmd_cache,
                           "'cache %s' takes one remote: a name such as origin, a URL or a path",
                           word);
    if (!(*out)->takes_remote && words->count > 1)
        return usage_error(err, &cmd_cache, "'cache %s' takes no argument, but got '%s'", word,
                           words->items[1]);
    const struct option_spec *stray = first_stray(args, *out);
    return stray ? usage_error(err, &cmd_cache, "'cache %s' has no option --%s", word, stray->name)
                 : 0;
}

/* Here "30" is far more likely to mean days than seconds, and "6m" months than minutes. */
static int read_age(double *out, const char *text, struct error *err)
{
    double number = 0;
    if (text_to_number(&number, text) || !text_to_seconds(out, text))
        return usage_error(err, &cmd_cache,
                           "--older-than needs a time with a unit, such as 90d or 12h, not '%s'",
                           text);
    if (text_ends_with(text, "m"))
        return usage_error(err, &cmd_cache,
                           "'%s' could mean months or minutes; write days, such as 180d, or %sin",
                           text, text);
    return 0;
}

static int read_filter(struct call *call, struct error *err)
{
    const struct cache_args *own = call->own;
    double age = 0;
    const int rc = own->older_than ? read_age(&age, own->older_than, err) : 0;
    if (rc < 0)
        return rc;
    call->filter = (struct run_filter){.tests = own->tests,
                                       .arch = own->arch,
                                       .host = own->host,
                                       .before = own->older_than ? clock_wall() - age : 0,
                                       .unused = own->unused};
    call->narrowed = own->tests.count || own->arch || own->host || own->older_than || own->unused;
    if (call->narrowed && call->args->all)
        return usage_error(err, &cmd_cache, "--all does not go with another choice of runs");
    return 0;
}

static int run_cache(struct args *args, struct console *console, struct error *err)
{
    struct call call = {
        .args = args,
        .own = args->own,
        .console = console,
        .page = {.arena = &args->arena, .home = &call.home, .colour = console->colour_out}};
    const struct action *action = NULL;
    if (find_action(&action, args, err) < 0 || !action || read_filter(&call, err) < 0 ||
        home_find(&call.home, &args->arena, err) < 0)
        return ERR_INPUT;
    const int rc = action->run(&call, err);
    if (rc < 0)
        return rc;
    json_object_set_new(call.json, "notes", report_json_texts(&call.notes));
    console_notes(console, &call.notes);
    console_result(console, &call.page.text);
    console_json(console, call.json);
    return rc;
}

static const struct option_group verify_group = {"For verify", verify_options};
static const struct option_group trial_group = {"For gc, push and prune", trial_options};
static const struct option_group gc_group = {"For gc", gc_options};
static const struct option_group choice_group = {"Which runs, for list and gc --runs",
                                                 choice_options};
static const struct option_group output_group = {"For all", output_options};

static const struct option_group *const groups[] = {&verify_group, &trial_group,  &gc_group,
                                                    &choice_group, &output_group, NULL};

const struct command cmd_cache = {
    .name = "cache",
    .summary = "show, check, thin out or share what is kept in the home folder",
    .usage = "cache list [--test NAME]\n"
             "cache verify [--repair]\n"
             "cache gc [--dry-run] [--reports] [--runs --older-than TIME]\n"
             "cache pull REMOTE\n"
             "cache push REMOTE [--dry-run]\n"
             "cache prune REMOTE --older-than TIME [--dry-run]",
    .details = "gc frees worktrees, builds, logs and whatever else can be made again. It keeps\n"
               "every run unless --runs is given, and is safe while other invocations work.\n"
               "pull and push share results below refs/sweepdiff/ of a git remote, given by its\n"
               "name, URL or path. prune drops old results from there.\n"
               "Exit status: 0 done, 1 verify found damage, 2 an error.",
    .groups = groups,
    .own_size = sizeof(struct cache_args),
    .run = run_cache,
};
