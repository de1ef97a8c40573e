/* What units.c and transfers.c share. */
#ifndef DEVICE_EFFECTS_H
#define DEVICE_EFFECTS_H

#include "device/coprocessor.h"

/* After a change to a bank, an engine or a semaphore: threads that wait for one look again. */
static inline void wake_threads(struct coprocessor *cop)
{
    for (unsigned i = 0; i < MAX_CORES; i++)
        if (cop->threads[i].issue_at == CYCLE_NEVER)
            cop->threads[i].issue_at = cop->threads_due = 0;
}

static inline void set_dvalid(struct coprocessor *cop, unsigned index, cycle_t at, bool mocked)
{
    struct source *source = &cop->sources[index];

    source->banks[source->sets++ % SOURCE_BANKS] = (struct bank){true, mocked, at};
    cop->lineage.tally.dvalids++;
}

static inline struct bank_faces *filling_bank(struct coprocessor *cop, unsigned index)
{
    return &cop->lineage.banks[index][cop->sources[index].sets % SOURCE_BANKS];
}

static inline void expect_results(struct thread *thread, cycle_t at)
{
    thread->results_at = cycle_later(thread->results_at, at);
}

static inline const char *check_dst(const struct coprocessor *cop, uint32_t first, uint32_t tiles)
{
    const uint32_t held = cop->config[TENSIX_CFG_DST_32BIT] ? DST_TILES / 2 : DST_TILES;

    return first + tiles > held ? "names a tile beyond the end of Dst" : NULL;
}

/* Each issues its instruction, and returns NULL or what is wrong with it. */
const char *transfer_unpack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now);
const char *transfer_unpack_to_dst(struct coprocessor *cop, unsigned thread, uint32_t word,
                                   cycle_t now);
const char *transfer_pack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now);

#endif
