/* From the verdict on two neighbouring levels to the history's values and changes. */
#ifndef JOBS_HISTORY_FOLD_H
#define JOBS_HISTORY_FOLD_H

#include "jobs/history/range.h"

int fold_start(struct range *range, struct error *err);
/* Pairs come oldest first. One without a verdict will do. Applies what is accepted. */
int fold_pair(struct range *range, struct comparison *pair, size_t from, size_t to,
              struct error *err);

#endif
