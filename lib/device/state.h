/* The inside of a machine, for the files of lib/device alone. */
#ifndef DEVICE_STATE_H
#define DEVICE_STATE_H

#include "device/coprocessor/coprocessor.h"
#include "device/counters/banks.h"
#include "device/machine.h"
#include "sweeps/firmware/memory_map.h"

enum { MAX_DATA_CACHE_LINES = 4 };

/* Every chip's L1 is a whole number of blocks. */
enum { L1_BLOCK_BYTES = 4096, MAX_L1_BYTES = 1536 * 1024 };

/* Reads of a semaphore that come this close together are a loop that waits for another core. */
enum { LONGEST_SPIN = 24 };

enum core_state {
    CORE_RUNNING,
    CORE_AWAITS_FIFO,
    CORE_AHEAD, /* it has executed pushes early, and the last has not entered the FIFO */
    CORE_AWAITS_DRAIN,
    CORE_AWAITS_MOP,
    CORE_AWAITS_OTHERS,
    CORE_POLLS, /* it reads one word over and over, and sleeps until that may have changed */
    CORE_HALTED
};

struct core {
    unsigned id;
    enum core_state state;
    struct thread *thread;
    const struct program *program;
    cycle_t time; /* of its next instruction, at the earliest; CYCLE_NEVER at a barrier or halted */
    uint32_t pc;  /* always inside the code */
    uint32_t x[RV_REGISTERS];
    cycle_t ready_at[RV_REGISTERS];
    cycle_t settled_at; /* from then on no instruction waits for an operand */
    cycle_t pushed_at;  /* when its last early push issued, had none of them waited */
    uint8_t *local_ram;
    uint32_t local_ram_bytes;
    bool past_barrier; /* it may complete the load at which it waited for the others */
    cycle_t parked_at, barrier_cycles; /* spinning on a semaphore counts as such a wait too */
    cycle_t polled_at;                 /* its last read of a semaphore, or 0 */
    uint64_t retired;                  /* instructions */

    bool strayed; /* its instruction goes to no other in the code, but to `stray_target` */
    uint32_t stray_target;

    /* The instruction cache holds the lines filled last. Each line of the code has the number of
     * the fill that evicts it, or 0 if it was never fetched. */
    uint64_t *evicting_fills;
    uint64_t fills, icache_lines;

    cycle_t last_store_at;
    uint32_t last_store_line;
    uint32_t data_lines[MAX_DATA_CACHE_LINES];
    uint32_t data_fills;

    /* Whether its thread still had work when it wrote each entry of its profiler buffer. */
    bool busy_at_entry[TENSIX_MAP_PROFILER_BYTES / 8];
    uint64_t entries_written; /* in all, which tells the drain how far to read */
};

struct machine {
    const struct arch *arch;
    struct tile *tile; /* NULL unless its programs were built for the chip */
    uint8_t *l1;
    struct core cores[MAX_CORES];
    struct coprocessor coprocessor;
    cycle_t now;
    cycle_t early_until; /* cores may execute pushes early before this cycle */
    cycle_t halted_at;
    cycle_t ended_at; /* the last cycle in which the cores had a turn */
    uint32_t latched_clock_high;
    bool released; /* cores left the barrier in this cycle */
    bool failed;   /* and `err` says why */
    struct error *err;
    struct counter_banks counters;
    bool l1_written[MAX_L1_BYTES / L1_BLOCK_BYTES]; /* the other blocks are still all zeros */
};

/* For a write that stays within a block. */
static inline uint8_t *l1_to_write(struct machine *machine, uint32_t address)
{
    machine->l1_written[address / L1_BLOCK_BYTES] = true;
    return machine->l1 + address;
}

/* When the core can next store to L1. */
static inline cycle_t l1_port_free_at(const struct arch *arch, const struct core *core,
                                      uint32_t address)
{
    return core->last_store_at + (address / L1_WORD_BYTES == core->last_store_line
                                      ? arch->merged_store_interval
                                      : arch->l1_store_interval);
}

/* machine.c */

/* With every core halted, and L1 all zeros. */
struct machine *machine_new_empty(const struct arch *arch);
/* Runs the cycles before `horizon`. Leaves `now` at CYCLE_NEVER when nothing can happen any more.
 */
void machine_run_until(struct machine *machine, cycle_t horizon);

/* core.c */

/* `start` is in the program's code. */
void core_reset(struct core *core, struct machine *machine, unsigned id,
                const struct program *program, uint32_t start, uint32_t local_ram_bytes);
void core_release(struct core *core);
/* Runs the core's instruction of cycle `now`, and goes on towards `horizon` for as long as it
 * touches nothing outside the core, or only pushes: no one could tell that from strict lockstep. */
void core_run(struct core *core, struct machine *machine, cycle_t horizon);
/* The same, in a machine with a tile. */
void core_run_real(struct core *core, struct machine *machine, cycle_t horizon);

/* bus.c: accesses outside local RAM, in cycle `now`, at an aligned address. Each returns false when
 * the access did not happen: the core then waits, or the machine has failed. */

struct loaded {
    uint32_t value, latency;
};

bool bus_load(struct loaded *out, struct machine *machine, struct core *core, uint32_t address,
              uint32_t size);
bool bus_store(struct machine *machine, struct core *core, uint32_t address, uint32_t size,
               uint32_t value);

/* A store's turn at the core's port of L1. False when it must come back later. */
bool bus_take_l1_port(const struct machine *machine, struct core *core, uint32_t address);
/* A read of a semaphore, which may be part of a wait for another core. */
void bus_count_poll(struct core *core, cycle_t now);

/* For a push that lies ahead of `now`. With a full FIFO the core starts to wait at once, which
 * saves it a turn. Returns false. */
bool bus_expect_push(struct core *core);

/* Takes the core out of the running in cycle `now`, as CORE_AWAITS_OTHERS or CORE_HALTED. When it
 * is the last, those at the barrier go on in the next cycle. */
void bus_park(struct machine *machine, struct core *core, enum core_state state);

/* wormhole/bus.c: the same two accesses, for a machine with a tile. */

bool tile_load(struct loaded *out, struct machine *machine, struct core *core, uint32_t address,
               uint32_t size);
bool tile_store(struct machine *machine, struct core *core, uint32_t address, uint32_t size,
                uint32_t value);
/* Each core that polls reads again, in its first turn from cycle `from` on. */
void tile_wake_pollers(struct machine *machine, cycle_t from);

/* diagnose.c: each fails the machine with a report. */

/* `fmt` continues "the math core, in math_main at sweeps/perf_x/kernel.c:12, ". */
void diagnose_core(struct machine *machine, const struct core *core, const char *what,
                   const char *hint, const char *fmt, ...) PRINTF_LIKE(5, 6);
void diagnose_coprocessor_fault(struct machine *machine);
void diagnose_endless_loop(struct machine *machine, cycle_t limit);
/* For a machine in which nothing can happen any more. Does nothing if it ended cleanly. */
void diagnose_standstill(struct machine *machine);
/* "SrcA dvalid". */
const char *diagnose_awaited(enum stall stall);
/* Only appends "waits for SrcA dvalid". `semaphore` counts for a wait on one. */
void diagnose_put_stall(struct buffer *text, const struct coprocessor *cop, enum stall stall,
                        unsigned semaphore);

#endif
