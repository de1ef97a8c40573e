#include "device/coprocessor.h"

#include "device/activity.h"
#include "device/effects.h"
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
    cop->threads[thread].due = cop->threads_due = 0;
}

static void raise_fault(struct coprocessor *cop, unsigned thread, struct pushed instruction,
                        const char *problem, unsigned forbidden)
{
    if (cop->fault.problem)
        return;
    cop->fault.forbidden = forbidden;
    cop->fault.problem = problem;
    cop->fault.thread = thread;
    cop->fault.instruction = instruction;
    cop->news = true;
}

/* Most instructions repeat the FPU's last one. What let that issue still holds, since anything that
 * could change it ends the burst. */
static bool continue_burst(struct coprocessor *cop, struct thread *thread, uint32_t word,
                           cycle_t now)
{
    if (word != cop->burst.word || cop->burst.steps == 0 || now < cop->fpu_issue_at)
        return false;
    cop->burst.steps++;
    cop->burst.time.until = occupy_fpu(cop, thread, now);
    return true;
}

/* Returns whether the instruction issued. */
static bool try_issue(struct coprocessor *cop, unsigned index, struct pushed next, cycle_t now)
{
    struct thread *thread = &cop->threads[index];

    thread->stall = STALL_NONE;
    if (continue_burst(cop, thread, next.word, now))
        return true;

    /* Before any wait: such an instruction tends to wait for ever, which would hide the cause. */
    const unsigned forbidden = activity_of(next.word) & cop->forbidden;
    if (forbidden) {
        raise_fault(cop, index, next, activity_rule(forbidden)->problem, forbidden);
        return false;
    }

    const struct hold hold = units_hold(cop, next.word, now);
    if (hold.stall != STALL_NONE) {
        thread->stall = hold.stall;
        thread->issue_at = hold.until;
        return false;
    }

    const char *problem = units_issue(cop, index, next.word, now);
    if (problem)
        raise_fault(cop, index, next, problem, 0);
    return true;
}

static void step_thread(struct coprocessor *cop, unsigned index, cycle_t now)
{
    struct thread *thread = &cop->threads[index];
    struct frontend *frontend = &thread->frontend;

    if (now >= thread->issue_at && frontend->expanded.count > 0 &&
        try_issue(cop, index, fifo_front(&frontend->expanded), now)) {
        fifo_pop(&frontend->expanded);
        if (thread->drain_awaited && frontend_empty(frontend))
            cop->news = true;
    }
    if (frontend_can_step(frontend) && frontend_step(frontend))
        cop->news |= thread->room_awaited || frontend_empty(frontend);
    if (frontend_can_step(frontend))
        thread->due = now;
    else
        thread->due = frontend->expanded.count > 0 ? thread->issue_at : CYCLE_NEVER;
}

static void step_threads(struct coprocessor *cop, cycle_t now)
{
    cycle_t due = CYCLE_NEVER;

#pragma GCC unroll 4
    for (unsigned i = 0; i < MAX_CORES; i++)
        if (now >= cop->threads[i].due)
            step_thread(cop, i, now);
#pragma GCC unroll 4
    for (unsigned i = 0; i < MAX_CORES; i++)
        due = cycle_earlier(due, cop->threads[i].due);
    cop->threads_due = due;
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

static uint32_t demand(const struct engine *engine, cycle_t now)
{
    return now >= engine->data_at ? smaller(engine->words_left, engine->port_words) : 0;
}

/* Gives out this cycle's L1 bandwidth. */
static void move_words(struct coprocessor *cop, cycle_t now)
{
    const struct arch *arch = cop->arch;
    struct engine *engines = cop->engines;
    uint32_t a = demand(&engines[ENGINE_UNPACK_A], now);
    uint32_t b = demand(&engines[ENGINE_UNPACK_B], now);
    uint32_t pack = demand(&engines[ENGINE_PACK], now);

    if (a + b > arch->unpack_joint_words || a + b + pack > arch->l1_words) {
        uint32_t unpack = smaller(a + b, arch->unpack_joint_words);

        share(&unpack, &pack, arch->l1_words, now);
        share(&a, &b, unpack, now);
    }
    engines[ENGINE_UNPACK_A].words_left -= a;
    engines[ENGINE_UNPACK_B].words_left -= b;
    engines[ENGINE_PACK].words_left -= pack;
}

/* Whether the running transfers could ask for more than L1 gives. */
static bool is_contended(const struct coprocessor *cop)
{
    const struct arch *arch = cop->arch;
    const struct engine *engines = cop->engines;
    const uint32_t unpack = (engines[ENGINE_UNPACK_A].words_left ? arch->unpack_words : 0) +
                            (engines[ENGINE_UNPACK_B].words_left ? arch->unpack_words : 0);

    return unpack > arch->unpack_joint_words ||
           unpack + (engines[ENGINE_PACK].words_left ? arch->pack_words : 0) > arch->l1_words;
}

/* Without contention each transfer moves at its port's rate, so many cycles can pass at once: up
 * to `until`, or to the end of the first transfer. Returns the first cycle that did not pass. */
static cycle_t stream_words(struct coprocessor *cop, cycle_t now, cycle_t until)
{
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++)
        if (cop->engines[id].active)
            until = cycle_earlier(until, cycle_later(cop->engines[id].earliest_end, now + 1));
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        struct engine *engine = &cop->engines[id];
        const cycle_t from = cycle_later(now, engine->data_at);

        if (engine->words_left > 0 && from < until)
            engine->words_left -=
                smaller(engine->words_left, (uint32_t)(until - from) * engine->port_words);
    }
    return until;
}

/* Runs cycle `now`, and perhaps more that lie before `until`. Returns the first that it did not. */
static cycle_t step_engines(struct coprocessor *cop, cycle_t now, cycle_t until)
{
    if (is_contended(cop))
        move_words(cop, now++);
    else
        now = stream_words(cop, now, until);
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        const struct engine *engine = &cop->engines[id];

        if (!engine->active || now < engine->earliest_end || engine->words_left > 0)
            continue;
        units_finish_transfer(cop, id, now - 1);
        cop->news |= cop->threads[engine->thread].drain_awaited;
    }
    return now;
}

__attribute__((flatten)) cycle_t coprocessor_run(struct coprocessor *cop, cycle_t now,
                                                 cycle_t until)
{
    cop->news = false;
    for (;;) {
        if (now >= cop->threads_due)
            step_threads(cop, now);

        const cycle_t quiet_until =
            cop->news ? now + 1 : cycle_later(now + 1, cycle_earlier(cop->threads_due, until));
        now = coprocessor_transferring(cop) ? step_engines(cop, now, quiet_until) : now + 1;
        if (cop->news || coprocessor_idle(cop))
            return now;
        if (!coprocessor_transferring(cop))
            now = cycle_later(now, cop->threads_due);
        if (now >= until)
            return until;
    }
}
