#include "report/findings.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "results/keys.h"

/* Numbers the findings in the order they come. */
struct numbering {
    const struct pairing *pairing;
    struct key_set keys;
    struct buffer cells;
    /* By row, then by whether the metric is in cycles: the number plus one, or 0 until known. */
    uint32_t (*known)[2];
};

static void add_cell(struct buffer *cells, const char *cell)
{
    buffer_append(cells, cell, strlen(cell) + 1);
}

static struct digest finding_key(struct numbering *numbering, size_t row, bool in_cycles)
{
    const struct pairing *pairing = numbering->pairing;
    struct buffer *cells = &numbering->cells;
    const size_t columns = pairing_columns(pairing);
    buffer_clear(cells);
    for (size_t column = TABLE_FIRST_AXIS; column < columns; column++)
        add_cell(cells, pairing_cell(pairing, row, column));
    const bool configured = cells->size > columns - TABLE_FIRST_AXIS;
    add_cell(cells, pairing_cell(pairing, row, TABLE_MODULE));
    if (!configured || !in_cycles)
        add_cell(cells, pairing_cell(pairing, row, TABLE_MARKER));
    return digest_of(cells->data, cells->size);
}

static size_t finding_number(struct numbering *numbering, struct point_id id)
{
    const bool in_cycles =
        text_equal(pairing_metric(numbering->pairing, id.metric)->unit, "cycles");
    uint32_t *known = &numbering->known[id.row][in_cycles];
    if (!*known)
        *known = key_set_add(&numbering->keys, finding_key(numbering, id.row, in_cycles)) + 1;
    return *known - 1;
}

struct findings findings_collect(struct arena *arena, const struct verdict *verdict,
                                 enum point_status status, size_t most)
{
    struct numbering numbering = {
        .pairing = verdict->pairing,
        .known = heap_alloc(pairing_rows(verdict->pairing), sizeof *numbering.known)};
    struct findings findings = {.verdict = verdict, .status = status};
    for (size_t i = 0, seen = 0; i < verdict->count && seen < verdict->counts[status]; i++) {
        /* Points are sorted worst first, so the best improvement is the last. */
        const struct point *point =
            &verdict->points[status == POINT_IMPROVEMENT ? verdict->count - 1 - i : i];
        if (point->status != status)
            continue;
        seen++;
        const size_t number = finding_number(&numbering, point->id);
        if (number < findings.count)
            findings.items[number].points++;
        else if (number < most)
            *ARENA_PUSH(arena, findings.items, findings.count) = (struct finding){point, 1};
    }
    findings.total = numbering.keys.count;
    key_set_free(&numbering.keys);
    buffer_free(&numbering.cells);
    free(numbering.known);
    return findings;
}
