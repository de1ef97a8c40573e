/* [ScalarUnit]. It runs one instruction at a time, and that instruction's thread waits for it. */
#include "device/wormhole/units/units.h"

static bool occupy(struct coprocessor *cop, struct thread *thread, cycle_t now, uint32_t cycles)
{
    if (held_until(thread, STALL_SCALAR_UNIT, cop->wormhole->scalar_free_at, now))
        return false;
    thread->issue_at = cop->wormhole->scalar_free_at = now + cycles;
    expect_results(thread, thread->issue_at);
    return true;
}

bool attempt_dmanop(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    (void)word;
    return occupy(cop, thread, now, 1);
}

bool attempt_setdmareg(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    uint32_t *gpr = &registers_of(cop, thread)->gprs[field(word, 1, 6)];
    const unsigned shift = 16 * field(word, 0, 1);

    if (field(word, 7, 1))
        return unit_fault(cop, thread,
                          "reads what the packers know of data, and the model has none");
    if (!occupy(cop, thread, now, 1))
        return false;
    *gpr = (*gpr & ~(0xFFFFU << shift)) | field(word, 8, 16) << shift;
    return true;
}

/* False for a mode that the instruction does not have. */
static bool calculate(uint32_t *out, uint32_t word, uint32_t left, uint32_t right)
{
    const uint32_t mode = field(word, 18, 3);

    switch (word >> 24) {
    case OP_ADDDMAREG:
        *out = left + right;
        return true;
    case OP_SUBDMAREG:
        *out = left - right;
        return true;
    case OP_MULDMAREG:
        *out = field(left, 0, 16) * field(right, 0, 16);
        return true;
    case OP_BITWOPDMAREG:
        *out = mode == 0 ? left & right : mode == 1 ? left | right : left ^ right;
        return mode <= 2;
    case OP_SHIFTDMAREG:
        *out = mode == 0 ? left << right % 32 : left >> right % 32;
        return mode <= 1;
    default:
        *out = mode == 0 ? left > right : mode == 1 ? left < right : left == right;
        return mode <= 2;
    }
}

/* [ADDDMAREG]: three cycles, or four for registers of different groups of four. */
bool attempt_scalar_arithmetic(struct coprocessor *cop, struct thread *thread, uint32_t word,
                               cycle_t now)
{
    uint32_t *gprs = registers_of(cop, thread)->gprs;
    const uint32_t left = field(word, 0, 6);
    const uint32_t right = field(word, 6, 6);
    const bool is_immediate = field(word, 23, 1);

    if (!occupy(cop, thread, now, is_immediate || left / 4 == right / 4 ? 3 : 4))
        return false;
    return calculate(&gprs[field(word, 12, 6)], word, gprs[left],
                     is_immediate ? right : gprs[right]) ||
           unit_fault(cop, thread, UNDEFINED_OPERANDS);
}

/* [REG2FLOP_ADC] */
static void move_to_counter(struct coprocessor *cop, const struct thread *thread, uint32_t word,
                            uint32_t gpr)
{
    const uint32_t bytes = (8U >> field(word, 22, 2)) % 8;
    const uint32_t first = field(word, 18, 2);
    const uint32_t owner = field(word, 20, 1) ? field(word, 16, 2) : thread->id;
    const uint32_t engine = field(word, 9, 2);
    const enum axis axis = field(word, 6, 2);
    const uint32_t value =
        bytes == 0 || first % bytes != 0 ? 0 : gpr >> 8 * first & UINT32_MAX >> (32 - 8 * bytes);

    if (owner >= WORMHOLE_THREADS || engine >= ENGINES)
        return;

    struct address_counter *counter = &cop->wormhole->registers.threads[owner]
                                           .counters[engine]
                                           .channels[field(word, 11, 1)][axis];
    *(field(word, 8, 1) ? &counter->line_start : &counter->value) = value & axis_mask(axis);
}

bool attempt_reg2flop(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const uint32_t *gprs = registers_of(cop, thread)->gprs;
    const uint32_t words = field(word, 22, 2) == 0 ? 4 : 1;
    const uint32_t from = field(word, 0, 6) & ~(words - 1);
    const uint32_t to = CONFIG_THCON + (field(word, 6, 10) & ~(words - 1));

    /* [REG2FLOP_Configuration]: two cycles, once the configuration unit has stopped writing. */
    if (held_until(thread, STALL_CONFIG_UNIT, cop->wormhole->config_write_at, now) ||
        !occupy(cop, thread, now, 2))
        return false;
    if (field(word, 21, 1)) {
        move_to_counter(cop, thread, word, gprs[field(word, 0, 6)]);
        return true;
    }
    if (field(word, 20, 1))
        return unit_fault(cop, thread, "writes a register that the model lacks");
    if (to >= CONFIG_GLOBAL)
        return unit_fault(cop, thread, UNDEFINED_OPERANDS);
    for (uint32_t i = 0; i < words; i++)
        wormhole_write_config(cop->wormhole, config_bank(cop, thread), to + i, gprs[from + i]);
    return true;
}
