#include "device/coprocessor.h"

#include "device/activity.h"
#include "device/units.h"

void coprocessor_reset(struct coprocessor *cop, const struct arch *arch)
{
    *cop = (struct coprocessor){.arch = arch};
    cop->config[TENSIX_CFG_PACK_WAIT_MASK] = arch->pack_wait_mask;
    for (unsigned i = 0; i < arch->cores; i++) {
        cop->threads[i].frontend.pushed.capacity = arch->push_fifo[i];
        cop->threads[i].frontend.expanded.capacity = arch->expanded_fifo;
    }
}

void coprocessor_push(struct coprocessor *cop, unsigned thread, struct pushed instruction)
{
    frontend_push(&cop->threads[thread].frontend, instruction);
    cop->threads_due = 0;
}

static void raise_fault(struct coprocessor *cop, unsigned thread, struct pushed instruction,
                        const char *problem)
{
    cop->fault.problem = problem;
    cop->fault.thread = thread;
    cop->fault.instruction = instruction;
    cop->news = true;
}

static void try_issue(struct coprocessor *cop, unsigned index, cycle_t now)
{
    struct thread *thread = &cop->threads[index];
    const struct pushed next = fifo_front(&thread->frontend.expanded);
    const unsigned forbidden = activity_of(next.word) & cop->forbidden;

    /* Before any wait: such an instruction tends to wait for ever, which would hide the cause. */
    if (forbidden) {
        cop->fault.forbidden = forbidden;
        raise_fault(cop, index, next, activity_rule(forbidden)->problem);
        return;
    }

    const struct hold hold = units_hold(cop, next.word, now);
    thread->stall = hold.stall;
    if (hold.stall != STALL_NONE) {
        thread->issue_at = hold.until;
        return;
    }
    fifo_pop(&thread->frontend.expanded);
    cop->news |= frontend_empty(&thread->frontend);

    const char *problem = units_issue(cop, index, next.word, now);
    if (problem)
        raise_fault(cop, index, next, problem);
}

static void step_threads(struct coprocessor *cop, cycle_t now)
{
    const unsigned threads = cop->arch->cores;
    cycle_t due = CYCLE_NEVER;

    cop->threads_due = CYCLE_NEVER;
    for (unsigned i = 0; i < threads && !cop->fault.problem; i++) {
        struct thread *thread = &cop->threads[i];
        struct frontend *frontend = &thread->frontend;

        if (now >= thread->issue_at && frontend->expanded.count > 0)
            try_issue(cop, i, now);
        if (frontend_can_step(frontend)) {
            cop->news |= frontend_step(frontend);
            due = frontend_can_step(frontend) ? now : due;
        }
        if (frontend->expanded.count > 0)
            due = cycle_earlier(due, thread->issue_at);
    }
    cop->threads_due = cycle_earlier(cop->threads_due, due);
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Cuts two demands down to a budget, evenly. An odd word goes to each in turn. */
static void share(uint32_t *a, uint32_t *b, uint32_t budget, cycle_t now)
{
    if (*a + *b <= budget)
        return;
    *b = smaller(*b, budget - smaller(*a, (budget + (uint32_t)(now % 2)) / 2));
    *a = budget - *b;
}

static uint32_t demand(const struct engine *engine, uint32_t port_words, cycle_t now)
{
    return now >= engine->data_at ? smaller(engine->words_left, port_words) : 0;
}

/* Gives out this cycle's L1 bandwidth. */
static void move_words(struct coprocessor *cop, cycle_t now)
{
    const struct arch *arch = cop->arch;
    struct engine *engines = cop->engines;
    uint32_t a = demand(&engines[ENGINE_UNPACK_A], arch->unpack_words, now);
    uint32_t b = demand(&engines[ENGINE_UNPACK_B], arch->unpack_words, now);
    uint32_t pack = demand(&engines[ENGINE_PACK], arch->pack_words, now);

    if (a + b > arch->unpack_joint_words || a + b + pack > arch->l1_words) {
        uint32_t unpack = smaller(a + b, arch->unpack_joint_words);

        share(&unpack, &pack, arch->l1_words, now);
        share(&a, &b, unpack, now);
    }
    engines[ENGINE_UNPACK_A].words_left -= a;
    engines[ENGINE_UNPACK_B].words_left -= b;
    engines[ENGINE_PACK].words_left -= pack;
}

static void step_engines(struct coprocessor *cop, cycle_t now)
{
    move_words(cop, now);
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        const struct engine *engine = &cop->engines[id];

        if (!engine->active || now + 1 < engine->earliest_end || engine->words_left > 0)
            continue;
        units_finish_transfer(cop, id, now);
        cop->news |= frontend_empty(&cop->threads[engine->thread].frontend);
    }
}

cycle_t coprocessor_run(struct coprocessor *cop, cycle_t now, cycle_t until)
{
    cop->news = false;
    for (;;) {
        if (now >= cop->threads_due)
            step_threads(cop, now);
        if (coprocessor_transferring(cop))
            step_engines(cop, now);
        now++;
        if (cop->news || coprocessor_idle(cop))
            return now;
        if (!coprocessor_transferring(cop))
            now = cycle_later(now, cop->threads_due);
        if (now >= until)
            return until;
    }
}
