/* Measuring some points by running only the cases that gave them, for a driver that `runs_cases`.
 */
#ifndef MEASURE_CASES_H
#define MEASURE_CASES_H

#include "measure/comparison.h"

/* The cases that gave these points on either side. It is the whole test when a point's cases are
 * not known, or when no case would be left out. */
struct cases cases_choose(struct comparison *comparison, const struct focus *points);

/* For both prepared sides alike. Set {0} again afterwards. */
void cases_set(struct experiment *experiment, struct cases cases);

/* A kernel may be slow only after some other case has run, and runs without that case would pass
 * it. False when the whole runs show a point slower, and the narrowed ones do not, of the record
 * and of `more` together. */
bool cases_show_slowdowns(const struct comparison *comparison, const struct focus *points,
                          const struct run_list more[SIDE_COUNT]);

/* Such a slowdown may also be in too few whole runs to move their median. A point that narrowed
 * runs have passed, without ever showing it, becomes POINT_UNDECIDED. */
void cases_doubt_passes(struct comparison *comparison);

/* The same for a command that its harness's filter narrows: sets `unfiltered` on both prepared
 * sides while the record's narrowed runs hide a slowdown, so that they cannot outvote the rest. */
void cases_guard_filter(struct comparison *comparison, const struct focus *points);

#endif
