#include "results/repeats.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/groups.h"
#include "base/text.h"
#include "results/keys.h"
#include "results/numbers.h"

enum { MOST_NOTES = 5, MOST_LINES = 6 };

static void note_lines(struct table *reduced, const struct table *table, const uint32_t *rows,
                       size_t count)
{
    SCOPED(buffer) lines = {0};
    const size_t shown = count < MOST_LINES ? count : MOST_LINES;
    for (size_t i = 0; i < shown; i++)
        buffer_printf(&lines, "%s%zu",
                      i == 0           ? ""
                      : i + 1 == count ? " and "
                                       : ", ",
                      table_line(table, rows[i]));
    if (shown < count)
        buffer_printf(&lines, " and %zu more", count - shown);
    table_add_note(reduced, "%s: lines %s have the same key; their median is used",
                   table_source(table), buffer_text(&lines));
}

/* A row may be the median of repeats itself, and then the wider deviation holds. */
static struct dispersion pooled_spread(const struct table *table, const uint32_t *rows,
                                       size_t count, size_t metric, struct numbers sorted)
{
    struct dispersion all = dispersion_of_sample(sorted);
    for (size_t i = 0; i < count; i++) {
        const struct dispersion own = table_spread(table, rows[i], metric);
        if (own.count)
            all = (struct dispersion){all.count + own.count - 1, fmin(all.least, own.least),
                                      fmax(all.most, own.most), fmax(all.deviation, own.deviation)};
    }
    return all;
}

/* True when some point was there more than once; rows may also just fill each other's gaps.
 * One failed value fails the point, and else an invalid one makes it invalid. */
static bool add_merged_row(struct table *reduced, const struct table *table, const uint32_t *rows,
                           size_t count, double *scratch, bool keep_spreads)
{
    const size_t row = table_add_row_like(reduced, table, rows[0]);
    bool repeated = false;
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        struct numbers numbers = {.items = scratch};
        struct value merged = {.state = VALUE_ABSENT};
        size_t present = 0;
        for (size_t i = 0; i < count; i++) {
            const struct value value = table_value(table, rows[i], metric);
            present += value.state != VALUE_ABSENT;
            if (value.state == VALUE_NUMBER)
                scratch[numbers.count++] = value.number;
            else if (value.state != VALUE_ABSENT && merged.state != VALUE_FAILED)
                merged.state = value.state;
        }
        sample_sort(numbers);
        if (numbers.count && merged.state == VALUE_ABSENT)
            merged = (struct value){VALUE_NUMBER, sample_median(numbers)};
        if (keep_spreads && merged.state == VALUE_NUMBER && !table_metric(table, metric)->carried) {
            const struct dispersion spread = pooled_spread(table, rows, count, metric, numbers);
            if (spread.count > 1)
                table_set_spread(reduced, row, metric, spread);
        }
        repeated = repeated || (present > 1 && !table_metric(table, metric)->carried);
        table_set_value(reduced, row, metric, merged);
    }
    return repeated;
}

static struct table *merge(bool *any, const struct table *table, const uint32_t *labels,
                           size_t count, bool expected, bool keep_spreads)
{
    struct table *reduced = table_new_like(table);
    struct groups groups = groups_gather(labels, table_rows(table), count);
    double *scratch = heap_alloc(table_rows(table), sizeof *scratch);
    size_t repeated = 0;
    for (size_t group = 0; group < count; group++) {
        const uint32_t *rows = groups.items + groups.start[group];
        const size_t size = groups.start[group + 1] - groups.start[group];
        if (!add_merged_row(reduced, table, rows, size, scratch, keep_spreads))
            continue;
        *any = true;
        if (!expected && ++repeated <= MOST_NOTES)
            note_lines(reduced, table, rows, size);
    }
    if (repeated > MOST_NOTES)
        table_add_note(reduced, "%s: the same goes for %zu more key%s", table_source(table),
                       repeated - MOST_NOTES, text_plural(repeated - MOST_NOTES));
    free(scratch);
    groups_free(&groups);
    return reduced;
}

bool repeats_reduce(struct table **table, bool expected, bool keep_spreads)
{
    const size_t rows = table_rows(*table);
    struct digest *keys = keys_of_rows(*table);
    uint32_t *labels = heap_alloc(rows, sizeof *labels);
    struct key_set seen = {0};
    key_set_add_all(labels, &seen, keys, rows);
    const size_t count = seen.count;
    key_set_free(&seen);
    free(keys);

    bool any = false;
    if (count < rows) {
        struct table *reduced = merge(&any, *table, labels, count, expected, keep_spreads);
        table_free(*table);
        *table = reduced;
    }
    free(labels);
    return any;
}
