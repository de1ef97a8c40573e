#include "measure/causes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "cause/diff.h"
#include "measure/cases.h"
#include "measure/explain.h"
#include "measure/records.h"
#include "measure/worktrees.h"
#include "results/metric_names.h"
#include "results/unit.h"

/* Raise this when the same runs would give another diagnosis. */
enum { DIAGNOSIS_VERSION = 2 };
enum { MOST_ON_MODEL = 18, MOST_ON_HOST = 3, MOST_CONSIDERED = 100000 };
/* With these samples a side, or these in the slowdown itself, a cause that is half of it or more,
 * or a wait, ends the sampling early. */
enum {
    LEAST_PAIRS = 2,
    ENOUGH_SAMPLES = 3000,
    ENOUGH_EXTRA_SAMPLES = 800,
    LEAST_SAMPLES_A_RUN = 20
};
/* Of the ten seconds that explaining may take; the rest is for the last diff. */
static const double MOST_SECONDS = 8.5;
/* Explaining may also take as long as this many runs. */
enum { MOST_RUNS = 4 };
/* A shorter run gives few samples, and most are of starting a shell. */
static const double LEAST_CPU_SECONDS = 0.015;

static const struct metric *metric_of(const struct comparison *comparison,
                                      const struct point *point)
{
    return pairing_metric(comparison->pairing, point->id.metric);
}

static const char *marker_of(const struct comparison *comparison, const struct point *point)
{
    return pairing_cell(comparison->pairing, point->id.row, TABLE_MARKER);
}

static bool is_counted(const struct comparison *comparison, const struct point *point)
{
    return comparison->experiment->job.recipe.counts &&
           text_equal(metric_of(comparison, point)->unit, UNIT_INSTRUCTIONS);
}

/* The function in a benchmark's name: "BM_sort" of "BM_sort<int>/8", "test_io" of "a.py::test_io".
 */
static const char *function_in(struct arena *arena, const char *name)
{
    for (const char *colons; (colons = strstr(name, "::")) && colons < name + strcspn(name, "<[");)
        name = colons + 2;
    const size_t length = strcspn(name, "/<[(- ");
    return length ? arena_strndup(arena, name, length) : NULL;
}

enum clocked { CLOCKED_NOT, CLOCKED_PERHAPS, CLOCKED };

/* By its unit, or without one by its name. A device's time is not spent in the host's code. */
static enum clocked clocked_by_name(const struct metric *metric)
{
    static const char *const words[] = {"time",   "latency", "elapsed",    "duration", "second",
                                        "cycles", "speed",   "throughput", "per_sec"};
    if (text_equal(metric->name, METRIC_BLOCKED_TIME) ||
        text_starts_with(metric->name, METRIC_REPORTED) || metric_names_device(metric->name))
        return CLOCKED_NOT;
    if (unit_follows_time(metric->unit) || text_equal(metric->unit, "cycles"))
        return CLOCKED;
    for (size_t i = 0; !*metric->unit && i < COUNT_OF(words); i++)
        if (strcasestr(metric->name, words[i]))
            return CLOCKED;
    return !*metric->unit && text_equal(metric->name, "value") ? CLOCKED_PERHAPS : CLOCKED_NOT;
}

/* A profile can explain a time or a rate, but not a size or a score, nor a number that is the same
 * in every run. */
static bool is_clocked(struct comparison *comparison, const struct point *point)
{
    if (clocked_by_name(metric_of(comparison, point)) == CLOCKED_NOT)
        return false;
    const struct numbers runs =
        verdict_runs(&comparison->arena, &comparison->verdict, point, SIDE_CURRENT);
    const struct numbers before =
        verdict_runs(&comparison->arena, &comparison->verdict, point, SIDE_BASELINE);
    for (size_t i = 1; i < runs.count && i < before.count; i++)
        if (runs.items[i] != runs.items[0] || before.items[i] != before.items[0])
            return true;
    return false;
}

/* On the model each run type shows another stage, and each zone other code. On the host one run
 * serves all points, which are then told apart by their functions. */
static bool shows_more(struct comparison *comparison, const struct point *point)
{
    const bool on_model = comparison->experiment->job.driver->simulated;
    SCOPED(arena) arena = {0};
    for (size_t i = 0; i < comparison->profiled_count; i++) {
        const struct point *worse = comparison->profiled[i].point;
        if (text_equal(function_in(&arena, marker_of(comparison, worse)),
                       function_in(&arena, marker_of(comparison, point))) &&
            (!on_model || worse->id.metric == point->id.metric))
            return false;
    }
    return on_model || is_counted(comparison, point) || is_clocked(comparison, point);
}

static void choose_points(struct comparison *comparison, bool counted)
{
    const struct verdict *verdict = &comparison->verdict;
    const size_t most =
        comparison->experiment->job.driver->simulated ? MOST_ON_MODEL : MOST_ON_HOST;
    for (size_t i = 0;
         i < verdict->count && i < MOST_CONSIDERED && comparison->profiled_count < most; i++) {
        const struct point *point = &verdict->points[i];
        if (point->status == POINT_REGRESSION && point->values[SIDE_BASELINE] > 0 &&
            point->values[SIDE_CURRENT] > 0 && is_counted(comparison, point) == counted &&
            shows_more(comparison, point))
            *ARENA_PUSH(&comparison->arena, comparison->profiled, comparison->profiled_count) =
                (struct profiled_point){.point = point};
    }
}

static struct digest key_of(const struct comparison *comparison, const struct point *point)
{
    struct digest key = explain_key(comparison, point->id);
    digest_add_text(&key, "profile");
    digest_add_number(&key, DIAGNOSIS_VERSION);
    return key;
}

/* A rate that is worse by a fifth is a cost that is a quarter higher. */
static double as_cost(const struct metric *metric, double worse)
{
    return metric->higher_is_better ? 1 / fmax(1 - worse, 1e-3) - 1 : worse;
}

static bool is_whole_command(const struct comparison *comparison, const struct point *point)
{
    return comparison->settings->time &&
           text_equal(marker_of(comparison, point), comparison->settings->name);
}

/* `ran` holds the markers of the profiled runs. */
static struct benchmark benchmark_of(struct arena *arena, const struct comparison *comparison,
                                     const struct point *point, const struct strlist *ran)
{
    const struct verdict *verdict = &comparison->verdict;
    struct benchmark benchmark = {0};
    struct dictionary slower = {0};
    if (comparison->experiment->job.driver->simulated || is_whole_command(comparison, point) ||
        pairing_rows(comparison->pairing) == 1)
        return benchmark;
    benchmark.function = function_in(arena, marker_of(comparison, point));
    for (size_t i = 0; i < verdict->count && i < MOST_CONSIDERED; i++)
        if (verdict->points[i].status == POINT_REGRESSION)
            dictionary_add(&slower, arena, marker_of(comparison, &verdict->points[i]));
    for (size_t i = 0; i < ran->count; i++)
        if (!text_equal(ran->items[i], marker_of(comparison, point)))
            *ARENA_PUSH(arena, benchmark.neighbours, benchmark.neighbour_count) =
                (struct neighbour){function_in(arena, ran->items[i]),
                                   dictionary_has(&slower, ran->items[i])};
    return benchmark;
}

static struct measured_slowdown slowdown_of(struct comparison *comparison,
                                            const struct point *point)
{
    const struct metric *metric = metric_of(comparison, point);
    const double worse = as_cost(metric, point->worse);
    const bool on_model = comparison->experiment->job.driver->simulated;
    const bool is_whole = is_whole_command(comparison, point);
    return (struct measured_slowdown){
        .worse = worse,
        .low = isnan(point->low) ? worse / 2 : fmax(as_cost(metric, point->low), worse / 4),
        .high = isnan(point->high) ? worse : fmax(as_cost(metric, point->high), worse),
        .amount =
            on_model || is_whole ? point->values[SIDE_CURRENT] - point->values[SIDE_BASELINE] : 0,
        .is_count = is_counted(comparison, point),
        .may_be_no_time = clocked_by_name(metric) == CLOCKED_PERHAPS};
}

/* Points that are profiled in the same runs. */
struct session {
    struct comparison *comparison;
    struct profiled_point *points;
    size_t count;
    double start;
    bool is_unfiltered;
    struct table *only[SIDE_COUNT];
    struct stacks sides[SIDE_COUNT];
    const char **encoded; /* each point's best diagnosis so far */
};

static bool has_line(const struct diagnosis *diagnosis)
{
    return diagnosis->causes.count && diagnosis->causes.items[0].site.file;
}

/* Returns whether more samples would add little. */
static bool diagnose(struct session *session)
{
    struct comparison *comparison = session->comparison;
    bool is_settled = true;
    for (size_t i = 0; i < session->count; i++) {
        struct profiled_point *point = &session->points[i];
        const bool was_counted = point->is_known && point->diagnosis.method == METHOD_COUNTING;
        if (was_counted && has_line(&point->diagnosis))
            continue;
        SCOPED(arena) arena = {0};
        struct measured_slowdown slowdown = slowdown_of(comparison, point->point);
        slowdown.benchmark = benchmark_of(&arena, comparison, point->point,
                                          &session->sides[SIDE_CURRENT].benchmarks.texts);
        const struct diagnosis diagnosis = cause_diff(&arena, session->sides, &slowdown);
        const double enough = fmin(ENOUGH_SAMPLES, ENOUGH_EXTRA_SAMPLES / slowdown.worse);
        is_settled &= diagnosis.baseline_cost >= enough &&
                      (diagnosis.causes.count ? diagnosis.causes.items[0].share >= 0.5
                                              : diagnosis.is_waiting);
        if (was_counted && !has_line(&diagnosis))
            continue;
        session->encoded[i] = diagnosis_encode(&comparison->arena, &diagnosis);
        point->is_known =
            diagnosis_decode(&point->diagnosis, &comparison->arena, session->encoded[i]);
    }
    return is_settled;
}

static int add_pair(struct session *session, struct error *err)
{
    struct experiment *experiment = session->comparison->experiment;
    const size_t pair = session->sides[SIDE_CURRENT].runs;
    int rc = 0;
    for (size_t turn = 0; rc == 0 && turn < SIDE_COUNT; turn++) {
        const enum side side = (enum side)((SIDE_CURRENT + pair + turn) % SIDE_COUNT);
        rc = worktrees_profile(&session->sides[side], experiment, side, session->only[side], err);
        session->sides[SIDE_CURRENT - side].method = session->sides[side].method;
    }
    return rc;
}

static bool is_idle(const struct stacks *stacks)
{
    double samples = 0;
    for (size_t i = 0; i < stacks->count; i++)
        samples += stacks->items[i].cost;
    return samples < LEAST_SAMPLES_A_RUN * (double)stacks->runs;
}

static int add_pairs(struct session *session, struct error *err)
{
    const struct stacks *current = &session->sides[SIDE_CURRENT];
    const double start = clock_steady();
    for (size_t pairs = 1, next_look = LEAST_PAIRS;; pairs++) {
        const int rc = add_pair(session, err);
        if (rc != 0)
            return rc;
        const double now = clock_steady();
        const double next_end = now + 1.5 * (now - start) / (double)pairs;
        const bool is_last = method_is_exact(current->method) || is_idle(current) ||
                             (pairs >= LEAST_PAIRS && next_end - session->start > MOST_SECONDS);
        if (!is_last && pairs < next_look)
            continue;
        if (diagnose(session) || is_last)
            return 0;
        next_look = pairs + 1 + pairs / 3;
    }
}

/* The first run, which is of the current side, chooses the profiler for both. */
static int profile_by(struct session *session, enum method method, double deadline,
                      struct error *err)
{
    for (;; session->is_unfiltered = true) {
        for (enum side side = 0; side < SIDE_COUNT; side++)
            session->sides[side] = (struct stacks){
                .tree = worktrees_path(session->comparison->experiment, side),
                .method = method,
                .may_change_method = method == METHOD_SAMPLING && side == SIDE_CURRENT,
                .is_unfiltered = session->is_unfiltered,
                .deadline = deadline};
        const int rc = add_pairs(session, err);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            stacks_free(&session->sides[side]);
        if (rc != DRIVER_FILTER_FAILED)
            return rc;
    }
}

/* What explaining may take. */
static double budget_seconds(const struct record *record)
{
    const size_t full = record->full ? record->full : 1;
    return fmax(MOST_SECONDS,
                MOST_RUNS * comparison_seconds(record, 0, full) / (double)(SIDE_COUNT * full));
}

/* Counts know no callers. Where they lead only into a library or an interpreter, samples may still
 * find the project's line, in the time that is left. */
static int profile(struct session *session, struct error *err)
{
    struct comparison *comparison = session->comparison;
    if (!is_counted(comparison, session->points->point))
        return profile_by(session, METHOD_SAMPLING, 0, err);
    const int rc = profile_by(session, METHOD_COUNTING, 0, err);
    const double deadline = session->start + budget_seconds(&comparison->record);
    bool has_lines = true;
    for (size_t i = 0; i < session->count; i++)
        has_lines &= has_line(&session->points[i].diagnosis);
    if (rc == 0 && !has_lines && clock_steady() < deadline &&
        profile_by(session, METHOD_SAMPLING, deadline, err) == ERR_INPUT)
        causes_note_failure(comparison, err);
    return rc;
}

static int measure(struct comparison *comparison, struct profiled_point *points, size_t count,
                   struct error *err)
{
    struct arena *arena = &comparison->arena;
    int rc = explain_prepare(comparison, err);
    if (rc < 0)
        return rc;
    struct session session = {comparison, points, count, clock_steady(),
                              .encoded = arena_alloc(arena, count, sizeof(char *))};
    struct point_id *ids = arena_alloc(arena, count, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        ids[i] = points[i].point->id;
        points[i].is_known = false;
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        session.only[side] = pairing_select(comparison->pairing, side, ids, count);
    cases_set(comparison->experiment,
              cases_choose(comparison, &(struct focus){comparison->pairing, ids, count}));
    rc = profile(&session, err);
    cases_set(comparison->experiment, (struct cases){0});
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = store_save_explanation(&comparison->experiment->workspace->store,
                                    key_of(comparison, points[i].point), "", session.encoded[i],
                                    err);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        table_free(session.only[side]);
    return rc;
}

static int load(struct profiled_point *profiled, struct comparison *comparison)
{
    const char *stage = NULL;
    const char *text = NULL;
    const int rc = records_load_explanation(&stage, &text, comparison,
                                            key_of(comparison, profiled->point), ERROR_IGNORED);
    profiled->is_known =
        rc == 0 && diagnosis_decode(&profiled->diagnosis, &comparison->arena, text);
    return rc;
}

/* What has not run in this process may have taken any time. */
static bool is_worth_running(struct experiment *experiment)
{
    const char *refused = getenv("SWEEPDIFF_NO_PROFILE");
    const double first = worktrees_side(experiment, SIDE_BASELINE)->cpu_seconds;
    const double most = fmax(first, worktrees_side(experiment, SIDE_CURRENT)->cpu_seconds);
    return !(refused && *refused) && (most == 0 || most >= LEAST_CPU_SECONDS);
}

static int fill_points(struct comparison *comparison, bool may_measure, struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    struct profiled_point *points = comparison->profiled;
    const bool on_model = experiment->job.driver->simulated;
    const bool is_stale =
        may_measure && (comparison->options.refresh || comparison->options.refresh_since > 0);
    size_t known = 0;
    for (size_t i = 0; !is_stale && i < comparison->profiled_count; i++) {
        /* The model gives the same on any day, so what is damaged can be made again, unless all is
         * to come from elsewhere. */
        may_measure |=
            load(&points[i], comparison) == ERR_DAMAGED && on_model && !comparison->options.refresh;
        known += points[i].is_known;
    }
    if (!may_measure || known == comparison->profiled_count ||
        (!on_model && !is_worth_running(experiment)))
        return 0;
    observer_step(experiment->job.observer, -1, "%s: profiling both sides",
                  comparison->settings->name);
    if (!on_model)
        return measure(comparison, points, comparison->profiled_count, err);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < comparison->profiled_count; i++)
        rc = points[i].is_known ? 0 : measure(comparison, &points[i], 1, err);
    return rc;
}

void causes_note_failure(struct comparison *comparison, const struct error *err)
{
    struct buffer note = {0};
    buffer_printf(&note, "the verdict stands, but profiling failed: %s", err->what);
    if (*err->cause)
        buffer_printf(&note, ": %s", err->cause);
    if (*err->log)
        buffer_printf(&note, "; see %s", err->log);
    else if (*err->hint && !process_interrupted())
        buffer_printf(&note, "; %s", err->hint);
    strlist_push(&comparison->notes, &comparison->arena, buffer_finish(&note, &comparison->arena));
}

void causes_find(struct comparison *comparison, bool may_measure)
{
    const struct driver *driver = comparison->experiment->job.driver;
    struct arena *arena = &comparison->arena;
    struct error err;
    if (!driver->profile || comparison->foreign || comparison->settings->no_explain ||
        (comparison->settings->iterations && !driver->simulated))
        return;
    choose_points(comparison, true);
    if (!comparison->profiled_count)
        choose_points(comparison, false);
    if (fill_points(comparison, may_measure, &err) < 0)
        causes_note_failure(comparison, &err);
    size_t kept = 0;
    for (size_t i = 0; i < comparison->profiled_count; i++)
        if (comparison->profiled[i].is_known)
            comparison->profiled[kept++] = comparison->profiled[i];
    comparison->profiled_count = kept;
    for (size_t i = 0; i < kept; i++) {
        const struct causes *causes = &comparison->profiled[i].diagnosis.causes;
        for (size_t k = 0; k < causes->count; k++)
            causes_add(&comparison->causes, arena, &causes->items[k], 1 / (double)kept);
    }
}
