/* The counter report of a model sweep, and its raw counts. */
#ifndef DRIVERS_MODEL_COUNTER_REPORT_H
#define DRIVERS_MODEL_COUNTER_REPORT_H

#include "drivers/model/build.h"

/* Each table has the rows of `timed`, the side's timing run, but for KERNEL. `raw` may be NULL. */
int model_counter_report(struct table **report, struct table **raw, const struct job *job,
                         const struct model_programs *built, const struct table *timed,
                         struct error *err);

#endif
