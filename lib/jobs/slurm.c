#include "jobs/slurm.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "jobs/slurm_files.h"
#include "jobs/slurm_queue.h"
#include "results/keys.h"

enum { LOOK_MILLISECONDS = 250 };

/* Outcomes are watched for in the folder. The controller is asked only whether jobs are alive, and
 * ever less often: after this part of the time waited so far. */
static const double ASK_AFTER = 0.1;
static const double LEAST_ASK_SECONDS = 1;
static const double MOST_ASK_SECONDS = 30;
/* The jobs go on while the controller is away, so the wait does too. */
static const double MOST_SILENT_SECONDS = 900;

struct slurm {
    struct workspace *workspace;
    struct slurm_options options;
    struct slurm_queue queue;
    const char *batch;
    struct slurm_task *tasks; /* those that wait */
    size_t task_count;
    struct key_set waiting;
    size_t submitted;
    bool keep_files;
};

struct slurm_job {
    struct slurm_task *tasks; /* those without an outcome, and beyond `count` the others */
    size_t count;
    size_t given;
    const char *id;
    const char *log;
    const char *avoided; /* the node on which its tasks failed, or NULL */
    bool retried;
};

/* One slurm_run. */
struct watch {
    struct slurm *slurm;
    struct slurm_job *jobs;
    size_t count;
    size_t left; /* pairs */
    double start;
    double asked;
    double answered;
    char reason[128];
};

struct slurm *slurm_open(struct workspace *workspace, const struct slurm_options *options)
{
    struct arena *arena = &workspace->arena;
    struct slurm *slurm = arena_alloc(arena, 1, sizeof *slurm);
    const struct unique_id id = clock_unique_id();
    *slurm = (struct slurm){
        .workspace = workspace,
        .options = *options,
        .queue = {&slurm->options, workspace, arena_printf(arena, "sweepdiff-%s", id.text)},
        .batch = fs_join(arena, slurm_folder(arena, &workspace->home, "batches"), id.text)};
    return slurm;
}

void slurm_close(struct slurm *slurm)
{
    struct error ignored;
    if (slurm && !slurm->keep_files)
        fs_remove(slurm->batch, &ignored);
    if (slurm)
        key_set_free(&slurm->waiting);
}

static struct digest pair_of(const struct slurm *slurm, const struct comparison *comparison)
{
    struct digest pair = slurm_recipe(comparison);
    digest_add_digest(&pair, comparison->experiment->variant);
    digest_add_text(&pair, slurm->options.partition);
    digest_add_text(&pair, slurm->options.constraint);
    digest_add_text(&pair, slurm->options.gres);
    return pair;
}

static const char *own_outcome(const struct slurm *slurm, struct comparison *comparison)
{
    return fs_join(&comparison->arena, slurm->batch, digest_hex(pair_of(slurm, comparison)).text);
}

static int read_outcome(struct slurm_outcome *out, const struct slurm *slurm,
                        struct comparison *comparison, struct error *err)
{
    struct arena *arena = &comparison->arena;
    const struct digest_hex name = digest_hex(pair_of(slurm, comparison));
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
    record->finished = comparison->foreign = false;
    struct slurm_outcome outcome;
    int rc = read_outcome(&outcome, slurm, comparison, err);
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

int slurm_add(struct slurm *slurm, struct comparison *comparison, struct error *err)
{
    if (comparison->identical)
        return 0;
    const int rc = load(slurm, comparison, err);
    if (rc < 0 || comparison->record.runs[SIDE_BASELINE].count ||
        fs_exists(own_outcome(slurm, comparison)))
        return rc;
    struct arena *arena = &slurm->workspace->arena;
    const struct digest pair = pair_of(slurm, comparison);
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

size_t slurm_waiting(const struct slurm *slurm)
{
    return slurm->task_count;
}

int slurm_failure(struct slurm *slurm, struct comparison *comparison, struct error *err)
{
    struct slurm_outcome outcome;
    if (comparison->identical || read_outcome(&outcome, slurm, comparison, err) < 0 ||
        !outcome.code)
        return 0;
    comparison->failed[outcome.side] = true;
    *err = outcome.err;
    return outcome.code;
}

int slurm_collect(struct slurm *slurm, struct comparison *comparison, struct error *err)
{
    const struct run_list *runs = &comparison->record.runs[SIDE_BASELINE];
    int rc = slurm_failure(slurm, comparison, err);
    if (rc == 0 && !comparison->identical && !runs->count)
        rc = load(slurm, comparison, err);
    if (rc < 0 || comparison->identical)
        return rc;
    if (!runs->count)
        return error_set(err, ERR_IO, "its record is not in the home folder, or is damaged",
                         "run the same command again", "a node's runs of '%s' are lost",
                         comparison->settings->name);
    return comparison_judge(comparison, comparison_procedure(comparison), err);
}

static int submit(struct slurm *slurm, struct slurm_job *job, struct error *err)
{
    struct arena *arena = &slurm->workspace->arena;
    const char *stem = arena_printf(arena, "%s/%zu", slurm->batch, ++slurm->submitted);
    const char *path = arena_printf(arena, "%s.order", stem);
    const struct slurm_order order = {.batch = slurm->batch,
                                      .command_line = slurm->options.command_line,
                                      .commits = slurm->options.commits,
                                      .tasks = job->tasks,
                                      .count = job->count};
    job->log = arena_printf(arena, "%s.log", stem);
    const int rc = slurm_order_write(&order, path, err);
    return rc < 0 ? rc
                  : slurm_queue_submit(&job->id, arena, &slurm->queue, path, job->log, job->avoided,
                                       err);
}

/* Lists the folder, since a network file system remembers that a single name was absent. */
static int strike_finished(struct watch *watch, struct error *err)
{
    struct arena arena = {0};
    struct strlist names = {0};
    const int rc = fs_list(&names, &arena, watch->slurm->batch, err);
    watch->left = 0;
    for (struct slurm_job *job = watch->jobs; job < watch->jobs + watch->count; job++) {
        size_t kept = 0;
        for (size_t i = 0; i < job->count; i++) {
            const struct slurm_task task = job->tasks[i];
            if (!strlist_sorted_has(&names, digest_hex(task.pair).text)) {
                job->tasks[i] = job->tasks[kept];
                job->tasks[kept++] = task;
            }
        }
        job->count = kept;
        watch->left += kept;
    }
    arena_free(&arena);
    return rc;
}

static const char *outcome_path(const struct slurm *slurm, const struct slurm_task *task)
{
    return fs_join(&slurm->workspace->arena, slurm->batch, digest_hex(task->pair).text);
}

static int give_up(struct slurm *slurm, struct slurm_job *job, struct error *err)
{
    struct slurm_outcome outcome = {.code = ERR_IO};
    int rc = 0;
    slurm->keep_files = true;
    for (const struct slurm_task *task = job->tasks; rc == 0 && task < job->tasks + job->count;
         task++) {
        error_fill(&outcome.err, NULL,
                   "check the job's time limit, and that the nodes see this program, the "
                   "repository and the home folder at the same paths; then run the same command",
                   "Slurm did not finish '%s' from %.12s to %.12s", task->test,
                   task->commits[SIDE_BASELINE], task->commits[SIDE_CURRENT]);
        error_cause(&outcome.err, "its job was lost twice, last as job %s", job->id);
        if (fs_exists(job->log))
            error_attach_log(&outcome.err, job->log);
        rc = slurm_outcome_write(&outcome, outcome_path(slurm, task), err);
    }
    return rc;
}

static int handle_loss(struct slurm *slurm, struct slurm_job *job, struct error *err)
{
    observer_note(slurm->workspace->observer, "Slurm job %s ended with %zu pair%s undone; %s",
                  job->id, job->count, text_plural(job->count),
                  job->retried ? "it was the second try" : "submitting it once more");
    if (job->retried)
        return give_up(slurm, job, err);
    job->retried = true;
    return submit(slurm, job, err);
}

static int check_alive(struct watch *watch, struct error *err)
{
    struct arena arena = {0};
    struct strlist alive = {0};
    const char *reason = NULL;
    int rc = slurm_queue_list(&alive, &reason, &arena, &watch->slurm->queue, err);
    const bool answered = rc == 0;
    watch->asked = clock_steady();
    if (rc == ERR_IO && watch->asked - watch->answered < MOST_SILENT_SECONDS) {
        reason = "squeue does not answer";
        rc = 0;
    }
    snprintf(watch->reason, sizeof watch->reason, "%s", reason ? reason : "");
    if (answered) {
        watch->answered = watch->asked;
        /* A job may have finished since the last look. */
        rc = strike_finished(watch, err);
    }
    for (size_t i = 0; answered && rc == 0 && i < watch->count; i++)
        if (watch->jobs[i].count && !strlist_has(&alive, watch->jobs[i].id))
            rc = handle_loss(watch->slurm, &watch->jobs[i], err);
    arena_free(&arena);
    return rc;
}

static int await_jobs(struct watch *watch, struct error *err)
{
    const struct observer *observer = watch->slurm->workspace->observer;
    const size_t total = watch->slurm->task_count;
    struct digest shown = {0};
    watch->start = watch->asked = watch->answered = clock_steady();
    int rc = 0;
    while ((rc = strike_finished(watch, err)) == 0 && watch->left) {
        struct digest state = digest_of(watch->reason, strlen(watch->reason));
        digest_add_number(&state, (double)watch->left);
        if (!digest_equal(state, shown))
            observer_step(observer, -1, "Slurm: %zu of %zu pair%s done%s%s", total - watch->left,
                          total, text_plural(total), watch->reason[0] ? "; waiting: " : "",
                          watch->reason);
        shown = state;
        poll(NULL, 0, LOOK_MILLISECONDS);
        observer_tick(observer);
        const double pause = fmin(
            fmax((watch->asked - watch->start) * ASK_AFTER, LEAST_ASK_SECONDS), MOST_ASK_SECONDS);
        rc = process_check_interrupt(err);
        if (rc == 0 && clock_steady() - watch->asked >= pause)
            rc = check_alive(watch, err);
        if (rc < 0)
            break;
    }
    return rc;
}

/* Submits the job's failed tasks for another node. Where there is none, the failures stand. */
static int move_failures(struct slurm *slurm, struct slurm_job *job, struct error *err)
{
    struct arena *arena = &slurm->workspace->arena;
    const struct slurm_job ended = *job;
    struct slurm_outcome *failures = NULL;
    size_t count = 0;
    int rc = 0;
    *job = (struct slurm_job){0};
    for (size_t i = 0; rc == 0 && i < ended.given; i++) {
        struct slurm_outcome outcome;
        const char *path = outcome_path(slurm, &ended.tasks[i]);
        if (slurm_outcome_read(&outcome, path, err) < 0 ||
            (outcome.code != ERR_BUILD && outcome.code != ERR_RUN))
            continue;
        *ARENA_PUSH(arena, failures, count) = outcome;
        *ARENA_PUSH(arena, job->tasks, job->count) = ended.tasks[i];
        job->avoided = arena_strdup(arena, outcome.node);
        rc = fs_remove(path, err);
    }
    if (rc < 0 || !count)
        return rc;
    rc = submit(slurm, job, err);
    if (rc == 0)
        observer_note(slurm->workspace->observer, "%zu pair%s failed on %s; trying another node",
                      count, text_plural(count), job->avoided);
    if (rc != ERR_IO)
        return rc;
    rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = slurm_outcome_write(&failures[i], outcome_path(slurm, &job->tasks[i]), err);
    return rc;
}

int slurm_run(struct slurm *slurm, struct error *err)
{
    const size_t total = slurm->task_count;
    if (!total)
        return 0;
    struct watch watch = {
        .slurm = slurm, .count = total < slurm->options.max_jobs ? total : slurm->options.max_jobs};
    watch.jobs = arena_alloc(&slurm->workspace->arena, watch.count, sizeof *watch.jobs);
    int rc = 0;
    size_t accepted = 0;
    /* Neighbouring pairs share a commit, which one job then measures once. */
    for (size_t i = 0; rc == 0 && i < watch.count; i++) {
        const size_t first = i * total / watch.count;
        watch.jobs[i] = (struct slurm_job){.tasks = slurm->tasks + first,
                                           .count = (i + 1) * total / watch.count - first};
        watch.jobs[i].given = watch.jobs[i].count;
        rc = submit(slurm, &watch.jobs[i], err);
        accepted += rc == 0;
    }
    if (rc == 0) {
        observer_note(slurm->workspace->observer,
                      "submitted %zu pair%s in %zu Slurm job%s named %s", total, text_plural(total),
                      watch.count, text_plural(watch.count), slurm->queue.name);
        rc = await_jobs(&watch, err);
    }
    for (size_t i = 0; rc == 0 && i < watch.count; i++)
        rc = move_failures(slurm, &watch.jobs[i], err);
    if (rc == 0)
        rc = await_jobs(&watch, err);
    if (rc < 0 && (accepted || rc == ERR_INTERRUPTED))
        slurm_queue_cancel(&slurm->queue);
    slurm->tasks = NULL;
    slurm->task_count = 0;
    key_set_free(&slurm->waiting);
    return rc;
}
