#include "drivers/model_roles.h"

#include <inttypes.h>

#include "device/activity.h"

static const unsigned allowed[RUN_TYPE_COUNT] = {
    [RUN_L1_TO_L1] = ACTIVITY_UNPACK | ACTIVITY_COMPUTE | ACTIVITY_PACK | ACTIVITY_SIGNAL_PACK |
                     ACTIVITY_RETURN_DST,
    [RUN_UNPACK_ISOLATE] = ACTIVITY_UNPACK,
    [RUN_MATH_ISOLATE] = ACTIVITY_MOCK_UNPACK | ACTIVITY_COMPUTE,
    [RUN_PACK_ISOLATE] = ACTIVITY_PACK,
    [RUN_L1_CONGESTION] = ACTIVITY_UNPACK | ACTIVITY_PACK,
};

unsigned model_forbidden(enum run_type run_type)
{
    return ~allowed[run_type];
}

int model_check_stages(enum run_type run_type, struct tally done, struct tally whole,
                       struct error *err)
{
    const struct {
        unsigned activities;
        const char *name;
        uint64_t done, whole;
    } counts[] = {
        {ACTIVITY_UNPACK, "faces unpacked", done.faces_unpacked, whole.faces_unpacked},
        {ACTIVITY_COMPUTE, "FPU instructions", done.fpu_steps, whole.fpu_steps},
        {ACTIVITY_COMPUTE, "SFPU stores", done.sfpu_stores, whole.sfpu_stores},
        {ACTIVITY_PACK, "faces packed", done.faces_packed, whole.faces_packed},
        {ACTIVITY_UNPACK | ACTIVITY_MOCK_UNPACK, "source dvalids", done.dvalids, whole.dvalids},
    };

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (!(counts[i].activities & allowed[run_type]) || counts[i].done == counts[i].whole)
            continue;
        error_set(err, ERR_RUN, NULL,
                  "a real stage must run the same code as under L1_TO_L1, with no synthetic "
                  "SET/CLEAR pair",
                  "%s work", counts[i].done < counts[i].whole ? "dropped" : "repeated");
        error_cause(err, "this run type has %" PRIu64 " %s, but L1_TO_L1 has %" PRIu64,
                    counts[i].done, counts[i].name, counts[i].whole);
        return ERR_RUN;
    }
    return 0;
}

double model_work(enum run_type run_type, const struct lineage *lineage)
{
    /* Without the handshakes, what pack finds in Dst is a matter of timing. */
    const uint64_t staged[] = {lineage->faces_read, lineage->tally.fpu_steps,
                               lineage->tally.sfpu_stores, lineage->faces_written};
    struct digest digest = {0};

    for (size_t i = 0; i < (run_type == RUN_L1_TO_L1 ? 1 : COUNT_OF(staged)); i++) {
        const uint64_t part = run_type == RUN_L1_TO_L1 ? lineage->contents_written : staged[i];

        digest_add_number(&digest, (double)(part >> 32));
        digest_add_number(&digest, (uint32_t)part);
    }
    return (double)(digest.low >> 16);
}
