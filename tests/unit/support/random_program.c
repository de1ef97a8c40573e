#include "support/random_program.h"

#include "sweeps/firmware/counter_map.h"
#include "sweeps/firmware/tensix_isa.h"

/* Registers. Those below WORD take results at random. */
enum { WORD = 6, HASH = WORD + 1, ROUNDS, REPEATS = RV_A0 + 1, LINK };

enum { SHARED_WORDS = RANDOM_PROGRAM_RESULTS + 64 };

/* Writes one core's code. Every core draws the same `plan`, and so takes its part in each step. */
struct author {
    struct arena *arena;
    const struct arch *arch;
    struct program program;
    size_t count;
    unsigned core;
    uint64_t plan, own;
    uint32_t noise; /* how much of the code is not pushes */
};

static uint32_t draw(uint64_t *state, uint32_t choices)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % choices;
}

static uint32_t here(const struct author *author)
{
    return TENSIX_MAP_PROGRAM + 4 * (uint32_t)author->count;
}

static void emit(struct author *author, uint8_t op, uint8_t rd, uint8_t rs1, uint8_t rs2,
                 uint32_t imm)
{
    *ARENA_PUSH(author->arena, author->program.code, author->count) =
        (struct rv32_insn){op, rd, rs1, rs2, imm};
}

static void store(struct author *author, uint32_t address, uint32_t value)
{
    emit(author, RV_ADD, WORD, 0, 0, value);
    emit(author, RV_SW, RV_DISCARD, 0, WORD, address);
}

static void count_down(struct author *author, uint8_t counter, uint32_t loop)
{
    emit(author, RV_ADD, counter, counter, 0, UINT32_MAX);
    emit(author, RV_BNE, RV_DISCARD, counter, 0, loop);
}

static void add_noise(struct author *author)
{
    static const uint8_t arithmetic[] = {RV_ADD, RV_ADD, RV_XOR, RV_MUL, RV_DIVU};
    static const uint32_t reads[] = {
        TENSIX_MAP_LOCAL_RAM,  TENSIX_MAP_LOCAL_RAM,    SHARED_WORDS,
        SHARED_WORDS + 16,     TENSIX_MAP_CLOCK_LOW,    TENSIX_MAP_CLOCK_LOW,
        TENSIX_MAP_SEMAPHORES, TENSIX_MAP_WAIT_DRAINED, TENSIX_MAP_WAIT_MOP};
    static const uint32_t writes[] = {TENSIX_MAP_LOCAL_RAM, SHARED_WORDS, SHARED_WORDS + 16};
    const uint8_t to = (uint8_t)(1 + draw(&author->own, WORD - 1));
    const uint8_t from = (uint8_t)(1 + draw(&author->own, WORD - 1));
    const uint32_t kind = draw(&author->own, author->noise > 8 ? 8 : 6);

    if (kind == 0 && to == from)
        emit(author, RV_FENCE, RV_DISCARD, 0, 0, 0);
    else if (kind < 2)
        emit(author, arithmetic[draw(&author->own, COUNT_OF(arithmetic))], to, from, HASH, 0);
    else if (kind < 4)
        emit(author, kind == 2 ? RV_ADD : RV_MUL, HASH, HASH, from, 0);
    else if (kind < 5 || kind == 6)
        emit(author, RV_LW, to, 0, 0, reads[draw(&author->own, kind == 6 ? COUNT_OF(reads) : 2)]);
    else
        emit(author, RV_SW, RV_DISCARD, 0, from, writes[draw(&author->own, kind == 7 ? 3 : 1)]);
}

/* By `core` alone, `times` in a row. */
static void repeat(struct author *author, unsigned core, uint32_t word, uint32_t times)
{
    if (core != author->core)
        return;
    emit(author, RV_ADD, WORD, 0, 0, word);
    for (uint32_t i = 0; i < times; i++) {
        while (draw(&author->own, 16) < author->noise)
            add_noise(author);
        emit(author, RV_SW, RV_DISCARD, 0, WORD, TENSIX_MAP_PUSH);
    }
}

static void push(struct author *author, unsigned core, uint32_t word)
{
    repeat(author, core, word, 1);
}

/* Mostly `usual`, and now and then any. */
static unsigned core_for(struct author *author, unsigned usual)
{
    const unsigned any = draw(&author->plan, author->arch->cores);

    return draw(&author->plan, 24) == 0 ? any : usual;
}

static void program_mop(struct author *author, unsigned core, const uint32_t words[static 9])
{
    if (core != author->core)
        return;
    emit(author, RV_LW, RV_DISCARD, 0, 0, TENSIX_MAP_WAIT_MOP);
    for (uint32_t i = 0; i < 9; i++)
        store(author, TENSIX_MAP_MOP_CONFIG + 4 * i, words[i]);
}

static void set_address(struct author *author, unsigned core, uint32_t config)
{
    push(author, core,
         TENSIX_SETCFG(config, TENSIX_MAP_BUFFERS / 16 + 64 * draw(&author->plan, 4)));
}

static void unpack_and_compute(struct author *author)
{
    static const uint32_t steps[] = {TENSIX_MVMUL(0), TENSIX_ELWADD(0), TENSIX_ELWMUL(0x10),
                                     TENSIX_MOVA2D(0)};
    const uint32_t step = steps[draw(&author->plan, COUNT_OF(steps))];
    const uint32_t sources = step == TENSIX_MOVA2D(0) ? TENSIX_SRC_A : TENSIX_SRC_A | TENSIX_SRC_B;
    const uint32_t handshakes = 1 + draw(&author->plan, 4);
    const uint32_t each = 1 + draw(&author->plan, 20);
    const uint32_t faces = 1 + draw(&author->plan, 4);
    const uint32_t b = draw(&author->plan, 4) ? TENSIX_UNPACR(TENSIX_SRC_B, 5 - faces, 1U)
                                              : TENSIX_SETDVALID(TENSIX_SRC_B);

    set_address(author, CORE_UNPACK, TENSIX_CFG_UNPACK_A_ADDRESS);
    set_address(author, CORE_UNPACK, TENSIX_CFG_UNPACK_B_ADDRESS);
    for (uint32_t i = 0; i < handshakes; i++) {
        push(author, CORE_UNPACK, TENSIX_UNPACR(TENSIX_SRC_A, faces, 1U));
        repeat(author, CORE_UNPACK, b, sources / TENSIX_SRC_B);
    }
    push(author, CORE_MATH, TENSIX_SETCFG(TENSIX_CFG_MATH_DST_TILE, draw(&author->plan, 8)));
    if (draw(&author->plan, 3) == 0) {
        program_mop(
            author, CORE_MATH,
            (uint32_t[]){handshakes, each, 0, 0, 0, step, 0, step | sources, step | sources});
        push(author, CORE_MATH, TENSIX_MOP);
        return;
    }
    for (uint32_t i = 0; i < handshakes; i++) {
        repeat(author, CORE_MATH, step, each);
        push(author, CORE_MATH, each % 2 ? step | sources : TENSIX_CLEARDVALID(sources));
    }
}

static void move_tiles(struct author *author)
{
    const bool packs = draw(&author->plan, 4) > 0;
    const unsigned core = core_for(author, packs ? CORE_PACK : CORE_UNPACK);
    const uint32_t faces = 1 + draw(&author->plan, 4);

    set_address(author, core, packs ? TENSIX_CFG_PACK_ADDRESS : TENSIX_CFG_UNPACK_A_ADDRESS);
    push(author, core, TENSIX_SETCFG(TENSIX_CFG_PACK_DST_TILE, draw(&author->plan, 8)));
    repeat(author, core, packs ? TENSIX_PACR(faces) : TENSIX_UNPACR_DST(faces),
           1 + draw(&author->plan, 6));
}

static void use_sfpu(struct author *author)
{
    static const uint32_t opcodes[] = {TENSIX_OP_SFPLOAD, TENSIX_OP_SFPSTORE,
                                       TENSIX_OP_SFPMAD,  TENSIX_OP_SFPLUT,
                                       TENSIX_OP_SFPIADD, TENSIX_OP_SFPSTOCHRND};
    const unsigned core = core_for(author, author->arch->cores > 3 ? CORE_SFPU : CORE_MATH);
    const uint32_t repeats = 1 + draw(&author->plan, 60);

    push(author, core, TENSIX_SETCFG(TENSIX_CFG_SFPU_DST_TILE, draw(&author->plan, 7)));
    if (core != author->core)
        return;
    emit(author, RV_ADD, REPEATS, 0, 0, repeats);

    const uint32_t loop = here(author);
    for (uint32_t left = 1 + draw(&author->own, 6); left > 0; left--) {
        const uint32_t opcode = opcodes[draw(&author->own, COUNT_OF(opcodes))];

        repeat(author, core, TENSIX_WORD(opcode, draw(&author->own, 0x400) & 0x111), 1 + left % 3);
    }
    count_down(author, REPEATS, loop);
}

static void hand_over(struct author *author)
{
    const uint32_t semaphore = draw(&author->plan, 3);

    if (draw(&author->plan, 3) == 0) {
        push(author, CORE_MATH, TENSIX_SECTION_DONE(TENSIX_UNIT_MATH));
        push(author, CORE_PACK, TENSIX_SETCFG(TENSIX_CFG_PACK_WAIT_MASK, TENSIX_UNIT_MATH));
        push(author, CORE_PACK, TENSIX_SECTION_DONE(TENSIX_UNIT_PACK));
        push(author, CORE_PACK, TENSIX_SETCFG(TENSIX_CFG_PACK_WAIT_MASK, 0));
        return;
    }
    push(author, semaphore, TENSIX_SEMWAIT(semaphore, TENSIX_NOT_FULL));
    push(author, semaphore, TENSIX_SEMPOST(semaphore));
    push(author, (semaphore + 1) % 3, TENSIX_SEMWAIT(semaphore, TENSIX_NOT_EMPTY));
    push(author, (semaphore + 1) % 3, TENSIX_SEMGET(semaphore));
}

static uint32_t harmless_word(uint64_t *state)
{
    const uint32_t value = draw(state, 16);
    const uint32_t words[] = {
        TENSIX_NOP,
        TENSIX_WRCFG(1, 0, 0),
        TENSIX_STALLWAIT(value),
        TENSIX_ZEROACC(value / 4, value % 4),
        TENSIX_SETCFG(TENSIX_CFG_DST_32BIT, value % 2),
        TENSIX_SETCFG(value % 3 * 2, 1 + value % TENSIX_UINT16), /* a format */
        TENSIX_SETCFG(TENSIX_CFG_MATH_WAIT_MASK, value % 2 * TENSIX_UNIT_PACK),
    };

    return words[draw(state, COUNT_OF(words))];
}

/* MOPs of every shape, empty ones included, between plain instructions. */
static void mix_mops(struct author *author)
{
    uint32_t words[9];

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (i < 2)
            words[i] = draw(&author->own, 4);
        else
            words[i] = draw(&author->own, 2) ? harmless_word(&author->own) : 0;
    if (draw(&author->own, 2))
        return;
    program_mop(author, author->core, words);
    for (uint32_t left = draw(&author->own, 40); left > 0; left--)
        push(author, author->core,
             draw(&author->own, 2) ? TENSIX_MOP : harmless_word(&author->own));
}

/* A result is on its way while the core pushes into a full FIFO. */
static void load_under_pressure(struct author *author)
{
    const uint32_t noise = author->noise;

    author->noise = 0;
    repeat(author, author->core, TENSIX_WRCFG(1, 0, 0), draw(&author->own, 120));
    emit(author, RV_LW, 1, 0, 0, draw(&author->own, 2) ? SHARED_WORDS : TENSIX_MAP_LOCAL_RAM);
    repeat(author, author->core, TENSIX_NOP, draw(&author->own, 5));
    emit(author, RV_MUL, 2, draw(&author->own, 2) ? 1 : 3, HASH, 0);
    emit(author, RV_LW, 3, 0, 0, TENSIX_MAP_CLOCK_LOW);
    emit(author, RV_ADD, HASH, 2, 0, 1);
    emit(author, RV_LW, 4, 0, 0, TENSIX_MAP_CLOCK_LOW);
    emit(author, RV_ADD, HASH, HASH, 4, 0);
    author->noise = noise;
}

static void meet(struct author *author)
{
    const uint32_t bank = draw(&author->plan, 4 * PERF_BANKS);

    if (bank >= PERF_BANKS || author->arch->cores > 3) {
        emit(author, RV_LW, RV_DISCARD, 0, 0, TENSIX_MAP_BARRIER);
        return;
    }
    store(author, tensix_count_control(bank) + TENSIX_COUNT_COMMAND, draw(&author->own, 3));
    emit(author, RV_LW, WORD, 0, 0, tensix_count_output(bank) + TENSIX_COUNT_EVENTS);
    emit(author, RV_ADD, HASH, HASH, WORD, 0);
}

static void make_mistake(struct author *author)
{
    const uint32_t opcodes[] = {TENSIX_OP_MOP,    TENSIX_OP_CLEARDVALID, TENSIX_OP_SETDVALID,
                                TENSIX_OP_UNPACR, TENSIX_OP_PACR,        TENSIX_OP_SECTION_DONE,
                                TENSIX_OP_SEMGET, TENSIX_OP_SEMWAIT,     TENSIX_OP_ZEROACC,
                                TENSIX_OP_SETCFG, TENSIX_OP_SFPSTORE,    0};
    const uint32_t opcode = opcodes[draw(&author->own, COUNT_OF(opcodes))];
    const uint32_t operands = draw(&author->own, 1U << (draw(&author->own, 3) ? 6 : 24));
    const uint32_t kind = draw(&author->own, 24);

    if (kind < 8)
        push(author, author->core, TENSIX_WORD(opcode, operands));
    else if (kind < 10)
        emit(author, kind == 8 ? RV_JALR : RV_JAL, LINK, 0, 0, kind == 8 ? 8 : here(author));
    else if (kind == 10)
        emit(author, RV_BEQ, RV_DISCARD, 0, 0, here(author) - 16);
    else if (kind == 11)
        emit(author, RV_EBREAK, RV_DISCARD, 0, 0, 0);
}

static void write_core(struct author *author)
{
    void (*const steps[])(struct author *) = {
        unpack_and_compute, unpack_and_compute, unpack_and_compute,
        move_tiles,         move_tiles,         use_sfpu,
        hand_over,          mix_mops,           meet,
        load_under_pressure};

    for (uint32_t unit = 0; unit < 3; unit++) {
        push(author, unit, TENSIX_SETCFG(2 * unit, 1 + draw(&author->plan, TENSIX_UINT16)));
        push(author, unit, TENSIX_SEMINIT(unit, 0, 1 + unit));
    }
    push(author, CORE_PACK, TENSIX_SETCFG(TENSIX_CFG_PACK_WAIT_MASK, 0));
    emit(author, RV_LW, HASH, 0, 0, TENSIX_MAP_WAIT_DRAINED);
    emit(author, RV_LW, HASH, 0, 0, TENSIX_MAP_BARRIER);
    emit(author, RV_ADD, ROUNDS, 0, 0, draw(&author->plan, 16)); /* 0 has no end */

    const uint32_t loop = here(author);
    for (uint32_t left = 1 + draw(&author->plan, 10); left > 0; left--) {
        steps[draw(&author->plan, COUNT_OF(steps))](author);
        if (draw(&author->plan, 20) == 0)
            make_mistake(author);
    }
    count_down(author, ROUNDS, loop);
    emit(author, RV_LW, WORD, 0, 0, TENSIX_MAP_CLOCK_LOW);
    emit(author, RV_ADD, HASH, HASH, WORD, 0);
    emit(author, RV_SW, RV_DISCARD, 0, HASH, RANDOM_PROGRAM_RESULTS + 4 * author->core);
    emit(author, RV_LW, WORD, 0, 0, TENSIX_MAP_WAIT_DRAINED);
    emit(author, RV_ECALL, RV_DISCARD, 0, 0, 0);
}

struct program random_program(struct arena *arena, const struct arch *arch, uint64_t seed)
{
    static const uint32_t noises[] = {0, 0, 1, 6, 9, 12};
    struct author author = {arena, arch, .own = seed * 0x9E3779B97F4A7C15U};
    const uint64_t plan = ~author.own;

    for (unsigned core = 0; core < arch->cores; core++) {
        emit(&author, RV_BEQ, RV_DISCARD, RV_A0, 0, 0);
        emit(&author, RV_ADD, RV_A0, RV_A0, 0, UINT32_MAX);
    }
    for (; author.core < arch->cores; author.core++) {
        author.program.code[(size_t)2 * author.core].imm = here(&author);
        author.plan = plan;
        author.noise = noises[draw(&author.own, COUNT_OF(noises))];
        write_core(&author);
    }
    while (here(&author) % L1_WORD_BYTES != 0)
        emit(&author, RV_ILLEGAL, RV_DISCARD, 0, 0, 0);
    author.program.entry = author.program.code_start = TENSIX_MAP_PROGRAM;
    author.program.read_only_end = here(&author);
    author.program.code_size = here(&author) - TENSIX_MAP_PROGRAM;
    author.program.image = arena_alloc(arena, 1, 1);
    author.program.file.bytes = "";
    return author.program;
}
