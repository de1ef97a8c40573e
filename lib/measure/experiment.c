#include "measure/experiment.h"

#include <math.h>
#include <stdlib.h>

#include "base/process.h"
#include "base/text.h"
#include "measure/overlay.h"
#include "repo/sources.h"
#include "results/unit.h"
#include "stats/pairs.h"

/* Starting a process jitters by about this much, whatever it goes on to do. */
static const double TIMED_FLOOR_NANOSECONDS = 1e6;
static const double TIMED_FLOOR_BYTES = 1 << 20;
/* Sides that start together share most of that. */
static const double AT_ONCE_FLOOR_NANOSECONDS = 1e5;
/* Blocked time is sampled every 2 ms, and a page that is read from disk may take as long. */
static const double BLOCKED_FLOOR_NANOSECONDS = 5e6;

static void add_floor(struct rule *rule, struct arena *arena, struct named_number floor)
{
    if (isnan(rule_metric_floor(rule, floor.name, floor.metric)))
        named_numbers_put(&rule->floors, arena, floor);
}

static void add_timing_floors(struct rule *rule, const struct recipe *recipe, struct arena *arena)
{
    if (recipe->at_once && isnan(rule_floor(rule, "ns")))
        add_floor(rule, arena, (struct named_number){"ns", AT_ONCE_FLOOR_NANOSECONDS, "cpu_time"});
    if (recipe->lacks_wall_times)
        return;
    add_floor(rule, arena, (struct named_number){"ns", TIMED_FLOOR_NANOSECONDS, NULL});
    add_floor(rule, arena, (struct named_number){"B", TIMED_FLOOR_BYTES, NULL});
}

/* One benchmark's new sleep must not hide in a share of another's, so blocked time has only its
 * floor. The user's own thresholds come later, and so win. */
static void drop_blocked_threshold(struct rule *rule, struct arena *arena)
{
    const struct named_numbers own = rule->metric_thresholds;
    rule->metric_thresholds = (struct named_numbers){0};
    named_numbers_set(&rule->metric_thresholds, arena, METRIC_BLOCKED_TIME, 0);
    for (size_t i = 0; i < own.count; i++)
        named_numbers_put(&rule->metric_thresholds, arena, own.items[i]);
}

/* A choice among times was not meant to take out what a meter adds to them. One that names only
 * those was, and `ignore` can. */
static void keep_meters_in_gate(struct rule *rule, const struct recipe *recipe, struct arena *arena)
{
    static const char *const watched[] = {METRIC_BLOCKED_TIME, METRIC_PARALLELISM};
    bool names_count = false;
    bool names_other = false;
    for (size_t i = 0; i < rule->run_types.count; i++) {
        const char *name = rule->run_types.items[i];
        const bool is_count = text_starts_with(name, UNIT_INSTRUCTIONS);
        names_count |= is_count;
        names_other |= !is_count && !text_equal(name, watched[0]) && !text_equal(name, watched[1]);
    }
    if (!names_other)
        return;
    for (size_t i = 0; recipe->at_once && i < COUNT_OF(watched); i++)
        if (!rule_selects(&rule->run_types, watched[i]))
            strlist_push(&rule->companions, arena, watched[i]);
    if (!recipe->counts || names_count || rule_selects(&rule->run_types, UNIT_INSTRUCTIONS))
        return;
    struct strlist wider = {0};
    strlist_extend(&wider, arena, &rule->run_types);
    strlist_push(&wider, arena, UNIT_INSTRUCTIONS);
    rule->run_types = wider;
}

/* Applies what the recipe says of its meters. */
static int follow_meters(struct experiment *experiment, struct error *err)
{
    struct settings *test = &experiment->settings;
    const struct recipe *recipe = &experiment->job.recipe;
    if (test->meters.count && !recipe->meter)
        return error_set(err, ERR_INPUT, "a meter measures a command, and this test runs none",
                         "set 'meter' only for the tests that have a 'run'",
                         "cannot use 'meter' with '%s'", test->name);
    /* A floor holds for every metric of its unit, and would hide a benchmark's own short times. */
    if (test->time && !test->read.parse && !test->read.jq && !test->read.metrics.count &&
        !recipe->exact)
        add_timing_floors(&test->rule, recipe, experiment->job.arena);
    if (recipe->at_once)
        add_floor(&test->rule, experiment->job.arena,
                  (struct named_number){"ns", BLOCKED_FLOOR_NANOSECONDS, METRIC_BLOCKED_TIME});
    if (recipe->lacks_wall_times && !test->time)
        drop_blocked_threshold(&test->rule, experiment->job.arena);
    keep_meters_in_gate(&test->rule, recipe, experiment->job.arena);
    return 0;
}

static int add_fingerprint(struct job *job, struct error *err)
{
    const struct settings *test = job->test;
    struct buffer output = {0};
    const struct process process = {.argv = process_shell(job->arena, test->fingerprint, NULL),
                                    .dir = repo_root(job->repo),
                                    .output = &output,
                                    .errors = &output,
                                    .timeout = test->timeout};
    const char *what =
        arena_printf(job->arena, "the fingerprint command of '%s' failed", test->name);
    const int rc = process_check(NULL, &process, ERR_INPUT, what, err);
    if (rc == ERR_INPUT)
        error_hint(err, "make '%s' work, or remove 'fingerprint'", test->fingerprint);
    digest_add(&job->recipe.variant, buffer_text(&output), output.size);
    digest_add(&job->recipe.work, buffer_text(&output), output.size);
    buffer_free(&output);
    return rc;
}

/* What a pytest that the test runs would add to its arguments, or NULL. */
static const char *added_arguments(const struct driver *driver)
{
    return driver->runs_cases || driver->runs_command ? getenv("PYTEST_ADDOPTS") : NULL;
}

static struct digest whole_variant(const struct experiment *experiment, struct digest variant)
{
    const struct settings *test = &experiment->settings;
    digest_add_text(&variant, experiment->job.driver->name);
    digest_add_digest(&variant, experiment->overlay_digest);
    digest_add_number(&variant, test->warmup);
    if (!digest_equal(experiment->split.durations, (struct digest){0}))
        digest_add_digest(&variant, experiment->split.durations);
    const char *added = added_arguments(experiment->job.driver);
    if (experiment->split.count && added && experiment->job.driver->runs_command)
        digest_add_text(&variant, added);
    for (size_t i = 0; i < test->env.count; i++) {
        digest_add_text(&variant, test->env.items[i]);
        digest_add_text(&variant, getenv(test->env.items[i]));
    }
    return variant;
}

/* A narrowed comparison must not write over the full one's report, nor the model's over a card's.
 */
static const char *variant_label(struct arena *arena, const struct experiment *experiment)
{
    const char *mode = experiment->settings.speed_of_light ? "sol" : "runtime";
    if (experiment->split.count)
        mode = arena_printf(arena, "%s-%uof%u", mode, experiment->split.group,
                            experiment->split.count);
    if (experiment->job.driver->simulated && experiment->job.driver->runs_cases)
        mode = arena_printf(arena, "%s-model", mode);
    if (!experiment->settings.filter)
        return mode;
    return arena_printf(arena, "%s-k%.6s", mode, digest_hex(experiment->variant).text);
}

/* These are not in the variant, whose digests are those of earlier releases. */
static const char *run_conditions(const struct job *job)
{
    struct strlist parts = {0};
    struct digest keep = {0};
    digest_add_list(&keep, &job->test->keep);
    if (job->recipe.times_the_host)
        strlist_push(&parts, job->arena, host_conditions(job->arena));
    if (job->test->keep.count)
        strlist_pushf(&parts, job->arena, "'keep' (%.8s)", digest_hex(keep).text);
    else
        strlist_push(&parts, job->arena, "no 'keep'");
    return strlist_join(&parts, job->arena, ", ");
}

static void start_knowing(struct experiment *experiment)
{
    const struct job *job = &experiment->job;
    const struct store *store = &experiment->workspace->store;
    struct known *known = &experiment->known;
    *known = (struct known){.job = job,
                            .store = store,
                            .test = experiment->work,
                            .conditions = run_conditions(job),
                            .finder = {.arena = job->arena}};
    const char *const texts[] = {job->recipe.arch, store->host.hardware, known->conditions};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        digest_add_text(&known->test, texts[i]);
    digest_add_list(&known->test, &job->recipe.inputs.paths);
}

void experiment_set_runs(struct experiment *experiment)
{
    struct settings *settings = &experiment->settings;
    if (experiment->job.recipe.runs_once && !settings->iterations)
        settings->iterations = 1;
    /* Runs made at once share the machine's drift, so more of them always say more. */
    if (experiment->job.recipe.at_once && !settings->states_max_iterations)
        settings->max_iterations = PAIRS_MOST;
}

int experiment_open(struct experiment **out, struct workspace *workspace,
                    const struct catalog_entry *test, const struct strlist *commits,
                    struct error *err)
{
    struct arena *arena = &workspace->arena;
    struct experiment *experiment = arena_alloc(arena, 1, sizeof *experiment);
    struct settings *settings = &experiment->settings;
    const struct driver *driver = NULL;
    if (driver_for_settings(&driver, test->driver, &test->settings, err) < 0)
        return ERR_INPUT;
    experiment->workspace = workspace;
    *settings = test->settings;
    experiment->max_age = settings->max_age < 0 ? driver->max_age : settings->max_age;
    experiment->job = (struct job){.test = settings,
                                   .driver = driver,
                                   .repo = workspace->repo,
                                   .home = workspace->home.dir,
                                   .observer = workspace->observer,
                                   .arena = arena};
    int rc = driver->plan(&experiment->job, commits, err);
    experiment_set_runs(experiment);
    settings->rule.arch = experiment->job.recipe.arch;
    if (rc == 0)
        rc = follow_meters(experiment, err);
    if (rc == 0 && settings->fingerprint)
        rc = add_fingerprint(&experiment->job, err);
    if (rc < 0)
        return rc;

    strlist_extend(&experiment->overlay, arena, &experiment->job.recipe.overlay);
    strlist_extend(&experiment->overlay, arena, &settings->overlay);
    rc = overlay_apply(&experiment->overlay_digest, repo_root(workspace->repo),
                       &experiment->overlay, NULL, err);
    if (rc < 0)
        return rc;
    experiment->split = split_of(&settings->args, added_arguments(driver));
    experiment->variant = whole_variant(experiment, experiment->job.recipe.variant);
    experiment->work = driver->can_be_traced
                           ? whole_variant(experiment, experiment->job.recipe.work)
                           : experiment->variant;
    start_knowing(experiment);
    experiment->variant_label = variant_label(arena, experiment);
    *out = experiment;
    return 0;
}

int experiment_inputs(struct inputs *out, struct arena *arena, const struct experiment *experiment,
                      const char *commit, struct error *err)
{
    const struct job *job = &experiment->job;
    const char *definition = job->recipe.definition;
    bool exists = true;
    const int rc = definition ? repo_has_path(&exists, job->repo, commit, definition, err) : 0;
    if (rc < 0)
        return rc;
    if (!exists)
        return error_set(err, ERR_NOT_FOUND,
                         arena_printf(arena, "that commit has no %s", definition),
                         "pick two commits that both have the test",
                         "the test '%s' does not exist at %.12s", job->test->name, commit);
    *out = (struct inputs){0};
    return repo_inputs(out, arena, job->repo, commit, &job->recipe.inputs, err);
}

int experiment_check_links(const struct experiment *experiment, const char *from, const char *to,
                           struct error *err)
{
    const struct job *job = &experiment->job;
    if (!job->driver->runs_command || !job->recipe.inputs.paths.count || text_equal(from, to))
        return 0;
    SCOPED(arena) arena = {0};
    const char *link = NULL;
    const char *target = NULL;
    const int rc =
        repo_link_out_of_set(&link, &target, &arena, job->repo, to, from, &job->recipe.inputs, err);
    if (rc < 0 || !link)
        return rc;
    return error_set(err, ERR_INPUT,
                     arena_printf(&arena,
                                  "the link '%s' leads to '%s', which differs between the commits "
                                  "but is not in 'paths'",
                                  link, target),
                     arena_printf(&arena, "add '%s' to 'paths'", target), "cannot measure '%s'",
                     job->test->name);
}

struct run_key experiment_key(const struct experiment *experiment, struct digest inputs)
{
    return (struct run_key){.arch = experiment->job.recipe.arch,
                            .test = experiment->settings.name,
                            .variant = experiment->variant,
                            .inputs = inputs};
}
