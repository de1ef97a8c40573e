/* Printing from a kernel. Unless the build sets PERF_DPRINT to 1, these leave no code, and their
 * arguments are not evaluated. Kernels include perf.h.
 *
 *     DPRINT("tile %u at %#x", tile, address);
 *
 * The host formats the line, and adds the core and the cycle. The format is a string literal with
 * %d, %i, %u, %x, %X, %o, %c and %%, and there are at most 8 arguments, all integers of up to 32
 * bits.
 *
 *     DPRINT_COUNTER(PERF_HW_FPU_COUNTER);
 *
 * prints a hardware counter's name, value and cycles, or that it is empty. It needs counters.h. */
#ifndef FIRMWARE_DPRINT_H
#define FIRMWARE_DPRINT_H

#include "collect.h"

#ifndef PERF_DPRINT
#define PERF_DPRINT 0
#endif

#define DPRINT(format, ...)                                                     \
    do {                                                                        \
        _Static_assert(PERF_PRINT_WORDS(__VA_ARGS__) <= PERF_RECORD_MOST_WORDS, \
                       "DPRINT takes at most 8 values");                        \
        PERF_PRINT(format, PERF_PRINT_WORDS(__VA_ARGS__), __VA_ARGS__);         \
    } while (0)

#define DPRINT_COUNTER(counter) PERF_PRINT_COUNTER(#counter, counter)

/* The rest is not for kernels to use. A leading zero keeps the array from being empty. */

#define PERF_PRINT_WORDS(...) (sizeof((uint32_t[]){0, __VA_ARGS__}) / 4 - 1)

#if PERF_DPRINT

#define PERF_PRINT(format, count, ...) \
    perf_print(PERF_NAME(format), (const uint32_t[]){0, __VA_ARGS__} + 1, count)

#define PERF_PRINT_COUNTER(name, counter)                                                 \
    do {                                                                                  \
        const uint32_t perf_events = read_counter_value(counter);                         \
        if (perf_events == PERF_HW_EMPTY)                                                 \
            DPRINT(name " is empty");                                                     \
        else                                                                              \
            DPRINT(name " = %u in %u cycles", perf_events, read_counter_cycles(counter)); \
    } while (0)

PERF_SHARED void perf_print(uint32_t format, const uint32_t *words, uint32_t count)
{
    if (!perf_write_record(PERF_RECORD_PRINT, format, tensix_clock(), words, count))
        perf_stream()->lost_prints++;
}

#else
#define PERF_PRINT(format, count, ...) (void)sizeof("" format)
#define PERF_PRINT_COUNTER(name, counter) (void)sizeof(counter)
#endif

#endif
