/* [ConfigurationUnit] */
#include <string.h>

#include "device/wormhole/units/units.h"

const char *wormhole_write_config(struct wormhole *state, unsigned bank, uint32_t index,
                                  uint32_t value)
{
    uint32_t(*config)[CONFIG_WORDS] = state->registers.config;

    if (index >= CONFIG_WORDS)
        return "names no configuration register";
    if (index == CONFIG_PREDICTORS && bank == 0 && field(value, 23, 3))
        return "turns off a branch predictor, and the model has no timing without one";
    if (index == CONFIG_PREFETCH || (index == CONFIG_ICACHE_INVALIDATE && field(value, 1, 3)))
        return "controls the instruction caches, which the model cannot follow";
    config[bank][index] = value;
    state->checked = 0;
    if (index >= CONFIG_GLOBAL)
        config[1 - bank][index] = value;
    if (index == CONFIG_STATE_RESET)
        memset(config[bank], 0, CONFIG_GLOBAL * sizeof(uint32_t));
    return NULL;
}

static bool write_word(struct coprocessor *cop, const struct thread *thread, uint32_t index,
                       uint32_t value)
{
    const char *problem =
        wormhole_write_config(cop->wormhole, config_bank(cop, thread), index, value);

    return !problem || unit_fault(cop, thread, problem);
}

/* The unit takes one of WRCFG, RDCFG and RMWCIB a cycle. Only a WRCFG can follow one of the first
 * two at once. */
static bool occupy(struct coprocessor *cop, struct thread *thread, cycle_t now, bool is_pipelined,
                   uint32_t latency)
{
    struct wormhole *state = cop->wormhole;

    if (held_until(thread, STALL_CONFIG_UNIT,
                   is_pipelined ? state->config_write_at : state->config_free_at, now))
        return false;
    state->config_write_at = now + 1;
    state->config_free_at = now + latency;
    expect_results(thread, now + latency);
    return true;
}

bool attempt_wrcfg(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const uint32_t words = field(word, 15, 1) ? 4 : 1;
    const uint32_t from = field(word, 16, 6) & ~(words - 1);
    const uint32_t to = field(word, 0, 11) & ~(words - 1);

    if (!occupy(cop, thread, now, true, 2))
        return false;
    for (uint32_t i = 0; i < words; i++)
        write_word(cop, thread, to + i, registers_of(cop, thread)->gprs[from + i]);
    return true;
}

/* [RDCFG], of revision 0418f11: its thread waits for both of its cycles. */
bool attempt_rdcfg(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    if (field(word, 0, 11) >= CONFIG_WORDS)
        return unit_fault(cop, thread, "names no configuration register");
    if (!occupy(cop, thread, now, false, 2))
        return false;
    thread->issue_at = now + 2;
    registers_of(cop, thread)->gprs[field(word, 16, 6)] =
        config_of(cop, thread)[field(word, 0, 11)];
    return true;
}

bool attempt_rmwcib(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const unsigned shift = 8 * ((word >> 24) - OP_RMWCIB0);
    const uint32_t mask = field(word, 16, 8) << shift;
    const uint32_t index = field(word, 0, 8);

    if (index >= CONFIG_WORDS)
        return unit_fault(cop, thread, "names no configuration register");
    if (!occupy(cop, thread, now, false, 1))
        return false;
    return index == CONFIG_STATE_RESET || write_word(cop, thread, index,
                                                     (config_of(cop, thread)[index] & ~mask) |
                                                         (field(word, 8, 8) << shift & mask));
}

bool attempt_setc16(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    struct thread_registers *own = registers_of(cop, thread);
    const uint32_t index = field(word, 16, 8);

    (void)now;
    if (index >= THREAD_CONFIG_WORDS)
        return unit_fault(cop, thread, "names no configuration register");
    own->config[index] = field(word, 0, 16);
    for (unsigned i = 0; index == THREAD_CONFIG_CONTEXTS && i < SOURCES; i++)
        if (field(word, 8 * i + 4, 1))
            own->contexts[i] = 0;
    return true;
}
