/* Wormhole's instructions, by unit. Each decodes its operands, and then waits and works through the
 * same calls as the bundled firmware's instruction for that unit. */
#ifndef DEVICE_WORMHOLE_UNITS_UNITS_H
#define DEVICE_WORMHOLE_UNITS_UNITS_H

#include "device/coprocessor/units/units.h"
#include "device/wormhole/opcodes.h"
#include "device/wormhole/wormhole.h"

/* matrix.c */
attempt_fn attempt_matrix, attempt_setdvalid;
/* vector.c */
attempt_fn attempt_sfp_move, attempt_sfp_multiply, attempt_sfp_simple, attempt_sfp_shuffle;
/* transfer.c */
attempt_fn attempt_unpacr, attempt_unpacr_nop, attempt_pacr;
/* addressing.c */
attempt_fn attempt_setadc, attempt_setadcxx, attempt_counter_pair;
/* scalar.c */
attempt_fn attempt_setdmareg, attempt_reg2flop, attempt_dmanop, attempt_scalar_arithmetic;
/* config.c */
attempt_fn attempt_wrcfg, attempt_rdcfg, attempt_setc16, attempt_rmwcib;
/* gate.c */
attempt_fn attempt_wait;
/* sync.c */
attempt_fn attempt_mutex, attempt_semaphores;

#define UNDEFINED_OPERANDS "has operands that the chip's documents leave undefined"

static inline struct thread_registers *registers_of(const struct coprocessor *cop,
                                                    const struct thread *thread)
{
    return &cop->wormhole->registers.threads[thread->id];
}

static inline unsigned config_bank(const struct coprocessor *cop, const struct thread *thread)
{
    return field(registers_of(cop, thread)->config[THREAD_CONFIG_BANK], 0, 1);
}

static inline const uint32_t *config_of(const struct coprocessor *cop, const struct thread *thread)
{
    return cop->wormhole->registers.config[config_bank(cop, thread)];
}

/* [ADCs] */
static inline uint32_t axis_mask(enum axis axis)
{
    return axis == AXIS_X ? 0x3FFFF : axis == AXIS_Y ? 0x1FFF : 0xFF;
}

enum { DST_ROWS = 1024, DST_BLOCK_ROWS = DST_ROWS / DST_BLOCKS };

/* The block of Dst that an instruction of the FPU or the SFPU names. */
static inline unsigned dst_block(const struct coprocessor *cop, const struct thread *thread,
                                 uint32_t word)
{
    const struct thread_registers *own = registers_of(cop, thread);

    return (word + own->config[THREAD_CONFIG_DST_OFFSET] + own->dst.value +
            config_of(cop, thread)[CONFIG_DST_BASE]) %
           DST_ROWS / DST_BLOCK_ROWS;
}

/* [Dst]: for four cycles after a write, neither the FPU nor a packer can read the block. */
static inline void note_dst_write(struct wormhole *state, unsigned block, cycle_t now)
{
    state->dst_readable_at[block] = state->dst_settled_at = now + 5;
}

/* [RWCs]: one of the thread's address modes moves its place in Dst. */
static inline void apply_address_mode(struct thread_registers *own, uint32_t mode)
{
    mode += (own->upper_modes | own->config[THREAD_CONFIG_MODE_BASE]) & 1 ? 4 : 0;

    const uint32_t dst = own->config[THREAD_CONFIG_DST_MODES + mode];
    const uint32_t bias = own->config[THREAD_CONFIG_BIAS_MODES + mode];
    const uint32_t step = field(dst, 0, 10);

    if (field(dst, 11, 1))
        own->dst = (struct address_counter){0};
    else if (field(dst, 12, 1))
        own->dst.line_start = own->dst.value += step;
    else if (field(dst, 10, 1))
        own->dst.value = own->dst.line_start += step;
    else
        own->dst.value += step;
    if (field(bias, 4, 1))
        own->upper_modes = 0;
    else if (field(bias, 0, 2))
        own->upper_modes ^= 1;
}

#endif
