#include "measure/slurm/slurm.h"

#include "base/clock.h"
#include "base/fs.h"
#include "measure/observed/sides.h"
#include "measure/reuse.h"
#include "measure/slurm/batch.h"
#include "results/keys.h"

struct slurm {
    struct executor executor; /* first, so that its address is the whole's */
    struct workspace *workspace;
    struct slurm_options options;
    struct slurm_batch batch;
    struct slurm_task *tasks; /* those that wait */
    size_t task_count;
    struct key_set waiting;
};

static void close_batch(struct executor *executor)
{
    struct slurm *slurm = (struct slurm *)executor;
    struct error ignored;
    if (!slurm->batch.keep_files)
        fs_remove(slurm->batch.dir, &ignored);
    key_set_free(&slurm->waiting);
}

static const char *own_outcome(const struct slurm *slurm, struct comparison *comparison)
{
    return fs_join(&comparison->arena, slurm->batch.dir,
                   digest_hex(slurm_pair(comparison, &slurm->options)).text);
}

static int read_outcome(struct slurm_outcome *out, const struct slurm *slurm,
                        struct comparison *comparison, struct error *err)
{
    struct arena *arena = &comparison->arena;
    const struct digest_hex name = digest_hex(slurm_pair(comparison, &slurm->options));
    int rc = slurm_outcome_read(out, own_outcome(slurm, comparison), err);
    if (rc != ERR_NOT_FOUND || slurm->options.refresh)
        return rc;
    const char *earlier = slurm_folder(arena, &slurm->workspace->home, "pairs");
    rc = slurm_outcome_read(out, fs_join(arena, earlier, name.text), err);
    out->measured = 0;
    return rc;
}

/* Leaves the comparison without runs when no node has made them, or they are no longer there. */
static int load(const struct slurm *slurm, struct comparison *comparison, struct error *err)
{
    struct record *record = &comparison->record;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&record->runs[side]);
    record->finished = record->version1 = comparison->foreign = false;
    struct slurm_outcome outcome;
    int rc = read_outcome(&outcome, slurm, comparison, err);
    if (rc == 0 && outcome.same_code) {
        sides_mark_same(comparison);
        return 0;
    }
    if (rc == 0 && !outcome.code)
        rc = store_load_record(record, &comparison->arena, &slurm->workspace->store, outcome.record,
                               err);
    const size_t runs = record->runs[SIDE_BASELINE].count + record->runs[SIDE_CURRENT].count;
    comparison->measured = runs && outcome.measured <= runs ? outcome.measured : 0;
    comparison->reused = runs - comparison->measured;
    if (!runs)
        comparison->planned = SIDE_COUNT * record->full;
    else if (!comparison->measured)
        comparison->planned = 0;
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

static int add(struct executor *executor, struct comparison *comparison, struct error *err)
{
    struct slurm *slurm = (struct slurm *)executor;
    if (comparison->identical)
        return 0;
    const int rc = load(slurm, comparison, err);
    if (rc < 0 || comparison->identical || comparison->record.runs[SIDE_BASELINE].count ||
        fs_exists(own_outcome(slurm, comparison)))
        return rc;
    struct arena *arena = &slurm->workspace->arena;
    const struct digest pair = slurm_pair(comparison, &slurm->options);
    if (key_set_add(&slurm->waiting, pair) == slurm->task_count)
        *ARENA_PUSH(arena, slurm->tasks, slurm->task_count) = (struct slurm_task){
            .pair = pair,
            .recipe = slurm_recipe(comparison),
            .trust = comparison->options.trust,
            .test = comparison->settings->name,
            .commits = {arena_strdup(arena, comparison->sides[SIDE_BASELINE].commit.id),
                        arena_strdup(arena, comparison->sides[SIDE_CURRENT].commit.id)}};
    return 0;
}

static int failure(struct executor *executor, struct comparison *comparison, struct error *err)
{
    struct slurm *slurm = (struct slurm *)executor;
    struct slurm_outcome outcome;
    if (comparison->identical || read_outcome(&outcome, slurm, comparison, err) < 0 ||
        !outcome.code)
        return 0;
    comparison->failed[outcome.side] = true;
    *err = outcome.err;
    return outcome.code;
}

static int collect(struct executor *executor, struct comparison *comparison, struct error *err)
{
    struct slurm *slurm = (struct slurm *)executor;
    const struct run_list *runs = &comparison->record.runs[SIDE_BASELINE];
    int rc = failure(executor, comparison, err);
    if (rc == 0 && !comparison->identical && !runs->count)
        rc = load(slurm, comparison, err);
    if (rc < 0 || comparison->identical)
        return rc;
    if (!runs->count)
        return error_set(err, ERR_IO, "its record is not in the home folder, or is damaged",
                         "run the same command again", "a node's runs of '%s' are lost",
                         comparison->settings->name);
    const struct strlist *notes = &slurm->batch.queue.notes;
    for (size_t i = 0; i < notes->count; i++)
        strlist_add(&comparison->notes, &comparison->arena, notes->items[i]);
    return comparison_judge(comparison, comparison_procedure(comparison), err);
}

static int run(struct executor *executor, struct error *err)
{
    struct slurm *slurm = (struct slurm *)executor;
    const int waiting = (int)slurm->task_count;
    const int rc =
        waiting ? slurm_batch_run(&slurm->batch, slurm->tasks, slurm->task_count, err) : 0;
    slurm->tasks = NULL;
    slurm->task_count = 0;
    key_set_free(&slurm->waiting);
    return rc < 0 ? rc : waiting;
}

struct executor *slurm_open(struct workspace *workspace, const struct slurm_options *options)
{
    struct arena *arena = &workspace->arena;
    struct slurm *slurm = arena_alloc(arena, 1, sizeof *slurm);
    const struct unique_id id = clock_unique_id();
    *slurm = (struct slurm){.executor = {.remote = true,
                                         .add = add,
                                         .run = run,
                                         .collect = collect,
                                         .failure = failure,
                                         .close = close_batch},
                            .workspace = workspace,
                            .options = *options};
    slurm->batch = (struct slurm_batch){
        .queue = {.options = &slurm->options,
                  .workspace = workspace,
                  .name = arena_printf(arena, "sweepdiff-%s", id.text)},
        .dir = fs_join(arena, slurm_folder(arena, &workspace->home, "batches"), id.text)};
    return &slurm->executor;
}
