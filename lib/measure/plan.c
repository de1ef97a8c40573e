/* comparison_plan: the checks that keep a verdict honest, then what the store already has. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/observed/sides.h"
#include "measure/reuse.h"

enum { FIRST_RUNS = 3 };

/* A path that matches nothing on either side would pass for ever as "inputs identical". */
static int check_paths(struct comparison *comparison, const struct inputs inputs[SIDE_COUNT],
                       struct error *err)
{
    const struct recipe *recipe = &comparison->experiment->job.recipe;
    for (size_t i = 0; i < recipe->inputs.paths.count; i++) {
        const char *path = recipe->inputs.paths.items[i];
        const bool at_baseline = !strlist_has(&inputs[SIDE_BASELINE].absent, path);
        const bool at_current = !strlist_has(&inputs[SIDE_CURRENT].absent, path);
        if (at_baseline && at_current)
            continue;
        if (!at_baseline && !at_current && !strlist_has(&recipe->optional, path))
            return error_set(err, ERR_INPUT, "git tracks nothing there at either commit",
                             "correct 'paths', which start at the top of the repository; files "
                             "that git does not track go in 'overlay'",
                             "the path '%s' of the test '%s' matches nothing", path,
                             comparison->settings->name);
        strlist_pushf(&comparison->notes, &comparison->arena, "'%s' is absent at %s", path,
                      at_baseline  ? "the current commit"
                      : at_current ? "the baseline"
                                   : "both commits");
    }
    return 0;
}

static int find_inputs(struct comparison *comparison, struct error *err)
{
    struct inputs inputs[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const int rc = experiment_inputs(&inputs[side], &comparison->arena, comparison->experiment,
                                         comparison->sides[side].commit.id, err);
        comparison->failed[side] = rc < 0;
        if (rc < 0)
            return rc;
        comparison->record.inputs[side] = inputs[side].digest;
    }
    comparison->identical = !comparison->options.against_itself &&
                            digest_equal(inputs[SIDE_BASELINE].digest, inputs[SIDE_CURRENT].digest);
    return comparison->options.focus ? 0 : check_paths(comparison, inputs, err);
}

/* It lists every file, so a replay does without it. A job checks the ends of its range. */
static int check_links(const struct comparison *comparison, struct error *err)
{
    if (comparison->options.focus || comparison->options.trust != TRUST_A_PASS)
        return 0;
    return experiment_check_links(comparison->experiment,
                                  comparison->sides[SIDE_BASELINE].commit.id,
                                  comparison->sides[SIDE_CURRENT].commit.id, err);
}

static int note_config_change(struct comparison *comparison, struct error *err)
{
    bool differs = false;
    const int rc = workspace_config_differs(&differs, comparison->experiment->workspace,
                                            comparison->sides[SIDE_BASELINE].commit.id,
                                            comparison->sides[SIDE_CURRENT].commit.id, err);
    if (rc == 0 && differs)
        strlist_push(&comparison->notes, &comparison->arena,
                     CONFIG_FILE_NAME " differs between the two commits; one configuration was "
                                      "used for both (--config-from picks a commit's)");
    return rc;
}

static void name_comparison(struct comparison *comparison)
{
    const struct experiment *experiment = comparison->experiment;
    const struct settings *settings = comparison->settings;
    const struct host *host = &experiment->workspace->store.host;
    struct record *record = &comparison->record;
    record->rule = rule_digest(&settings->rule);
    digest_add_list(&record->rule, &settings->aliases);
    digest_add_number(&record->rule, settings->iterations);
    digest_add_number(&record->rule, settings->iterations ? 0 : settings->max_iterations);
    if (settings->max_time >= 0 && !settings->iterations)
        digest_add_number(&record->rule, settings->max_time);

    struct digest *key = &comparison->key;
    digest_add_text(key, experiment->job.recipe.arch);
    digest_add_text(key, settings->name);
    digest_add_digest(key, experiment->variant);
    digest_add_text(key, host->name);
    digest_add_text(key, host->hardware);
    digest_add_digest(key, record->inputs[SIDE_BASELINE]);
    digest_add_digest(key, record->inputs[SIDE_CURRENT]);
    digest_add_digest(key, record->rule);
    if (comparison->options.focus)
        digest_add_digest(key, focus_digest(comparison->options.focus));
    if (comparison->options.trust != TRUST_A_PASS)
        digest_add_number(key, comparison->options.trust);
}

/* A finished comparison is replayed whatever its age; an interrupted one is resumed while young, if
 * its runs were made for today's procedure. */
static int load_record(struct comparison *comparison, double since, struct error *err)
{
    struct record *record = &comparison->record;
    struct record stored = *record;
    const int rc =
        store_load_record(&stored, &comparison->arena, &comparison->experiment->workspace->store,
                          comparison->key, err);
    bool usable = rc == 0 && stored.full > 0 && (stored.finished || !stored.version1);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        usable = usable && stored.runs[side].count >= stored.full &&
                 run_is_since(&stored.runs[side].items[0],
                              stored.finished ? comparison->options.refresh_since : since);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; usable && i < stored.runs[side].count; i++)
            usable = sides_can_reuse(comparison, &stored.runs[side].items[i]);
    if (usable)
        *record = stored;
    for (enum side side = 0; !usable && side < SIDE_COUNT; side++)
        run_list_clear(&stored.runs[side]);
    return rc;
}

static void note_foreign(struct comparison *comparison, enum side side, struct host other,
                         bool used)
{
    struct arena *arena = &comparison->arena;
    const struct host *own = &comparison->experiment->workspace->store.host;
    const char *difference = "its name and hardware differ";
    if (text_equal(other.hardware, own->hardware))
        difference = arena_printf(arena,
                                  "only its name differs from '%s'; if it is this machine, "
                                  "set SWEEPDIFF_HOST=%s",
                                  own->name, text_shell_word(arena, other.name));
    else if (text_equal(other.name, own->name))
        difference = arena_printf(arena, "its hardware differs: %s there, %s here", other.hardware,
                                  own->hardware);
    strlist_pushf(&comparison->notes, arena, "runs of %.12s from another host, '%s', were %s: %s",
                  comparison->sides[side].commit.id, other.name, used ? "used" : "passed over",
                  difference);
}

static int load_side(struct comparison *comparison, enum side side, double since,
                     bool allow_foreign, struct error *err)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct run_key key =
        experiment_key(comparison->experiment, comparison->record.inputs[side]);
    const size_t wanted = comparison->record.full;
    struct run_list *runs = &comparison->record.runs[side];
    const bool counts = comparison->experiment->job.recipe.counts;
    int rc =
        store_load_runs(runs, &comparison->arena, store, &key, wanted, counts ? 0 : since, err);
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        if ((run_is_since(run, since) || reuse_is_timeless(comparison, run)) &&
            sides_can_reuse(comparison, run))
            runs->items[kept++] = runs->items[i];
        else
            table_free(runs->items[i].table);
    }
    runs->count = kept;
    if (rc == 0)
        rc = reuse_borrow_counts(comparison, side, err);
    if (rc < 0 || runs->count == wanted)
        return rc;

    struct run_list foreign = {0};
    rc = store_load_foreign_runs(&foreign, &comparison->arena, store, &key,
                                 allow_foreign ? wanted : 1, err);
    const bool used = allow_foreign && foreign.count == wanted;
    if (foreign.count)
        note_foreign(comparison, side, foreign.items[0].host, used);
    run_list_clear(used ? runs : &foreign);
    if (used) {
        *runs = foreign;
        comparison->foreign = true;
    }
    return rc;
}

static int load_cached(struct comparison *comparison, bool allow_foreign, struct error *err)
{
    const double max_age = comparison->experiment->max_age;
    const double since = fmax(clock_wall() - max_age, comparison->options.refresh_since);
    int rc = load_record(comparison, since, err);
    const bool recorded = comparison->record.runs[SIDE_BASELINE].count > 0;
    for (enum side side = 0; rc == 0 && !recorded && side < SIDE_COUNT; side++)
        rc = load_side(comparison, side, since, allow_foreign, err);
    if (rc == 0 && !recorded)
        reuse_keep_usable(comparison);
    if (rc == 0 && comparison->experiment->known.unreadable) {
        *err = *comparison->experiment->known.unreadable;
        return ERR_IO;
    }
    return rc;
}

int comparison_plan(struct comparison *out, struct experiment *experiment,
                    const struct subject sides[SIDE_COUNT], struct comparison_options options,
                    struct error *err)
{
    const struct settings *settings = &experiment->settings;
    *out = (struct comparison){.experiment = experiment,
                               .settings = settings,
                               .sides = {sides[SIDE_BASELINE], sides[SIDE_CURRENT]},
                               .options = options};
    out->invocation = arena_strdup(&out->arena, clock_unique_id().text);
    int rc = find_inputs(out, err);
    if (rc == 0)
        rc = note_config_change(out, err);
    if (rc < 0 || out->identical)
        return rc < 0 ? rc : check_links(out, err);

    name_comparison(out);
    sides_choose_tracing(out);
    const unsigned first =
        settings->max_iterations < FIRST_RUNS ? settings->max_iterations : FIRST_RUNS;
    out->record.full = settings->iterations ? settings->iterations : first;
    rc = options.refresh || options.against_itself ? 0
                                                   : load_cached(out, options.allow_foreign, err);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const size_t have = out->record.runs[side].count;
        out->reused += have;
        out->planned += have < out->record.full ? out->record.full - have : 0;
    }
    if (rc < 0 || out->record.finished || out->foreign)
        return rc;
    rc = check_links(out, err);
    return rc < 0 ? rc : sides_recall(out, err);
}
