/* Wormhole's own instruction set, for kernels that were built for the chip. Its instructions drive
 * the same threads, sources, engines and semaphores as the bundled firmware's. This adds the
 * registers and the parts of the front end that only they use. No tile data is computed, so a
 * register that only selects data is stored and never read.
 *
 * A comment such as [Dst] names a page of tenstorrent/tt-isa-documentation, below
 * WormholeB0/TensixTile/, at revision 3930471. */
#ifndef DEVICE_WORMHOLE_WORMHOLE_H
#define DEVICE_WORMHOLE_WORMHOLE_H

#include "device/coprocessor/coprocessor.h"

enum { WORMHOLE_THREADS = 3, GPRS = 64, MUTEXES = 8, REPLAY_SLOTS = 32, DST_BLOCKS = 128 };
enum { CONFIG_BANKS = 2, CONFIG_WORDS = 188, THREAD_CONFIG_WORDS = 57 };
enum { EXPANDED_SLOTS = 8, GATE_SLOTS = 2 }; /* the FIFOs before and after the replay expander */
enum { MAILBOX_CORES = 4, MAILBOX_SLOTS = 4, HOST_SIGNALS = 8, COUNTER_WORDS = 0x220 / 4 };

/* Words of [BackendConfiguration]. The second unpacker's are CONFIG_UNPACKER_STEP further on. */
enum config_word {
    CONFIG_PREDICTORS = 2,
    CONFIG_STATE_RESET = 4,
    CONFIG_DST_BASE = 6,
    CONFIG_PACK_XY_STRIDES = 8,
    CONFIG_PACK_ZW_STRIDES = 9,
    CONFIG_PACK_BASE = 12,
    CONFIG_PACK_READ = 14,
    CONFIG_THCON = 52,
    CONFIG_TILE_DESCRIPTOR = 52,
    CONFIG_PACK_FORMATS = 58,
    CONFIG_UNPACK_MODES = 60,
    CONFIG_UNPACK_CONTEXTS = 61,
    CONFIG_UNPACK_FORMATS = 80,
    CONFIG_GLOBAL = 152, /* from here on the banks are one */
    CONFIG_PACK_DST_ROWS = 152,
    CONFIG_ICACHE_INVALIDATE = 157,
    CONFIG_RESET_PCS = 158,
    CONFIG_RESET_PC_OVERRIDE = 161,
    CONFIG_PREFETCH = 186,
    CONFIG_UNPACKER_STEP = 40,
    CONFIG_PACKER_STEP = 28,
};

enum thread_config_word {
    THREAD_CONFIG_BANK = 0,
    THREAD_CONFIG_DST_OFFSET = 1,
    THREAD_CONFIG_MODE_BASE = 2,
    THREAD_CONFIG_KEEP_DVALID = 5,
    THREAD_CONFIG_DST_MODES = 23,
    THREAD_CONFIG_PACK_MODES = 31,
    THREAD_CONFIG_CONTEXTS = 39,
    THREAD_CONFIG_BIAS_MODES = 48,
};

enum axis { AXIS_X, AXIS_Y, AXIS_Z, AXIS_W, AXES };

/* A counter, and the value that a carriage return starts from. */
struct address_counter {
    uint32_t value, line_start;
};

/* [ADCs], of one engine. */
struct address_counters {
    struct address_counter channels[2][AXES];
};

struct thread_registers {
    uint32_t config[THREAD_CONFIG_WORDS];
    uint32_t gprs[GPRS];
    struct address_counters counters[ENGINES];
    uint32_t contexts[SOURCES]; /* the unpackers' context counters */
    struct address_counter dst; /* of [RWCs], only these two can cost a cycle */
    uint32_t upper_modes;
};

/* All that boot firmware can leave for a kernel, besides L1 and the semaphores. Only words. */
struct tile_registers {
    uint32_t config[CONFIG_BANKS][CONFIG_WORDS];
    struct thread_registers threads[WORMHOLE_THREADS];
    uint32_t soft_reset, debug_features;
    uint32_t host_signals[HOST_SIGNALS]; /* a scratch register of each of the first NoC streams */
    uint32_t counters[COUNTER_WORDS];    /* from TENSIX_MAP_DEBUG on, of banks that stay stopped */
};

/* An instruction behind the MOP expander. */
struct expanded {
    struct pushed pushed;
    uint32_t recorded_at; /* the address that pushed it into the replay buffer, or 0 */
};

struct expanders {
    uint32_t mask_high, mop_count;
    struct pushed waiting[EXPANDED_SLOTS];
    uint32_t taken, count; /* of `waiting`, which is a ring */

    struct pushed buffer[REPLAY_SLOTS];
    uint32_t slot, to_record, to_play;
    uint32_t played_by; /* the address that pushed the REPLAY */
    bool executes;      /* what it records */

    uint32_t recorded_at[QUEUE_SLOTS]; /* beside the front end's queue */
};

/* [STALLWAIT] and [SEMWAIT]: the last of them holds back some kinds of instruction. */
struct gate {
    struct expanded wait;
    uint32_t blocks, conditions, semaphores, semaphore_conditions;
    bool latched;
    bool holds; /* the thread's next instruction */
    enum stall stall;
    unsigned semaphore; /* that it stalls on */
    cycle_t until;      /* while latched, its next look; then, when it opens */
};

struct wormhole_thread {
    struct gate gate;
    struct expanders expanders;
    cycle_t fpu_done_at, sfpu_done_at;
};

/* Sets of stalls. An unpacker and its banks wait for each other. A new transfer ends no stall. */
enum {
    STIRS_SOURCES = 1 << STALL_UNPACKER | WAITS_FOR_FREE_BANK | WAITS_FOR_VALID_BANK,
    STIRS_ENGINES = 1 << STALL_NONE,
};

/* The bank that a transfer waits for. */
enum bank_wanted { WANTS_NO_BANK, WANTS_OWN_BANK, WANTS_FPU_BANK };

/* A transfer that an engine has accepted and not yet begun. */
struct accepted {
    bool present, set_valid, to_dst, has_shared_port;
    enum bank_wanted bank;
    unsigned thread;
    struct expanded instruction;
    uint32_t words, port_words, cycles;
    cycle_t ready_at;
};

/* The instructions that may follow a move between the FPU's registers at once. */
enum fpu_family { FAMILY_NONE, FAMILY_TO_SRC_A, FAMILY_TO_SRC_B };

struct mailbox {
    uint32_t values[MAILBOX_SLOTS];
    unsigned count;
};

struct wormhole {
    unsigned stirred; /* the set of stalls that a change in this cycle may have ended */
    bool signalled;   /* a semaphore changed, which a core may be polling */
    struct wormhole_thread threads[WORMHOLE_THREADS];
    struct accepted accepted[ENGINES];
    bool unpacks_to_dst;    /* unpacker 0's last transfer */
    uint32_t packers;       /* the mask of the last PACR */
    uint32_t checked;       /* those, and a bit for their bank, until the configuration changes */
    uint32_t pack_buffered; /* sixteenths of a byte in each packer, short of a word */

    cycle_t scalar_free_at, config_free_at, config_write_at, sfpu_free_at;
    cycle_t semaphores_changed_at[SEMAPHORES];
    unsigned mutex_holders[MUTEXES]; /* 1 + the thread, or 0 */

    cycle_t dst_readable_at[DST_BLOCKS], dst_readers_at, dst_settled_at;
    enum fpu_family family;
    cycle_t other_families_at;

    struct tile_registers registers;
    struct mailbox mailboxes[MAILBOX_CORES][MAILBOX_CORES]; /* from, to */
};

/* Turns a coprocessor that was just reset to this instruction set. `state` is all zeros. */
void wormhole_attach(struct coprocessor *cop, struct wormhole *state);

/* gate.c: looks whether the conditions of a latched wait are met. */
void gate_look(struct coprocessor *cop, struct thread *thread, cycle_t now);

/* transfer.c: at the end of a cycle that stirred something, begins the transfers that can begin and
 * has the threads that wait for such a change look again. `ended` is from engines_step. */
void wormhole_settle(struct coprocessor *cop, unsigned ended, cycle_t now);
/* Why an engine is not free: it works, or its next transfer waits for a bank. */
enum stall wormhole_engine_stall(const struct coprocessor *cop, enum engine_id id);

/* sync.c: as SEMPOST or SEMGET. */
void wormhole_step_semaphore(struct coprocessor *cop, unsigned index, bool takes, cycle_t now);

/* config.c: returns NULL, or what the model lacks for that value. */
const char *wormhole_write_config(struct wormhole *state, unsigned bank, uint32_t index,
                                  uint32_t value);

/* The thread's next instruction. */
static inline struct expanded wormhole_next(const struct coprocessor *cop,
                                            const struct thread *thread)
{
    const struct expanders *expanders = &cop->wormhole->threads[thread->id].expanders;

    return (struct expanded){frontend_next(&thread->frontend),
                             expanders->recorded_at[thread->frontend.issued % QUEUE_SLOTS]};
}

/* Where its word stands in the source. */
static inline uint32_t expanded_source(struct expanded instruction)
{
    return instruction.recorded_at ? instruction.recorded_at : instruction.pushed.pc;
}

#endif
