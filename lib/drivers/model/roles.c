#include "drivers/model/check.h"

#include <inttypes.h>

#include "device/activity.h"

#define SAME_CODE "a real stage must run the same code as under L1_TO_L1"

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

static const char *const effort_names[EFFORTS] = {"faces unpacked", "FPU instructions",
                                                  "SFPU stores", "faces packed"};

/* A number that a run type must share with L1_TO_L1, if it has one of these activities. */
struct measure {
    unsigned activities;
    const char *words;
    uint64_t done, whole;
};

static const struct measure *first_unequal(const struct measure *measures, size_t count,
                                           enum run_type run_type)
{
    for (size_t i = 0; i < count; i++)
        if ((measures[i].activities & allowed[run_type]) && measures[i].done != measures[i].whole)
            return &measures[i];
    return NULL;
}

static int check_amounts(enum run_type run_type, struct tally done, struct tally whole,
                         struct error *err)
{
    const uint64_t *own = done.efforts.of;
    const uint64_t *all = whole.efforts.of;
    const struct measure counts[] = {
        {ACTIVITY_UNPACK, effort_names[EFFORT_UNPACK], own[EFFORT_UNPACK], all[EFFORT_UNPACK]},
        {ACTIVITY_UNPACK, "faces unpacked to Dst", done.faces_to_dst, whole.faces_to_dst},
        {ACTIVITY_COMPUTE, effort_names[EFFORT_FPU], own[EFFORT_FPU], all[EFFORT_FPU]},
        {ACTIVITY_COMPUTE, effort_names[EFFORT_SFPU], own[EFFORT_SFPU], all[EFFORT_SFPU]},
        {ACTIVITY_COMPUTE, "SFPU loads and operations", done.sfpu_steps, whole.sfpu_steps},
        {ACTIVITY_PACK, effort_names[EFFORT_PACK], own[EFFORT_PACK], all[EFFORT_PACK]},
        {ACTIVITY_UNPACK | ACTIVITY_MOCK_UNPACK, "source dvalids", done.dvalids, whole.dvalids},
    };
    const struct measure *count = first_unequal(counts, COUNT_OF(counts), run_type);

    if (!count)
        return 0;
    error_set(err, ERR_RUN, NULL, SAME_CODE ", with no synthetic SET/CLEAR pair", "%s work",
              count->done < count->whole ? "dropped" : "repeated");
    error_cause(err, "this run type has %" PRIu64 " %s, but L1_TO_L1 has %" PRIu64, count->done,
                count->words, count->whole);
    return ERR_RUN;
}

int model_check_stages(enum run_type run_type, struct tally done, struct tally whole,
                       struct error *err)
{
    if (check_amounts(run_type, done, whole, err) < 0)
        return ERR_RUN;
    const struct measure hashes[] = {
        {ACTIVITY_UNPACK, "unpacks other tiles or formats", done.faces_read, whole.faces_read},
        {ACTIVITY_COMPUTE, "has other FPU instructions", done.fpu_mix, whole.fpu_mix},
        {ACTIVITY_COMPUTE, "has other SFPU instructions", done.sfpu_mix, whole.sfpu_mix},
        {ACTIVITY_PACK, "packs other tiles or formats", done.faces_written, whole.faces_written},
    };
    const struct measure *hash = first_unequal(hashes, COUNT_OF(hashes), run_type);

    if (!hash)
        return 0;
    error_set(err, ERR_RUN, NULL, SAME_CODE ": look for a branch on the run type", "other work");
    error_cause(err, "this run type %s than L1_TO_L1", hash->words);
    return ERR_RUN;
}

/* No two timings of a run type have a stage in common. */
static uint64_t untimed(const struct timing *timings, enum effort effort)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < MODEL_METRICS; i++)
        sum += timings[i].untimed.of[effort];
    return sum;
}

int model_check_timed(const struct timing timings[static MODEL_METRICS], struct tally done,
                      struct error *err)
{
    for (enum effort effort = 0; effort < EFFORTS; effort++) {
        if (untimed(timings, effort) == 0)
            continue;
        error_set(err, ERR_RUN, NULL,
                  "on every core, do all LOOP_FACTOR loops inside TILE_LOOP, and call "
                  "perf_barrier() before it so that no stage starts early",
                  "work outside TILE_LOOP");
        error_cause(err, "its time leaves out %" PRIu64 " of the %" PRIu64 " %s",
                    untimed(timings, effort), done.efforts.of[effort], effort_names[effort]);
        return ERR_RUN;
    }
    return 0;
}

static void add_whole(struct digest *digest, uint64_t number)
{
    digest_add_number(digest, (double)(number >> 32));
    digest_add_number(digest, (uint32_t)number);
}

double model_work(enum run_type run_type, const struct lineage *lineage,
                  const struct timing timings[static MODEL_METRICS])
{
    const struct tally *tally = &lineage->tally;
    /* Without the handshakes, what pack finds in Dst is a matter of timing. */
    const uint64_t staged[] = {tally->faces_read, tally->efforts.of[EFFORT_FPU],
                               tally->efforts.of[EFFORT_SFPU], tally->sfpu_results,
                               tally->faces_written};
    struct digest digest = {0};
    bool is_partly_untimed = false;

    for (size_t i = 0; i < (run_type == RUN_L1_TO_L1 ? 1 : COUNT_OF(staged)); i++)
        add_whole(&digest, run_type == RUN_L1_TO_L1 ? lineage->contents_written : staged[i]);
    add_whole(&digest, lineage->widths_used);
    for (enum effort effort = 0; effort < EFFORTS; effort++) {
        add_whole(&digest, untimed(timings, effort));
        is_partly_untimed |= untimed(timings, effort) > 0;
    }
    return (double)(digest.low >> 17 << 1 | is_partly_untimed);
}
