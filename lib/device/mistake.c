#include "device/mistake.h"

#include "device/activity.h"

const struct mistake mistake_unknown = {
    NULL, "under every run type, each dvalid that is set and each semaphore that is posted must be "
          "cleared or taken once, by a stage or its mock"};
static const struct mistake stale_mask = {
    "a wait mask that was not cleared",
    "it persists from L1_TO_L1: to pack independently, set TENSIX_CFG_PACK_WAIT_MASK to 0 in INIT"};
static const struct mistake idle_producer = {
    "a wait for an inactive producer",
    "set up the destination handshake, and wait on it, under L1_TO_L1 only"};
static const struct mistake lost_section = {
    "a missing or extra section-done",
    "under L1_TO_L1, the producer and pack must each end every section of Dst once"};
static const struct mistake no_consumer = {
    "a dummy dvalid without a consumer",
    "where math reads no source, as in unpack-to-dest, MATH_ISOLATE must set no dvalid"};
static const struct mistake wrong_sources = {"a mock of the wrong sources",
                                             "mock exactly the sources that the real stage hands "
                                             "over: SrcA, SrcB or both, dummies included"};
static const struct mistake wrong_count = {
    "a wrong mock count",
    "mock LOOP_FACTOR x operations in a loop x handshakes in an operation; the MOP shows whether "
    "there is one a face or one a tile"};

static bool stalled_on(const struct coprocessor *cop, enum stall stall)
{
    for (const struct thread *thread = cop->threads; thread < cop->threads + MAX_CORES; thread++) {
        if (!frontend_has_next(&thread->frontend) || thread->stall != stall)
            continue;
        if (stall != STALL_SEMAPHORE_EMPTY && stall != STALL_SEMAPHORE_FULL)
            return true;
        if (instruction_semaphore(frontend_next(&thread->frontend).word) == TENSIX_DST_SEMAPHORE)
            return true;
    }
    return false;
}

static bool is_lopsided(const struct source *neglected, const struct source *other, bool awaited)
{
    return awaited ? neglected->sets == 0 && other->sets > 0
                   : neglected->sets > 0 && neglected->clears == 0 && other->clears > 0;
}

/* For a run type in which one side of the sources is a mock. */
static const struct mistake *source_mistake(const struct coprocessor *cop)
{
    const struct source *a = &cop->sources[0];
    const struct source *b = &cop->sources[1];
    const bool awaits_a = stalled_on(cop, STALL_SRC_A_VALID);
    const bool awaits_b = stalled_on(cop, STALL_SRC_B_VALID);

    if (is_lopsided(a, b, awaits_a) || is_lopsided(b, a, awaits_b))
        return &wrong_sources;
    if (awaits_a || awaits_b)
        return &wrong_count;
    if (a->sets == a->clears && b->sets == b->clears)
        return &mistake_unknown;
    return a->clears + b->clears == 0 && (cop->forbidden & ACTIVITY_UNPACK) ? &no_consumer
                                                                            : &wrong_count;
}

const struct mistake *mistake_behind(const struct coprocessor *cop)
{
    const bool awaits_mask = stalled_on(cop, STALL_DST_VALID);
    const bool awaits_filled = awaits_mask || stalled_on(cop, STALL_SEMAPHORE_EMPTY);
    const bool awaits_free =
        stalled_on(cop, STALL_DST_FREE) || stalled_on(cop, STALL_SEMAPHORE_FULL);
    const bool awaits_source =
        stalled_on(cop, STALL_SRC_A_VALID) || stalled_on(cop, STALL_SRC_B_VALID);

    if (!(cop->forbidden & ACTIVITY_SIGNAL_PACK))
        return (awaits_filled || awaits_free) && !awaits_source ? &lost_section : &mistake_unknown;
    if (awaits_mask && cop->arch->pack_wait_mask && !cop->pack_mask_written)
        return &stale_mask;
    return awaits_filled ? &idle_producer : source_mistake(cop);
}
