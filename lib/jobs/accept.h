/* Intended slowdowns: --accept, and the trailer "Perf-Accept: <test> [filter] <max%>". */
#ifndef JOBS_ACCEPT_H
#define JOBS_ACCEPT_H

#include "jobs/comparison.h"

/* Call after comparison_measure. Each regression that the settings, or a commit that only the
 * current side has, accept becomes POINT_ACCEPTED, with a note. Limits do not add up: the largest
 * holds. */
int accept_apply(struct comparison *comparison, struct error *err);
/* The same without any trailer. */
void accept_apply_settings(struct comparison *comparison);

#endif
