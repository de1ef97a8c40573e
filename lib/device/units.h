/* The coprocessor's execution units, as its threads see them. */
#ifndef DEVICE_UNITS_H
#define DEVICE_UNITS_H

#include "device/coprocessor.h"

enum { ALL_SOURCES = TENSIX_SRC_A | TENSIX_SRC_B };

static inline uint32_t field(uint32_t word, unsigned low, unsigned width)
{
    return (word >> low) & ((1U << width) - 1);
}

static inline bool names_source(uint32_t word, unsigned source)
{
    return field(word, source, 1) != 0;
}

/* The register of the SFPU that the word names at bit `low`. */
static inline uint32_t sfpu_register(uint32_t word, unsigned low)
{
    return field(word, low, 3);
}

/* The lowest unit that a SECTION_DONE names, or CLIENTS. */
static inline enum client client_of(uint32_t word)
{
    return (enum client)__builtin_ctz(word | 1U << CLIENTS);
}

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
