/* The coprocessor's execution units, as its threads see them. */
#ifndef DEVICE_UNITS_H
#define DEVICE_UNITS_H

#include "device/coprocessor.h"

struct hold {
    enum stall stall;
    /* When to ask again. For CYCLE_NEVER, the units reset issue_at when something has changed. */
    cycle_t until;
};

/* What keeps `word` from issuing in this cycle. Changes nothing. */
struct hold units_hold(const struct coprocessor *cop, uint32_t word, cycle_t now);

/* Issues an instruction that does not stall. Returns NULL, or what is wrong with it. */
const char *units_issue(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now);

/* Ends an engine's transfer with this cycle. */
void units_finish_transfer(struct coprocessor *cop, enum engine_id id, cycle_t now);

#endif
