/* Intended slowdowns: --accept, and the trailer "Perf-Accept: <test> [filter] <max%>". */
#ifndef MEASURE_ACCEPT_H
#define MEASURE_ACCEPT_H

#include "measure/comparison.h"

#define ACCEPT_TRAILER "Perf-Accept"

/* Whether the settings, or a commit that only the current side has, may accept a regression. */
int accept_is_offered(bool *out, const struct experiment *experiment,
                      const struct subject sides[SIDE_COUNT], struct error *err);

/* Call after comparison_measure. Each regression that the settings, or a commit that only the
 * current side has, accept becomes POINT_ACCEPTED, with a note. Limits do not add up: the largest
 * holds. A commit that stands reverted at the current side accepts nothing. */
int accept_apply(struct comparison *comparison, struct error *err);
/* The same without any trailer. */
void accept_apply_settings(struct comparison *comparison);

/* Appends the text of each acceptance that accept_apply would use. */
int accept_list(struct strlist *out, struct comparison *comparison, struct error *err);
/* Applies one such text, and notes it under `source`. The caller concludes the verdict. */
void accept_apply_one(struct comparison *comparison, const char *text, const char *source);

/* What the trailers of the current side's own commits accept. */
struct excuses {
    struct excuse *items;
    size_t count;
};

/* For slowdowns that are too small to be regressions, but may add up to one. A commit that stands
 * reverted at `tip`, the current side or a descendant, excuses nothing. */
int accept_find_excuses(struct excuses *out, struct comparison *comparison, const char *tip,
                        struct error *err);
bool accept_is_excused(const struct excuses *excuses, const struct point *point);

#endif
