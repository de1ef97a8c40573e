/* What observation means for a comparison: its sides may be the same code, or the wrong code, and
 * its cached runs may be of another toolchain. */
#ifndef MEASURE_OBSERVED_SIDES_H
#define MEASURE_OBSERVED_SIDES_H

#include "measure/comparison.h"

/* Decides whether the comparison's builds and runs are traced. Call before the others. */
void sides_choose_tracing(struct comparison *comparison);

/* Whether a cached run was made as one would be now. If not, a note says what has changed. */
bool sides_can_reuse(struct comparison *comparison, const struct run *run);

/* Sets `same_code` if what is known shows that. It builds nothing. */
int sides_recall(struct comparison *comparison, struct error *err);
/* The same, but builds and traces each side that is not known. */
int sides_observe(struct comparison *comparison, struct error *err);

/* ERR_INPUT when a prepared side reads the user's checkout's or an installed version of a file that
 * differs between them. */
int sides_check_prepared(struct comparison *comparison, struct error *err);

/* Leaves a comparison with nothing to measure and no points. */
void sides_mark_same(struct comparison *comparison);

#endif
