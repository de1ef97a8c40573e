/* The SFPU. */
#include "device/coprocessor/units/units.h"

/* The register that the word names at bit `low`. */
static uint32_t register_at(uint32_t word, unsigned low)
{
    return field(word, low, 3);
}

static bool held_for_registers(const struct sfpu *sfpu, struct thread *thread, uint32_t left,
                               uint32_t right, cycle_t now)
{
    const cycle_t ready_at = cycle_later(sfpu->ready_at[left], sfpu->ready_at[right]);

    return held_until(thread, STALL_SFPU, cycle_later(sfpu->issue_at, ready_at), now);
}

static void occupy_sfpu(struct sfpu *sfpu, struct thread *thread, uint32_t word, cycle_t now,
                        uint32_t latency)
{
    sfpu->issue_at = now + 1;
    sfpu->ready_at[register_at(word, 0)] = now + latency;
    sfpu->results_at = cycle_later(sfpu->results_at, now + latency);
    expect_results(thread, now + latency);
}

/* The FPU's work must reach the lineage before the SFPU's does. */
__attribute__((noinline)) static bool
end_burst_and_retry(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    coprocessor_end_burst(cop);
    return cop->attempts[word >> 24](cop, thread, word, now);
}

__attribute__((always_inline)) static inline bool attempt_move(struct coprocessor *cop,
                                                               struct thread *thread, uint32_t word,
                                                               cycle_t now, bool stores)
{
    const uint32_t lane = register_at(word, 0);

    if (held_from_dst(cop, thread, CLIENT_SFPU) ||
        held_for_registers(&cop->sfpu, thread, lane, lane, now))
        return false;

    const uint32_t vector = cop->sfpu.position + field(word, 8, 8);
    if (is_beyond_dst(cop, vector / TILE_VECTORS, 1))
        return unit_fault(cop, thread, BEYOND_DST);
    if (cop->burst.steps > 0)
        return end_burst_and_retry(cop, thread, word, now);
    occupy_sfpu(&cop->sfpu, thread, word, now, 1);
    if (stores) {
        cop->sfpu.position += field(word, 16, 8);
        lineage_sfpu_store(&cop->lineage, lane, vector, (struct interval){now, now + 1});
    } else {
        lineage_sfpu_load(&cop->lineage, lane, vector, now);
    }
    return true;
}

bool attempt_vector_load(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    return attempt_move(cop, thread, word, now, false);
}

bool attempt_vector_store(struct coprocessor *cop, struct thread *thread, uint32_t word,
                          cycle_t now)
{
    return attempt_move(cop, thread, word, now, true);
}

static inline bool attempt_arithmetic(struct coprocessor *cop, struct thread *thread, uint32_t word,
                                      cycle_t now, uint32_t latency)
{
    if (held_for_registers(&cop->sfpu, thread, register_at(word, 4), register_at(word, 8), now))
        return false;
    occupy_sfpu(&cop->sfpu, thread, word, now, latency);
    lineage_sfpu_compute(&cop->lineage, word >> 24, register_at(word, 0), register_at(word, 4),
                         register_at(word, 8));
    return true;
}

bool attempt_vector_multiply(struct coprocessor *cop, struct thread *thread, uint32_t word,
                             cycle_t now)
{
    return attempt_arithmetic(cop, thread, word, now, cop->arch->sfpu_multiply_latency);
}

bool attempt_vector_simple(struct coprocessor *cop, struct thread *thread, uint32_t word,
                           cycle_t now)
{
    return attempt_arithmetic(cop, thread, word, now, 1);
}
