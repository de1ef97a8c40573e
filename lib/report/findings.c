#include "report/findings.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/text.h"

struct keyed_point {
    struct digest key;
    size_t order;
    const struct point *point;
    size_t points;
};

static struct digest finding_key(const struct pairing *pairing, struct point_id id)
{
    struct digest key = {0};
    bool configured = false;
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(pairing); column++) {
        const char *cell = pairing_cell(pairing, id.row, column);
        configured = configured || *cell;
        digest_add_text(&key, cell);
    }
    digest_add_text(&key, pairing_cell(pairing, id.row, TABLE_MODULE));
    if (!configured || !text_equal(pairing_metric(pairing, id.metric)->unit, "cycles"))
        digest_add_text(&key, pairing_cell(pairing, id.row, TABLE_MARKER));
    return key;
}

static int by_order(const void *left, const void *right)
{
    const struct keyed_point *a = left;
    const struct keyed_point *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static int by_key(const void *left, const void *right)
{
    const struct digest a = ((const struct keyed_point *)left)->key;
    const struct digest b = ((const struct keyed_point *)right)->key;
    if (a.high != b.high)
        return a.high < b.high ? -1 : 1;
    if (a.low != b.low)
        return a.low < b.low ? -1 : 1;
    return by_order(left, right);
}

struct findings findings_collect(struct arena *arena, const struct verdict *verdict,
                                 enum point_status status, size_t most)
{
    struct keyed_point *keyed = heap_alloc(verdict->counts[status], sizeof *keyed);
    size_t count = 0;
    for (size_t i = 0; i < verdict->count && count < verdict->counts[status]; i++) {
        /* Points are sorted worst first, so the best improvement is the last. */
        const struct point *point =
            &verdict->points[status == POINT_IMPROVEMENT ? verdict->count - 1 - i : i];
        if (point->status == status)
            keyed[count++] =
                (struct keyed_point){finding_key(verdict->pairing, point->id), i, point, 1};
    }

    qsort(keyed, count, sizeof *keyed, by_key);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (total && digest_equal(keyed[total - 1].key, keyed[i].key))
            keyed[total - 1].points++;
        else
            keyed[total++] = keyed[i];
    }
    qsort(keyed, total, sizeof *keyed, by_order);

    struct findings findings = {.verdict = verdict, .status = status, .total = total};
    for (size_t i = 0; i < total && i < most; i++)
        *ARENA_PUSH(arena, findings.items, findings.count) =
            (struct finding){keyed[i].point, keyed[i].points};
    free(keyed);
    return findings;
}
