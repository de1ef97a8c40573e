/* Sources, all public. Nothing here was measured on a card.
 *
 *   [W]   tenstorrent/tt-isa-documentation, WormholeB0/TensixTile/, revision 3930471
 *   [WC]  the same, TensixCoprocessor/
 *   [WD]  the same repository, Diagrams/Src/TensixFrontend.lua
 *   [B]   the same repository, BlackholeA0/TensixTile/BabyRISCV/
 *   [L]   tenstorrent/tt-llk, revision 36b092e
 */
#include "device/arch.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

#include "sweeps/firmware/tensix_isa.h"

static const struct arch wormhole = {
    .name = "wormhole",
    .macro = "PERF_WORMHOLE",
    .cores = 3,
    .last_format = TENSIX_UINT16,
    .l1_bytes = 1464 * 1024, /* [W] L1.md */

    /* [W] BabyRISCV/README.md. Where it gives a range of latencies, the lowest. */
    .local_ram_bytes = {2048, 2048, 2048},
    .multiply_issue = 2,
    .multiply_latency = 2,
    .divide_trivial = 2,
    .divide_min = 6,
    .divide_max = 33,
    .mispredict_bubble = 2,
    .local_load_latency = 2,
    .l1_load_latency = 8,
    .sync_load_latency = 3,
    .debug_load_latency = 7,
    .l1_store_interval = 5,
    .merged_store_interval = 5,
    .data_cache_lines = 0,

    .icache_lines = {128, 32, 128}, /* [W] BabyRISCV/InstructionCache.md */
    .icache_miss = 8,               /* assumed: one L1 load */

    .push_fifo = {32, 16, 16},  /* [WD] */
    .expanded_fifo = 8 + 2,     /* [WD] */
    .config_cycles = 2,         /* assumed */
    .fpu_latency = 5,           /* [WC] MatrixUnit.md */
    .sfpu_multiply_latency = 2, /* [WC] VectorUnit.md */

    .unpack_setup = 2,       /* [WC] UNPACR_Regular.md */
    .unpack_words = 4,       /* [WC] UNPACR_Regular.md, at the throttle that [L] sets */
    .unpack_joint_words = 4, /* [WC] UNPACR_Regular.md: two that ask for 64 bytes get 32 each */
    .unpack_datums = 32,     /* assumed: published copies take as long for 8 bits as for 16 */
    .unpack_latency = 4,     /* assumed */

    .pack_words = 4,       /* [W] L1.md: four packers of 16 bytes */
    .pack_setup = 1,       /* assumed */
    .pack_dst_bytes = 128, /* assumed: four rows of Dst at 16 bits */
    .pack_latency = 8,     /* assumed: one L1 access */

    .l1_words = 4 + 4 - 1, /* assumed from [W] L1.md, where an unpacker and a packer share a port */
};

static const struct arch blackhole = {
    .name = "blackhole",
    .macro = "PERF_BLACKHOLE",
    .cores = 3,
    .last_format = TENSIX_UINT16,

    /* [B] README.md. Where it gives a range of latencies, the lowest. */
    .l1_bytes = 1536 * 1024,
    .local_ram_bytes = {4096, 4096, 4096},
    .multiply_issue = 1,
    .multiply_latency = 2,
    .divide_trivial = 2,
    .divide_min = 6,
    .divide_max = 33,
    .mispredict_bubble = 4,
    .local_load_latency = 2,
    .l1_load_latency = 8,
    .sync_load_latency = 3,
    .debug_load_latency = 7,
    .l1_store_interval = 5,
    .merged_store_interval = 1,
    .data_cache_lines = 4,

    .push_fifo = {29, 29, 29}, /* [B] PushTensixInstruction.md: accepts none above 28 */
    .pack_words = 8,           /* tenstorrent/tt-llk#916: four interfaces of 32 bytes */
    .unpack_joint_words = 8,   /* assumed: [L] perf.h says only that it exceeds Wormhole's */
    .l1_words = 8 + 8 - 2,     /* assumed: one shared port, twice as wide */

    /* Assumed to be as on Wormhole. */
    .icache_lines = {128, 32, 128},
    .icache_miss = 8,
    .expanded_fifo = 8 + 2,
    .config_cycles = 2,
    .fpu_latency = 5,
    .sfpu_multiply_latency = 2,
    .unpack_setup = 2,
    .unpack_words = 4,
    .unpack_datums = 32,
    .unpack_latency = 4,
    .pack_setup = 1,
    .pack_dst_bytes = 128,
    .pack_latency = 8,
};

/* No timing of Quasar's is public, so all of it is assumed to be Blackhole's. */
static struct arch quasar;

static void derive_quasar(void)
{
    quasar = blackhole;
    quasar.name = "quasar";
    quasar.macro = "PERF_QUASAR";
    quasar.caveat = "Quasar's timing is assumed: none is published, so the model uses Blackhole's";
    quasar.icache_lines[CORE_SFPU] = blackhole.icache_lines[CORE_MATH];
    quasar.push_fifo[CORE_SFPU] = blackhole.push_fifo[CORE_MATH];

    /* [L] tests/helpers/ld/memory.quasar.ld and tests/python_tests/helpers/llk_params.py */
    quasar.cores = 4;
    quasar.local_ram_bytes[CORE_MATH] = quasar.local_ram_bytes[CORE_PACK] = 2048;
    quasar.local_ram_bytes[CORE_SFPU] = 4096;
    quasar.last_format = TENSIX_MXFP8P;

    /* Its configuration outlives a kernel. Every run starts from the worst case, not from the run
     * before it, so that the order of runs changes nothing. */
    quasar.pack_wait_mask = TENSIX_UNIT_MATH;
}

const struct arch *arch_find(const char *name)
{
    static const struct arch *const known[] = {&wormhole, &blackhole, &quasar, NULL};
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, derive_quasar);
    for (size_t i = 0; known[i]; i++)
        if (strcmp(known[i]->name, name) == 0)
            return known[i];
    return NULL;
}

struct digest arch_digest(const struct arch *arch)
{
    return digest_of(&arch->cores, sizeof *arch - offsetof(struct arch, cores));
}

const char *arch_core_name(unsigned core)
{
    static const char *const names[MAX_CORES] = {"unpack", "math", "pack", "sfpu"};

    return names[core];
}
