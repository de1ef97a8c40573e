#include "jobs/bisect/marks.h"

#include <stdlib.h>

void marks_add(struct marks *marks, struct arena *arena, size_t from, size_t to,
               enum step_kind kind, struct reading reading)
{
    *ARENA_PUSH(arena, marks->items, marks->count) = (struct mark){from, to, kind, reading, 0};
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_ids(struct point_id a, struct point_id b)
{
    return a.row != b.row ? compare_sizes(a.row, b.row) : compare_sizes(a.metric, b.metric);
}

static int compare_places(const struct mark *a, const struct mark *b)
{
    if (a->from != b->from)
        return compare_sizes(a->from, b->from);
    return a->to != b->to ? compare_sizes(a->to, b->to) : compare_sizes(a->kind, b->kind);
}

static int by_place(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    return compare_places(a, b) ? compare_places(a, b) : compare_ids(a->reading.id, b->reading.id);
}

static int by_point(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    const int order = compare_ids(a->reading.id, b->reading.id);
    return order ? order : compare_places(a, b);
}

static void sort_marks(struct marks marks, int (*order)(const void *, const void *))
{
    if (marks.count)
        qsort(marks.items, marks.count, sizeof *marks.items, order);
}

void marks_sort_by_point(struct marks marks)
{
    sort_marks(marks, by_point);
}

struct marks marks_of(struct marks sorted, struct point_id id)
{
    size_t first = 0;
    for (size_t end = sorted.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (compare_ids(sorted.items[middle].reading.id, id) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count < sorted.count && !compare_ids(sorted.items[first + count].reading.id, id))
        count++;
    return (struct marks){count ? sorted.items + first : NULL, count};
}

struct steps marks_gather(struct arena *arena, struct marks marks)
{
    struct steps steps = {0};
    sort_marks(marks, by_place);
    for (size_t i = 0; i < marks.count; i++) {
        const struct mark *mark = &marks.items[i];
        if (i == 0 || compare_places(mark - 1, mark))
            *ARENA_PUSH(arena, steps.items, steps.count) =
                (struct step){.from = mark->from, .to = mark->to, .kind = mark->kind};
        struct readings *readings = &steps.items[steps.count - 1].readings;
        *ARENA_PUSH(arena, readings->items, readings->count) = mark->reading;
    }
    for (size_t i = 0; i < steps.count; i++)
        readings_sort_worst_first(steps.items[i].readings);
    return steps;
}

bool marks_have(struct marks marks, enum step_kind kind)
{
    for (size_t i = 0; i < marks.count; i++)
        if (marks.items[i].kind == kind)
            return true;
    return false;
}
