/* Cycles near a large power of two: a wait that ran out. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "results/keys.h"

/* Moving or multiplying a tile takes at most about 128 cycles, and powers of two up to there are
 * the sizes of tiles. From here up, one is a wait that ran out once for each tile. */
static const double LEAST_TIMEOUT = 2048;
static const double TIMEOUT_MARGIN = 0.05;
static const double MOST_TIMEOUT_MARGIN_CYCLES = 400;
/* The wait comes on top of the work, which the share of a small power would not cover. */
static const double MOST_WORK_CYCLES = 200;

/* The large power of two that `cycles` is near, or 0. */
static double timeout_near(double cycles)
{
    const double power = cycles > 0 ? exp2(round(log2(cycles))) : 0;
    const double margin = fmin(power * TIMEOUT_MARGIN, MOST_TIMEOUT_MARGIN_CYCLES);
    const bool near = cycles >= power - margin && cycles <= power + fmax(margin, MOST_WORK_CYCLES);
    return power >= LEAST_TIMEOUT && near ? power : 0;
}

/* A wait only adds, so costs just below the power are work that reaches such sizes by itself. */
static bool is_among_real_costs(const struct loops *loops, size_t metric, double power)
{
    enum { ENOUGH_NEIGHBOURS = 3 };
    size_t near = 0;
    size_t below = 0;
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double cycles = loops_cost(loops, n, metric);
        near += timeout_near(cycles) == power;
        below += timeout_near(cycles) == 0 && cycles < power && cycles > power * 0.6;
    }
    return below >= near || below >= ENOUGH_NEIGHBOURS;
}

/* A long SFPU operation costs the same alone as in the pipeline. */
static bool may_be_long_operation(const struct loops *loops, size_t n, size_t metric)
{
    const struct table *table = loops->exam->table;
    const double whole = loops_cost(loops, n, loops_metric(loops, "L1_TO_L1"));
    const double compute = fmax(loops_cost(loops, n, loops_metric(loops, "MATH_ISOLATE")),
                                loops_cost(loops, n, loops_metric(loops, "SFPU_ISOLATE")));
    return loops_have_operation(loops) && !strstr(table_metric(table, metric)->name, "PACK") &&
           fabs(whole - compute) < whole / 10;
}

void loops_check_timeouts(const struct loops *loops, size_t metric)
{
    enum { UNKNOWN, SUSPECT, REAL } powers[64] = {UNKNOWN};
    struct exam *exam = loops->exam;
    struct rows rows[2] = {{0}};
    double first[2] = {0};
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double power = timeout_near(loops_cost(loops, n, metric));
        if (power == 0 || ilogb(power) >= (int)COUNT_OF(powers))
            continue;
        if (powers[ilogb(power)] == UNKNOWN)
            powers[ilogb(power)] = is_among_real_costs(loops, metric, power) ? REAL : SUSPECT;
        if (powers[ilogb(power)] == REAL)
            continue;
        const enum severity severity =
            may_be_long_operation(loops, n, metric) ? SEVERITY_WARNING : SEVERITY_ERROR;
        if (!rows[severity].count)
            first[severity] = loops_cost(loops, n, metric);
        exam_pick(exam, &rows[severity], loops->rows.items[n]);
    }
    for (enum severity severity = SEVERITY_WARNING; severity <= SEVERITY_ERROR; severity++) {
        struct flaw flaw = exam_implausible(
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

/* The large power of two that every total of the metric in `rows` is near, or 0. */
static double shared_timeout(const struct table *table, const struct rows *rows, size_t metric)
{
    double power = 0;
    for (size_t n = 0; n < rows->count; n++) {
        const struct value value = table_value(table, rows->items[n], metric);
        if (value.state != VALUE_NUMBER)
            continue;
        const double own = timeout_near(value.number);
        if (own == 0 || (power != 0 && own != power))
            return 0;
        power = own;
    }
    return power;
}

/* The settings that are no numbers, such as formats. They decide what one tile costs. */
static struct digest kind_of_work(const struct table *table, size_t row)
{
    struct digest kind = {0};
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++) {
        const char *cell = table_cell(table, row, column);
        double number = 0;
        digest_add_text(&kind, text_to_number(&number, cell) ? "" : cell);
    }
    return kind;
}

/* Whether two loops of one metric hold very different numbers of tiles; with `alike`, two of one
 * kind of work. */
static bool sizes_differ(const struct loops *loops, size_t metric, bool alike)
{
    SCOPED(key_set) kinds = {0};
    struct {
        double least;
        double most;
    } *tiles = arena_alloc(&loops->exam->scratch, loops->rows.count, sizeof *tiles);
    bool differ = false;
    for (size_t n = 0; !differ && n < loops->rows.count; n++) {
        if (isnan(loops_cost(loops, n, metric)))
            continue;
        const size_t kind =
            alike ? key_set_add(&kinds, kind_of_work(loops->exam->table, loops->rows.items[n])) : 0;
        const double own = loops->tiles[n];
        tiles[kind].least = tiles[kind].most == 0 ? own : fmin(tiles[kind].least, own);
        tiles[kind].most = fmax(tiles[kind].most, own);
        differ = tiles[kind].most >= 2 * tiles[kind].least;
    }
    return differ;
}

/* A total of 2048 is 32 healthy tiles of Float16, or 16 of Float32. The same total whatever the
 * work is one wait that ran out. */
void loops_check_totals(const struct loops *loops, size_t metric, bool per_tile)
{
    enum { ENOUGH_ALIKE = 3 };
    struct exam *exam = loops->exam;
    const double power = shared_timeout(exam->table, &loops->rows, metric);
    if (power == 0)
        return;
    const struct rows setup = exam_marker_rows(exam, "INIT");
    const char *sign = NULL;
    if (shared_timeout(exam->table, &setup, metric) == power)
        sign = "for INIT too";
    else if (sizes_differ(loops, metric, true))
        sign = "whatever the number of tiles";
    const bool many_unsized = !per_tile && loops->rows.count >= ENOUGH_ALIKE;
    if (!sign && !many_unsized && !sizes_differ(loops, metric, false))
        return;
    struct flaw flaw =
        exam_implausible(sign ? "the zone ends when one wait times out, not when its work is done"
                              : "a wait times out, unless the work really takes that long",
                         MOCK_COUNTS);
    flaw.severity = sign ? SEVERITY_ERROR : SEVERITY_WARNING;
    exam_report_rows(exam, &loops->rows, flaw,
                     "every total of %s is near the power of two %.0f%s%s,",
                     exam_heading(exam, metric), power, sign ? ", " : "", sign ? sign : "");
}
