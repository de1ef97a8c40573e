/* The user's `metrics`: which columns to compare, and in which direction. */
#ifndef RESULTS_READ_CHOICE_H
#define RESULTS_READ_CHOICE_H

#include "results/table.h"

enum choice_role {
    CHOICE_COMPARE, /* in the direction that its format, unit or name gives, else lower */
    CHOICE_HIGHER,
    CHOICE_LOWER,
    CHOICE_IGNORE, /* neither compared nor part of a row's identity */
    CHOICE_KEY,    /* part of a row's identity, whatever it looks like */
};

struct choice {
    const char *name;
    const char *folded;
    enum choice_role role;
};

struct choices {
    struct choice *items;
    size_t count;
    size_t compared; /* when not 0, no other metric is */
};

int choices_parse(struct choices *out, struct arena *arena, const struct strlist *metrics,
                  struct error *err);

/* The choice for a column or metric, in any letter case, or NULL. */
const struct choice *choices_find(const struct choices *choices, const char *name);

static inline bool choice_compares(const struct choice *choice)
{
    return choice && choice->role <= CHOICE_LOWER;
}

/* Sets the role of each metric. Fails when none of those to compare is there. */
int choices_apply(const struct choices *choices, struct table *table, struct error *err);

/* Where neither a choice, a unit nor `directed` gives a compared metric its direction, its name
 * does, or else lower is better. A note says so. */
void choices_assume_directions(const struct choices *choices, const struct strlist *directed,
                               struct table *table);

#endif
