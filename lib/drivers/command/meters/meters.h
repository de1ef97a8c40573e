/* Measuring a command with the meters that its test has chosen, into one table a side. */
#ifndef DRIVERS_COMMAND_METERS_METERS_H
#define DRIVERS_COMMAND_METERS_METERS_H

#include "drivers/command/meters/meter.h"

/* Fills in what the recipe says of its meters. `time` alone leaves the variant as it is. */
int meters_plan(struct job *job, struct error *err);

/* Measures one side, or two in their order. Each of `requests` has its job, side, only and execute.
 * After a failure there are no tables, and the side at fault, if one is, has `failed` set. */
int meters_run(struct table **out, const struct meter_run *requests, size_t count,
               struct error *err);

/* Gives the rows that a confirming run has just read the names that full runs have for them. */
void meters_match_open(struct meter_run *run);

#endif
