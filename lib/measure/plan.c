/* comparison_plan: the checks that keep a verdict honest, then what the store already has. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/observed/sides.h"
#include "measure/records.h"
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
    comparison->record.rule = records_rule(comparison->settings);
    comparison->key = records_key(comparison, comparison->experiment->workspace->store.host,
                                  comparison->options.trust);
}

/* A finished comparison is replayed whatever its age; an interrupted one is resumed while young, if
 * its runs were made for today's procedure. */
static int load_record(struct comparison *comparison, const char *name, bool may_resume,
                       double since, struct error *err)
{
    struct record *record = &comparison->record;
    struct record stored = *record;
    stored.runs[SIDE_BASELINE] = stored.runs[SIDE_CURRENT] = (struct run_list){0};
    const int rc = store_load_named_record(&stored, &comparison->arena,
                                           &comparison->experiment->workspace->store, name, err);
    bool usable =
        rc == 0 && stored.full > 0 && (stored.finished || (may_resume && !stored.version1));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        usable = usable && stored.runs[side].count >= stored.full &&
                 run_is_since(&stored.runs[side].items[0],
                              stored.finished ? comparison->options.refresh_since : since);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; usable && i < stored.runs[side].count; i++)
            usable = reuse_can_use(comparison, &stored.runs[side].items[i]);
    for (enum side side = 0; usable && side < SIDE_COUNT; side++) {
        run_list_clear(&record->runs[side]);
        reuse_note_source(comparison, side, &stored.runs[side].items[0]);
    }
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
    if (digest_equal(host_digest(other), host_digest(*own)))
        difference = "it has this machine's name and hardware, but may be another, or this one "
                     "before a restart";
    else if (text_equal(other.hardware, own->hardware))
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

static int load_own_runs(struct comparison *comparison, enum side side, double since,
                         struct error *err)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct run_key key = comparison_run_key(comparison, side);
    const size_t wanted = comparison->record.full;
    struct run_list *runs = &comparison->record.runs[side];
    const bool counts = comparison->experiment->job.recipe.counts;
    const int rc =
        store_load_runs(runs, &comparison->arena, store, &key, wanted, counts ? 0 : since, err);
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        if ((run_is_since(run, since) || reuse_is_timeless(comparison, run)) &&
            reuse_can_extend(comparison, run))
            runs->items[kept++] = runs->items[i];
        else
            table_free(runs->items[i].table);
    }
    runs->count = kept;
    return rc;
}

static int load_other_runs(struct comparison *comparison, enum side side, bool allow_foreign,
                           struct error *err)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct run_key key = comparison_run_key(comparison, side);
    const size_t wanted = comparison->record.full;
    struct run_list *runs = &comparison->record.runs[side];
    int rc = reuse_borrow(comparison, side, err);
    if (rc < 0 || runs->count == wanted)
        return rc;

    struct run_list foreign = {0};
    rc = store_load_foreign_runs(&foreign, &comparison->arena, store, &key,
                                 allow_foreign ? wanted : 1, err);
    const bool used = allow_foreign && foreign.count == wanted;
    if (foreign.count && (used || !store_is_from_here(store, &foreign.items[0])))
        note_foreign(comparison, side, foreign.items[0].host, used);
    run_list_clear(used ? runs : &foreign);
    if (used) {
        *runs = foreign;
        comparison->foreign = true;
    }
    return rc;
}

/* Without a record of its own: this home folder's runs if they are enough, or else a record from
 * elsewhere, or else what runs there are. */
static int load_unrecorded(struct comparison *comparison, double since, bool allow_foreign,
                           struct error *err)
{
    struct record *record = &comparison->record;
    struct strlist names = {0};
    int rc = 0;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++)
        rc = load_own_runs(comparison, side, since, err);
    if (rc == 0 && !reuse_has_enough(comparison))
        rc = records_list(&names, comparison, comparison->options.trust,
                          comparison->experiment->job.recipe.exact, err);
    /* The first is our own. Others' files may be closed to us, and nothing depends on them. */
    for (size_t i = 1; i < names.count && !record->finished; i++)
        load_record(comparison, names.items[i], false, since, ERROR_IGNORED);
    for (enum side side = 0; rc == 0 && !record->finished && side < SIDE_COUNT; side++)
        rc = load_other_runs(comparison, side, allow_foreign, err);
    if (rc == 0 && !record->finished)
        reuse_keep_usable(comparison);
    return rc;
}

static int load_cached(struct comparison *comparison, bool allow_foreign, struct error *err)
{
    const double max_age = comparison->experiment->max_age;
    const double since = fmax(clock_wall() - max_age, comparison->options.refresh_since);
    int rc = load_record(comparison, store_record_name(&comparison->arena, comparison->key), true,
                         since, err);
    if (rc == 0 && !comparison->record.runs[SIDE_BASELINE].count)
        rc = load_unrecorded(comparison, since, allow_foreign, err);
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
