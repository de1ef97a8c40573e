/* The instructions of [MiscellaneousUnit] that set the engines' address counters, in one cycle. */
#include "device/wormhole/units/units.h"

/* NULL when the word does not name that engine. `other` is 0, or 1 + another thread. */
static struct address_counters *counters_of(const struct coprocessor *cop,
                                            const struct thread *thread, uint32_t word,
                                            uint32_t other, enum engine_id id)
{
    return field(word, 21 + id, 1)
               ? &cop->wormhole->registers.threads[other ? other - 1 : thread->id].counters[id]
               : NULL;
}

static void set_counter(struct address_counters *counters, unsigned channel, enum axis axis,
                        uint32_t value)
{
    if (counters)
        counters->channels[channel][axis] =
            (struct address_counter){value & axis_mask(axis), value & axis_mask(axis)};
}

bool attempt_setadc(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    (void)now;
    for (enum engine_id id = 0; id < ENGINES; id++)
        set_counter(counters_of(cop, thread, word, field(word, 16, 2), id), field(word, 20, 1),
                    field(word, 18, 2), field(word, 0, 18));
    return true;
}

bool attempt_setadcxx(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    (void)now;
    for (enum engine_id id = 0; id < ENGINES; id++)
        for (unsigned channel = 0; channel < 2; channel++)
            set_counter(counters_of(cop, thread, word, 0, id), channel, AXIS_X,
                        field(word, 10 * channel, 10));
    return true;
}

/* X and Y, or Z and W, of both channels. The three opcodes for each pair follow one another. */
bool attempt_counter_pair(struct coprocessor *cop, struct thread *thread, uint32_t word,
                          cycle_t now)
{
    const bool is_zw = word >> 24 >= OP_SETADCZW;
    const uint32_t as_xy = (word >> 24) - (is_zw ? OP_SETADCZW - OP_SETADCXY : 0);

    (void)now;
    for (enum engine_id id = 0; id < ENGINES; id++) {
        struct address_counters *counters = counters_of(cop, thread, word, field(word, 18, 2), id);

        for (unsigned i = 0; counters && i < 4; i++) {
            const enum axis axis = (is_zw ? AXIS_Z : AXIS_X) + i % 2;
            struct address_counter *counter = &counters->channels[i / 2][axis];
            const uint32_t operand = field(word, 6 + 3 * i, 3);

            if (as_xy == OP_INCADCXY)
                counter->value = (counter->value + operand) & axis_mask(axis);
            else if (field(word, i, 1))
                set_counter(counters, i / 2, axis,
                            operand + (as_xy == OP_ADDRCRXY ? counter->line_start : 0));
        }
    }
    return true;
}
