/* The keys of sweep.yml that say which variants there are. For sweep.c and select.c. */
#ifndef CONFIG_SWEEP_AXES_H
#define CONFIG_SWEEP_AXES_H

#include "config/sweep/sweep.h"

/* A single value may stand for a list of one. */
static inline size_t item_count(const struct node *node)
{
    return node->kind == NODE_LIST ? node->count : node->kind != NODE_EMPTY;
}

static inline const struct node *item_at(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? &node->children[index] : node;
}

/* Reads `axes`, `check_axes` and `exclude` of the file's top mapping. */
int sweep_parse_axes(struct sweep *sweep, struct arena *arena, const struct node *root,
                     struct error *err);

/* Sets allows[serial] for the values that `wanted` names, in full or by what follows their last
 * dot. Returns whether there was one. */
bool sweep_allow_value(bool *allows, struct arena *arena, const struct axis *axis,
                       const char *wanted);
/* Allows every value of each axis that has none allowed. */
void sweep_allow_unnamed(bool *allows, const struct sweep *sweep);

/* "1, Add": the tie's values in `tuple`. */
const char *sweep_tuple_text(struct arena *arena, const struct sweep *sweep, const struct tie *tie,
                             const struct combination *tuple);

/* "choose from ...", for a hint. */
const char *sweep_axis_choices(struct arena *arena, const struct sweep *sweep);
const char *sweep_value_choices(struct arena *arena, const struct axis *axis);

#endif
