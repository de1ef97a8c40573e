/* Under sweepdiff-icount a nanosecond is an instruction, so a harness's times are counts, and only
 * need their right name. */
#ifndef DRIVERS_COMMAND_METERS_RELABEL_H
#define DRIVERS_COMMAND_METERS_RELABEL_H

#include "drivers/command/meters/icount.h"
#include "drivers/command/meters/meter.h"

/* What the harness's results have shown. */
struct timed {
    size_t counts;
    double largest;
    const char *foreign; /* the name of a time or rate from some other clock, or NULL */
};

/* Replaces the run's table. */
struct timed relabel(struct meter_run *run, const struct counts *counts);

#endif
