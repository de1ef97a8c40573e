#include "report/comparison/findings.h"

#include <math.h>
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

static void free_numbering(const struct numbering *numbering)
{
    free(numbering->numbers);
    free(numbering->in_cycles);
}

/* Starts a finding at `index`, unless there is one. */
static void add_finding(struct findings *findings, struct arena *arena, size_t index,
                        const struct point *point)
{
    if (index == findings->count)
        *ARENA_PUSH(arena, findings->items, findings->count) =
            (struct finding){.point = point, .points = 1};
    else
        findings->items[index].points++;
    struct finding *finding = &findings->items[index];
    *ARENA_PUSH(arena, finding->rows, finding->row_count) = point->id.row;
}

struct findings findings_of_each_point(struct arena *arena, const struct verdict *verdict,
                                       enum point_status status)
{
    struct findings findings = {
        .verdict = verdict, .status = status, .total = verdict->counts[status]};
    for (size_t i = 0; i < verdict->count; i++)
        if (by_size(verdict, status, i)->status == status)
            add_finding(&findings, arena, findings.count, by_size(verdict, status, i));
    return findings;
}

/* Points whose runs scatter each have their own interval and runs to show. */
static bool say_the_same(const struct pairing *pairing, const struct point *a,
                         const struct point *b)
{
    if (a->id.metric != b->id.metric || a->values[SIDE_BASELINE] != b->values[SIDE_BASELINE] ||
        a->values[SIDE_CURRENT] != b->values[SIDE_CURRENT] || isnan(a->worse) || a->high > a->low ||
        b->high > b->low || a->unsure != b->unsure)
        return false;
    for (size_t column = 0; column < TABLE_FIRST_AXIS; column++)
        if (!text_equal(pairing_cell(pairing, a->id.row, column),
                        pairing_cell(pairing, b->id.row, column)))
            return false;
    return true;
}

struct findings findings_collect(struct arena *arena, const struct verdict *verdict,
                                 enum point_status status, size_t most)
{
    const struct numbering numbering = number_findings(verdict, status);
    struct findings findings = {.verdict = verdict, .status = status, .total = numbering.count};
    size_t *item_of = heap_alloc(numbering.count, sizeof *item_of); /* from 1 */
    for (size_t i = 0, left = verdict->counts[status]; left && i < verdict->count; i++) {
        const struct point *point = by_size(verdict, status, i);
        if (point->status != status)
            continue;
        left--;
        size_t *item = &item_of[numbering.numbers[place_of(&numbering, point->id)] - 1];
        if (*item) {
            if (*item <= findings.count)
                findings.items[*item - 1].points++;
            continue;
        }
        size_t index = 0;
        while (index < findings.count &&
               !say_the_same(verdict->pairing, findings.items[index].point, point))
            index++;
        if (index < most)
            add_finding(&findings, arena, index, point);
        *item = index + 1;
    }
    free(item_of);
    free_numbering(&numbering);
    return findings;
}

uint32_t *findings_number_points(const struct verdict *verdict)
{
    uint32_t *numbers = heap_alloc(verdict->count, sizeof *numbers);
    uint32_t earlier = 0;
    for (enum point_status status = 0; status < POINT_STATUS_COUNT; status++) {
        if (status == POINT_UNCHANGED || !verdict->counts[status])
            continue;
        const struct numbering numbering = number_findings(verdict, status);
        for (size_t i = 0; i < verdict->count; i++)
            if (verdict->points[i].status == status)
                numbers[i] =
                    earlier + numbering.numbers[place_of(&numbering, verdict->points[i].id)];
        earlier += (uint32_t)numbering.count;
        free_numbering(&numbering);
    }
    return numbers;
}
