/* Numbers that a run can report without failing, and that working handshakes do not give. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "results/per_tile.h"
#include "results/validate_parts.h"

/* Moving or multiplying a tile takes at most about 128 cycles, and powers of two up to there are
 * the sizes of tiles. From here up, one is a wait that ran out once for each tile. */
static const double LEAST_TIMEOUT = 2048;
static const double TIMEOUT_MARGIN = 0.05;
static const double MOST_TIMEOUT_MARGIN_CYCLES = 400;
/* Mock handshakes and a contested L1 can double a stage's cost, but not this. */
static const double STAGE_FACTOR = 5;
/* Opening and closing a zone costs tens of cycles, so short loops have large ratios. */
static const double LEAST_EXCESS_CYCLES = 200;
/* Formats, fidelity and the mode of Dst change a tile's cost by less. */
static const double VARIANT_FACTOR = 10;
/* Per tile. A cheaper stage is one that was compiled out. */
static const double LEAST_WORK = 2;

#define MOCK_COUNTS "count the dvalids that each side sets and clears, and check the wait masks"

/* The TILE_LOOP rows. */
struct loops {
    struct exam *exam;
    struct rows rows;
    double *tiles;
};

static struct flaw implausible(const char *cause, const char *next)
{
    return (struct flaw){
        .check = CHECK_PLAUSIBILITY, .severity = SEVERITY_ERROR, .cause = cause, .next = next};
}

/* Cycles per tile in the Nth loop, or NaN. */
static double cost(const struct loops *loops, size_t n, size_t metric)
{
    const struct table *table = loops->exam->table;
    if (metric == TABLE_NONE)
        return NAN;
    const struct value value = table_value(table, loops->rows.items[n], metric);
    if (value.state != VALUE_NUMBER)
        return NAN;
    return table_is_per_tile(table) ? value.number : value.number / loops->tiles[n];
}

static size_t metric_named(const struct loops *loops, const char *name)
{
    return table_find_metric(loops->exam->table, name);
}

static bool names_operation(const char *column)
{
    return text_equal(column, "op") || text_ends_with(column, "_op") ||
           text_ends_with(column, "mathop") || text_ends_with(column, "operation");
}

/* The large power of two that `cycles` is near, or 0. */
static double timeout_near(double cycles)
{
    const double power = cycles > 0 ? exp2(round(log2(cycles))) : 0;
    const double margin = fmin(power * TIMEOUT_MARGIN, MOST_TIMEOUT_MARGIN_CYCLES);
    return power >= LEAST_TIMEOUT && fabs(cycles - power) <= margin ? power : 0;
}

/* A wait only adds, so costs just below the power are work that reaches such sizes by itself. */
static bool is_among_real_costs(const struct loops *loops, size_t metric, double power)
{
    enum { ENOUGH_NEIGHBOURS = 3 };
    size_t near = 0;
    size_t below = 0;
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double cycles = cost(loops, n, metric);
        near += timeout_near(cycles) == power;
        below += timeout_near(cycles) == 0 && cycles < power && cycles > power * 0.6;
    }
    return below >= near || below >= ENOUGH_NEIGHBOURS;
}

/* A long SFPU operation costs the same alone as in the pipeline. */
static bool may_be_long_operation(const struct loops *loops, size_t n, size_t metric)
{
    const struct table *table = loops->exam->table;
    bool named = false;
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++)
        named = named || names_operation(table_column_name(table, column));
    const double whole = cost(loops, n, metric_named(loops, "L1_TO_L1"));
    const double compute = fmax(cost(loops, n, metric_named(loops, "MATH_ISOLATE")),
                                cost(loops, n, metric_named(loops, "SFPU_ISOLATE")));
    return named && !strstr(table_metric(table, metric)->name, "PACK") &&
           fabs(whole - compute) < whole / 10;
}

static void check_timeouts(const struct loops *loops, size_t metric)
{
    enum { UNKNOWN, SUSPECT, REAL } powers[64] = {UNKNOWN};
    struct exam *exam = loops->exam;
    struct rows rows[2] = {{0}};
    double first[2] = {0};
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double power = timeout_near(cost(loops, n, metric));
        if (power == 0 || ilogb(power) >= (int)COUNT_OF(powers))
            continue;
        if (powers[ilogb(power)] == UNKNOWN)
            powers[ilogb(power)] = is_among_real_costs(loops, metric, power) ? REAL : SUSPECT;
        if (powers[ilogb(power)] == REAL)
            continue;
        const enum severity severity =
            may_be_long_operation(loops, n, metric) ? SEVERITY_WARNING : SEVERITY_ERROR;
        if (!rows[severity].count)
            first[severity] = cost(loops, n, metric);
        exam_pick(exam, &rows[severity], loops->rows.items[n]);
    }
    for (enum severity severity = SEVERITY_WARNING; severity <= SEVERITY_ERROR; severity++) {
        struct flaw flaw = implausible(
            severity == SEVERITY_ERROR
                ? "a handshake times out on each tile: a mock count or a wait mask is wrong"
                : "a handshake times out on each tile, unless the operation is really that long",
            MOCK_COUNTS);
        flaw.severity = severity;
        exam_report_rows(
            exam, &rows[severity], flaw, "%s is %.1f cycles a tile, near the power of two %.0f,",
            exam_heading(exam, metric), first[severity], timeout_near(first[severity]));
    }
}

static void check_bound(const struct loops *loops, const char *name, const char *bound_name,
                        const char *cause)
{
    const size_t metric = metric_named(loops, name);
    const size_t bound = metric_named(loops, bound_name);
    struct rows rows = {0};
    size_t first = 0;
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double cycles = cost(loops, n, metric);
        const double limit = cost(loops, n, bound);
        if (limit > 0 && cycles > limit * STAGE_FACTOR &&
            (cycles - limit) * loops->tiles[n] > LEAST_EXCESS_CYCLES) {
            first = rows.count ? first : n;
            exam_pick(loops->exam, &rows, loops->rows.items[n]);
        }
    }
    if (rows.count)
        exam_report_rows(loops->exam, &rows, implausible(cause, MOCK_COUNTS),
                         "mean(%s) is %.1f cycles a tile, far above the %.1f of mean(%s),", name,
                         cost(loops, first, metric), cost(loops, first, bound), bound_name);
}

static void check_stages(const struct loops *loops)
{
    static const char *const isolates[] = {"UNPACK_ISOLATE", "MATH_ISOLATE", "PACK_ISOLATE",
                                           "SFPU_ISOLATE"};
    static const char *const congested[][2] = {{"L1_CONGESTION[UNPACK]", "UNPACK_ISOLATE"},
                                               {"L1_CONGESTION[PACK]", "PACK_ISOLATE"}};
    static const char isolate_waits[] =
        "the isolate waits for a handshake that its mock does not give";
    static const char congestion_waits[] =
        "unpack and pack are not independent: a dvalid, section-done or wait mask is left on";
    for (size_t i = 0; i < COUNT_OF(isolates); i++)
        check_bound(loops, isolates[i], "L1_TO_L1", isolate_waits);
    for (size_t i = 0; i < COUNT_OF(congested); i++) {
        const bool isolated = metric_named(loops, congested[i][1]) != TABLE_NONE;
        check_bound(loops, congested[i][0], isolated ? congested[i][1] : "L1_TO_L1",
                    congestion_waits);
        if (metric_named(loops, "L1_TO_L1") == TABLE_NONE)
            check_bound(loops, congested[i][1], congested[i][0], isolate_waits);
    }
}

/* Whether the fast row alone has some operation, or a size far from every other row's. */
static bool configuration_explains(const struct loops *loops, size_t fast_row, double gap)
{
    const struct table *table = loops->exam->table;
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++) {
        const char *own = table_cell(table, fast_row, column);
        const char *name = table_column_name(table, column);
        const bool operation = names_operation(name) || text_equal(name, "unpack_to_dest");
        double size = 0;
        bool apart = operation || text_to_number(&size, own);
        for (size_t n = 0; apart && n < loops->rows.count; n++) {
            const char *text = table_cell(table, loops->rows.items[n], column);
            double other = 0;
            if (loops->rows.items[n] != fast_row)
                apart = operation ? !text_equal(text, own)
                                  : text_to_number(&other, text) &&
                                        fmax(size, other) >= fmax(fmin(size, other), 1) * gap / 4;
        }
        if (apart)
            return true;
    }
    return false;
}

/* Reports are sorted, so the variant that ran first may stand anywhere in a longer one. */
static void check_lone_fast_variant(const struct loops *loops, size_t metric)
{
    enum { LEAST_FOLLOWERS = 3 };
    size_t fast = TABLE_NONE;
    for (size_t n = 0; n < loops->rows.count; n++)
        if (cost(loops, n, metric) < (fast == TABLE_NONE ? HUGE_VAL : cost(loops, fast, metric)))
            fast = n;
    if (fast == TABLE_NONE || cost(loops, fast, metric) < LEAST_WORK)
        return;
    struct exam *exam = loops->exam;
    struct rows slow = {0};
    double least = HUGE_VAL;
    for (size_t n = 0; n < loops->rows.count; n++) {
        if (n != fast && !isnan(cost(loops, n, metric))) {
            least = fmin(least, cost(loops, n, metric));
            exam_pick(exam, &slow, loops->rows.items[n]);
        }
    }
    const double gap = least / cost(loops, fast, metric);
    if (gap < VARIANT_FACTOR || (fast && slow.count < LEAST_FOLLOWERS) ||
        configuration_explains(loops, loops->rows.items[fast], gap))
        return;
    exam_report_rows(
        exam, &slow,
        implausible("the first variant to run leaves a dvalid, a semaphore or a wait mask behind",
                    "run a slow variant alone with -k; if it is fast then, balance the handshakes "
                    "and clear the wait masks in INIT"),
        "%s is %.1f cycles a tile for one healthy variant (%s), but %.1f or more",
        exam_heading(exam, metric), cost(loops, fast, metric),
        exam_variant(&exam->scratch, exam->table, loops->rows.items[fast]), least);
}

static void check_some_work(const struct loops *loops)
{
    struct rows rows = {0};
    const size_t metric = metric_named(loops, "L1_TO_L1");
    for (size_t n = 0; n < loops->rows.count; n++)
        if (cost(loops, n, metric) == 0)
            exam_pick(loops->exam, &rows, loops->rows.items[n]);
    exam_report_rows(loops->exam, &rows,
                     implausible("the zone was not timed, or holds no work",
                                 "check that the loop is inside TILE_LOOP, and ends with a sync"),
                     "mean(L1_TO_L1) is zero");
}

static void check_timings(struct exam *exam)
{
    const struct table *table = exam->table;
    struct loops loops = {.exam = exam};
    for (size_t row = 0; row < table_rows(table); row++)
        if (text_equal(table_cell(table, row, TABLE_MARKER), TILE_LOOP))
            exam_pick(exam, &loops.rows, row);
    if (!loops.rows.count)
        return;
    loops.tiles = arena_alloc(&exam->scratch, loops.rows.count, sizeof *loops.tiles);
    for (size_t n = 0; n < loops.rows.count; n++)
        loops.tiles[n] = per_tile_count(table, loops.rows.items[n]);

    /* 2048 cycles in all are 32 healthy tiles of 64. */
    const bool per_tile =
        table_is_per_tile(table) || *exam_cell(exam, loops.rows.items[0], "tile_cnt");
    if (!per_tile)
        exam->validation->limits[CHECK_PLAUSIBILITY] =
            "the cost of a tile is unknown without a tile_cnt column";
    for (size_t metric = 0; per_tile && metric < table_metrics(table); metric++) {
        if (table_metric(table, metric)->carried ||
            !text_equal(table_metric(table, metric)->unit, "cycles"))
            continue;
        check_timeouts(&loops, metric);
        check_lone_fast_variant(&loops, metric);
    }
    check_stages(&loops);
    check_some_work(&loops);
}

static void check_numbers(struct exam *exam, size_t metric)
{
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(exam->table); row++) {
        const enum value_state state = table_value(exam->table, row, metric).state;
        if (state == VALUE_INVALID || state == VALUE_FAILED)
            exam_pick(exam, &rows, row);
    }
    exam_report_rows(exam, &rows,
                     implausible("the measurement failed, or its end was read before its start",
                                 "run those alone, and look at the log"),
                     "%s is failed, negative or not a number", exam_heading(exam, metric));
}

/* A count is bounded by its window, and a share by 100%, unless several units add to it. */
static void check_counter(struct exam *exam, size_t metric)
{
    const struct table *table = exam->table;
    const char *name = table_metric(table, metric)->name;
    const bool share = text_ends_with(name, "_pct") || text_ends_with(name, "_pct)");
    const size_t window = table_find_metric(table, arena_printf(&exam->scratch, "%s.cycles", name));
    struct rows negative = {0};
    struct rows above = {0};
    for (size_t row = 0; row < table_rows(table); row++) {
        const double number = table_value(table, row, metric).number;
        if (number < 0)
            exam_pick(exam, &negative, row);
        else if (share ? number > 100
                       : window != TABLE_NONE && number > table_value(table, row, window).number)
            exam_pick(exam, &above, row);
    }
    struct flaw flaw =
        implausible("a counter wrapped, or was not reset between two zones",
                    "lower loop_factor, and check where the counters start and stop");
    exam_report_rows(exam, &negative, flaw, "%s is negative", name);
    flaw.severity = SEVERITY_WARNING;
    exam_report_rows(exam, &above, flaw, "%s is above %s", name, share ? "100%" : "its cycles");
}

void exam_plausibility(struct exam *exam)
{
    for (size_t i = 0; i < table_metrics(exam->table); i++) {
        const struct metric *metric = table_metric(exam->table, i);
        if (!metric->carried)
            check_numbers(exam, i);
        if (exam->kind != REPORT_OTHER && exam_is_counter(exam->table, i))
            check_counter(exam, i);
    }
    if (exam->kind == REPORT_TIMING)
        check_timings(exam);
}
