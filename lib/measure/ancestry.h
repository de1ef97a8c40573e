/* Which commits descend from another. All are named by their full ids. */
#ifndef MEASURE_ANCESTRY_H
#define MEASURE_ANCESTRY_H

#include "repo/repo.h"

/* Whether `commit` is `ancestor` or descends from it. False too when their histories are unrelated,
 * or a shallow clone cannot tell. */
int ancestry_holds(bool *out, struct repo *repo, const char *commit, const char *ancestor,
                   struct error *err);

/* The first commit of `line` that holds `ancestor`, or its count. Each commit of the line must
 * descend from the one before it. */
int ancestry_first_holder(size_t *out, struct repo *repo, const struct strlist *line,
                          const char *ancestor, struct error *err);

#endif
