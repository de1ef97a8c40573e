/* The meter `cpu`. Both sides run at once on one processor, so whatever slows the machine slows
 * them alike, and the ratio of their CPU times is steady where neither time is. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "drivers/command/meters/activity.h"
#include "drivers/command/meters/meter.h"
#include "results/unit.h"

/* What is known of a job's program when it has all processors. */
enum parallelism { PARALLELISM_UNKNOWN, PARALLELISM_NONE, PARALLELISM_SEEN };

/* A run's `state` once it is over. */
struct outcome {
    double blocked_seconds;
    bool is_parallel;
    bool was_starved;
};

/* Its `state` until then. */
struct lane {
    struct meter_run *run;
    int processor; /* negative for any */
    struct activity activity;
    atomic_bool is_over;
    int rc;
    struct error err;
};

static int plan(void **planned, struct job *job, struct error *err)
{
    (void)err;
    *planned = arena_alloc(job->arena, 1, sizeof(enum parallelism));
    return 0;
}

static int wrap(struct process *process, struct meter_run *run, struct error *err)
{
    struct lane *lane = run->state;
    process->ancestor = &lane->activity.root;
    process->observer = NULL;
    if (lane->processor < 0)
        return 0;
    /* This thread's children inherit it. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)lane->processor, &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0)
        return 0;
    return error_set(err, ERR_IO, strerror(errno), "use --meter time or --meter instructions",
                     "cannot keep both sides on one processor");
}

static void *execute(void *context)
{
    struct lane *lane = context;
    lane->rc = lane->run->execute(lane->run, &lane->err);
    lane->is_over = true;
    return NULL;
}

/* Leaves each one's outcome in its lane. */
static void run_lanes(struct lane *lanes, size_t count)
{
    pthread_t threads[SIDE_COUNT];
    size_t started = 0;
    for (size_t i = 0; i < count; i++)
        activity_start(&lanes[i].activity);
    for (size_t i = 0; i < count; i++) {
        lanes[i].run->state = &lanes[i];
        errno = pthread_create(&threads[started], NULL, execute, &lanes[i]);
        if (errno) {
            lanes[i].rc = error_errno(&lanes[i].err, "cannot start a thread");
            lanes[i].is_over = true;
        } else {
            started++;
        }
    }
    for (size_t running = count; running;) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(ACTIVITY_PERIOD_SECONDS * 1e9)}, NULL);
        running = 0;
        for (size_t i = 0; i < count; i++) {
            if (lanes[i].is_over)
                continue;
            activity_sample(&lanes[i].activity);
            running++;
        }
        observer_tick(lanes->run->job->observer);
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}

/* Runs a side by itself, and throws its results away. */
static int run_alone(bool *is_parallel, const struct meter_run *model, int processor,
                     struct error *err)
{
    struct meter_run run = {.meter = model->meter,
                            .job = model->job,
                            .side = model->side,
                            .only = model->only,
                            .execute = model->execute};
    struct lane lane = {.run = &run, .processor = processor};
    run_lanes(&lane, 1);
    *is_parallel = activity_is_parallel(&lane.activity);
    activity_free(&lane.activity);
    buffer_free(&run.printed);
    if (run.table)
        table_free(run.table);
    if (lane.rc < 0)
        *err = lane.err;
    run.side->failed = lane.rc < 0;
    return lane.rc;
}

static int refuse_collision(const struct job *job, struct error *err)
{
    error_hint(err, "give each side its own: a free port, and files in $TMPDIR or by a relative "
                    "path; or use --meter time or --meter instructions, which run them in turn");
    return error_wrap(err, ERR_INPUT, "the two sides of '%s' collide when they run at once",
                      job->test->name);
}

static int check_lanes(struct lane *lanes, size_t count, struct error *err)
{
    const struct job *job = lanes->run->job;
    for (struct lane *lane = lanes; lane < lanes + count; lane++) {
        if (lane->rc == 0)
            continue;
        if (lane->rc != ERR_RUN || count == 1) {
            lane->run->side->failed = true;
            *err = lane->err;
            return lane->rc;
        }
        const int rc = run_alone(&(bool){false}, lane->run, lane->processor, err);
        if (rc < 0)
            return rc;
        *err = lane->err;
        error_cause(err, "%s, but it works alone, so they probably share a port or a file",
                    arena_strdup(job->arena, err->cause));
        return refuse_collision(job, err);
    }
    const char *file =
        count > 1 ? activity_shared_file(&lanes[0].activity, &lanes[1].activity) : NULL;
    if (!file)
        return 0;
    error_set(err, ERR_INPUT, NULL, NULL, "both write '%s'", file);
    return refuse_collision(job, err);
}

/* A program that asks how many processors it has shows its threads only when it has several, so the
 * first pair of a job is preceded by a free run. The plain rule makes no run but its own. */
static int look_for_parallelism(const struct meter_run *run, struct error *err)
{
    enum parallelism *known = run->planned;
    if (*known != PARALLELISM_UNKNOWN || run->job->test->iterations)
        return 0;
    bool is_parallel = false;
    const int rc = run_alone(&is_parallel, run, -1, err);
    if (rc == 0)
        *known = is_parallel ? PARALLELISM_SEEN : PARALLELISM_NONE;
    return rc;
}

static int measure(struct meter_run *runs, size_t count, struct error *err)
{
    int rc = count > 1 ? look_for_parallelism(runs, err) : 0;
    if (rc < 0)
        return rc;
    const int processor = sched_getcpu();
    struct lane lanes[SIDE_COUNT] = {{.run = &runs[0], .processor = processor},
                                     {.run = &runs[count - 1], .processor = processor}};
    run_lanes(lanes, count);
    rc = check_lanes(lanes, count, err);
    for (size_t i = 0; i < count; i++) {
        struct outcome *outcome = runs[i].state =
            arena_alloc(runs[i].side->arena, 1, sizeof *outcome);
        outcome->blocked_seconds = lanes[i].activity.blocked_seconds;
        outcome->was_starved = activity_was_starved(&lanes[i].activity);
        outcome->is_parallel = activity_is_parallel(&lanes[i].activity) ||
                               *(enum parallelism *)runs->planned == PARALLELISM_SEEN;
        activity_free(&lanes[i].activity);
    }
    return rc;
}

/* pytest-benchmark's metric has one name, whichever timer it was given. */
static bool is_cpu_time(const struct metric *metric, const struct buffer *printed)
{
    if (!text_equal(metric->unit, "ns"))
        return false;
    const char *timer = strstr(buffer_text(printed), "\"timer\": \"");
    return strcasestr(metric->name, "cpu") ||
           (timer && memmem(timer, strcspn(timer, ",}"), "process_time", strlen("process_time")));
}

/* With two programs on one processor, anything that a harness reads from the wall clock is void. */
static int keep_cpu_times(struct meter_run *run, struct error *err)
{
    struct table *table = run->table;
    struct arena *arena = run->side->arena;
    struct strlist others = {0};
    size_t kept = 0;
    for (size_t i = 0; i < table_metrics(table); i++) {
        const struct metric *metric = table_metric(table, i);
        if (metric->carried)
            continue;
        if (is_cpu_time(metric, &run->printed)) {
            kept++;
            continue;
        }
        strlist_push(&others, arena, metric->name);
        table_set_role(table, i, true, metric->higher_is_better);
    }
    if (kept || run->job->test->time)
        return 0;
    error_set(err, ERR_INPUT, NULL,
              "pass --time to measure the whole command, or use --meter instructions; "
              "pytest-benchmark gives CPU times with --benchmark-timer time.process_time",
              "cannot measure '%s' with the meter 'cpu'", run->job->test->name);
    error_cause(err,
                "it reports no CPU time, only %s, and wall times mean nothing while both sides "
                "share a processor",
                strlist_join(&others, arena, ", "));
    return ERR_INPUT;
}

static int collect(struct meter_run *run, struct error *err)
{
    const struct outcome *outcome = run->state;
    if (keep_cpu_times(run, err) < 0)
        return ERR_INPUT;
    if (run->job->test->time)
        meter_put(run, "cpu_time", "ns", trunc(run->result.cpu_seconds * 1e9));
    meter_put(run, METRIC_BLOCKED_TIME, "ns", round(outcome->blocked_seconds * 1e3) * 1e6);
    if (outcome->was_starved)
        table_add_note(run->table, "the machine was too busy to watch some runs closely, so "
                                   "blocked_time may have missed a short sleep");
    if (outcome->is_parallel)
        table_add_note(run->table,
                       "this program is parallel, and the meter 'cpu' runs it on one processor, "
                       "where lost parallelism and contention do not show; --meter time sees them");
    return 0;
}

const struct meter meter_cpu = {.name = "cpu",
                                .at_once = true,
                                .plan = plan,
                                .wrap = wrap,
                                .measure = measure,
                                .collect = collect};
