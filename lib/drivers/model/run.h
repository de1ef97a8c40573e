/* Runs a built sweep on the device model. */
#ifndef DRIVERS_MODEL_RUN_H
#define DRIVERS_MODEL_RUN_H

#include "drivers/driver.h"
#include "drivers/model/build.h"

/* Thousands of times a usual point, and still only seconds to reach. */
enum { MOST_CYCLES = 200 * 1000 * 1000 };

/* Fails once the test's timeout has passed since `started`, or on an interrupt. */
int model_check_time(const struct job *job, double started, struct error *err);

/* Measures every variant, or those that some row of `only` belongs to, on at most `workers` threads
 * (0 for one a core). The table, or the failure, does not depend on their number. */
int model_run(struct table **out, const struct job *job, const struct model_programs *built,
              const struct table *only, size_t workers, struct error *err);

/* Whether two commits' kernels did the same work, by the WORK(<run type>) digests of their runs. */

/* The driver's `review`: one note when the work differs at any point that both sides have. */
void model_note_work_differences(struct strlist *notes, struct arena *arena, const struct job *job,
                                 const struct table *const runs[SIDE_COUNT]);

#endif
