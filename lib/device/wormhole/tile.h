/* The inside of a machine whose programs were built for the chip, for lib/device alone. */
#ifndef DEVICE_WORMHOLE_TILE_H
#define DEVICE_WORMHOLE_TILE_H

#include "device/state.h"
#include "device/wormhole/wormhole.h"

#define TILE_MAILBOXES 0xFFEC0000U
#define TILE_HINT "measure this kernel on a card, or leave it out with -k"

/* Bits of the soft reset register: [SoftReset]. */
enum { RESET_BOOT_CORE = 0x800, RESET_THREAD_CORES = 0x7000, RESET_NOC_CORE = 0x40000 };

/* A core's last load from outside it. When the same load, with the same registers, gives the same
 * value at the same interval twice running, the core is in a loop that only another can end. */
struct poll {
    uint32_t pc, address, value, pushes;
    uint32_t period; /* 0 until it has repeated */
    cycle_t at;
    uint32_t x[RV_DISCARD];
};

enum { BOOT_LOADS = 8, LOADS_IN_FLIGHT = 4 };

/* When each of a core's latest loads from outside it makes room for another. */
struct loads {
    cycle_t room_at[LOADS_IN_FLIGHT];
    unsigned count;
};

struct tile {
    struct wormhole coprocessor;
    struct poll polls[WORMHOLE_THREADS];
    struct loads loads[WORMHOLE_THREADS];

    /* Its only core is the boot core, RISCV B, which pushes to the first thread. That core is idle
     * once it repeats one of the loads that it has made since its last store. */
    bool boots, is_idle;
    uint64_t boot_loads[BOOT_LOADS];
    unsigned boot_load_count;
    uint32_t resets; /* that it has asserted since the card last looked */

    uint8_t words_read[MAX_L1_BYTES / 4 / 8]; /* a bit for each */
};

/* A register that only holds its value, for the cores and for the host. NULL for any other. */
__attribute__((nonnull)) uint32_t *tile_plain_register(struct tile_registers *registers,
                                                       uint32_t address);

#endif
