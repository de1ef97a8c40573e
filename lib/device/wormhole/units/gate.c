/* [STALLWAIT] and [SEMWAIT]. They issue at once, and leave their thread's wait gate latched. */
#include "device/wormhole/units/units.h"

/* Of the others, nothing can be outstanding: the model has no instruction that the scalar unit or
 * the mover would wait for, and a core's store arrives before its next push does. */
enum condition {
    BUSY_UNPACKER_A = 1 << 1, /* the second unpacker's and each source's follow the first's */
    BUSY_PACKERS_SHIFT = 3,
    BUSY_FPU = 1 << 7,
    SRC_A_NOT_FREE = 1 << 8,
    SRC_A_NOT_VALID = 1 << 10,
    BUSY_SFPU = 1 << 14,
    USUAL_CONDITIONS = 0x7F,
};

enum { AWAITS_POST = 1, AWAITS_ROOM = 2 };

bool attempt_wait(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    struct gate *gate = &cop->wormhole->threads[thread->id].gate;
    const uint32_t blocks = field(word, 15, 9) ? field(word, 15, 9) : UNIT_MATRIX;
    const uint32_t conditions = field(word, 0, word >> 24 == OP_SEMWAIT ? 2 : 15);

    if (held_until(thread, STALL_SYNC_UNIT, cop->sync_issue_at, now))
        return false;
    cop->sync_issue_at = now + 1;
    *gate = (struct gate){.wait = wormhole_next(cop, thread),
                          .blocks = blocks == UNIT_ANY ? blocks | UNIT_NONE : blocks,
                          .latched = true,
                          .stall = STALL_SYNC_UNIT,
                          .until = now + 1};
    if (conditions && word >> 24 == OP_SEMWAIT) {
        gate->semaphores = field(word, 2, SEMAPHORES);
        gate->semaphore_conditions = conditions;
    } else {
        gate->conditions = conditions ? conditions : USUAL_CONDITIONS;
    }
    return true;
}

/* Keeps the condition that is met last, if that is after `gate->until`. */
static bool await(struct gate *gate, enum stall stall, cycle_t met_at)
{
    if (met_at <= gate->until)
        return false;
    gate->until = met_at;
    gate->stall = stall;
    return true;
}

static void await_engine(struct gate *gate, const struct coprocessor *cop, unsigned thread,
                         enum engine_id id)
{
    const struct accepted *accepted = &cop->wormhole->accepted[id];
    const struct engine *engine = &cop->engines[id];

    if (accepted->present && accepted->thread == thread)
        await(gate, wormhole_engine_stall(cop, id), CYCLE_NEVER);
    else if (engine->thread == thread)
        await(gate, id == ENGINE_PACK ? STALL_PACKER : STALL_UNPACKER,
              engine->active ? CYCLE_NEVER : engine->results_at);
}

static void await_units(struct gate *gate, const struct coprocessor *cop, unsigned thread)
{
    const struct wormhole_thread *own = &cop->wormhole->threads[thread];

    for (unsigned i = 0; i < SOURCES; i++) {
        const struct source *source = &cop->sources[i];
        const struct bank *filled = &source->banks[source->sets % SOURCE_BANKS];
        const struct bank *read = &source->banks[source->clears % SOURCE_BANKS];

        if (gate->conditions & BUSY_UNPACKER_A << i)
            await_engine(gate, cop, thread, i);
        if (gate->conditions & SRC_A_NOT_FREE << i)
            await(gate, STALL_SRC_A_FREE + i, filled->valid ? CYCLE_NEVER : filled->owned_at);
        if (gate->conditions & SRC_A_NOT_VALID << i)
            await(gate, STALL_SRC_A_VALID + i, read->valid ? read->owned_at : CYCLE_NEVER);
    }
    if (field(gate->conditions, BUSY_PACKERS_SHIFT, 4) & cop->wormhole->packers)
        await_engine(gate, cop, thread, ENGINE_PACK);
    if (gate->conditions & BUSY_FPU)
        await(gate, STALL_FPU, own->fpu_done_at);
    if (gate->conditions & BUSY_SFPU)
        await(gate, STALL_SFPU, own->sfpu_done_at);
}

static void await_semaphores(struct gate *gate, const struct coprocessor *cop)
{
    for (uint32_t mask = gate->semaphores; mask; mask &= mask - 1) {
        const unsigned index = (unsigned)__builtin_ctz(mask);
        const struct semaphore *semaphore = &cop->semaphores[index];
        const cycle_t changed_at = cop->wormhole->semaphores_changed_at[index];

        if ((gate->semaphore_conditions & AWAITS_POST) &&
            await(gate, STALL_SEMAPHORE_EMPTY, semaphore->value == 0 ? CYCLE_NEVER : changed_at))
            gate->semaphore = index;
        if ((gate->semaphore_conditions & AWAITS_ROOM) &&
            await(gate, STALL_SEMAPHORE_FULL,
                  semaphore->value >= semaphore->max ? CYCLE_NEVER : changed_at))
            gate->semaphore = index;
    }
}

void gate_look(struct coprocessor *cop, struct thread *thread, cycle_t now)
{
    struct gate *gate = &cop->wormhole->threads[thread->id].gate;

    gate->until = now;
    if (gate->conditions)
        await_units(gate, cop, thread->id);
    await_semaphores(gate, cop);
    if (gate->until > now)
        return;
    gate->latched = false;
    gate->until = now + 1; /* it opens a cycle late */
}
