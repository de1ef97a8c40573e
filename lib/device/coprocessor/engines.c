#include "device/coprocessor/engines.h"

#include "device/coprocessor/units/units.h"

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t cycles_alone(const struct engine *engine)
{
    return (engine->words_left + engine->port_words - 1) / engine->port_words;
}

/* Whether engines that are busy like this could ask for more than L1 gives. */
static bool would_contend(const struct arch *arch, bool a, bool b, bool pack)
{
    const uint32_t unpack = (uint32_t)(a + b) * arch->unpack_words;

    return unpack > arch->unpack_joint_words || unpack + pack * arch->pack_words > arch->l1_words;
}

void engines_reset(struct coprocessor *cop)
{
    const struct arch *arch = cop->arch;

    cop->engines_due = CYCLE_NEVER;
    for (enum engine_id id = 0; id < ENGINES; id++)
        cop->engines[id] =
            (struct engine){.has_shared_port = true,
                            .port_words = id == ENGINE_PACK ? arch->pack_words : arch->unpack_words,
                            .last_cycle = CYCLE_NEVER};
    for (unsigned busy = 0; busy < COUNT_OF(cop->contends); busy++) {
        const bool a = field(busy, ENGINE_UNPACK_A, 1);
        const bool b = field(busy, ENGINE_UNPACK_B, 1);
        const bool pack = field(busy, ENGINE_PACK, 1);

        cop->contends[busy] = cop->wormhole ? b && (a || pack) : would_contend(arch, a, b, pack);
    }
}

static inline bool is_contended(const struct coprocessor *cop)
{
    const struct engine *engines = cop->engines;

    return cop->contends[engines[ENGINE_UNPACK_A].active + 2 * engines[ENGINE_UNPACK_B].active +
                         4 * (engines[ENGINE_PACK].active & engines[ENGINE_PACK].has_shared_port)];
}

/* Cuts two demands down to a budget, evenly. An odd word goes to each in turn. */
static inline void share(uint32_t *a, uint32_t *b, uint32_t budget, cycle_t now)
{
    if (*a + *b <= budget)
        return;
    *b = smaller(*b, budget - smaller(*a, (budget + (uint32_t)(now % 2)) / 2));
    *a = budget - *b;
}

/* The bundled firmware names no packer and no speed, so its engines draw on one budget. */
static inline void share_budget(uint32_t *gets, const struct arch *arch, cycle_t now)
{
    uint32_t unpack =
        smaller(gets[ENGINE_UNPACK_A] + gets[ENGINE_UNPACK_B], arch->unpack_joint_words);

    share(&unpack, &gets[ENGINE_PACK], arch->l1_words, now);
    share(&gets[ENGINE_UNPACK_A], &gets[ENGINE_UNPACK_B], unpack, now);
}

/* [UNPACR_Regular]: unpackers that both ask for more than a word get half. [L1]: unpacker 1 and
 * packer 1 have a port in turn, and a PACR is as slow as its slowest packer. */
static inline void share_ports(uint32_t *gets, const struct engine *engines, cycle_t now)
{
    if (gets[ENGINE_UNPACK_A] > 1 && gets[ENGINE_UNPACK_B] > 1) {
        gets[ENGINE_UNPACK_A] =
            smaller(gets[ENGINE_UNPACK_A], engines[ENGINE_UNPACK_A].port_words / 2);
        gets[ENGINE_UNPACK_B] =
            smaller(gets[ENGINE_UNPACK_B], engines[ENGINE_UNPACK_B].port_words / 2);
    }
    if (!gets[ENGINE_UNPACK_B] || !gets[ENGINE_PACK] || !engines[ENGINE_PACK].has_shared_port)
        return;
    if (now % 2)
        gets[ENGINE_UNPACK_B]--;
    else
        gets[ENGINE_PACK] = 0;
}

/* Gives out L1's bandwidth, a cycle at a time. */
__attribute__((always_inline)) static inline void share_cycles(struct coprocessor *cop,
                                                               cycle_t until, bool real)
{
    const struct arch *arch = cop->arch;
    struct engine *engines = cop->engines;
    uint32_t left[ENGINES];
    cycle_t now = until;

#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        left[id] = engines[id].words_left;
        now = left[id] ? cycle_earlier(now, engines[id].moves_at) : now;
    }
    for (; now < until; now++) {
        uint32_t gets[ENGINES];

#pragma GCC unroll 3
        for (enum engine_id id = 0; id < ENGINES; id++)
            gets[id] = now >= engines[id].moves_at ? smaller(left[id], engines[id].port_words) : 0;
        if (real)
            share_ports(gets, engines, now);
        else
            share_budget(gets, arch, now);
#pragma GCC unroll 3
        for (enum engine_id id = 0; id < ENGINES; id++)
            left[id] -= gets[id];
    }
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        engines[id].words_left = left[id];
        engines[id].moves_at = cycle_later(engines[id].moves_at, until);
    }
}

static void share_words(struct coprocessor *cop, cycle_t until)
{
    if (cop->wormhole)
        share_cycles(cop, until, true);
    else
        share_cycles(cop, until, false);
}

/* Without contention a transfer moves at its port's rate. */
static void stream_words(struct engine *engine, cycle_t until)
{
    if (engine->words_left == 0 || engine->moves_at >= until)
        return;
    engine->words_left -=
        smaller(engine->words_left, (uint32_t)(until - engine->moves_at) * engine->port_words);
    engine->moves_at = until;
}

void engines_move_words(struct coprocessor *cop, cycle_t until)
{
    if (cop->contended) {
        share_words(cop, until);
        return;
    }
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++)
        stream_words(&cop->engines[id], until);
}

void engines_start(struct coprocessor *cop, enum engine_id id, uint32_t words, uint32_t cycles,
                   cycle_t now, cycle_t moves_at)
{
    struct engine *engine = &cop->engines[id];

    engine->active = true;
    if (is_contended(cop)) {
        engines_move_words(cop, now);
        cop->contended = true;
    }
    engine->words_left = words;
    engine->moves_at = moves_at;
    engine->last_cycle = engine->moves_at + cycle_later(cycles, cycles_alone(engine)) - 1;
    cop->engines_due = cycle_earlier(cop->engines_due, engine->last_cycle);
}

static inline unsigned finish(struct coprocessor *cop, enum engine_id id, cycle_t now)
{
    struct engine *engine = &cop->engines[id];
    struct thread *thread = &cop->threads[engine->thread];
    const unsigned stalls =
        id == ENGINE_PACK ? 1U << STALL_PACKER : 1U << STALL_UNPACKER | WAITS_FOR_VALID_BANK;

    engine->active = false;
    engine->last_cycle = CYCLE_NEVER;
    engine->results_at =
        now + 1 + (id == ENGINE_PACK ? cop->arch->pack_latency : cop->arch->unpack_latency);
    if (id != ENGINE_PACK && engine->set_valid)
        set_dvalid(cop, id, engine->results_at, false);
    thread->transfers--;
    expect_results(thread, engine->results_at);
    wake_threads(cop, stalls);
    cop->news |= thread->drain_awaited;
    return stalls;
}

unsigned engines_step(struct coprocessor *cop, cycle_t now)
{
    cycle_t due = CYCLE_NEVER;
    unsigned ended = 0;

    if (cop->contended)
        share_words(cop, now + 1);
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        struct engine *engine = &cop->engines[id];

        if (engine->last_cycle == now) {
            stream_words(engine, now + 1);
            if (engine->words_left == 0)
                ended |= finish(cop, id, now);
            else
                engine->last_cycle = now + cycles_alone(engine);
        }
        due = cycle_earlier(due, engine->last_cycle);
    }
    cop->engines_due = due;
    cop->contended = cop->contended && is_contended(cop);
    return ended;
}
