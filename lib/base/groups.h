/* Items gathered by a label, each group in the order of its items. */
#ifndef BASE_GROUPS_H
#define BASE_GROUPS_H

#include <stddef.h>
#include <stdint.h>

/* Group G is items[start[G]] up to, but without, items[start[G + 1]]. */
struct groups {
    uint32_t *start;
    uint32_t *items;
};

/* Item I goes to group labels[I], or to none if that is not below `group_count`. */
struct groups groups_gather(const uint32_t *labels, size_t item_count, size_t group_count);
void groups_free(struct groups *groups);

#endif
