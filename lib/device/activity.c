#include "device/activity.h"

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
