#include "report/comparison/findings.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "results/keys.h"

/* Numbers the findings. A row's points in cycles are of one, and so are its others. */
struct numbering {
    bool *in_cycles;   /* by metric */
    uint32_t *numbers; /* by place_of; from 1, or 0 where there is no such point */
    size_t count;
};

static size_t place_of(const struct numbering *numbering, struct point_id id)
{
    return (size_t)id.row * 2 + numbering->in_cycles[id.metric];
}

static void add_cell(struct buffer *cells, const char *cell)
{
    buffer_append(cells, cell, strlen(cell) + 1);
}

static struct digest finding_key(struct buffer *cells, const struct pairing *pairing, size_t row,
                                 bool in_cycles)
{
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

/* Looks at the rows in their own order: in that of the points, each cell would miss the cache. */
static struct numbering number_findings(const struct verdict *verdict, enum point_status status)
{
    const struct pairing *pairing = verdict->pairing;
    const size_t places = pairing_rows(pairing) * 2;
    struct numbering numbering = {.in_cycles = heap_alloc(pairing_metrics(pairing), sizeof(bool)),
                                  .numbers = heap_alloc(places, sizeof(uint32_t))};
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        numbering.in_cycles[metric] = text_equal(pairing_metric(pairing, metric)->unit, "cycles");
    for (size_t i = 0, left = verdict->counts[status]; left && i < verdict->count; i++) {
        if (verdict->points[i].status == status) {
            numbering.numbers[place_of(&numbering, verdict->points[i].id)] = 1;
            left--;
        }
    }

    SCOPED(key_set) keys = {0};
    SCOPED(buffer) cells = {0};
    for (size_t place = 0; place < places; place++)
        if (numbering.numbers[place])
            numbering.numbers[place] =
                key_set_add(&keys, finding_key(&cells, pairing, place / 2, place % 2)) + 1;
    numbering.count = keys.count;
    return numbering;
}

/* Points are sorted worst first, so the best improvement is the last. */
static const struct point *by_size(const struct verdict *verdict, enum point_status status,
                                   size_t i)
{
    return &verdict->points[status == POINT_IMPROVEMENT ? verdict->count - 1 - i : i];
}

struct findings findings_of_each_point(struct arena *arena, const struct verdict *verdict,
                                       enum point_status status)
{
    struct findings findings = {
        .verdict = verdict, .status = status, .total = verdict->counts[status]};
    for (size_t i = 0; i < verdict->count; i++)
        if (by_size(verdict, status, i)->status == status)
            *ARENA_PUSH(arena, findings.items, findings.count) =
                (struct finding){by_size(verdict, status, i), 1};
    return findings;
}

struct findings findings_collect(struct arena *arena, const struct verdict *verdict,
                                 enum point_status status, size_t most)
{
    const struct numbering numbering = number_findings(verdict, status);
    struct findings findings = {.verdict = verdict, .status = status, .total = numbering.count};
    const size_t wanted = most < findings.total ? most : findings.total;
    findings.items = arena_alloc(arena, wanted, sizeof *findings.items);
    uint32_t *item_of = heap_alloc(numbering.count, sizeof *item_of); /* from 1 */
    for (size_t i = 0, left = verdict->counts[status]; left && i < verdict->count; i++) {
        const struct point *point = by_size(verdict, status, i);
        if (point->status != status)
            continue;
        left--;
        uint32_t *item = &item_of[numbering.numbers[place_of(&numbering, point->id)] - 1];
        if (*item) {
            findings.items[*item - 1].points++;
        } else if (findings.count < wanted) {
            findings.items[findings.count++] = (struct finding){point, 1};
            *item = (uint32_t)findings.count;
        }
    }
    free(item_of);
    free(numbering.numbers);
    free(numbering.in_cycles);
    return findings;
}
