/* The kinds of instruction that a run type may forbid. */
#ifndef DEVICE_ACTIVITY_H
#define DEVICE_ACTIVITY_H

#include <stdint.h>

enum activity {
    ACTIVITY_UNPACK = 1,
    ACTIVITY_COMPUTE = 2,
    ACTIVITY_PACK = 4,
    ACTIVITY_MOCK_UNPACK = 8,
    ACTIVITY_SIGNAL_PACK = 16,
    ACTIVITY_RETURN_DST = 32,
};

struct activity_rule {
    const char *name;    /* of the mistake */
    const char *problem; /* follows "pushed 0x42000011, which " */
    const char *hint;
};

/* For a run type that forbids `activity`, which is exactly one of the above. */
const struct activity_rule *activity_rule(unsigned activity);

/* Those that some instruction with this opcode has. */
unsigned activities_of_opcode(unsigned opcode);
/* One of the above, or 0. */
unsigned activity_of(uint32_t word);

#endif
