/* The coprocessor's timing: a thread for each core, two unpackers, the FPU, the SFPU, the packer,
 * and the handshakes between them. It moves no data, only its lineage. Each thread issues at most
 * one instruction a cycle, in order. */
#ifndef DEVICE_COPROCESSOR_COPROCESSOR_H
#define DEVICE_COPROCESSOR_COPROCESSOR_H

#include <stdbool.h>
#include <stdint.h>

#include "device/arch.h"
#include "device/coprocessor/frontend.h"
#include "device/coprocessor/lineage.h"
#include "results/tensix/stalls.h"
#include "sweeps/firmware/tensix_isa.h"

enum { SEMAPHORES = 8, CONFIG_REGISTERS = TENSIX_CFG_SFPU_WAIT_MASK + 1, DST_SECTIONS = 2 };

/* The users of Dst, in the order of their TENSIX_UNIT_* bits and of their wait masks. */
enum client { CLIENT_UNPACK, CLIENT_MATH, CLIENT_PACK, CLIENT_SFPU, CLIENTS };

/* An unpacker has the number of the source that it fills. */
enum engine_id { ENGINE_UNPACK_A, ENGINE_UNPACK_B, ENGINE_PACK, ENGINES };

/* Sets of them. */
enum {
    WAITS_FOR_FREE_BANK = 1 << STALL_SRC_A_FREE | 1 << STALL_SRC_B_FREE,
    WAITS_FOR_VALID_BANK = 1 << STALL_SRC_A_VALID | 1 << STALL_SRC_B_VALID,
    WAITS_FOR_DST = 1 << STALL_DST_FREE | 1 << STALL_DST_VALID,
    WAITS_FOR_SEMAPHORE = 1 << STALL_SEMAPHORE_EMPTY | 1 << STALL_SEMAPHORE_FULL,
};

struct thread {
    unsigned id;
    enum stall stall;
    bool room_awaited, drain_awaited; /* by its core, which must then be told */
    cycle_t due;                      /* before then it has nothing to do */
    cycle_t issue_at;                 /* its next instruction, at the earliest */
    cycle_t results_at;               /* when its finished instructions have all taken effect */
    unsigned transfers;               /* that it started and that still run */
    struct frontend frontend;
};

/* SrcA or SrcB. A valid bank belongs to the FPU and any other to the unpacker. */
struct source {
    struct bank {
        bool valid, mocked;
        cycle_t owned_at; /* when its owner may first use it */
    } banks[SOURCE_BANKS];
    uint64_t sets, clears; /* of dvalid; their parity is the bank that each side is at */
    bool used;             /* the FPU has read the bank that it is at */
};

/* An unpacker or the packer. */
struct engine {
    bool active, set_valid;
    bool has_shared_port; /* false for a PACR of Wormhole's own that leaves out packer 1 */
    unsigned thread;
    uint32_t port_words;
    uint32_t words_left; /* before the cycle `moves_at` */
    cycle_t moves_at;    /* at first, the end of set-up */
    cycle_t last_cycle;  /* at the earliest: by the rate of datums, or with L1 to itself */
    cycle_t results_at;
};

struct semaphore {
    uint32_t value, max, initial;
};

struct sfpu {
    cycle_t ready_at[SFPU_REGISTERS];
    cycle_t issue_at, results_at;
    uint32_t position; /* a vector of Dst */
};

struct coprocessor;

/* Tries to issue `word`, the thread's next instruction, in cycle `now`. Returns false when it is
 * held, having changed only the thread's `stall` and `issue_at`. One that is wrong issues, and
 * leaves a fault. */
typedef bool attempt_fn(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now);

struct coprocessor {
    const struct arch *arch;
    struct source sources[SOURCES];
    struct engine engines[ENGINES];
    struct semaphore semaphores[SEMAPHORES];
    struct sfpu sfpu;
    uint32_t config[CONFIG_REGISTERS];
    uint32_t addresses[ENGINES]; /* in bytes, since an MX face is not a whole number of words */
    uint64_t sections_done[CLIENTS];
    bool pack_mask_written;
    unsigned forbidden; /* enum activity */
    struct burst burst; /* FPU instructions that the lineage has not yet seen */
    cycle_t unpack_issue_at, fpu_issue_at, sync_issue_at, fpu_results_at;
    bool contends[1 << ENGINES]; /* by the set of engines that are active */
    bool contended;              /* the active engines could ask for more than L1 gives */
    cycle_t engines_due;         /* before then no transfer ends */
    cycle_t due;                 /* before then nothing at all happens */
    bool news;                   /* a core that waits may now be able to go on */
    struct thread threads[MAX_CORES];
    attempt_fn *attempts[256]; /* by opcode */
    struct wormhole *wormhole; /* NULL when the words are in the bundled firmware's encoding */

    struct {
        const char *problem; /* NULL until an instruction cannot be carried out */
        unsigned forbidden;  /* the activity, when that is the problem */
        unsigned thread;
        struct pushed instruction; /* at the address that recorded it, if one did */
    } fault;

    struct lineage lineage;
};

/* For one that is all zeros. */
void coprocessor_reset(struct coprocessor *cop, const struct arch *arch);
/* Before it runs. An instruction with one of these enum activity is then a fault. */
void coprocessor_forbid(struct coprocessor *cop, unsigned activities);

/* Has the thread look at its front end, which its core has changed. */
static inline void coprocessor_notify(struct coprocessor *cop, struct thread *thread)
{
    thread->due = cop->due = 0;
}

/* Runs the cycles from `now`, at least one and none from `until` on. Stops early on news for a
 * core, on a fault and when idle. Returns the first cycle that it did not run. */
cycle_t coprocessor_run(struct coprocessor *cop, cycle_t now, cycle_t until);
/* The same, for one with `wormhole`. */
cycle_t coprocessor_run_real(struct coprocessor *cop, cycle_t now, cycle_t until);

/* Brings the lineage up to date. */
static inline void coprocessor_end_burst(struct coprocessor *cop)
{
    if (cop->burst.steps > 0)
        lineage_compute(&cop->lineage, &cop->burst);
    cop->burst.steps = 0;
}

/* Nothing will change until the next push. */
static inline bool coprocessor_idle(const struct coprocessor *cop)
{
    return cop->due == CYCLE_NEVER;
}

/* When all that was pushed will have finished, or CYCLE_NEVER while that is not yet known. */
static inline cycle_t thread_drained_at(const struct thread *thread)
{
    return frontend_empty(&thread->frontend) && thread->transfers == 0 ? thread->results_at
                                                                       : CYCLE_NEVER;
}

/* The semaphore that a SEM* instruction names. */
static inline uint32_t instruction_semaphore(uint32_t word)
{
    return word % SEMAPHORES;
}

#endif
