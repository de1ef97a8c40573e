/* [VectorUnit]. It takes an instruction in every cycle and checks no operands: a kernel puts in its
 * own SFPNOPs. */
#include "device/wormhole/units/units.h"

static bool issue(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now,
                  uint32_t latency)
{
    struct wormhole *state = cop->wormhole;
    cycle_t *done_at = &state->threads[thread->id].sfpu_done_at;

    if (held_until(
            thread, STALL_SFPU,
            cycle_later(cop->sfpu.issue_at, word >> 24 == OP_SFPNOP ? 0 : state->sfpu_free_at),
            now))
        return false;
    cop->sfpu.issue_at = now + 1;
    *done_at = cycle_later(*done_at, now + latency);
    expect_results(thread, *done_at);
    return true;
}

bool attempt_sfp_simple(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    return issue(cop, thread, word, now, 1);
}

bool attempt_sfp_multiply(struct coprocessor *cop, struct thread *thread, uint32_t word,
                          cycle_t now)
{
    return issue(cop, thread, word, now, cop->arch->sfpu_multiply_latency);
}

bool attempt_sfp_move(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    if (!issue(cop, thread, word, now, 1))
        return false;
    if (word >> 24 == OP_SFPSTORE)
        note_dst_write(cop->wormhole, dst_block(cop, thread, word), now);
    apply_address_mode(registers_of(cop, thread), field(word, 14, 2));
    return true;
}

/* [SFPSWAP], and the modes of [SFPSHFT2] that move between lanes: only SFPNOP can follow at once.
 */
bool attempt_sfp_shuffle(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const uint32_t mode = field(word, 0, 4);
    const uint32_t latency = word >> 24 == OP_SFPSWAP || (mode >= 2 && mode <= 4) ? 2 : 1;

    if (!issue(cop, thread, word, now, latency))
        return false;
    cop->wormhole->sfpu_free_at = now + latency;
    return true;
}
