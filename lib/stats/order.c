#include "stats/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, KEY_BITS = 64 };

struct entry {
    uint64_t key;
    uint32_t point;
    uint32_t rank;
};

/* The points as they stand in the order so far. */
struct sorting {
    size_t count;
    struct entry *entries;
    struct entry *spare;
};

static uint64_t key_of_id(const struct point *point)
{
    return (uint64_t)point->id.row << 32 | point->id.metric;
}

/* The worse the point, the lower. A double's bits sort as its size does, apart from the sign. */
static uint64_t key_of_change(const struct point *point)
{
    const bool counts = point->status != POINT_FAILED && !isnan(point->worse) && point->worse != 0;
    const double worse = counts ? point->worse : 0;
    uint64_t bits = 0;
    memcpy(&bits, &worse, sizeof bits);
    return worse < 0 ? bits : bits ^ INT64_MAX;
}

static uint32_t rank_of(const struct point *point)
{
    if (point->status <= POINT_PLACEMENT || point->status >= POINT_NEW)
        return point->status;
    return isnan(point->worse) ? POINT_STATUS_COUNT : POINT_UNCHANGED;
}

static void sort_by_digit(struct sorting *sorting, unsigned shift)
{
    size_t next[DIGIT_VALUES] = {0};
    struct entry *from = sorting->entries;
    struct entry *to = sorting->spare;
    const size_t count = sorting->count;
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGIT_VALUES]++;
    for (size_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
        start += next[digit];
        next[digit] = start - next[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
    sorting->entries = to;
    sorting->spare = from;
}

/* A radix sort by the keys, which leaves entries with one key in the order that they had. */
static void sort_entries(struct sorting *sorting)
{
    const struct entry *entries = sorting->entries;
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < sorting->count; i++) {
        varying |= entries[i].key ^ entries[0].key;
        sorted &= entries[i - 1].key <= entries[i].key;
    }
    for (unsigned shift = 0; !sorted && shift < KEY_BITS; shift += DIGIT_BITS)
        if ((varying >> shift) % DIGIT_VALUES)
            sort_by_digit(sorting, shift);
}

void order_points(struct point **points, size_t count)
{
    struct sorting sorting = {.count = count,
                              .entries = heap_alloc(count, sizeof *sorting.entries),
                              .spare = heap_alloc(count, sizeof *sorting.spare)};
    const struct point *from = *points;
    for (size_t i = 0; i < count; i++)
        sorting.entries[i] = (struct entry){key_of_id(&from[i]), (uint32_t)i, rank_of(&from[i])};
    sort_entries(&sorting);
    for (size_t i = 0; i < count; i++)
        sorting.entries[i].key = key_of_change(&from[sorting.entries[i].point]);
    sort_entries(&sorting);
    for (size_t i = 0; i < count; i++)
        sorting.entries[i].key = sorting.entries[i].rank;
    sort_entries(&sorting);
    free(sorting.spare);

    struct point *ordered = heap_alloc(count, sizeof *ordered);
    for (size_t i = 0; i < count; i++)
        ordered[i] = from[sorting.entries[i].point];
    free(sorting.entries);
    free(*points);
    *points = ordered;
}
