#include "device/coprocessor.h"

#include "device/units.h"

/* Longer than any latency: after this many cycles without work, only a push can bring more. */
enum { SETTLING_CYCLES = 32 };

void coprocessor_reset(struct coprocessor *cop, const struct arch *arch)
{
    *cop = (struct coprocessor){.arch = arch};
    for (unsigned i = 0; i < arch->cores; i++) {
        cop->threads[i].frontend.pushed.capacity = arch->push_fifo[i];
        cop->threads[i].frontend.expanded.capacity = arch->expanded_fifo;
    }
}

void coprocessor_push(struct coprocessor *cop, unsigned thread, struct pushed instruction,
                      cycle_t now)
{
    frontend_push(&cop->threads[thread].frontend, instruction);
    cop->awake_until = now + SETTLING_CYCLES;
}

static bool try_issue(struct coprocessor *cop, unsigned index, cycle_t now)
{
    struct thread *thread = &cop->threads[index];
    const struct pushed next = fifo_front(&thread->frontend.expanded);

    thread->stall = units_stall(cop, next.word, now);
    if (thread->stall != STALL_NONE)
        return false;
    fifo_pop(&thread->frontend.expanded);

    const char *problem = units_issue(cop, index, next.word, now);
    if (problem) {
        cop->fault.problem = problem;
        cop->fault.thread = index;
        cop->fault.instruction = next;
    }
    return true;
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
    uint32_t unpack = smaller(a + b, arch->unpack_joint_words);

    share(&unpack, &pack, arch->l1_words, now);
    share(&a, &b, unpack, now);
    engines[ENGINE_UNPACK_A].words_left -= a;
    engines[ENGINE_UNPACK_B].words_left -= b;
    engines[ENGINE_PACK].words_left -= pack;
}

static bool step_engines(struct coprocessor *cop, cycle_t now)
{
    const struct engine *engines = cop->engines;

    if (!engines[ENGINE_UNPACK_A].active && !engines[ENGINE_UNPACK_B].active &&
        !engines[ENGINE_PACK].active)
        return false;
    move_words(cop, now);
    for (enum engine_id id = 0; id < ENGINES; id++)
        if (engines[id].active && engines[id].words_left == 0 &&
            now + 1 >= engines[id].earliest_end)
            units_finish_transfer(cop, id, now);
    return true;
}

void coprocessor_step(struct coprocessor *cop, cycle_t now)
{
    const unsigned threads = cop->arch->cores;
    bool worked = false;

    for (unsigned i = 0; i < threads; i++) {
        struct thread *thread = &cop->threads[i];

        if (thread->frontend.expanded.count > 0 && now >= thread->issue_at)
            worked |= try_issue(cop, i, now);
        if (frontend_can_step(&thread->frontend)) {
            frontend_step(&thread->frontend);
            worked = true;
        }
    }
    if (step_engines(cop, now) || worked)
        cop->awake_until = now + SETTLING_CYCLES;
}
