#include "measure/slurm/batch.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"

enum { LOOK_MILLISECONDS = 250 };

/* Outcomes are watched for in the folder. The controller is asked only whether jobs are alive, and
 * ever less often: after this part of the time waited so far. */
static const double ASK_AFTER = 0.1;
static const double LEAST_ASK_SECONDS = 1;
static const double MOST_ASK_SECONDS = 30;
/* The jobs go on while the controller is away, so the wait does too. */
static const double MOST_SILENT_SECONDS = 900;

struct slurm_job {
    struct slurm_task *tasks; /* those without an outcome, and beyond `count` the others */
    size_t count;
    size_t given;
    const char *id; /* NULL while it waits to be submitted */
    const char *order;
    const char *log;
    const char *avoided;            /* the node on which its tasks failed, or NULL */
    struct slurm_outcome *failures; /* those, by task, until Slurm takes the job */
    bool retried;
};

/* One slurm_batch_run. */
struct watch {
    struct slurm_batch *batch;
    struct slurm_job *jobs;
    size_t count;
    size_t total; /* pairs */
    size_t left;
    double start;
    double asked;
    double answered;
    char reason[128];
};

/* Leaves the job waiting to be submitted. */
static int write_order(struct slurm_batch *batch, struct slurm_job *job, struct error *err)
{
    struct arena *arena = &batch->queue.workspace->arena;
    const char *stem = arena_printf(arena, "%s/%zu", batch->dir, ++batch->submitted);
    const struct slurm_order order = {.batch = batch->dir,
                                      .command_line = batch->queue.options->command_line,
                                      .commits = batch->queue.options->commits,
                                      .tasks = job->tasks,
                                      .count = job->count};
    job->log = arena_printf(arena, "%s.log", stem);
    job->order = arena_printf(arena, "%s.order", stem);
    job->id = NULL;
    return slurm_order_write(&order, job->order, err);
}

static int submit(struct slurm_batch *batch, struct slurm_job *job, struct error *err)
{
    SCOPED(arena) scratch = {0};
    const char *id = NULL;
    const int rc =
        slurm_queue_submit(&id, &scratch, &batch->queue, job->order, job->log, job->avoided, err);
    if (rc < 0 || !id)
        return rc;
    job->id = arena_strdup(&batch->queue.workspace->arena, id);
    if (!batch->accepted++)
        slurm_queue_note_sharing(&batch->queue);
    return 0;
}

/* Lists the folder, since a network file system remembers that a single name was absent. */
static int strike_finished(struct watch *watch, struct error *err)
{
    struct arena arena = {0};
    struct strlist names = {0};
    const int rc = fs_list(&names, &arena, watch->batch->dir, err);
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

static const char *outcome_path(const struct slurm_batch *batch, const struct slurm_task *task)
{
    return fs_join(&batch->queue.workspace->arena, batch->dir, digest_hex(task->pair).text);
}

static int give_up(struct slurm_batch *batch, struct slurm_job *job, struct error *err)
{
    struct slurm_outcome outcome = {.code = ERR_IO};
    int rc = 0;
    batch->keep_files = true;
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
        rc = slurm_outcome_write(&outcome, outcome_path(batch, task), err);
    }
    return rc;
}

static int handle_loss(struct slurm_batch *batch, struct slurm_job *job, struct error *err)
{
    observer_note(batch->queue.workspace->observer, "Slurm job %s ended with %zu pair%s undone; %s",
                  job->id, job->count, text_plural(job->count),
                  job->retried ? "it was the second try" : "submitting it once more");
    if (job->retried)
        return give_up(batch, job, err);
    job->retried = true;
    return write_order(batch, job, err);
}

/* Slurm has no other node for the job, so the failures that it was to try again stand. */
static int restore_failures(const struct slurm_batch *batch, struct slurm_job *job,
                            struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < job->count; i++)
        rc = slurm_outcome_write(&job->failures[i], outcome_path(batch, &job->tasks[i]), err);
    job->count = 0;
    return rc;
}

/* In order, until a quota is full. */
static int submit_waiting(struct watch *watch, struct error *err)
{
    struct slurm_batch *batch = watch->batch;
    int rc = 0;
    for (struct slurm_job *job = watch->jobs; rc == 0 && job < watch->jobs + watch->count; job++) {
        if (!job->count || job->id)
            continue;
        rc = submit(batch, job, err);
        if (rc == ERR_IO && job->failures) {
            rc = restore_failures(batch, job, err);
        } else if (rc == 0 && !job->id) {
            snprintf(watch->reason, sizeof watch->reason, "the quota of submitted jobs is full");
            break;
        } else if (rc == 0 && job->failures) {
            observer_note(batch->queue.workspace->observer,
                          "%zu pair%s failed on %s; trying another node", job->count,
                          text_plural(job->count), job->avoided);
            job->failures = NULL;
        }
    }
    return rc;
}

static int check_alive(struct watch *watch, struct error *err)
{
    struct arena arena = {0};
    struct strlist alive = {0};
    const char *reason = NULL;
    int rc = slurm_queue_list(&alive, &reason, &arena, &watch->batch->queue, err);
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
        if (watch->jobs[i].count && watch->jobs[i].id && !strlist_has(&alive, watch->jobs[i].id))
            rc = handle_loss(watch->batch, &watch->jobs[i], err);
    if (answered && rc == 0)
        rc = submit_waiting(watch, err);
    arena_free(&arena);
    return rc;
}

static int await_jobs(struct watch *watch, struct error *err)
{
    const struct observer *observer = watch->batch->queue.workspace->observer;
    const size_t total = watch->total;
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

/* Makes the job one that tries its failed tasks on another node. */
static int move_failures(struct slurm_batch *batch, struct slurm_job *job, struct error *err)
{
    struct arena *arena = &batch->queue.workspace->arena;
    const struct slurm_job ended = *job;
    size_t count = 0;
    int rc = 0;
    *job = (struct slurm_job){0};
    for (size_t i = 0; rc == 0 && i < ended.given; i++) {
        struct slurm_outcome outcome;
        const char *path = outcome_path(batch, &ended.tasks[i]);
        if (slurm_outcome_read(&outcome, path, err) < 0 ||
            (outcome.code != ERR_BUILD && outcome.code != ERR_RUN))
            continue;
        *ARENA_PUSH(arena, job->failures, count) = outcome;
        *ARENA_PUSH(arena, job->tasks, job->count) = ended.tasks[i];
        job->avoided = arena_strdup(arena, outcome.node);
        rc = fs_remove(path, err);
    }
    return rc < 0 || !count ? rc : write_order(batch, job, err);
}

int slurm_batch_run(struct slurm_batch *batch, struct slurm_task *tasks, size_t total,
                    struct error *err)
{
    const size_t most = batch->queue.options->max_jobs;
    struct watch watch = {.batch = batch, .count = total < most ? total : most, .total = total};
    watch.jobs = arena_alloc(&batch->queue.workspace->arena, watch.count, sizeof *watch.jobs);
    int rc = 0;
    /* Neighbouring pairs share a commit, which one job then measures once. */
    for (size_t i = 0; rc == 0 && i < watch.count; i++) {
        const size_t first = i * total / watch.count;
        watch.jobs[i] = (struct slurm_job){.tasks = tasks + first,
                                           .count = (i + 1) * total / watch.count - first};
        watch.jobs[i].given = watch.jobs[i].count;
        rc = write_order(batch, &watch.jobs[i], err);
    }
    if (rc == 0)
        rc = submit_waiting(&watch, err);
    if (rc == 0) {
        const bool is_held = !watch.jobs[watch.count - 1].id;
        observer_note(
            batch->queue.workspace->observer, "%s %zu pair%s in %zu Slurm job%s named %s%s",
            is_held ? "submitting" : "submitted", total, text_plural(total), watch.count,
            text_plural(watch.count), batch->queue.name, is_held ? ", as the quota allows" : "");
        rc = await_jobs(&watch, err);
    }
    for (size_t i = 0; rc == 0 && i < watch.count; i++)
        rc = move_failures(batch, &watch.jobs[i], err);
    if (rc == 0)
        rc = submit_waiting(&watch, err);
    if (rc == 0)
        rc = await_jobs(&watch, err);
    if (rc < 0 && (batch->accepted || rc == ERR_INTERRUPTED))
        slurm_queue_cancel(&batch->queue);
    return rc;
}
