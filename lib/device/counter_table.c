#include "device/counter_table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

enum { MOST_COUNTERS = 192 };

/* One event, or with a '#' in its name `copies` of them, numbered from 0 and `stride` ids apart. */
struct family {
    const char *name;
    enum perf_bank bank;
    unsigned event, copies, stride, mux;
    unsigned signal;
    const char *meaning;
};

#define ONE(bank, name, event, signal, meaning)                 \
    {                                                           \
        name, PERF_BANK_##bank, event, 1, 0, 0, signal, meaning \
    }
#define THREADS(name, event, stride, signal, meaning)                                          \
    {                                                                                          \
        name "_#", PERF_BANK_INSTRN_THREAD, event, COUNTED_THREADS, stride, 0, signal, meaning \
    }

#define AVAILABLE(kind, event, signal, what) \
    THREADS(#kind "_INSTRN_AVAILABLE", event, 1, signal, "The thread's next instruction is " what)
#define ISSUED(kind, event, signal, what) \
    THREADS(#kind "_INSTRN_ISSUED", event, 1, signal, "The thread issues " what)
#define IS_NEXT(kind) SIGNAL_OF(SIGNAL_KIND_AVAILABLE, kind)
#define ISSUES(kind) SIGNAL_OF(SIGNAL_KIND_ISSUED, kind)

#define SOURCE_WAIT(name, event, stall, what)                                  \
    ONE(INSTRN_THREAD, "WAITING_FOR_" name, event, SIGNAL_ANY_WAITS + (stall), \
        "A thread waits for " what)
#define SOURCE_WAITS(stride)                                                               \
    SOURCE_WAIT("SRCA_CLEAR", 27, STALL_SRC_A_FREE, "a free bank of SrcA"),                \
        SOURCE_WAIT("SRCB_CLEAR", 27 + (stride), STALL_SRC_B_FREE, "a free bank of SrcB"), \
        SOURCE_WAIT("SRCA_VALID", 27 + 2 * (stride), STALL_SRC_A_VALID, "data in SrcA"),   \
        SOURCE_WAIT("SRCB_VALID", 27 + 3 * (stride), STALL_SRC_B_VALID, "data in SrcB")

#define WAIT(name, event, signal, what) \
    THREADS("WAITING_FOR_" name, event, 9, signal, "The thread waits for " what)
#define ON(stall) SIGNAL_OF(SIGNAL_WAITS, stall)
#define THREAD_WAITS(first)                                                                    \
    WAIT("THCON_IDLE", (first), SIGNAL_NONE, "the scalar unit"),                               \
        WAIT("UNPACK_IDLE", (first) + 1, ON(STALL_UNPACKER), "an unpacker"),                   \
        WAIT("PACK_IDLE", (first) + 2, ON(STALL_PACKER), "the packer"),                        \
        WAIT("MATH_IDLE", (first) + 3, ON(STALL_FPU), "the FPU"),                              \
        WAIT("NONZERO_SEM", (first) + 4, ON(STALL_SEMAPHORE_EMPTY), "a semaphore above zero"), \
        WAIT("NONFULL_SEM", (first) + 5, ON(STALL_SEMAPHORE_FULL),                             \
             "a semaphore below its maximum"),                                                 \
        WAIT("MOVE_IDLE", (first) + 6, SIGNAL_NONE, "the mover"),                              \
        WAIT("MMIO_IDLE", (first) + 7, SIGNAL_NONE, "its core's access to a register"),        \
        WAIT("SFPU_IDLE", (first) + 8, ON(STALL_SFPU), "the SFPU")

#define WAIT_GRANT(name, event) \
    THREADS("STALL_GRANT_" name, event, 9, SIGNAL_NONE, "The grant side of the thread's wait")
#define SOURCE_GRANT(name, event) \
    ONE(INSTRN_THREAD, "STALL_GRANT_" name, event, SIGNAL_NONE, "The grant side of that wait")

/* A port of L1 has a request, and 256 ids above it a grant. */
#define PORT(mux, event, asks_name, gets_name, asks, gets, who)                           \
    {"L1_" #mux "_" asks_name, PERF_BANK_L1, event, 1, 0, mux, asks, who " asks for L1"}, \
    {                                                                                     \
        "L1_" #mux "_" gets_name "_GRANT", PERF_BANK_L1, 256 + (event), 1, 0, mux, gets,  \
            who " completes an access to L1"                                              \
    }
#define OTHER_PORT(mux, event, name, who) \
    PORT(mux, event, name, name, SIGNAL_NONE, SIGNAL_NONE, who)
#define OTHER_PORTS(mux, event, copies, name, who)                                                \
    {"L1_" #mux "_" name "_#", PERF_BANK_L1, event, copies, 1, mux, SIGNAL_NONE,                  \
     who " asks for L1"},                                                                         \
    {                                                                                             \
        "L1_" #mux "_" name "_#_GRANT", PERF_BANK_L1, 256 + (event), copies, 1, mux, SIGNAL_NONE, \
            who " completes an access to L1"                                                      \
    }

#define BUSY_FOR(engine) SIGNAL_OF(SIGNAL_UNPACKER_BUSY_FOR, engine)
#define GETS_FOR(engine) SIGNAL_OF(SIGNAL_SOURCE_GETS_FOR, engine)

static const struct family both_chips[] = {
    AVAILABLE(CFG, 0, IS_NEXT(KIND_CFG), "a configuration write"),
    AVAILABLE(SYNC, 3, IS_NEXT(KIND_SYNC), "a wait, or one for a semaphore"),
    AVAILABLE(THCON, 6, SIGNAL_NONE, "for the scalar unit"),
    AVAILABLE(MOVE, 12, SIGNAL_NONE, "for the mover"),
    AVAILABLE(FPU, 15, IS_NEXT(KIND_FPU), "for the FPU or the SFPU"),
    AVAILABLE(UNPACK, 18, IS_NEXT(KIND_UNPACK), "for an unpacker"),
    AVAILABLE(PACK, 21, IS_NEXT(KIND_PACK), "for the packer"),
    THREADS("THREAD_STALLS", 24, 1, SIGNAL_STALLED,
            "The thread has an instruction and cannot issue it"),

    ONE(FPU, "FPU_COUNTER", 0, SIGNAL_FPU, "The FPU starts a computation"),
    ONE(FPU, "SFPU_COUNTER", 1, SIGNAL_SFPU, "The SFPU starts an instruction"),
    ONE(FPU, "MATH_COUNTER", 257, SIGNAL_FPU_OR_SFPU, "The FPU or the SFPU does"),

    ONE(TDMA_UNPACK, "MATH_SRC_DATA_READY", 0, SIGNAL_MATH_SOURCES_READY,
        "A math instruction is next and does not wait for SrcA or SrcB"),
    ONE(TDMA_UNPACK, "DATA_HAZARD_STALLS_MOVD2A", 1, SIGNAL_NONE,
        "Math is not held by a move from Dst to SrcA"),
    ONE(TDMA_UNPACK, "MATH_INSTRN_STARTED", 3, SIGNAL_MATH_STARTED, "A math instruction issues"),
    ONE(TDMA_UNPACK, "MATH_INSTRN_AVAILABLE", 4, SIGNAL_MATH_AVAILABLE,
        "A math instruction is next"),
    ONE(TDMA_UNPACK, "SRCB_WRITE_AVAILABLE", 5, SIGNAL_SOURCE_ASKS + 1,
        "Unpacker 1 has data to bring into SrcB"),
    ONE(TDMA_UNPACK, "SRCA_WRITE_AVAILABLE", 6, SIGNAL_SOURCE_ASKS,
        "Unpacker 0 has data to bring into SrcA"),
    {"UNPACK0_BUSY_THREAD#", PERF_BANK_TDMA_UNPACK, 7, 2, 2, 0, BUSY_FOR(ENGINE_UNPACK_A),
     "Unpacker 0 works for the thread, set-up included"},
    {"UNPACK1_BUSY_THREAD#", PERF_BANK_TDMA_UNPACK, 8, 2, 2, 0, BUSY_FOR(ENGINE_UNPACK_B),
     "Unpacker 1 works for the thread, set-up included"},
    ONE(TDMA_UNPACK, "SRCB_WRITE_ACTUAL", 259, SIGNAL_SOURCE_GETS + 1, "SrcB is written"),
    ONE(TDMA_UNPACK, "SRCB_WRITE_NOT_BLOCKED_PORT", 260, SIGNAL_NONE,
        "A write finds SrcB's port free"),
    ONE(TDMA_UNPACK, "SRCA_WRITE_NOT_BLOCKED_OVR", 261, SIGNAL_NONE,
        "A write to SrcA is not held to protect its data"),
    ONE(TDMA_UNPACK, "SRCA_WRITE_ACTUAL", 262, SIGNAL_SOURCE_GETS, "SrcA is written"),
    {"SRCA_WRITE_THREAD#", PERF_BANK_TDMA_UNPACK, 263, 2, 2, 0, GETS_FOR(ENGINE_UNPACK_A),
     "SrcA is written for the thread"},
    {"SRCB_WRITE_THREAD#", PERF_BANK_TDMA_UNPACK, 264, 2, 2, 0, GETS_FOR(ENGINE_UNPACK_B),
     "SrcB is written for the thread"},

    ONE(TDMA_PACK, "PACKER_DEST_READ_AVAILABLE", 11, SIGNAL_L1_ASKS + ENGINE_PACK,
        "The packer has data to take from Dst"),
    ONE(TDMA_PACK, "PACKER_BUSY", 18, SIGNAL_PACKER_BUSY, "The packer works, set-up included"),
    ONE(TDMA_PACK, "DEST_READ_GRANTED_0", 267, SIGNAL_L1_GETS + ENGINE_PACK,
        "The packer moves data from Dst"),
    ONE(TDMA_PACK, "MATH_NOT_STALLED_DEST_WR_PORT", 271, SIGNAL_NONE,
        "Math is not held by Dst's write port"),
    ONE(TDMA_PACK, "AVAILABLE_MATH", 272, SIGNAL_NONE, "Math is not held by its scoreboard"),

    PORT(0, 0, "UNPACKER_0", "UNPACKER_0", SIGNAL_L1_ASKS, SIGNAL_L1_GETS, "Unpacker 0"),
    PORT(0, 2, "TDMA_BUNDLE_0_RISC", "TDMA_BUNDLE_0", SIGNAL_NONE, SIGNAL_NONE, "Bundle 0"),
    PORT(0, 3, "TDMA_BUNDLE_1_TRISC", "TDMA_BUNDLE_1", SIGNAL_NONE, SIGNAL_NONE, "Bundle 1"),
    OTHER_PORTS(0, 4, 2, "NOC_RING0_OUTGOING", "NoC 0's way out"),
    OTHER_PORTS(0, 6, 2, "NOC_RING0_INCOMING", "NoC 0's way in"),
    OTHER_PORT(1, 1, "EXT_UNPACKER_1", "A further port of the unpackers"),
    OTHER_PORT(1, 2, "EXT_UNPACKER_2", "A further port of the unpackers"),
    OTHER_PORT(1, 3, "EXT_UNPACKER_3", "A further port of the unpackers"),
    OTHER_PORTS(1, 4, 2, "NOC_RING1_OUTGOING", "NoC 1's way out"),
    OTHER_PORTS(1, 6, 2, "NOC_RING1_INCOMING", "NoC 1's way in"),
    {0},
};

/* The model has one packer in the place of Wormhole's four. */
#define PACKER(number)                                                            \
    ONE(TDMA_PACK, "PACKER_DEST_READ_" #number, 11 + (number), SIGNAL_NONE,       \
        "That packer has data to take from Dst"),                                 \
        ONE(TDMA_PACK, "DEST_READ_GRANTED_" #number, 267 + (number), SIGNAL_NONE, \
            "That packer moves data from Dst")

static const struct family wormhole[] = {
    AVAILABLE(XSEARCH, 9, SIGNAL_NONE, "a search"),
    SOURCE_WAITS(3),
    THREAD_WAITS(39),
    ISSUED(CFG, 256, ISSUES(KIND_CFG), "a configuration write"),
    ISSUED(SYNC, 259, ISSUES(KIND_SYNC), "a wait, or an instruction for a semaphore"),
    ISSUED(THCON, 262, SIGNAL_NONE, "an instruction for the scalar unit"),
    ISSUED(XSEARCH, 265, SIGNAL_NONE, "a search"),
    ISSUED(MOVE, 268, SIGNAL_NONE, "an instruction for the mover"),
    ISSUED(FPU, 271, ISSUES(KIND_FPU), "an instruction for the FPU or the SFPU"),
    ISSUED(UNPACK, 274, ISSUES(KIND_UNPACK), "an instruction for an unpacker"),
    ISSUED(PACK, 277, ISSUES(KIND_PACK), "an instruction for the packer"),
    SOURCE_GRANT("SRCA_CLEAR", 283),
    SOURCE_GRANT("SRCB_CLEAR", 286),
    SOURCE_GRANT("SRCA_VALID", 289),
    SOURCE_GRANT("SRCB_VALID", 292),
    WAIT_GRANT("THCON", 295),
    WAIT_GRANT("UNPACK", 296),
    WAIT_GRANT("PACK", 297),
    WAIT_GRANT("MATH", 298),
    WAIT_GRANT("SEM_ZERO", 299),
    WAIT_GRANT("SEM_MAX", 300),
    WAIT_GRANT("MOVE", 301),
    WAIT_GRANT("MMIO", 302),
    WAIT_GRANT("SFPU", 303),
    ONE(TDMA_UNPACK, "INSTRN_1_HF_CYCLE", 258, SIGNAL_NONE,
        "A math instruction of one fidelity phase issues"),
    PACKER(1),
    PACKER(2),
    PACKER(3),
    {"PACKER_BUSY_#", PERF_BANK_TDMA_PACK, 15, 3, 1, 0, SIGNAL_NONE, "That packer works"},
    PORT(0, 1, "UNPACKER_1_ECC_PACK1", "PORT1", SIGNAL_SHARED_PORT_ASKS, SIGNAL_SHARED_PORT_GETS,
         "Unpacker 1 or the packer"),
    PORT(1, 0, "TDMA_PACKER_2", "PORT8", SIGNAL_L1_ASKS + ENGINE_PACK, SIGNAL_L1_GETS + ENGINE_PACK,
         "The packer"),
    {0},
};

static const struct family blackhole[] = {
    SOURCE_WAITS(1),
    THREAD_WAITS(31),
    THREADS("THREAD_INSTRUCTIONS", 256, 8, SIGNAL_ISSUED, "The thread issues an instruction"),
    ONE(INSTRN_THREAD, "ANY_THREAD_STALL", 283, SIGNAL_ANY_STALLED, "Some thread is stalled"),
    PORT(0, 1, "UNIFIED_PACKER", "PORT1", SIGNAL_L1_ASKS + ENGINE_PACK,
         SIGNAL_L1_GETS + ENGINE_PACK, "The packer"),
    PORT(1, 0, "RISC_CORE", "PORT8", SIGNAL_NONE, SIGNAL_NONE, "A core"),
    OTHER_PORTS(2, 0, 8, "NOC_RING2_PORT", "That port"),
    OTHER_PORTS(3, 0, 8, "NOC_RING3_PORT", "That port"),
    OTHER_PORTS(4, 0, 8, "MISC_PORT", "That port"),
    {0},
};

#define SOURCE(chip, revision)                                                                     \
    "tenstorrent/tt-metal at " revision ", `tt_metal/hw/inc/internal/tt-1xx/" chip "/hw_counters." \
    "h`"

static struct chip {
    const char *name;
    const struct family *own;
    struct counter_table table;
} chips[] = {
    {"wormhole", wormhole, {.source = SOURCE("wormhole", "0754e78"), .mux_mask = 1}},
    {"blackhole", blackhole, {.source = SOURCE("blackhole", "06a93fc"), .mux_mask = 7}},
};

static size_t expand(struct counter *out, const struct family *families)
{
    size_t count = 0;

    for (const struct family *family = families; family->name; family++) {
        for (unsigned copy = 0; copy < family->copies; copy++) {
            struct counter *counter = &out[count++];

            *counter = (struct counter){
                .bank = family->bank,
                .event = family->event + copy * family->stride,
                .mux = family->mux,
                .signal = family->signal == SIGNAL_NONE ? SIGNAL_NONE : family->signal + copy,
                .meaning = family->meaning};
            for (size_t i = 0; family->name[i]; i++)
                counter->name[i] =
                    (char)(family->name[i] == '#' ? '0' + (int)copy : family->name[i]);
        }
    }
    return count;
}

static int place_of(const struct counter *counter)
{
    return (int)(counter->bank << 12 | counter->mux << 9 | counter->event);
}

static int by_place(const void *a, const void *b)
{
    return place_of(a) - place_of(b);
}

static void expand_tables(void)
{
    static struct counter counters[COUNT_OF(chips)][MOST_COUNTERS];

    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct counter_table *table = &chips[i].table;

        table->counters = counters[i];
        table->count = expand(counters[i], both_chips);
        table->count += expand(counters[i] + table->count, chips[i].own);
        qsort(counters[i], table->count, sizeof(struct counter), by_place);
    }
}

const struct counter_table *counter_table_of(const struct arch *arch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, expand_tables);
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (strcmp(chips[i].name, arch->name) == 0)
            return &chips[i].table;
    return NULL;
}

const struct counter *counter_find(const struct counter_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->counters[i].name, name) == 0)
            return &table->counters[i];
    return NULL;
}

const struct counter *counter_find_event(const struct counter_table *table, enum perf_bank bank,
                                         unsigned event, unsigned mux)
{
    const struct counter wanted = {.bank = bank, .event = event, .mux = mux};

    return bsearch(&wanted, table->counters, table->count, sizeof wanted, by_place);
}

const char *counter_bank_name(enum perf_bank bank)
{
    static const char *const names[PERF_BANKS] = {"INSTRN_THREAD", "FPU", "TDMA_UNPACK", "L1",
                                                  "TDMA_PACK"};

    return names[bank];
}
