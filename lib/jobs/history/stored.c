#include "jobs/history/stored.h"

#include <math.h>

#include "base/fs.h"
#include "base/text.h"
#include "measure/observed/sides.h"
#include "measure/records.h"
#include "measure/reuse.h"

static void clear_runs(struct record *record)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&record->runs[side]);
}

/* 0 for one that cannot be replayed. */
static double time_of(const struct record *record)
{
    const struct run_list *runs = record->runs;
    if (!record->finished || !record->full || runs[SIDE_BASELINE].count < record->full ||
        runs[SIDE_CURRENT].count < record->full)
        return 0;
    return fmax(runs[SIDE_BASELINE].items[runs[SIDE_BASELINE].count - 1].time,
                runs[SIDE_CURRENT].items[runs[SIDE_CURRENT].count - 1].time);
}

/* NULL stands for any. */
static bool is_of(const struct run *run, const char *hardware)
{
    return !hardware || text_equal(run->host.hardware, hardware);
}

/* Takes any record with that `trust` which is newer than the one that the comparison has. */
static int take_record(struct comparison *pair, enum trust trust, const char *hardware,
                       struct error *err)
{
    struct strlist names = {0};
    const int rc = records_list(&names, pair, trust, true, err);
    for (size_t i = 0; i < names.count; i++) {
        struct record found = pair->record;
        found.runs[SIDE_BASELINE] = found.runs[SIDE_CURRENT] = (struct run_list){0};
        store_load_named_record(&found, &pair->arena, &pair->experiment->workspace->store,
                                names.items[i], ERROR_IGNORED);
        const bool is_newer = time_of(&found) > time_of(&pair->record) &&
                              is_of(found.runs[SIDE_CURRENT].items, hardware);
        clear_runs(is_newer ? &pair->record : &found);
        if (is_newer) {
            pair->record = found;
            pair->options.trust = trust;
        }
    }
    return rc;
}

static bool are_comparable(const struct recipe *recipe, const struct run *a, const struct run *b)
{
    if (!*a->invocation || !*b->invocation)
        return false;
    if (text_equal(a->invocation, b->invocation))
        return true;
    return recipe->exact &&
           (!recipe->counts ||
            (*a->toolchain && !text_equal(a->toolchain, RUN_UNTRACED) &&
             text_equal(a->toolchain, b->toolchain) && text_equal(a->conditions, b->conditions)));
}

/* Loads the runs of `all` that were made together with `one`. */
static void load_batch(struct comparison *pair, enum side side, const struct run_list *all,
                       const struct run *one)
{
    struct run_list *runs = &pair->record.runs[side];
    for (size_t i = 0; i < all->count && runs->count < pair->record.full; i++) {
        struct run run = all->items[i];
        if (text_equal(run.invocation, one->invocation) && fs_same_parent(run.name, one->name) &&
            store_load_run(&run, &pair->arena, &pair->experiment->workspace->store, run.name,
                           ERROR_IGNORED) == 0)
            *ARENA_PUSH(&pair->arena, runs->items, runs->count) = run;
    }
}

/* Without a record, as under another rule, the newest full runs that compare are judged alone. */
static int take_runs(struct comparison *pair, const char *hardware, struct error *err)
{
    const struct experiment *experiment = pair->experiment;
    struct record *record = &pair->record;
    struct run_list all[SIDE_COUNT] = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_key key = experiment_key(experiment, record->inputs[side]);
        const int rc =
            store_peek_runs(&all[side], &pair->arena, &experiment->workspace->store, &key, err);
        if (rc < 0)
            return rc;
    }
    const struct run *best[SIDE_COUNT] = {0};
    for (size_t i = 0; i < all[SIDE_BASELINE].count; i++) {
        for (size_t j = 0; j < all[SIDE_CURRENT].count; j++) {
            const struct run *a = &all[SIDE_BASELINE].items[i];
            const struct run *b = &all[SIDE_CURRENT].items[j];
            if ((!best[0] || a->time + b->time > best[0]->time + best[1]->time) &&
                is_of(b, hardware) && are_comparable(&experiment->job.recipe, a, b)) {
                best[SIDE_BASELINE] = a;
                best[SIDE_CURRENT] = b;
            }
        }
    }
    if (!best[0])
        return 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        load_batch(pair, side, &all[side], best[side]);
        record->full = record->runs[side].count;
    }
    while (record->runs[SIDE_BASELINE].count > record->full)
        table_free(record->runs[SIDE_BASELINE].items[--record->runs[SIDE_BASELINE].count].table);
    record->finished = record->full > 0;
    return 0;
}

/* The record is left unfinished when that hardware has nothing. */
static int take_newest(struct comparison *pair, const char *hardware, struct error *err)
{
    int rc = take_record(pair, TRUST_NO_CHANGE, hardware, err);
    if (rc == 0)
        rc = take_record(pair, TRUST_A_PASS, hardware, err);
    /* `compare` gives a brief test less time, and judges it alike. */
    if (rc == 0 && pair->settings->max_time < 0) {
        struct settings brief = *pair->settings;
        brief.ends_at_regression = true;
        pair->record.rule = records_rule(&brief);
        rc = take_record(pair, TRUST_A_PASS, hardware, err);
    }
    return rc < 0 || pair->record.finished ? rc : take_runs(pair, hardware, err);
}

/* One kind of machine's pass must not hide another's regression. NULL when none has one, or there
 * is no choice. What fails here fails again when the pair is taken. */
static const char *worst_hardware(struct comparison *pair)
{
    const struct experiment *experiment = pair->experiment;
    const struct run_key key = experiment_key(experiment, pair->record.inputs[SIDE_CURRENT]);
    struct run_list runs = {0};
    struct strlist kinds = {0};
    if (!experiment->job.recipe.exact)
        store_peek_runs(&runs, &pair->arena, &experiment->workspace->store, &key, ERROR_IGNORED);
    for (size_t i = 0; i < runs.count; i++)
        strlist_add(&kinds, &pair->arena, runs.items[i].host.hardware);
    const char *worst = NULL;
    size_t most = 0;
    for (size_t i = 0; kinds.count > 1 && i < kinds.count; i++) {
        struct comparison trial = {.experiment = pair->experiment,
                                   .settings = pair->settings,
                                   .sides = {pair->sides[SIDE_BASELINE], pair->sides[SIDE_CURRENT]},
                                   .options = pair->options,
                                   .record = pair->record};
        if (take_newest(&trial, kinds.items[i], ERROR_IGNORED) == 0 && trial.record.finished &&
            comparison_judge(&trial, comparison_procedure(&trial), ERROR_IGNORED) == 0 &&
            trial.verdict.counts[POINT_REGRESSION] > most) {
            most = trial.verdict.counts[POINT_REGRESSION];
            worst = kinds.items[i];
        }
        comparison_free(&trial);
    }
    return worst;
}

static int add(struct executor *executor, struct comparison *pair, struct error *err)
{
    (void)executor;
    if (pair->identical)
        return 0;
    const int rc = take_newest(pair, worst_hardware(pair), err);
    if (rc < 0 || pair->record.finished)
        return rc;
    if (!records_show_same_code(pair))
        return error_set(err, ERR_NOT_FOUND, NULL, NULL, "the store has no such comparison");
    sides_mark_same(pair);
    return 0;
}

static int run(struct executor *executor, struct error *err)
{
    (void)executor, (void)err;
    return 0;
}

static int collect(struct executor *executor, struct comparison *pair, struct error *err)
{
    (void)executor;
    return comparison_judge(pair, comparison_procedure(pair), err);
}

struct executor *stored_executor(void)
{
    static struct executor stored = {.remote = true, .add = add, .run = run, .collect = collect};
    return &stored;
}
