/* Tenstorrent's chips, and the column in which a table may name each row's. */
#ifndef RESULTS_TENSIX_CHIPS_H
#define RESULTS_TENSIX_CHIPS_H

#include "results/table.h"

#define CHIP_NAMES "wormhole, blackhole, quasar"
#define CHIP_COLUMN "arch"
/* The arch of a command that runs on the host alone. */
#define CHIP_NONE "native"

/* A set of chips has a bit for each. This is that of "wormhole", "Wormhole_B0" or
 * "ChipArchitecture.WORMHOLE", and empty for any other text and for NULL. */
unsigned chips_of_label(const char *label);
/* NULL unless the set has just one. */
const char *chips_name(unsigned chips);
/* "wormhole and blackhole". */
const char *chips_list(struct arena *arena, unsigned chips);

static inline bool chips_are_several(unsigned chips)
{
    return chips & (chips - 1);
}

/* Those that its rows name. */
unsigned chips_of_table(const struct table *table);
/* A new table with the rows of these chips. */
struct table *chips_select(const struct table *table, unsigned chips);
/* Names `chip` in each row that has no arch. */
void chips_label(struct table *table, const char *chip);

#endif
