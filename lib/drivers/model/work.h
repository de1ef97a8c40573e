/* Whether two commits' kernels did the same work, by the WORK(<run type>) digests of their runs. */
#ifndef DRIVERS_MODEL_WORK_H
#define DRIVERS_MODEL_WORK_H

#include "drivers/driver.h"

/* The driver's `review`: one note when the work differs at any point that both sides have. */
void model_note_work_differences(struct strlist *notes, struct arena *arena, const struct job *job,
                                 const struct table *const runs[SIDE_COUNT]);

#endif
