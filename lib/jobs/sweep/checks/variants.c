/* A few healthy variants, and a gap up to all the others: an early one left state behind. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "stats/sample.h"

/* Formats, fidelity and the mode of Dst change a tile's cost by less. */
static const double VARIANT_FACTOR = 10;
/* Per tile. A cheaper stage is idle, and says nothing of the others. */
static const double LEAST_WORK = 2;

enum { LEAST_FOLLOWERS = 3 };

struct split {
    double most_fast;
    double least_slow;
    struct rows fast;
    struct rows slow;
};

/* At the lowest gap between the costs; without rows when there is none. */
static struct split split_at_gap(const struct loops *loops, size_t metric)
{
    struct split split = {0};
    double *costs = heap_alloc(loops->rows.count, sizeof *costs);
    size_t count = 0;
    double least = HUGE_VAL;
    double most = 0;
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double cycles = loops_cost(loops, n, metric);
        if (cycles >= LEAST_WORK) {
            costs[count++] = cycles;
            least = fmin(least, cycles);
            most = fmax(most, cycles);
        }
    }
    count = most < least * VARIANT_FACTOR ? 0 : count;
    sample_sort((struct numbers){costs, count});
    for (size_t i = 1; i < count && split.least_slow == 0; i++)
        if (costs[i] >= costs[i - 1] * VARIANT_FACTOR)
            split = (struct split){.most_fast = costs[i - 1], .least_slow = costs[i]};
    free(costs);
    for (size_t n = 0; split.least_slow > 0 && n < loops->rows.count; n++) {
        const double cycles = loops_cost(loops, n, metric);
        if (cycles >= LEAST_WORK)
            exam_pick(loops->exam, cycles < split.least_slow ? &split.fast : &split.slow,
                      loops->rows.items[n]);
    }
    return split;
}

/* Whether no value of the column is on both sides. */
static bool separates(const struct table *table, const struct split *split, size_t column)
{
    bool *is_fast = heap_alloc(table_codes(table, column), sizeof *is_fast);
    for (size_t i = 0; i < split->fast.count; i++)
        is_fast[table_code(table, split->fast.items[i], column)] = true;
    bool apart = true;
    for (size_t i = 0; apart && i < split->slow.count; i++)
        apart = !is_fast[table_code(table, split->slow.items[i], column)];
    free(is_fast);
    return apart;
}

struct sizes {
    double least;
    double most;
};

static bool read_sizes(struct sizes *out, const struct table *table, const struct rows *rows,
                       size_t column)
{
    *out = (struct sizes){HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < rows->count; i++) {
        double size = 0;
        if (!text_to_number(&size, table_cell(table, rows->items[i], column)))
            return false;
        *out = (struct sizes){fmin(out->least, size), fmax(out->most, size)};
    }
    return true;
}

enum excuse { EXCUSE_NONE, EXCUSE_SETTING, EXCUSE_OTHER_WORK };

/* The fast rows alone may have some operation, sizes far from the others', or some setting. */
static enum excuse find_excuse(const struct table *table, const struct split *split)
{
    const double far = split->least_slow / split->most_fast / 4;
    enum excuse excuse = EXCUSE_NONE;
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++) {
        const char *name = table_column_name(table, column);
        struct sizes fast;
        struct sizes slow;
        if (!separates(table, split, column))
            continue;
        if (loops_is_operation(name) || text_equal(name, "unpack_to_dest"))
            return EXCUSE_OTHER_WORK;
        if (!read_sizes(&fast, table, &split->fast, column) ||
            !read_sizes(&slow, table, &split->slow, column))
            excuse = EXCUSE_SETTING;
        else if (slow.least >= fmax(fast.most, 1) * far || fast.least >= fmax(slow.most, 1) * far)
            return EXCUSE_OTHER_WORK;
    }
    return excuse;
}

/* Reports are sorted, so the variants that ran first may stand anywhere in a longer one. */
void loops_check_variants(const struct loops *loops, size_t metric)
{
    struct exam *exam = loops->exam;
    const struct split split = split_at_gap(loops, metric);
    if (!split.fast.count || !split.slow.count)
        return;
    const bool alone = split.fast.count == 1;
    const bool lead = split.fast.items[split.fast.count - 1] < split.slow.items[0];
    const enum excuse excuse = find_excuse(exam->table, &split);
    if (excuse == EXCUSE_OTHER_WORK || (split.slow.count < LEAST_FOLLOWERS && !(alone && lead)) ||
        (split.slow.count < split.fast.count && (!lead || excuse)))
        return;
    struct flaw flaw = exam_implausible(
        "an early variant leaves a dvalid, a semaphore or a wait mask behind",
        "run a slow variant alone with -k; if it is fast then, balance the handshakes and clear "
        "the wait masks in INIT");
    const char *variant = exam_variant(&exam->scratch, exam->table, split.fast.items[0]);
    if (alone) {
        exam_report_rows(exam, &split.slow, flaw,
                         "%s is %.1f cycles a tile for one healthy variant (%s), but %.1f or more",
                         exam_heading(exam, metric), split.most_fast, variant, split.least_slow);
        return;
    }
    flaw.severity = lead && !excuse ? SEVERITY_ERROR : SEVERITY_WARNING;
    exam_report_rows(exam, &split.slow, flaw,
                     "%s is at most %.1f cycles a tile for %zu healthy variants (such as %s), but "
                     "%.1f or more",
                     exam_heading(exam, metric), split.most_fast, split.fast.count, variant,
                     split.least_slow);
}
