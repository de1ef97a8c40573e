/* The kinds of noise that verdicts are tried on. docs/reference/verdict-method.md defines them. */
#ifndef SUPPORT_NOISE_H
#define SUPPORT_NOISE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "results/numbers.h"

enum profile {
    PROFILE_EXACT,
    PROFILE_SILICON,
    PROFILE_SHARED_CI,
    PROFILE_NORMAL,
    PROFILE_DRIFT,
    PROFILE_ORDER,
    PROFILE_BURSTS,
    PROFILE_LONG_BURSTS,
    PROFILE_TWO_STATES,
    PROFILE_UNIFORM,
    PROFILE_TICKS,
    PROFILE_BUSY_CPU, /* this and the rest are recorded */
    PROFILE_CALMER_CPU,
    PROFILE_BUSY_WALL,
    PROFILE_CALMER_WALL,
    PROFILE_COUNT
};

extern const char *const profile_names[PROFILE_COUNT];

/* False for a recording that is not there. Call it before threads start. */
bool profile_load(enum profile profile);

struct noise_source {
    enum profile profile;
    uint64_t random;
    struct trait *traits; /* by point */
    size_t runs;
    double level; /* the logarithm of what this run does to every point */
    double slope;
    bool is_disturbed;
};

void noise_start(struct noise_source *out, struct arena *arena, enum profile profile, size_t points,
                 uint64_t seed);
void noise_next_run(struct noise_source *source);
/* What this run gives for a point that really costs `factor` times as much as at first. */
double noise_value(struct noise_source *source, size_t point, double factor);

#endif
