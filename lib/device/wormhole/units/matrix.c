/* [MatrixUnit], and the handshakes over its sources. */
#include "device/wormhole/units/units.h"

enum trait {
    READS_A = TENSIX_SRC_A,
    READS_B = TENSIX_SRC_B,
    READS_DST = 1 << 2,
    MAY_ADD_DST = 1 << 3, /* by a bit of the word */
    WRITES_DST = 1 << 4,
    MOVES_TO_DST = 1 << 5, /* [MOVA2D]: no reader of Dst issues for three cycles */
    FLIPS = 1 << 6,
    HAS_MODE = 1 << 7,
    SETS_COUNTERS = 1 << 8,

    ARITHMETIC = READS_A | READS_B | WRITES_DST | FLIPS | HAS_MODE,
    MOVE_IN = WRITES_DST | MOVES_TO_DST | HAS_MODE,
};

struct operation {
    uint16_t traits;
    uint8_t latency;
    uint8_t family;    /* enum fpu_family */
    uint8_t exclusive; /* cycles after it in which only its family issues, or nothing without one */
};

/* From the table in [MatrixUnit], and "Instruction scheduling" on each one's page. MOVB2A's page is
 * of revision 1ae1f85. */
static const struct operation operations[OP_INCRWC + 1] = {
    [OP_MVMUL] = {ARITHMETIC | READS_DST, 5, FAMILY_NONE, 0},
    [OP_DOTPV] = {ARITHMETIC | READS_DST, 5, FAMILY_NONE, 0},
    [OP_GAPOOL] = {ARITHMETIC | READS_DST, 5, FAMILY_NONE, 0},
    [OP_GMPOOL] = {ARITHMETIC | READS_DST, 5, FAMILY_NONE, 0},
    [OP_ELWMUL] = {ARITHMETIC | READS_DST, 5, FAMILY_NONE, 0},
    [OP_ELWADD] = {ARITHMETIC | MAY_ADD_DST, 5, FAMILY_NONE, 0},
    [OP_ELWSUB] = {ARITHMETIC | MAY_ADD_DST, 5, FAMILY_NONE, 0},
    [OP_MOVA2D] = {MOVE_IN | READS_A, 4, FAMILY_NONE, 0},
    [OP_MOVDBGA2D] = {MOVE_IN, 4, FAMILY_NONE, 0},
    [OP_MOVB2D] = {MOVE_IN | READS_B, 4, FAMILY_NONE, 0},
    [OP_MOVB2A] = {READS_B | HAS_MODE, 4, FAMILY_TO_SRC_A, 1},
    [OP_MOVD2A] = {READS_DST | HAS_MODE, 2, FAMILY_TO_SRC_A, 1},
    [OP_MOVD2B] = {READS_DST | HAS_MODE, 4, FAMILY_TO_SRC_B, 3},
    [OP_SHIFTXB] = {READS_B | HAS_MODE, 2, FAMILY_NONE, 1},
    [OP_SHIFTXA] = {READS_A, 1, FAMILY_NONE, 0},
    [OP_TRNSPSRCB] = {READS_B, 1, FAMILY_NONE, 0},
    [OP_ZEROSRC] = {0, 1, FAMILY_NONE, 0},
    [OP_CLREXPHIST] = {0, 1, FAMILY_NONE, 0},
    [OP_GATESRCRST] = {0, 1, FAMILY_NONE, 0},
    [OP_ZEROACC] = {SETS_COUNTERS, 1, FAMILY_NONE, 0},
    [OP_CLEARDVALID] = {SETS_COUNTERS, 1, FAMILY_NONE, 0},
    [OP_SETRWC] = {SETS_COUNTERS | FLIPS, 1, FAMILY_NONE, 0},
    [OP_INCRWC] = {SETS_COUNTERS, 1, FAMILY_NONE, 0},
};

/* Gives the FPU's banks of the sources in `released` back, and moves it on in those of `flipped`.
 */
static void leave_banks(struct coprocessor *cop, uint32_t released, uint32_t flipped, cycle_t now)
{
    for (unsigned i = 0; i < SOURCES; i++) {
        struct source *source = &cop->sources[i];

        if (names_source(released, i))
            source->banks[source->clears % SOURCE_BANKS] = (struct bank){.owned_at = now + 1};
        source->clears += names_source(flipped, i);
    }
    cop->wormhole->stirred |= STIRS_SOURCES;
}

static void clear_dvalid(struct coprocessor *cop, uint32_t word, cycle_t now)
{
    const uint32_t sources = field(word, 22, 2);

    leave_banks(cop, sources, field(word, 1, 1) ? 0 : sources, now);
    for (unsigned i = 0; field(word, 0, 1) && i < SOURCES; i++)
        cop->sources[i] = (struct source){0};
}

static void set_counters(struct coprocessor *cop, struct thread_registers *own, uint32_t word,
                         cycle_t now)
{
    struct address_counter *dst = &own->dst;
    const uint32_t rows = field(word, 14, 4);
    const bool from_line_start = field(word, 20, 1);

    switch (word >> 24) {
    case OP_CLEARDVALID:
        clear_dvalid(cop, word, now);
        break;
    case OP_ZEROACC:
        if (field(word, 19, 2) < 2)
            apply_address_mode(own, field(word, 15, 2));
        break;
    case OP_INCRWC:
        dst->value = from_line_start ? (dst->line_start += rows) : dst->value + rows;
        break;
    default:
        if (field(word, 21, 1))
            dst->line_start = dst->value += rows;
        else if (field(word, 2, 1))
            dst->line_start = dst->value = rows + (from_line_start ? dst->line_start : 0);
    }
}

static cycle_t accepted_at(const struct wormhole *state, struct operation operation, uint32_t word,
                           unsigned block)
{
    const bool is_family = operation.family != FAMILY_NONE && operation.family == state->family;
    const cycle_t at = is_family ? 0 : state->other_families_at;

    if (operation.traits & READS_DST)
        return cycle_later(at, cycle_later(state->dst_readers_at, state->dst_readable_at[block]));
    if ((operation.traits & MAY_ADD_DST) && field(word, 21, 1))
        return cycle_later(at, state->dst_readable_at[block]);
    return at;
}

bool attempt_matrix(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const struct operation operation = operations[word >> 24];
    struct wormhole *state = cop->wormhole;
    struct thread_registers *own = registers_of(cop, thread);
    const unsigned block = dst_block(cop, thread, word);

    if (held_from_reading(cop, thread, operation.traits, now) ||
        held_until(thread, STALL_FPU, accepted_at(state, operation, word, block), now))
        return false;

    cycle_t *done_at = &state->threads[thread->id].fpu_done_at;
    cop->fpu_issue_at = now + 1;
    *done_at = cycle_later(*done_at, now + operation.latency);
    expect_results(thread, *done_at);
    if (operation.exclusive) {
        state->family = operation.family;
        state->other_families_at = now + 1 + operation.exclusive;
    }
    if (operation.traits & WRITES_DST) {
        cop->fpu_results_at = now + cop->arch->fpu_latency; /* which the counters see */
        note_dst_write(state, block, now);
    }
    if (operation.traits & MOVES_TO_DST)
        state->dst_readers_at = now + 4;
    if (operation.traits & HAS_MODE)
        apply_address_mode(own, field(word, 15, 2));
    if (operation.traits & SETS_COUNTERS)
        set_counters(cop, own, word, now);
    if ((operation.traits & FLIPS) && field(word, 22, 2))
        leave_banks(cop, field(word, 22, 2) & ~own->config[THREAD_CONFIG_KEEP_DVALID],
                    field(word, 22, 2), now);
    return true;
}

/* [SETDVALID] waits for nothing. */
bool attempt_setdvalid(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    (void)thread;
    for (unsigned i = 0; i < SOURCES; i++)
        if (names_source(word, i))
            set_dvalid(cop, i, now + 1, true);
    cop->wormhole->stirred |= STIRS_SOURCES;
    return true;
}
