/* Why a point is slower on a card: the harness's raw counters, as drivers/stages.h takes them. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "drivers/llk/parts.h"
#include "drivers/stages.h"
#include "results/tensix/run_types.h"

/* The counters of one point's zone, or for KERNEL of all the zones inside it. */
struct zone {
    struct arena arena;
    const struct table *counters;
    const char *run_type;
    size_t *rows;
    size_t count;
};

static void zone_free(struct zone *zone)
{
    arena_free(&zone->arena);
}

static bool is_of_point(const struct table *counters, size_t row, const struct table *point)
{
    const char *marker = table_cell(point, 0, TABLE_MARKER);
    if (!text_equal(marker, "KERNEL") &&
        !text_equal(marker, table_cell(counters, row, TABLE_MARKER)))
        return false;
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(counters); column++) {
        const size_t own = table_find_column(point, table_column_name(counters, column));
        if (own != TABLE_NONE &&
            !text_equal(table_cell(point, 0, own), table_cell(counters, row, column)))
            return false;
    }
    return true;
}

/* NaN when the report lacks it. A harness that runs a kernel several times gives means. */
static double count_of(struct zone *zone, const char *name)
{
    const struct table *counters = zone->counters;
    size_t metric = table_find_metric(
        counters, arena_printf(&zone->arena, "%s_INSTRN_THREAD.%s", zone->run_type, name));
    if (metric == TABLE_NONE)
        metric = table_find_metric(counters, arena_printf(&zone->arena, "%s_mean(INSTRN_THREAD.%s)",
                                                          zone->run_type, name));
    double sum = metric == TABLE_NONE || !zone->count ? NAN : 0;
    for (size_t i = 0; !isnan(sum) && i < zone->count; i++) {
        const struct value value = table_value(counters, zone->rows[i], metric);
        sum += value.state == VALUE_NUMBER ? value.number : NAN;
    }
    return sum;
}

static double thread_count(struct zone *zone, const char *name, unsigned thread)
{
    return count_of(zone, arena_printf(&zone->arena, "%s_%u", name, thread));
}

/* Blackhole counts a thread's instructions together, and Wormhole by their kind. */
static double count_issued(struct zone *zone, unsigned thread)
{
    static const char *const kinds[] = {"CFG",  "SYNC", "THCON",  "XSEARCH",
                                        "MOVE", "FPU",  "UNPACK", "PACK"};
    const double all = thread_count(zone, "THREAD_INSTRUCTIONS", thread);
    double sum = NAN;
    for (size_t i = 0; isnan(all) && i < COUNT_OF(kinds); i++) {
        const double issued =
            thread_count(zone, arena_printf(&zone->arena, "%s_INSTRN_ISSUED", kinds[i]), thread);
        sum = isnan(issued) ? sum : issued + (isnan(sum) ? 0 : sum);
    }
    return isnan(all) ? sum : all;
}

/* A thread may wait for both sources in one cycle, which must count once. */
static bool take_source_waits(double waits[static 2], struct zone *zone, const char *what)
{
    const double a = count_of(zone, arena_printf(&zone->arena, "WAITING_FOR_SRCA_%s", what));
    const double b = count_of(zone, arena_printf(&zone->arena, "WAITING_FOR_SRCB_%s", what));
    waits[0] = a;
    waits[1] = fmax(0, b - a);
    return !isnan(a + b);
}

/* An isolate or one column of L1_CONGESTION times one stage, and L1_TO_L1 all of them. */
static bool is_timed(const char *metric, unsigned stage)
{
    const unsigned timed = strstr(metric, "UNPACK")                           ? STAGE_UNPACK
                           : strstr(metric, "PACK")                           ? STAGE_PACK
                           : strstr(metric, "MATH") || strstr(metric, "SFPU") ? STAGE_MATH
                                                                              : stage;
    return timed == stage;
}

/* False without the waits for other stages, which alone tell a slow stage from those it holds up.
 */
static bool take_stages(struct stage_counts out[static STAGES], struct zone *zone,
                        const char *metric)
{
    static const char *const names[STALLS] = {[STALL_UNPACKER] = "WAITING_FOR_UNPACK_IDLE",
                                              [STALL_FPU] = "WAITING_FOR_MATH_IDLE",
                                              [STALL_SFPU] = "WAITING_FOR_SFPU_IDLE",
                                              [STALL_PACKER] = "WAITING_FOR_PACK_IDLE",
                                              [STALL_SEMAPHORE_EMPTY] = "WAITING_FOR_NONZERO_SEM",
                                              [STALL_SEMAPHORE_FULL] = "WAITING_FOR_NONFULL_SEM"};
    const double cycles = count_of(zone, "WAITING_FOR_SRCA_VALID.cycles");
    for (unsigned stage = 0; stage < STAGES; stage++) {
        out[stage] = (struct stage_counts){.timed = is_timed(metric, stage),
                                           .cycles = cycles,
                                           .retired = NAN,
                                           .issued = count_issued(zone, stage)};
        for (unsigned stall = 0; stall < STALLS; stall++)
            if (names[stall])
                out[stage].waits[stall] = fmax(0, thread_count(zone, names[stall], stage));
    }
    return cycles > 0 && !isnan(thread_count(zone, names[STALL_SEMAPHORE_EMPTY], STAGE_PACK)) &&
           take_source_waits(&out[STAGE_UNPACK].waits[STALL_SRC_A_FREE], zone, "CLEAR") &&
           take_source_waits(&out[STAGE_MATH].waits[STALL_SRC_A_VALID], zone, "VALID");
}

static int count_stages(struct stage_counts out[static STAGES], const struct job *job,
                        struct driver_side *side, const struct table *point, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    const char *metric = table_metric(point, 0)->name;
    SCOPED(zone) zone = {.run_type = heading_run_type_of(metric)};
    if (!zone.run_type)
        return error_set(err, ERR_INPUT, NULL, NULL, "the harness has no counters for %s", metric);
    struct llk_session session = {.builds_apart = true};
    struct table *counters = NULL;
    strlist_pushv(&session.args, &zone.arena, "--enable-perf-counters", llk->dump_option, NULL);
    strlist_pushf(&session.env, &zone.arena, "LLK_PERF_RUN_TYPES=%s", zone.run_type);
    int rc = llk_session_probe(job, side, &session, err);
    if (rc == 0)
        rc = llk_reports_read(&counters, job, side, LLK_RAW_COUNTERS, err);
    if (rc < 0)
        return rc;

    zone.counters = counters;
    for (size_t row = 0; row < table_rows(counters); row++)
        if (is_of_point(counters, row, point))
            *ARENA_PUSH(&zone.arena, zone.rows, zone.count) = row;
    if (!take_stages(out, &zone, metric))
        rc = error_set(err, ERR_RUN, NULL, NULL,
                       "the counters at %.12s do not say what the threads wait for in %s",
                       side->commit, table_cell(point, 0, TABLE_MARKER));
    table_free(counters);
    return rc;
}

int llk_counters_explain(struct reason *out, struct arena *arena, const struct job *job,
                         struct driver_side *const sides[SIDE_COUNT],
                         struct table *const points[SIDE_COUNT], double by, struct error *err)
{
    struct stage_counts stages[SIDE_COUNT][STAGES] = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        observer_step(job->observer, -1, "%s: reading the counters, %s", job->test->name,
                      side_name(side));
        const int rc = count_stages(stages[side], job, sides[side], points[side], err);
        if (rc < 0)
            return rc;
    }
    /* It is another program than the one that was timed. */
    if (stages[SIDE_CURRENT]->cycles - stages[SIDE_BASELINE]->cycles < by / 2)
        *out = (struct reason){"", "the build with counters does not show the slowdown"};
    else
        *out = stages_explain(arena, stages[SIDE_BASELINE], stages[SIDE_CURRENT],
                              points[SIDE_CURRENT], by);
    return 0;
}
