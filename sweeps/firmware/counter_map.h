/* The registers of the hardware counters, which the firmware and the device model agree on.
 * Kernels use counters.h instead. */
#ifndef FIRMWARE_COUNTER_MAP_H
#define FIRMWARE_COUNTER_MAP_H

#include <stdint.h>

enum perf_bank {
    PERF_BANK_INSTRN_THREAD,
    PERF_BANK_FPU,
    PERF_BANK_TDMA_UNPACK,
    PERF_BANK_L1,
    PERF_BANK_TDMA_PACK,
    PERF_BANKS
};

enum perf_mode {
    PERF_MODE_CONTINUOUS,
    PERF_MODE_PERIOD,   /* stops by itself after the period */
    PERF_MODE_NO_CYCLES /* continuous, but the bank's cycles read as zero */
};

/* What an event reads as when there is no count of it. */
#define PERF_HW_EMPTY 0xFFFFFFFFU

#define TENSIX_MAP_DEBUG 0xFFB12000U
#define TENSIX_MAP_COUNT_ALL 0xFFB1203CU /* a command for INSTRN_THREAD and FPU together */
#define TENSIX_MAP_COUNT_MUX 0xFFB12218U

/* From a bank's first control register, and from its first output. */
enum { TENSIX_COUNT_PERIOD = 0, TENSIX_COUNT_MODE = 4, TENSIX_COUNT_COMMAND = 8 };
enum { TENSIX_COUNT_CYCLES = 0, TENSIX_COUNT_EVENTS = 4 };

/* A command acts when its bit goes from 0 to 1. A start also clears the bank. */
enum { TENSIX_COUNT_START = 1, TENSIX_COUNT_STOP = 2 };
/* The mode register's fields, and the place of the L1 group in the mux register. */
enum { TENSIX_COUNT_MODE_MASK = 0xFF, TENSIX_COUNT_SELECT_MASK = 0x1FF00 };
enum { TENSIX_COUNT_MUX_SHIFT = 4 };

/* A counter's name in a kernel is this word. Its event lies where the mode register wants it. */
#define PERF_HW_WORD(bank, event, mux) (0x80000000U | (mux) << 17 | (event) << 8 | (bank))
#define PERF_HW_BANK_OF(counter) ((counter)&0xFFU)
#define PERF_HW_MUX_OF(counter) ((counter) >> 17 & 7U)

static inline __attribute__((always_inline)) uint32_t tensix_count_control(uint32_t bank)
{
    static const uint8_t offsets[PERF_BANKS] = {0x000, 0x018, 0x00C, 0x030, 0x0F0};

    return TENSIX_MAP_DEBUG + offsets[bank];
}

static inline __attribute__((always_inline)) uint32_t tensix_count_output(uint32_t bank)
{
    static const uint16_t offsets[PERF_BANKS] = {0x100, 0x120, 0x108, 0x118, 0x110};

    return TENSIX_MAP_DEBUG + offsets[bank];
}

#endif
