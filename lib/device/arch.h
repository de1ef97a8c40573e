/* The chips that the model knows. Every timing parameter is here; arch.c gives each one's source.
 */
#ifndef DEVICE_ARCH_H
#define DEVICE_ARCH_H

#include <stdint.h>

#include "base/digest.h"

typedef uint64_t cycle_t;

#define CYCLE_NEVER UINT64_MAX

static inline cycle_t cycle_earlier(cycle_t a, cycle_t b)
{
    return a < b ? a : b;
}

static inline cycle_t cycle_later(cycle_t a, cycle_t b)
{
    return a > b ? a : b;
}

enum core_id { CORE_UNPACK, CORE_MATH, CORE_PACK, CORE_SFPU };

/* Only Quasar has the fourth core. */
enum { MAX_CORES = 4, L1_WORD_BYTES = 16 };

/* Times are in cycles, and bandwidths in 16-byte L1 words a cycle. */
struct arch {
    const char *name;
    const char *macro;  /* its value of PERF_ARCH in perf.h */
    const char *caveat; /* a note for every table of its results, or NULL */
    unsigned cores;
    uint32_t l1_bytes, local_ram_bytes[MAX_CORES];
    uint32_t last_format;    /* it has the values of enum tensix_format up to this */
    uint32_t pack_wait_mask; /* when a kernel starts */

    uint32_t multiply_issue, multiply_latency;
    uint32_t divide_trivial, divide_min, divide_max;
    uint32_t mispredict_bubble;
    uint32_t local_load_latency, l1_load_latency, sync_load_latency, debug_load_latency;
    uint32_t l1_store_interval, merged_store_interval;
    uint32_t data_cache_lines;
    uint32_t icache_lines[MAX_CORES], icache_miss;

    uint32_t push_fifo[MAX_CORES], expanded_fifo;
    uint32_t config_cycles, fpu_latency, sfpu_multiply_latency;
    uint32_t unpack_setup, unpack_latency, unpack_words, unpack_joint_words, unpack_datums;
    uint32_t pack_setup, pack_latency, pack_words, pack_dst_bytes;
    uint32_t l1_words; /* unpackers and packer together */
};

/* NULL when the model has no such chip. */
const struct arch *arch_find(const char *name);

/* Changes when any parameter does. */
struct digest arch_digest(const struct arch *arch);

/* "unpack", "math", "pack" or "sfpu". */
const char *arch_core_name(unsigned core);

#endif
