/* Figures that Tenstorrent publishes from cards, and the bundled variant that stands for each. */
#ifndef SUPPORT_PUBLISHED_H
#define SUPPORT_PUBLISHED_H

#include <stddef.h>

struct published {
    const char *name;
    const char *arch, *test;
    const char *variant; /* as -k takes it */
    unsigned loop_factor, tiles;
    double per_tile, init; /* cycles under L1_TO_L1 */
};

extern const struct published published_rows[];
extern const size_t published_count;

/* `row` with the model's figures in place of the card's. */
struct published published_on_model(struct published row);

#endif
