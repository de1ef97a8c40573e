/* The changes in a history that cannot be measured again, from its series alone. */
#ifndef JOBS_HISTORY_STEPS_H
#define JOBS_HISTORY_STEPS_H

#include "jobs/history/history.h"

/* Adds the steps, suspects and creep of every series that is not ignored. */
int history_find_steps(struct history *history, const struct observer *observer, struct error *err);

#endif
