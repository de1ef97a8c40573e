/* One Wormhole tile as a host sees it: L1, a few registers, and cores that it loads and lets go.
 *
 * The boot core runs its own firmware, whatever that agrees with the host, until it has nothing to
 * do. When that or the host lets the other three cores go, they run to their end as a launch: on a
 * machine of their own, from cycle 0, with the registers that the boot core left. So a kernel's
 * cycles depend neither on the host's timing nor on the kernels before it. */
#ifndef DEVICE_WORMHOLE_CARD_H
#define DEVICE_WORMHOLE_CARD_H

#include "device/machine.h"

/* Raise this with any change that can move a number of a kernel that was built for the chip. */
enum { CARD_VERSION = 2 };

/* The boot core follows those of enum core_id. */
enum { LAUNCH_CORES = 3, CARD_BOOT_CORE = LAUNCH_CORES, CARD_CORES };

#define CARD_SOFT_RESET 0xFFB121B0U

/* Below the end of L1, `place` is an address. Above it, it is the card's own name of a register. */
struct launch_word {
    uint32_t place, value;
};

/* All that a launch's cycles depend on. */
struct launch {
    struct program *programs[LAUNCH_CORES];
    struct launch_word *words; /* those that it read, unless they were 0 */
    size_t word_count;
};

/* A machine that repeats the launch. It borrows the programs. */
struct machine *launch_machine(const struct launch *launch);

struct card_options {
    struct machine_limits limits; /* of each launch */
    /* Hears of each launch that ended well, unless NULL. A failure is the card's. */
    int (*launched)(void *context, const struct launch *launch, struct error *err);
    void *context;
};

struct card;

/* With every core held in reset. */
struct card *card_new(const struct card_options *options);
void card_free(struct card *card);

/* Puts a core's program into L1, and sets `entry` to its first address. */
int card_load(uint32_t *entry, struct card *card, unsigned core, const void *elf, size_t size,
              struct error *err);
int card_write(struct card *card, uint32_t address, const void *bytes, size_t size,
               struct error *err);
/* First lets the cores run for as long as they have anything to do. ERR_RUN and a diagnosis when
 * they fail. The card then goes on as one whose kernel hangs. */
int card_read(void *out, struct card *card, uint32_t address, size_t size, struct error *err);

#endif
