/* What a sweep's kernel includes: entry points, run types, zones and the coprocessor.
 *
 * The build also defines LOOP_FACTOR, one upper-case name for each axis of sweep.yml,
 * PERF_RUN_TYPE, PERF_ARCH and PERF_SPEED_OF_LIGHT (0 or 1). Names that start with PERF_,
 * PROFILER_, TENSIX_ or ZONE_, in either case, belong to the firmware. */
#ifndef FIRMWARE_PERF_H
#define FIRMWARE_PERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensix.h"

/* Values of PERF_RUN_TYPE. */
#define L1_TO_L1 1
#define UNPACK_ISOLATE 2
#define MATH_ISOLATE 3
#define PACK_ISOLATE 4
#define L1_CONGESTION 5

/* Values of PERF_ARCH. */
#define PERF_WORMHOLE 1
#define PERF_BLACKHOLE 2
#define PERF_QUASAR 3

/* The part of L1 that is free for a kernel's tiles. */
#define PERF_BUFFER_BASE TENSIX_MAP_BUFFERS
#define PERF_BUFFER_BYTES (TENSIX_MAP_BUFFERS_END - TENSIX_MAP_BUFFERS)

/* Where `sweep --check` looks for an operation's tiles, one after the other, row by row. Each has
 * room for 64 tiles of any format, and the scratch buffer, which it ignores, for 32. */
#define PERF_BUFFER_A PERF_BUFFER_BASE
#define PERF_BUFFER_B (PERF_BUFFER_A + TENSIX_MAP_OPERAND_BYTES)
#define PERF_BUFFER_OUT (PERF_BUFFER_B + TENSIX_MAP_OPERAND_BYTES)
#define PERF_BUFFER_SCRATCH (PERF_BUFFER_OUT + TENSIX_MAP_OPERAND_BYTES)

/* The kernel defines all three. Each runs on its own core, inside a zone named KERNEL. Static
 * variables are in L1 and shared; the stack is the core's own. */
void unpack_main(void);
void math_main(void);
void pack_main(void);
/* Optional, and run on Quasar's fourth core only. */
void sfpu_main(void);

void *memcpy(void *restrict to, const void *restrict from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);

/* Times from here to the end of the enclosing block. `name` is a string literal. A build that sets
 * PERF_ZONES to 0 has no code for it. */
#ifndef PERF_ZONES
#define PERF_ZONES 1
#endif
#if PERF_ZONES
#define ZONE_SCOPED(name) PROFILER_ZONE(name, __COUNTER__)
#else
#define ZONE_SCOPED(name) (void)sizeof("" name)
#endif

/* Ends a zone's work: without it the zone closes while its instructions are still queued. */
#define PROFILER_SYNC() tensix_sync()

/* Holds the core until every other has called this too, or has finished. All leave in one cycle. */
static inline void perf_barrier(void)
{
    __asm__ volatile("" : : : "memory");
    (void)TENSIX_REGISTER(TENSIX_MAP_BARRIER);
    __asm__ volatile("" : : : "memory");
}

/* The rest is how zones work, and not for kernels to use. It is all assembly, so that every zone
 * costs the same. The compiler never allocates tp, which holds the address of the core's next
 * entry. It stops at the buffer's last, or under PROFILER_RING goes round, for a buffer that is
 * drained. */

#define PROFILER_READ_CLOCK "lui %[time], %%hi(%[clock])\nlw %[time], %%lo(%[clock])(%[time])\n"
#ifdef PROFILER_RING
#define PROFILER_WRITE_ENTRY      \
    "sw %[word], 0(tp)\n"         \
    "addi %[step], tp, 8\n"       \
    "xor %[step], %[step], tp\n"  \
    "slli %[step], %[step], 20\n" \
    "srli %[step], %[step], 20\n" \
    "sw %[time], 4(tp)\n"         \
    "xor tp, tp, %[step]"
#else
#define PROFILER_WRITE_ENTRY      \
    "sw %[word], 0(tp)\n"         \
    "addi %[step], tp, 8\n"       \
    "slli %[step], %[step], 20\n" \
    "snez %[step], %[step]\n"     \
    "slli %[step], %[step], 3\n"  \
    "sw %[time], 4(tp)\n"         \
    "add tp, tp, %[step]"
#endif

#define PROFILER_ZONE(name, serial) PROFILER_ZONE_NUMBERED(name, serial)
#define PROFILER_ZONE_NUMBERED(name, serial)                                                   \
    static const char profiler_name_##serial[] __attribute__((section(".zone_names"))) = name; \
    const uint32_t profiler_zone_##serial __attribute__((cleanup(profiler_close), unused)) =   \
        PROFILER_OPEN(profiler_name_##serial)

/* clang-format off */

/* Gives the first word of the entry. */
#define PROFILER_OPEN(name)                                                                        \
    __extension__({                                                                                \
        uint32_t perf_word, perf_time, perf_step;                                                  \
        __asm__ volatile(PROFILER_READ_CLOCK                                                       \
                         "lui %[word], %%hi(%[marker] + %[kind])\n"                                \
                         "addi %[word], %[word], %%lo(%[marker])\n"                                \
                         "slli %[word], %[word], 12\n"                                             \
                         PROFILER_WRITE_ENTRY                                                      \
                         : [word] "=r"(perf_word), [time] "=r"(perf_time), [step] "=r"(perf_step)  \
                         : [clock] "i"(TENSIX_MAP_CLOCK_LOW), [marker] "i"(name),                  \
                           [kind] "i"(PROFILER_ZONE_START << 16)                                   \
                         : "memory");                                                              \
        perf_word;                                                                                 \
    })

static inline __attribute__((always_inline)) void profiler_close(const uint32_t *opened)
{
    uint32_t word = *opened, time, step;

    __asm__ volatile(PROFILER_READ_CLOCK
                     "lui %[step], %[change]\n"
                     "add %[word], %[word], %[step]\n"
                     PROFILER_WRITE_ENTRY
                     : [word] "+r"(word), [time] "=&r"(time), [step] "=&r"(step)
                     : [clock] "i"(TENSIX_MAP_CLOCK_LOW),
                       [change] "i"((PROFILER_ZONE_END - PROFILER_ZONE_START) << 16)
                     : "memory");
}

/* clang-format on */

/* These need the run types. */
#include "dprint.h"
#include "software_counters.h"

#endif
