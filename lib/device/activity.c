#include "device/activity.h"

#include "sweeps/firmware/tensix_isa.h"

const struct activity_rule *activity_rule(unsigned activity)
{
    /* In the order of their bits. */
    static const struct activity_rule rules[] = {
        {"an inactive stage is working", "unpacks data, though this run type has no real unpack",
         "under MATH_ISOLATE only set the dvalids, and under PACK_ISOLATE do nothing"},
        {"an inactive stage is working", "computes, though this run type has no real math",
         "under UNPACK_ISOLATE and L1_CONGESTION only clear the dvalids, and under PACK_ISOLATE do "
         "nothing"},
        {"an inactive stage is working", "packs, though this run type has no real pack",
         "leave pack idle under UNPACK_ISOLATE and MATH_ISOLATE"},
        {"a mock in the wrong run type", "mocks a source dvalid outside MATH_ISOLATE",
         "remove it if it is half of a synthetic SET/CLEAR pair; for a dummy operand use "
         "TENSIX_UNPACR_ZERO"},
        {"a destination dvalid without a consumer",
         "signals pack, though pack is inactive or independent in this run type",
         "hand over a section of Dst under L1_TO_L1 only"},
        {"a section-done without a producer",
         "gives a section of Dst back, though no stage fills one for pack in this run type",
         "let pack end a section under L1_TO_L1 only"},
    };

    return &rules[__builtin_ctz(activity)];
}

unsigned activities_of_opcode(unsigned opcode)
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
        [TENSIX_OP_SECTION_DONE] = ACTIVITY_SIGNAL_PACK | ACTIVITY_RETURN_DST,
        [TENSIX_OP_SEMPOST] = ACTIVITY_SIGNAL_PACK,
        [TENSIX_OP_SEMGET] = ACTIVITY_RETURN_DST,
    };

    return by_opcode[opcode];
}

unsigned activity_of(uint32_t word)
{
    const unsigned opcode = word >> 24;

    if (opcode == TENSIX_OP_SECTION_DONE)
        return word == TENSIX_SECTION_DONE(TENSIX_UNIT_PACK) ? ACTIVITY_RETURN_DST
                                                             : ACTIVITY_SIGNAL_PACK;
    if (opcode == TENSIX_OP_SEMPOST || opcode == TENSIX_OP_SEMGET)
        return word == TENSIX_WORD(opcode, TENSIX_DST_SEMAPHORE) ? activities_of_opcode(opcode) : 0;
    return activities_of_opcode(opcode);
}
