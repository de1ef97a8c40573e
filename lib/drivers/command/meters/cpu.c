/* The meter `cpu`. Both sides run at once on one processor, so whatever slows the machine slows
 * them alike, and the ratio of their CPU times is steady where neither time is. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "drivers/command/meters/cpu_times.h"
#include "drivers/command/meters/meter.h"
#include "drivers/command/meters/watcher.h"
#include "results/unit.h"

/* A program is parallel if more processors would make it this much faster, and save this long. */
static const double LEAST_PARALLELISM = 1.25;
static const double LEAST_SAVED_SECONDS = 0.005;
/* A run that shows some parallelism is repeated until so much CPU time has been sampled. */
static const double SOME_PARALLELISM = 1.02;
static const double ENOUGH_SAMPLED_SECONDS = 0.1;
enum { MOST_SAMPLED_RUNS = 8, ANY_PROCESSOR = -1, TICK_NANOSECONDS = 100000000 };

/* The commits that the job has looked at. */
struct plan {
    struct strlist serial;
    struct strlist parallel;
};

/* A run's `state` once it is over. */
struct outcome {
    struct activity_summary activity;
    double parallelism; /* 0 unless it is to be judged */
};

/* Its `state` until then. */
struct lane {
    struct meter_run *run;
    int processor;
    struct watched_run *watched;
    struct activity_summary activity;
    int rc;
    struct error err;
};

static int plan(void **planned, struct job *job, struct error *err)
{
    (void)err;
    *planned = arena_alloc(job->arena, 1, sizeof(struct plan));
    job->recipe.lacks_wall_times = !meter_is_chosen(&meter_time, job->test);
    /* The plain rule's runs have seen less of the program's parallelism. */
    digest_add_number(&job->recipe.variant, job->test->iterations > 0);
    return 0;
}

static int wrap(struct process *process, struct meter_run *run, struct error *err)
{
    struct lane *lane = run->state;
    process->ancestor = &lane->watched->root;
    process->observer = NULL;
    if (lane->processor == ANY_PROCESSOR)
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
    lane->watched->is_over = true;
    return NULL;
}

static int refuse_collision(const struct job *job, struct error *err)
{
    error_hint(err, "give each side its own: a free port, and files in $TMPDIR or by a relative "
                    "path; or use --meter time or --meter instructions, which run them in turn");
    return error_wrap(err, ERR_INPUT, "the two sides of '%s' collide when they run at once",
                      job->test->name);
}

static void await(pthread_t thread, const struct observer *observer)
{
    struct timespec until;
    do {
        observer_tick(observer);
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % 1000000000;
    } while (pthread_timedjoin_np(thread, NULL, &until) == ETIMEDOUT);
}

/* Leaves each one's outcome in its lane. */
static int run_lanes(struct lane *lanes, size_t count, struct error *err)
{
    const struct job *job = lanes->run->job;
    struct watcher *watcher = NULL;
    int rc = watcher_start(&watcher, count, err);
    if (rc < 0)
        return rc;
    pthread_t threads[SIDE_COUNT];
    size_t started = 0;
    for (size_t i = 0; i < count; i++) {
        lanes[i].run->state = &lanes[i];
        lanes[i].watched = &watcher->runs[i];
        errno = pthread_create(&threads[started], NULL, execute, &lanes[i]);
        if (errno) {
            lanes[i].rc = error_errno(&lanes[i].err, "cannot start a thread");
            watcher->runs[i].is_over = true;
        } else {
            started++;
        }
    }
    for (size_t i = 0; i < started; i++)
        await(threads[i], job->observer);
    rc = watcher_finish(watcher, err);
    bool all_worked = true;
    for (size_t i = 0; i < count; i++) {
        lanes[i].activity = watcher->runs[i].summary;
        all_worked &= lanes[i].rc == 0;
    }
    if (rc == 0 && *watcher->shared_file && all_worked) {
        error_set(err, ERR_INPUT, NULL, NULL, "both write '%s'", watcher->shared_file);
        rc = refuse_collision(job, err);
    }
    watcher_free(watcher);
    return rc;
}

/* Runs a side by itself, and throws its results away. */
static int run_alone(struct activity_summary *out, const struct meter_run *model, int processor,
                     struct error *err)
{
    struct meter_run run = {.meter = model->meter,
                            .job = model->job,
                            .side = model->side,
                            .only = model->only,
                            .execute = model->execute};
    struct lane lane = {.run = &run, .processor = processor};
    const int rc = run_lanes(&lane, 1, err);
    meter_discard(&run);
    if (rc < 0)
        return rc;
    *out = lane.activity;
    if (lane.rc < 0)
        *err = lane.err;
    run.side->failed = lane.rc < 0;
    return lane.rc;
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
        const int rc = run_alone(&(struct activity_summary){0}, lane->run, lane->processor, err);
        if (rc < 0)
            return rc;
        *err = lane->err;
        error_cause(err, "%s, but it works alone, so they probably share a port or a file",
                    arena_strdup(job->arena, err->cause));
        return refuse_collision(job, err);
    }
    return 0;
}

/* Whether lost parallelism must be looked for in these runs. */
static bool wants_parallelism(const struct meter_run *runs, size_t count)
{
    const struct plan *plan = runs->planned;
    if (count < SIDE_COUNT || meter_is_chosen(&meter_time, runs->job->test))
        return false;
    if (runs->open)
        return table_find_metric(runs->open, METRIC_PARALLELISM) != TABLE_NONE;
    return !strlist_has(&plan->serial, runs[0].side->commit) ||
           !strlist_has(&plan->serial, runs[1].side->commit);
}

/* A commit's first run decides, so that all runs of a comparison have the same points. */
static bool is_parallel(const struct meter_run *run, const struct activity_summary *activity)
{
    struct plan *plan = run->planned;
    const char *commit = run->side->commit;
    if (!strlist_has(&plan->serial, commit) && !strlist_has(&plan->parallel, commit)) {
        const bool gains = activity->cpu_seconds >= LEAST_PARALLELISM * activity->span_seconds &&
                           activity->cpu_seconds >= LEAST_SAVED_SECONDS + activity->span_seconds;
        strlist_push(gains ? &plan->parallel : &plan->serial, run->job->arena,
                     arena_strdup(run->job->arena, commit));
    }
    return strlist_has(&plan->parallel, commit);
}

/* Making the parallel part cheaper lowers the parallelism too. So the less parallel side is
 * credited with the CPU time that it saves, up to the other's figure. */
static void credit_saved_work(struct outcome *outcomes, const struct lane *lanes)
{
    const size_t less = outcomes[1].parallelism < outcomes[0].parallelism;
    const double own = lanes[less].run->result.cpu_seconds;
    const double others = lanes[!less].run->result.cpu_seconds;
    if (own > 0 && own < others)
        outcomes[less].parallelism =
            fmin(outcomes[!less].parallelism, outcomes[less].parallelism * others / own);
}

/* A program that asks how many processors it has shows its threads only when it has several, so it
 * runs by itself on all of them. Gives the CPU time and the span of a mean run. */
static int sample_parallelism(struct activity_summary *out, const struct meter_run *run,
                              struct error *err)
{
    double cpu_seconds = 0;
    double span_seconds = 0;
    int runs = 0;
    do {
        const int rc = run_alone(out, run, ANY_PROCESSOR, err);
        if (rc < 0)
            return rc;
        cpu_seconds += out->cpu_seconds;
        span_seconds += out->span_seconds;
    } while (++runs < MOST_SAMPLED_RUNS && cpu_seconds < ENOUGH_SAMPLED_SECONDS &&
             cpu_seconds > SOME_PARALLELISM * span_seconds);
    *out = (struct activity_summary){.cpu_seconds = cpu_seconds / runs,
                                     .span_seconds = span_seconds / runs};
    return 0;
}

/* The plain rule makes no run but its own. */
static int find_parallelism(struct outcome *out, const struct lane *lanes, struct error *err)
{
    bool is_judged = lanes->run->open;
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        const struct meter_run *run = lanes[i].run;
        struct activity_summary activity = lanes[i].activity;
        const int rc = run->job->test->iterations ? 0 : sample_parallelism(&activity, run, err);
        if (rc < 0)
            return rc;
        out[i].parallelism =
            activity.span_seconds > 0 ? activity.cpu_seconds / activity.span_seconds : 1;
        is_judged |= is_parallel(run, &activity);
    }
    /* Only a timed command does the same work on both sides. */
    if (lanes->run->job->test->time)
        credit_saved_work(out, lanes);
    for (size_t i = 0; !is_judged && i < SIDE_COUNT; i++)
        out[i].parallelism = 0;
    return 0;
}

static int measure(struct meter_run *runs, size_t count, struct error *err)
{
    const int processor = sched_getcpu();
    struct lane lanes[SIDE_COUNT] = {{.run = &runs[0], .processor = processor},
                                     {.run = &runs[count - 1], .processor = processor}};
    struct outcome *outcomes = arena_alloc(runs->side->arena, SIDE_COUNT, sizeof *outcomes);
    int rc = run_lanes(lanes, count, err);
    if (rc == 0)
        rc = check_lanes(lanes, count, err);
    if (rc == 0 && wants_parallelism(runs, count))
        rc = find_parallelism(outcomes, lanes, err);
    for (size_t i = 0; i < count; i++) {
        outcomes[i].activity = lanes[i].activity;
        runs[i].state = &outcomes[i];
    }
    return rc;
}

static int collect(struct meter_run *run, struct error *err)
{
    const struct outcome *outcome = run->state;
    if (cpu_times_keep(run, &outcome->activity, err) < 0)
        return ERR_INPUT;
    if (run->job->test->time)
        meter_put(run, (struct metric){.name = "cpu_time", .unit = "ns"},
                  trunc(run->result.cpu_seconds * 1e9));
    meter_put(run, (struct metric){.name = METRIC_BLOCKED_TIME, .unit = "ns"},
              round(outcome->activity.blocked_seconds * 1e3) * 1e6);
    if (outcome->activity.was_starved)
        table_add_note(run->table, "the machine was too busy to watch some runs closely, so "
                                   "blocked_time may have missed a short sleep");
    if (outcome->parallelism == 0)
        return 0;
    meter_put(
        run,
        (struct metric){.name = METRIC_PARALLELISM, .unit = "threads", .higher_is_better = true},
        round(outcome->parallelism * 100) / 100);
    table_add_note(run->table,
                   "this program is parallel, and the meter 'cpu' runs it on one processor: "
                   "parallelism fails on a large loss, but only --meter time sees contention");
    return 0;
}

const struct meter meter_cpu = {.name = "cpu",
                                .at_once = true,
                                .plan = plan,
                                .wrap = wrap,
                                .measure = measure,
                                .collect = collect};
