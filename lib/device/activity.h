/* The kinds of instruction that a run type may forbid. */
#ifndef DEVICE_ACTIVITY_H
#define DEVICE_ACTIVITY_H

#include "sweeps/firmware/tensix_isa.h"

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

/* One of the above, or 0. */
static inline unsigned activity_of(uint32_t word)
{
    static const uint8_t by_opcode[256] = {
        [TENSIX_OP_UNPACR] = ACTIVITY_UNPACK,
        [TENSIX_OP_UNPACR_DST] = ACTIVITY_UNPACK,
        [TENSIX_OP_MOVA2D] = ACTIVITY_COMPUTE,
        [TENSIX_OP_MVMUL] = ACTIVITY_COMPUTE,
        [TENSIX_OP_ELWADD] = ACTIVITY_COMPUTE,
        [TENSIX_OP_ELWSUB] = ACTIVITY_COMPUTE,
        [TENSIX_OP_ELWMUL] = ACTIVITY_COMPUTE,
        [TENSIX_OP_SFPSTORE] = ACTIVITY_COMPUTE,
        [TENSIX_OP_PACR] = ACTIVITY_PACK,
        [TENSIX_OP_SETDVALID] = ACTIVITY_MOCK_UNPACK,
        [TENSIX_OP_SECTION_DONE] = ACTIVITY_SIGNAL_PACK,
    };

    if (word == TENSIX_SECTION_DONE(TENSIX_UNIT_PACK) ||
        word == TENSIX_SEMGET(TENSIX_DST_SEMAPHORE))
        return ACTIVITY_RETURN_DST;
    return word == TENSIX_SEMPOST(TENSIX_DST_SEMAPHORE) ? ACTIVITY_SIGNAL_PACK
                                                        : by_opcode[word >> 24];
}

#endif
