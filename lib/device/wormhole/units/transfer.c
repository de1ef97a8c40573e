/* [UNPACR_Regular] and [PACR]. An engine works on one transfer and accepts one more. The documents
 * say that it is pipelined and not how deeply, and that is the least depth that is. */
#include "device/coprocessor/engines.h"
#include "device/wormhole/units/units.h"

enum { PACKERS = 4, FULL_SPEED = 2, DATUMS_TO_AN_EXPONENT = 16 };

/* By the four bits of a data format; 0 where there is none. */
static const uint8_t datum_bits[16] = {32, 16, 8, 4, 32, 16, 8, 4, 32, 16, 8, 2, 0, 0, 8, 2};

/* By a PACR's mask; 0 where that is undefined. */
static const uint8_t packer_counts[16] = {
    [1] = 1, [2] = 1, [4] = 1, [8] = 1, [3] = 2, [12] = 2, [15] = 4};

static bool shares_exponents(uint32_t format)
{
    return format % 4 == 3 || format == 2 || format == 6;
}

static enum stall bank_awaited(const struct coprocessor *cop, enum engine_id id)
{
    const enum bank_wanted wanted = cop->wormhole->accepted[id].bank;

    if (id == ENGINE_PACK || wanted == WANTS_NO_BANK)
        return STALL_NONE;

    const struct source *source = &cop->sources[id];
    const uint64_t bank = wanted == WANTS_OWN_BANK ? source->sets : source->clears;
    return source->banks[bank % SOURCE_BANKS].valid ? STALL_SRC_A_FREE + id : STALL_NONE;
}

enum stall wormhole_engine_stall(const struct coprocessor *cop, enum engine_id id)
{
    if (id == ENGINE_PACK)
        return STALL_PACKER;
    return cop->engines[id].active || bank_awaited(cop, id) == STALL_NONE ? STALL_UNPACKER
                                                                          : bank_awaited(cop, id);
}

void wormhole_settle(struct coprocessor *cop, unsigned ended, cycle_t now)
{
    struct wormhole *state = cop->wormhole;
    unsigned stalls = ended | state->stirred | (ended & STIRS_SOURCES ? STIRS_SOURCES : 0);

    state->stirred = 0;
#pragma GCC unroll 3
    for (enum engine_id id = 0; id < ENGINES; id++) {
        struct accepted *accepted = &state->accepted[id];
        struct engine *engine = &cop->engines[id];

        if (!accepted->present || engine->active || bank_awaited(cop, id) != STALL_NONE)
            continue;
        accepted->present = false;
        stalls |= id == ENGINE_PACK ? 1U << STALL_PACKER : STIRS_SOURCES;
        engine->thread = accepted->thread;
        engine->set_valid = accepted->set_valid;
        engine->port_words = accepted->port_words;
        engine->has_shared_port = accepted->has_shared_port;
        if (id == ENGINE_UNPACK_A)
            state->unpacks_to_dst = accepted->to_dst;
        engines_start(cop, id, accepted->words, accepted->cycles, now + 1,
                      cycle_later(now + 1, accepted->ready_at));
    }
#pragma GCC unroll 3
    for (unsigned i = 0; stalls != STIRS_ENGINES && i < WORMHOLE_THREADS; i++) {
        struct thread *thread = &cop->threads[i];
        struct gate *gate = &state->threads[i].gate;

        if (gate->until == CYCLE_NEVER && (stalls >> gate->stall & 1))
            gate->until = thread->due = 0;
        if (thread->issue_at == CYCLE_NEVER && (stalls >> thread->stall & 1))
            thread->issue_at = thread->due = 0;
    }
}

static bool held_from_engine(const struct coprocessor *cop, struct thread *thread,
                             enum engine_id id)
{
    return cop->wormhole->accepted[id].present &&
           held_while(thread, wormhole_engine_stall(cop, id), true);
}

static inline bool hand_over(struct coprocessor *cop, struct thread *thread, enum engine_id id,
                             struct accepted transfer)
{
    cop->wormhole->stirred |= STIRS_ENGINES;
    transfer.present = true;
    transfer.thread = thread->id;
    transfer.instruction = wormhole_next(cop, thread);
    transfer.cycles = transfer.cycles ? transfer.cycles : 1;
    transfer.port_words = transfer.port_words ? transfer.port_words : cop->arch->unpack_words;
    cop->wormhole->accepted[id] = transfer;
    thread->transfers++;
    return true;
}

/* What the configuration says of one UNPACR. */
struct unpacking {
    uint32_t format, modes, context;
    bool is_compressed, to_dst;
};

static struct unpacking unpacking_of(const struct coprocessor *cop, const struct thread *thread,
                                     enum engine_id id, uint32_t word)
{
    const struct thread_registers *own = registers_of(cop, thread);
    const uint32_t *config = config_of(cop, thread) + (size_t)id * CONFIG_UNPACKER_STEP;
    const uint32_t modes = config[CONFIG_UNPACK_MODES];
    const uint32_t described = field(config[CONFIG_TILE_DESCRIPTOR], 0, 4);

    if (!field(word, 7, 1))
        return (struct unpacking){described, modes, 0, !field(config[CONFIG_TILE_DESCRIPTOR], 4, 1),
                                  id == ENGINE_UNPACK_A && field(modes, 11, 1)};

    const uint32_t context = ((field(word, 3, 1) ? own->contexts[id] : field(word, 10, 3)) +
                              field(own->config[THREAD_CONFIG_CONTEXTS], 8 * id, 4)) %
                             8;
    const uint32_t flags = config[CONFIG_UNPACK_CONTEXTS] >> (context % 4 + context / 4 * 16);
    const uint32_t formats = config[CONFIG_UNPACK_FORMATS + context % 4];
    return (struct unpacking){
        field(modes, 14, 1) ? field(formats, 16 + context / 4 * 8, 4) : described, modes, context,
        !field(flags, 0, 1), id == ENGINE_UNPACK_A && field(flags, 4, 1)};
}

/* "Performance" in [UNPACR_Regular]: it asks L1 for two to the power of this many words a cycle. */
static uint32_t speed_of(struct unpacking unpacking)
{
    const uint32_t bits = datum_bits[unpacking.format];
    const uint32_t chosen = field(unpacking.modes, 4, 2);

    if (field(unpacking.modes, 9, 1))
        return FULL_SPEED;
    if (bits == 2)
        return 0;
    return bits == 4 && unpacking.to_dst && chosen == FULL_SPEED ? 1 : chosen;
}

static const char *unpack_problem(struct unpacking unpacking, uint32_t word)
{
    if (datum_bits[unpacking.format] == 0 || speed_of(unpacking) > FULL_SPEED ||
        (field(word, 7, 1) && field(word, 8, 2) >= WORMHOLE_THREADS))
        return UNDEFINED_OPERANDS;
    if (unpacking.is_compressed || field(word, 2, 1))
        return "reads compressed data or searches it, and the model has no data";
    if (field(unpacking.modes, 12, 2))
        return "upsamples, which the model has no timing for";
    return NULL;
}

static void step_context(struct thread_registers *own, enum engine_id id, uint32_t context,
                         uint32_t modes)
{
    own->contexts[id] = context + 1 < 1U << field(modes, 6, 2) ? context + 1 : 0;
}

static void step_counter(struct address_counters *counters, unsigned channel, enum axis axis,
                         uint32_t step)
{
    uint32_t *value = &counters->channels[channel][axis].value;

    *value = (*value + step) & axis_mask(axis);
}

static void step_unpacker(struct address_counters *counters, uint32_t word)
{
    for (unsigned channel = 0; channel < 2; channel++) {
        step_counter(counters, channel, AXIS_Z, field(word, 15 + 4 * channel, 2));
        step_counter(counters, channel, AXIS_Y, field(word, 17 + 4 * channel, 2));
    }
}

/* Negative when the counters have crossed. */
static int64_t datums_of(const struct address_counters *counters)
{
    return (int64_t)counters->channels[1][AXIS_X].value + 1 - counters->channels[0][AXIS_X].value;
}

/* Shared exponents come through a port of their own: [L1]. */
bool attempt_unpacr(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const enum engine_id id = field(word, 23, 1);
    struct thread_registers *own = registers_of(cop, thread);

    if (held_until(thread, STALL_UNPACKER, cop->unpack_issue_at, now) ||
        held_from_engine(cop, thread, id))
        return false;

    const struct unpacking unpacking = unpacking_of(cop, thread, id, word);
    struct accepted transfer = {.ready_at = now + cop->arch->unpack_setup};
    thread->issue_at = cop->unpack_issue_at = transfer.ready_at;
    if (field(word, 13, 1))
        step_context(own, id, own->contexts[id], unpacking.modes);
    if (field(word, 13, 1) || field(word, 1, 1))
        return hand_over(cop, thread, id, transfer);

    const char *problem = unpack_problem(unpacking, word);
    if (problem)
        return unit_fault(cop, thread, problem);

    struct address_counters *counters =
        &cop->wormhole->registers.threads[field(word, 7, 1) ? field(word, 8, 2) : thread->id]
             .counters[id];
    if (datums_of(counters) < 0)
        return unit_fault(cop, thread, "has address counters that end before they start");
    transfer.words = (uint32_t)(datums_of(counters) * datum_bits[unpacking.format] + 127) / 128;
    transfer.port_words = 1U << speed_of(unpacking);
    transfer.bank = WANTS_OWN_BANK;
    transfer.set_valid = field(word, 6, 1);
    transfer.to_dst = unpacking.to_dst;
    if (field(word, 7, 1) && field(word, 3, 1))
        step_context(own, id, unpacking.context, unpacking.modes);
    step_unpacker(counters, word);
    if (counters != &own->counters[id])
        step_unpacker(&own->counters[id], word);
    return hand_over(cop, thread, id, transfer);
}

/* [UNPACR_NOP_ZEROSRC] of revision 5287a62, and [UNPACR_NOP_SETDVALID] of 061b62d. Neither gives a
 * time, so each takes its unpacker for a cycle, as ZEROSRC takes the FPU. */
bool attempt_unpacr_nop(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    enum { ZERO = 1, DELAY = 2, SET_VALID = 7 };
    const enum engine_id id = field(word, 23, 1);
    struct accepted transfer = {.ready_at = now + 1};

    if (held_from_engine(cop, thread, id))
        return false;
    if (field(word, 0, 2) == ZERO) {
        transfer.bank = field(word, 4, 1) ? WANTS_OWN_BANK : WANTS_FPU_BANK;
        transfer.set_valid = field(word, 6, 1);
    } else if (field(word, 0, 3) == SET_VALID) {
        transfer.set_valid = true;
    } else if (field(word, 0, 3) != DELAY) {
        return unit_fault(cop, thread, "signals the NoC, which the model lacks");
    }
    return hand_over(cop, thread, id, transfer);
}

/* From the word of its formats on. */
static const uint32_t *packer_config(const uint32_t *config, size_t packer)
{
    return config + CONFIG_PACK_FORMATS + packer / 2 * CONFIG_UNPACKER_STEP +
           packer % 2 * CONFIG_PACKER_STEP;
}

static const char *packer_problem(const uint32_t *config, unsigned packer, unsigned first)
{
    const uint32_t *own = packer_config(config, packer);
    const uint32_t all = config[CONFIG_PACK_FORMATS];
    const uint32_t kept = field(own[1], 0, 16);

    if (datum_bits[field(own[0], 4, 4)] == 0)
        return UNDEFINED_OPERANDS;
    if (!(field(all, 21, 1) ? field(all, 17 + packer, 1) : field(own[0], 0, 1)))
        return "compresses, and the model has no data";
    if (field(own[1], 21, 1))
        return "accumulates in L1, and the documents give two speeds for that";
    if ((kept != 0 && kept != 0xFFFF) || (packer == 0 && field(all, 16, 1)))
        return "downsamples or reads L1, which the model has no timing for";
    if (field(own[0], 4, 4) != field(packer_config(config, first)[0], 4, 4))
        return "has packers of different formats, and the model times them as one";
    return NULL;
}

/* [InputAddressGenerator]: when the rows of Dst that a packer starts with can be read. */
static cycle_t readable_at(const struct wormhole *state, const uint32_t *config, unsigned packer,
                           const struct address_counter *at)
{
    const uint32_t kind = field(packer_config(config, packer)[0], 8, 2);
    const uint32_t bytes = field(config[CONFIG_PACK_BASE], 0, 16) +
                           at[AXIS_X].value * field(config[CONFIG_PACK_XY_STRIDES], 0, 4) +
                           at[AXIS_Y].value * field(config[CONFIG_PACK_XY_STRIDES], 12, 12) +
                           at[AXIS_Z].value * field(config[CONFIG_PACK_ZW_STRIDES], 0, 12) +
                           at[AXIS_W].value * field(config[CONFIG_PACK_ZW_STRIDES], 12, 16);
    const uint32_t row =
        (bytes >> (kind < 2 ? 2 - kind : 0)) / 16 + config[CONFIG_PACK_DST_ROWS + packer];

    return state->dst_readable_at[row % DST_ROWS / DST_BLOCK_ROWS];
}

/* A mode has six bits for each channel's Y, and then two for each one's Z. */
static void step_packers(struct address_counters *counters, uint32_t mode)
{
#pragma GCC unroll 2
    for (unsigned channel = 0; channel < 2; channel++) {
        struct address_counter *at = counters->channels[channel];
        const uint32_t y = field(mode, 6 * channel, 6);
        const uint32_t z = field(mode, 12 + 2 * channel, 2);

        if (field(y, 4, 1))
            at[AXIS_Y].value = at[AXIS_Y].line_start;
        step_counter(counters, channel, AXIS_Y, field(y, 0, 4));
        if (field(y, 4, 1))
            at[AXIS_Y].line_start = at[AXIS_Y].value;
        if (field(y, 5, 1))
            at[AXIS_Y] = (struct address_counter){0};
        step_counter(counters, channel, AXIS_Z, field(z, 0, 1));
        if (field(z, 1, 1))
            at[AXIS_Z] = (struct address_counter){0};
    }
}

/* The words that each packer writes. It keeps part of a word until the next, or until a flush. */
static uint32_t words_written(struct wormhole *state, uint32_t format, uint32_t datums,
                              bool flushes)
{
    enum { WORD = 16 * L1_WORD_BYTES };
    const uint32_t size = state->pack_buffered + datums * 2 * datum_bits[format] +
                          (shares_exponents(format) ? datums * 16 / DATUMS_TO_AN_EXPONENT : 0);

    state->pack_buffered = flushes ? 0 : size % WORD;
    return (size + (flushes ? WORD - 1 : 0)) / WORD;
}

static const char *packers_problem(struct wormhole *state, unsigned bank, uint32_t packers)
{
    const char *problem = NULL;

    if (state->checked == (packers | bank << PACKERS))
        return NULL;
    for (uint32_t rest = packers; rest && !problem; rest &= rest - 1)
        problem = packer_problem(state->registers.config[bank], (unsigned)__builtin_ctz(rest),
                                 (unsigned)__builtin_ctz(packers));
    state->checked = problem ? 0 : packers | bank << PACKERS;
    return problem;
}

static bool held_from_rows(const struct coprocessor *cop, struct thread *thread, uint32_t packers,
                           const struct address_counter *at, cycle_t now)
{
    for (; packers && now < cop->wormhole->dst_settled_at; packers &= packers - 1)
        if (held_until(thread, STALL_FPU,
                       readable_at(cop->wormhole, config_of(cop, thread),
                                   (unsigned)__builtin_ctz(packers), at),
                       now))
            return true;
    return false;
}

/* The packers of one PACR move in step, as one engine with a word a cycle for each: [L1]. */
bool attempt_pacr(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    if (held_from_engine(cop, thread, ENGINE_PACK))
        return false;

    struct wormhole *state = cop->wormhole;
    const uint32_t *config = config_of(cop, thread);
    const uint32_t packers = field(word, 8, 4) ? field(word, 8, 4) : 1;
    const uint32_t formats = packer_config(config, (size_t)__builtin_ctz(packers))[0];
    const uint32_t owner = field(word, 7, 1) ? field(formats, 2, 2) % WORMHOLE_THREADS : thread->id;
    struct address_counters *counters = &state->registers.threads[owner].counters[ENGINE_PACK];
    const int64_t datums = field(word, 1, 1) ? 0 : datums_of(counters);
    const bool reads_dst = datums > 0 && !field(word, 12, 1);
    const uint32_t count = packer_counts[packers];
    const char *problem =
        datums > 0 ? packers_problem(state, config_bank(cop, thread), packers) : NULL;

    if (count == 0)
        return unit_fault(cop, thread, UNDEFINED_OPERANDS);
    if (problem)
        return unit_fault(cop, thread, problem);
    if (reads_dst && held_from_rows(cop, thread, packers, counters->channels[0], now))
        return false;
    if (datums < 0)
        return unit_fault(cop, thread, "has address counters that end before they start");
    if (cop->engines[ENGINE_PACK].active && !(packers & state->packers))
        return unit_fault(
            cop, thread, "starts packers beside others that work, and the model times them as one");

    const uint32_t a_cycle =
        cop->arch->pack_dst_bytes / PACKERS / (field(config[CONFIG_PACK_READ], 0, 1) ? 4 : 2);
    const struct accepted transfer = {
        .has_shared_port = field(packers, 1, 1),
        .words =
            count * words_written(state, field(formats, 4, 4), (uint32_t)datums, field(word, 0, 2)),
        .port_words = count * cop->arch->pack_words / PACKERS,
        .cycles = reads_dst ? ((uint32_t)datums + a_cycle - 1) / a_cycle : 0,
        .ready_at = now + cop->arch->pack_setup};
    state->packers = cop->engines[ENGINE_PACK].active ? state->packers | packers : packers;
    step_packers(counters,
                 registers_of(cop, thread)->config[THREAD_CONFIG_PACK_MODES + field(word, 15, 2)]);
    return hand_over(cop, thread, ENGINE_PACK, transfer);
}
