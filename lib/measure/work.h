/* Whether two commits' kernels did the same work, by the WORK(<run type>) digests of their runs. */
#ifndef MEASURE_WORK_H
#define MEASURE_WORK_H

#include "measure/comparison.h"

/* Adds one note when the work differs at any point that both sides have. For a comparison that has
 * been measured; does nothing for runs without such digests. */
void work_note_differences(struct comparison *comparison);

#endif
