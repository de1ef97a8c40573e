/* Cycles per tile. A raw report's TILE_LOOP rows hold the total of loop_factor x tile_cnt tiles;
 * those of a .post.csv hold that total divided by their number. */
#ifndef RESULTS_TENSIX_PER_TILE_H
#define RESULTS_TENSIX_PER_TILE_H

#include "results/table.h"

#define TILE_LOOP "TILE_LOOP"

/* loop_factor x tile_cnt of a TILE_LOOP row, and 1 for any other row. As in the LLK harness, a
 * factor that the row lacks counts as 1; so does one that is not a positive number. */
double per_tile_count(const struct table *table, size_t row);

/* A new table of the values as a .post.csv has them, whichever kind this one is. Only cycles are
 * divided. */
struct table *per_tile_table(const struct table *table);

#endif
