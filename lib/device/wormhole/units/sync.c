/* The semaphores and mutexes of [SyncUnit]. */
#include "device/wormhole/units/units.h"

enum { SEMAPHORE_TOP = 15 };

static void note_change(struct coprocessor *cop, unsigned index, cycle_t now)
{
    struct wormhole *state = cop->wormhole;

    cop->sync_issue_at = state->semaphores_changed_at[index] = now + 1;
    cop->news = state->signalled = true;
    state->stirred |= WAITS_FOR_SEMAPHORE;
}

void wormhole_step_semaphore(struct coprocessor *cop, unsigned index, bool takes, cycle_t now)
{
    uint32_t *value = &cop->semaphores[index].value;

    if (takes && *value > 0)
        --*value;
    else if (!takes && *value < SEMAPHORE_TOP)
        ++*value;
    note_change(cop, index, now);
}

bool attempt_semaphores(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    if (held_until(thread, STALL_SYNC_UNIT, cop->sync_issue_at, now))
        return false;
    for (uint32_t mask = field(word, 2, SEMAPHORES); mask; mask &= mask - 1) {
        const unsigned index = (unsigned)__builtin_ctz(mask);

        if (word >> 24 != OP_SEMINIT) {
            wormhole_step_semaphore(cop, index, word >> 24 == OP_SEMGET, now);
            continue;
        }
        cop->semaphores[index] =
            (struct semaphore){.value = field(word, 16, 4), .max = field(word, 20, 4)};
        note_change(cop, index, now);
    }
    return true;
}

bool attempt_mutex(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const uint32_t index = field(word, 0, 16);

    (void)now;
    if (index == 1 || index >= MUTEXES)
        return unit_fault(cop, thread, "names no mutex, and so waits for ever");

    unsigned *holder = &cop->wormhole->mutex_holders[index];
    if (word >> 24 == OP_ATGETM) {
        if (held_while(thread, STALL_MUTEX, *holder != 0 && *holder != 1 + thread->id))
            return false;
        *holder = 1 + thread->id;
    } else if (*holder == 1 + thread->id) {
        *holder = 0;
        cop->wormhole->stirred |= 1U << STALL_MUTEX;
    }
    return true;
}
