/* The hardware counters, for a kernel. A `counter` is one of the PERF_HW_* names of counter_ids.h.
 *
 * The tile has five banks, which all cores share. A bank counts all of its events at once, so
 * starting, stopping or resetting a counter does so for its whole bank. Any core may call any of
 * these at any time. Counts wrap at 32 bits.
 *
 * Unless PERF_COUNTERS_COMPILED is defined, as --enable-perf-counters does, every call compiles to
 * nothing and a read gives PERF_HW_EMPTY. */
#ifndef FIRMWARE_COUNTERS_H
#define FIRMWARE_COUNTERS_H

#include "counter_map.h"
#include "perf.h"

#include "counter_ids.h"

#ifndef PERF_COUNTERS_COMPILED
#define PERF_HW_ENABLED 0
#elif PERF_ARCH == PERF_QUASAR
#error "Quasar has no hardware counters: leave PERF_COUNTERS_COMPILED undefined there"
#else
#define PERF_HW_ENABLED 1
#endif

#define PERF_HW_INLINE static inline __attribute__((always_inline))

/* For the next start. `period` is in cycles, and for PERF_MODE_PERIOD only. For an L1 counter of
 * another group, this also turns the mux to it, which stops and clears the bank. */
PERF_HW_INLINE void init_counter(uint32_t counter, enum perf_mode mode, uint32_t period);
/* Clears the bank and lets it count. */
PERF_HW_INLINE void start_counter(uint32_t counter);
PERF_HW_INLINE void stop_counter(uint32_t counter);
/* Leaves the bank stopped, at zero and in PERF_MODE_CONTINUOUS. */
PERF_HW_INLINE void reset_counter(uint32_t counter);
/* Of a running bank or a stopped one. PERF_HW_EMPTY for an event that the model does not simulate,
 * and for an L1 counter whose group the mux is not turned to. */
PERF_HW_INLINE uint32_t read_counter_value(uint32_t counter);
/* For how long the bank has counted. */
PERF_HW_INLINE uint32_t read_counter_cycles(uint32_t counter);
/* One register reaches two banks, and the other three follow a cycle apart. */
PERF_HW_INLINE void start_all_counters(void);
PERF_HW_INLINE void stop_all_counters(void);

/* The rest is how they work, and not for kernels to use. */

#define PERF_HW_CONTROL(bank, offset) TENSIX_REGISTER(tensix_count_control(bank) + (offset))
#define PERF_HW_OUTPUT(bank, offset) TENSIX_REGISTER(tensix_count_output(bank) + (offset))
#define PERF_HW_MUX_MASK ((PERF_ARCH == PERF_WORMHOLE ? 1U : 7U) << TENSIX_COUNT_MUX_SHIFT)

#if PERF_HW_ENABLED
/* One register selects the event that a bank shows, so cores take turns at it. RV32IM has no atomic
 * instruction: this is Lamport's bakery. It is weak so that all files of a kernel share one. */
enum { PERF_HW_CORES = 3 };
__attribute__((weak)) volatile struct {
    uint32_t choosing, ticket;
} perf_hw_queue[PERF_HW_CORES];

/* Returns the core's number, which follows from its profiler buffer. */
static __attribute__((noinline, unused)) uint32_t perf_hw_lock(void)
{
    uint32_t self, ticket = 0;

    __asm__("mv %0, tp" : "=r"(self));
    self = (self - TENSIX_MAP_PROFILER) / TENSIX_MAP_PROFILER_BYTES;
    perf_hw_queue[self].choosing = 1;
    __asm__ volatile("fence" : : : "memory");
    for (uint32_t core = 0; core < PERF_HW_CORES; core++) {
        const uint32_t taken = perf_hw_queue[core].ticket;

        ticket = taken > ticket ? taken : ticket;
    }
    perf_hw_queue[self].ticket = ++ticket;
    perf_hw_queue[self].choosing = 0;
    for (uint32_t core = 0; core < PERF_HW_CORES; core++) {
        uint32_t other;

        do
            __asm__ volatile("fence" : : : "memory");
        while (perf_hw_queue[core].choosing);
        do {
            __asm__ volatile("fence" : : : "memory");
            other = perf_hw_queue[core].ticket;
        } while (other != 0 && (other < ticket || (other == ticket && core < self)));
    }
    return self;
}

PERF_HW_INLINE void perf_hw_unlock(uint32_t self)
{
    perf_hw_queue[self].ticket = 0;
}
#else
#define perf_hw_lock() 0U
#define perf_hw_unlock(self) (void)(self)
#endif

/* This needs no lock: only the same command, from another core in between, can take its edge. */
PERF_HW_INLINE void perf_hw_command(uint32_t bank, uint32_t command)
{
    if (!PERF_HW_ENABLED)
        return;
    PERF_HW_CONTROL(bank, TENSIX_COUNT_COMMAND) = 0;
    PERF_HW_CONTROL(bank, TENSIX_COUNT_COMMAND) = command;
}

PERF_HW_INLINE void perf_hw_write_commands(uint32_t command)
{
    if (!PERF_HW_ENABLED)
        return;
    TENSIX_REGISTER(TENSIX_MAP_COUNT_ALL) = command;
    PERF_HW_CONTROL(PERF_BANK_TDMA_UNPACK, TENSIX_COUNT_COMMAND) = command;
    PERF_HW_CONTROL(PERF_BANK_L1, TENSIX_COUNT_COMMAND) = command;
    PERF_HW_CONTROL(PERF_BANK_TDMA_PACK, TENSIX_COUNT_COMMAND) = command;
}

/* Only a start clears a bank, so this counts for a period of no cycles. */
PERF_HW_INLINE void perf_hw_clear(uint32_t bank)
{
    PERF_HW_CONTROL(bank, TENSIX_COUNT_PERIOD) = 0;
    PERF_HW_CONTROL(bank, TENSIX_COUNT_MODE) = PERF_MODE_PERIOD;
    perf_hw_command(bank, TENSIX_COUNT_START);
}

PERF_HW_INLINE bool perf_hw_is_routed(uint32_t counter)
{
    return PERF_HW_BANK_OF(counter) != PERF_BANK_L1 ||
           (TENSIX_REGISTER(TENSIX_MAP_COUNT_MUX) & PERF_HW_MUX_MASK) ==
               PERF_HW_MUX_OF(counter) << TENSIX_COUNT_MUX_SHIFT;
}

PERF_HW_INLINE void init_counter(uint32_t counter, enum perf_mode mode, uint32_t period)
{
    if (!PERF_HW_ENABLED)
        return;

    const uint32_t bank = PERF_HW_BANK_OF(counter), self = perf_hw_lock();

    if (!perf_hw_is_routed(counter)) {
        TENSIX_REGISTER(TENSIX_MAP_COUNT_MUX) =
            (TENSIX_REGISTER(TENSIX_MAP_COUNT_MUX) & ~PERF_HW_MUX_MASK) |
            PERF_HW_MUX_OF(counter) << TENSIX_COUNT_MUX_SHIFT;
        /* Or the old group's counts would be read under the new group's names. */
        perf_hw_clear(bank);
    }
    PERF_HW_CONTROL(bank, TENSIX_COUNT_PERIOD) = period;
    PERF_HW_CONTROL(bank, TENSIX_COUNT_MODE) = (counter & TENSIX_COUNT_SELECT_MASK) | mode;
    perf_hw_unlock(self);
}

PERF_HW_INLINE void start_counter(uint32_t counter)
{
    perf_hw_command(PERF_HW_BANK_OF(counter), TENSIX_COUNT_START);
}

PERF_HW_INLINE void stop_counter(uint32_t counter)
{
    perf_hw_command(PERF_HW_BANK_OF(counter), TENSIX_COUNT_STOP);
}

PERF_HW_INLINE void reset_counter(uint32_t counter)
{
    if (!PERF_HW_ENABLED)
        return;

    const uint32_t bank = PERF_HW_BANK_OF(counter), self = perf_hw_lock();

    perf_hw_clear(bank);
    PERF_HW_CONTROL(bank, TENSIX_COUNT_MODE) = PERF_MODE_CONTINUOUS;
    perf_hw_unlock(self);
}

PERF_HW_INLINE uint32_t read_counter_value(uint32_t counter)
{
    if (!PERF_HW_ENABLED)
        return PERF_HW_EMPTY;

    const uint32_t bank = PERF_HW_BANK_OF(counter), self = perf_hw_lock();
    uint32_t value = PERF_HW_EMPTY;

    if (perf_hw_is_routed(counter)) {
        PERF_HW_CONTROL(bank, TENSIX_COUNT_MODE) =
            (PERF_HW_CONTROL(bank, TENSIX_COUNT_MODE) & TENSIX_COUNT_MODE_MASK) |
            (counter & TENSIX_COUNT_SELECT_MASK);
        /* Tenstorrent's driver also drops the first read after a selection. */
        (void)PERF_HW_OUTPUT(bank, TENSIX_COUNT_EVENTS);
        value = PERF_HW_OUTPUT(bank, TENSIX_COUNT_EVENTS);
    }
    perf_hw_unlock(self);
    return value;
}

PERF_HW_INLINE uint32_t read_counter_cycles(uint32_t counter)
{
    return PERF_HW_ENABLED ? PERF_HW_OUTPUT(PERF_HW_BANK_OF(counter), TENSIX_COUNT_CYCLES)
                           : PERF_HW_EMPTY;
}

PERF_HW_INLINE void start_all_counters(void)
{
    perf_hw_write_commands(0);
    perf_hw_write_commands(TENSIX_COUNT_START);
}

PERF_HW_INLINE void stop_all_counters(void)
{
    perf_hw_write_commands(0);
    perf_hw_write_commands(TENSIX_COUNT_STOP);
}

#endif
