#include "stats/focus.h"

#include <stdlib.h>

#include "base/text.h"
#include "results/keys.h"

static bool has_column(const struct pairing *pairing, const char *name)
{
    for (size_t column = 0; column < pairing_columns(pairing); column++)
        if (text_equal(pairing_column_name(pairing, column), name))
            return true;
    return false;
}

/* Every pairing has its columns in one order, so two of them give a row the same key. */
static struct digest row_key(const struct pairing *pairing, size_t row, const struct pairing *other)
{
    struct digest key = {0};
    for (size_t column = 0; column < pairing_columns(pairing); column++) {
        const char *name = pairing_column_name(pairing, column);
        if ((column < pairing_columns(other) &&
             text_equal(pairing_column_name(other, column), name)) ||
            has_column(other, name))
            digest_add_text(&key, pairing_cell(pairing, row, column));
    }
    return key;
}

static size_t find_metric(const struct pairing *pairing, const char *name)
{
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        if (text_equal(pairing_metric(pairing, metric)->name, name))
            return metric;
    return FOCUS_ABSENT;
}

size_t *focus_find(const struct focus *focus, const struct pairing *other)
{
    struct key_set keys = {0};
    uint32_t *rows = heap_alloc(pairing_rows(other), sizeof *rows);
    /* Of rows that differ only in a column that the focus lacks, the first stands for all. */
    for (size_t row = pairing_rows(other); row-- > 0;)
        rows[key_set_add(&keys, row_key(other, row, focus->pairing))] = (uint32_t)row;

    size_t *found = heap_alloc(focus->count, sizeof *found);
    for (size_t i = 0; i < focus->count; i++) {
        const struct point_id id = focus->ids[i];
        const uint32_t key = key_set_find(&keys, row_key(focus->pairing, id.row, other), 0);
        const size_t metric = find_metric(other, pairing_metric(focus->pairing, id.metric)->name);
        found[i] = key == KEY_NONE || metric == FOCUS_ABSENT
                       ? FOCUS_ABSENT
                       : focus_index(other, (struct point_id){rows[key], (uint32_t)metric});
    }
    free(rows);
    key_set_free(&keys);
    return found;
}

struct digest focus_digest(const struct focus *focus)
{
    struct digest digest = {0};
    for (size_t i = 0; i < focus->count; i++) {
        digest_add_digest(&digest, row_key(focus->pairing, focus->ids[i].row, focus->pairing));
        digest_add_text(&digest, pairing_metric(focus->pairing, focus->ids[i].metric)->name);
    }
    return digest;
}
