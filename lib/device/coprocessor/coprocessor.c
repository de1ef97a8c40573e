#include "device/coprocessor/coprocessor.h"

#include "device/activity.h"
#include "device/coprocessor/engines.h"
#include "device/coprocessor/units/units.h"
#include "device/wormhole/expanders.h"

static attempt_fn *const attempts[256] = {
    [TENSIX_OP_UNPACR_ZERO] = attempt_set_dvalid,
    [TENSIX_OP_SETDVALID] = attempt_set_dvalid,
    [TENSIX_OP_CLEARDVALID] = attempt_clear_dvalid,
    [TENSIX_OP_MOVA2D] = attempt_compute,
    [TENSIX_OP_MVMUL] = attempt_compute,
    [TENSIX_OP_ELWADD] = attempt_compute,
    [TENSIX_OP_ELWSUB] = attempt_compute,
    [TENSIX_OP_ELWMUL] = attempt_compute,
    [TENSIX_OP_ZEROACC] = attempt_zero,
    [TENSIX_OP_SFPLOAD] = attempt_vector_load,
    [TENSIX_OP_SFPSTORE] = attempt_vector_store,
    [TENSIX_OP_SFPMAD] = attempt_vector_multiply,
    [TENSIX_OP_SFPLUT] = attempt_vector_multiply,
    [TENSIX_OP_SFPIADD] = attempt_vector_simple,
    [TENSIX_OP_SFPSTOCHRND] = attempt_vector_simple,
    [TENSIX_OP_UNPACR] = attempt_unpack,
    [TENSIX_OP_UNPACR_DST] = attempt_unpack_to_dst,
    [TENSIX_OP_PACR] = attempt_pack,
    [TENSIX_OP_NOP] = attempt_nop,
    [TENSIX_OP_STALLWAIT] = attempt_stall_wait,
    [TENSIX_OP_SECTION_DONE] = attempt_section_done,
    [TENSIX_OP_WRCFG] = attempt_write_descriptor,
    [TENSIX_OP_SETCFG] = attempt_set_config,
    [TENSIX_OP_SEMWAIT] = attempt_semaphore_wait,
    [TENSIX_OP_SEMINIT] = attempt_semaphore_change,
    [TENSIX_OP_SEMPOST] = attempt_semaphore_change,
    [TENSIX_OP_SEMGET] = attempt_semaphore_change,
};

bool unit_fault(struct coprocessor *cop, const struct thread *thread, const char *problem)
{
    if (cop->fault.problem)
        return true;
    cop->fault.problem = problem;
    cop->fault.thread = thread->id;
    cop->fault.instruction = frontend_next(&thread->frontend);
    if (cop->wormhole)
        cop->fault.instruction.pc = expanded_source(wormhole_next(cop, thread));
    cop->news = true;
    return true;
}

/* For an opcode that is unknown, or that the run type may forbid. That is a fault before any wait:
 * such an instruction tends to wait for ever, which would hide the cause. */
static bool attempt_suspect(struct coprocessor *cop, struct thread *thread, uint32_t word,
                            cycle_t now)
{
    const unsigned forbidden = activity_of(word) & cop->forbidden;

    if (forbidden) {
        if (!cop->fault.problem)
            cop->fault.forbidden = forbidden;
        return !unit_fault(cop, thread, activity_rule(forbidden)->problem);
    }
    if (attempts[word >> 24])
        return attempts[word >> 24](cop, thread, word, now);
    return unit_fault(cop, thread,
                      word >> 24 == TENSIX_OP_MOP ? "is a MOP with operands, or inside a MOP"
                                                  : "has no known opcode");
}

void coprocessor_reset(struct coprocessor *cop, const struct arch *arch)
{
    cop->arch = arch;
    cop->config[TENSIX_CFG_PACK_WAIT_MASK] = arch->pack_wait_mask;
    engines_reset(cop);
    for (unsigned i = 0; i < arch->cores; i++) {
        cop->threads[i].id = i;
        cop->threads[i].frontend.room = cop->threads[i].frontend.capacity = arch->push_fifo[i];
        cop->threads[i].frontend.queue_capacity = arch->expanded_fifo;
    }
}

void coprocessor_forbid(struct coprocessor *cop, unsigned activities)
{
    cop->forbidden = activities;
    for (unsigned opcode = 0; opcode < COUNT_OF(attempts); opcode++)
        cop->attempts[opcode] = attempts[opcode] && !(activities_of_opcode(opcode) & activities)
                                    ? attempts[opcode]
                                    : attempt_suspect;
}

/* The last early push is left to its core, which goes on from there. */
static inline bool can_enter(const struct frontend *frontend)
{
    return !frontend_full(frontend) && frontend->early > 1;
}

static inline bool held_at_gate(struct gate *gate, struct thread *thread, uint32_t word,
                                cycle_t now)
{
    gate->holds = now < gate->until && (gate->blocks & wormhole_opcodes[word >> 24].unit);
    return gate->holds && held_until(thread, gate->stall, gate->until, now);
}

/* Below, `real` says that the words are Wormhole's own. It is a constant where these are inlined,
 * so neither encoding pays for the other. */

/* Returns whether the push FIFO got shorter. */
static inline bool step_frontend(struct frontend *frontend, struct expanders *expanders, bool real)
{
    if (!real)
        return frontend_can_step(frontend) && frontend_step(frontend);
    if (expanders_can_replay(frontend))
        expanders_replay(frontend, expanders);
    return expanders_can_expand(frontend, expanders) && expanders_expand(frontend, expanders);
}

/* Returns whether the thread is sure to have work in the next cycle. */
static inline bool step_thread(struct coprocessor *cop, struct thread *thread, cycle_t now,
                               bool real)
{
    struct frontend *frontend = &thread->frontend;
    struct gate *gate = real ? &cop->wormhole->threads[thread->id].gate : NULL;
    struct expanders *expanders = real ? &cop->wormhole->threads[thread->id].expanders : NULL;

    if (real && gate->latched && now >= gate->until)
        gate_look(cop, thread, now);
    if (now >= thread->issue_at && frontend_has_next(frontend)) {
        const uint32_t word = frontend_next(frontend).word;

        thread->stall = STALL_NONE;
        if (!(real && held_at_gate(gate, thread, word, now)) &&
            cop->attempts[word >> 24](cop, thread, word, now))
            frontend_pop(frontend);
    }
    if (step_frontend(frontend, expanders, real) && thread->room_awaited)
        cop->news = true;

    /* The next cycle's push comes before all else in it, so it may as well come now. */
    if (can_enter(frontend) && frontend->entry_at <= now + 1) {
        frontend_enter(frontend, now + 1);
        if (frontend->early == 1)
            cop->news = thread->room_awaited = true;
    }
    if (real ? expanders_can_replay(frontend) || expanders_can_expand(frontend, expanders)
             : frontend_can_step(frontend)) {
        thread->due = now;
        return true;
    }

    cycle_t due = can_enter(frontend) ? frontend->entry_at - 1 : CYCLE_NEVER;
    if (frontend_has_next(frontend))
        due = cycle_earlier(due, thread->issue_at);
    else if (thread->drain_awaited)
        cop->news = true;
    if (real && gate->latched)
        due = cycle_earlier(due, gate->until);
    thread->due = due;
    return due <= now + 1;
}

static inline cycle_t next_due(const struct coprocessor *cop, unsigned threads)
{
    cycle_t due = cop->engines_due;

#pragma GCC unroll 4
    for (unsigned i = 0; i < threads; i++)
        due = cycle_earlier(due, cop->threads[i].due);
    return due;
}

static inline cycle_t run_cycles(struct coprocessor *cop, cycle_t now, cycle_t until, bool real)
{
    const unsigned threads = real ? WORMHOLE_THREADS : MAX_CORES;

    cop->news = false;
    for (;;) {
        bool busy = false;

#pragma GCC unroll 4
        for (unsigned i = 0; i < threads; i++)
            if (now >= cop->threads[i].due)
                busy |= step_thread(cop, &cop->threads[i], now, real);

        const unsigned ended = now >= cop->engines_due ? engines_step(cop, now) : 0;
        if (real && (ended | cop->wormhole->stirred))
            wormhole_settle(cop, ended, now);

        const cycle_t next = busy ? now + 1 : cycle_later(now + 1, next_due(cop, threads));
        if (cop->news || next >= until) {
            cop->due = next;
            return cop->news || next == CYCLE_NEVER ? now + 1 : until;
        }
        now = next;
    }
}

__attribute__((flatten)) cycle_t coprocessor_run(struct coprocessor *cop, cycle_t now,
                                                 cycle_t until)
{
    return run_cycles(cop, now, until, false);
}

__attribute__((flatten)) cycle_t coprocessor_run_real(struct coprocessor *cop, cycle_t now,
                                                      cycle_t until)
{
    return run_cycles(cop, now, until, true);
}
