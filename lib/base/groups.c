#include "base/groups.h"

#include <stdlib.h>

#include "base/arena.h"

struct groups groups_gather(const uint32_t *labels, size_t item_count, size_t group_count)
{
    const struct groups groups = {.start = heap_alloc(group_count + 1, sizeof *groups.start),
                                  .items = heap_alloc(item_count, sizeof *groups.items)};
    for (size_t item = 0; item < item_count; item++)
        if (labels[item] < group_count)
            groups.start[labels[item]]++;
    for (size_t group = 1; group <= group_count; group++)
        groups.start[group] += groups.start[group - 1];
    /* Filling each group from its end leaves `start` at its beginning. */
    for (size_t item = item_count; item-- > 0;)
        if (labels[item] < group_count)
            groups.items[--groups.start[labels[item]]] = (uint32_t)item;
    return groups;
}

void groups_free(struct groups *groups)
{
    free(groups->start);
    free(groups->items);
    *groups = (struct groups){0};
}
