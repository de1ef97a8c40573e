#include "support/noise.h"

#include <math.h>
#include <stdlib.h>

#include "base/fs.h"

const char *const profile_names[PROFILE_COUNT] = {
    "exact", "silicon",       "shared CI",       "normal",         "drift",
    "order", "bursts",        "long bursts",     "two states",     "uniform",
    "ticks", "busy CPU time", "calmer CPU time", "busy wall time", "calmer wall time"};

static const double DRIFT_DEVIATION = 0.02;
static const double DRIFT_MEMORY = 0.95;

/* How one point behaves. */
struct trait {
    double cycles;
    double jitter;       /* the most cycles that a run adds */
    double other_chance; /* of landing in its other state */
    double other_factor;
    size_t offset; /* where it starts in a recording */
};

static struct arena recordings_arena;
static struct numbers recordings[PROFILE_COUNT];

bool profile_load(enum profile profile)
{
    if (profile < PROFILE_BUSY_CPU || recordings[profile].count)
        return true;
    const bool is_busy = profile == PROFILE_BUSY_CPU || profile == PROFILE_BUSY_WALL;
    struct buffer text = {0};
    struct strlist cells = {0};
    struct error err;
    if (fs_read(&text,
                is_busy ? SOURCE_DIR "/../shared/data/ci-noise/busy.csv"
                        : SOURCE_DIR "/../shared/data/ci-noise/calmer.csv",
                &err) < 0)
        return false;
    strlist_split(&cells, &recordings_arena, buffer_finish(&text, &recordings_arena), ",\n");
    /* Each line is a wall time and a CPU time, below a heading. */
    for (size_t i = profile >= PROFILE_BUSY_WALL ? 2 : 3; i < cells.count; i += 2)
        *ARENA_PUSH(&recordings_arena, recordings[profile].items, recordings[profile].count) =
            strtod(cells.items[i], NULL);
    return true;
}

/* SplitMix64, so that a seed means the same on every host. Never 0 or 1. */
static double uniform(struct noise_source *source, double low, double high)
{
    uint64_t bits = source->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return low + (high - low) * ((double)((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
}

static bool chance(struct noise_source *source, double probability)
{
    return uniform(source, 0, 1) < probability;
}

static double log_uniform(struct noise_source *source, double low, double high)
{
    return exp(uniform(source, log(low), log(high)));
}

static double normal(struct noise_source *source, double deviation)
{
    const double radius = sqrt(-2 * log(uniform(source, 0, 1)));
    return deviation * radius * cos(uniform(source, 0, 2 * M_PI));
}

static struct trait draw_trait(struct noise_source *source)
{
    const bool small = chance(source, 1.0 / 3);
    struct trait trait = {
        .cycles = round(small ? uniform(source, 350, 530) : log_uniform(source, 10e3, 220e3))};
    if (source->profile != PROFILE_SILICON)
        return trait;
    if (chance(source, 0.5))
        trait.jitter = fmin(27, -(small ? 4.5 : 10) * log(uniform(source, 0, 1)));
    if (!small && chance(source, 0.045)) {
        trait.other_chance =
            chance(source, 1.0 / 3) ? uniform(source, 0.2, 0.5) : uniform(source, 0.02, 0.12);
        const double distance = log_uniform(source, 0.02, 0.24);
        trait.other_factor = chance(source, 0.5) ? 1 + distance : 1 - distance;
    }
    return trait;
}

void noise_start(struct noise_source *out, struct arena *arena, enum profile profile, size_t points,
                 uint64_t seed)
{
    *out = (struct noise_source){.profile = profile,
                                 .random = seed,
                                 .traits = arena_alloc(arena, points, sizeof *out->traits)};
    for (size_t i = 0; i < points; i++) {
        out->traits[i] = draw_trait(out);
        if (profile >= PROFILE_BUSY_CPU)
            out->traits[i].offset = (size_t)uniform(out, 0, (double)recordings[profile].count);
    }
    out->level = normal(out, DRIFT_DEVIATION);
    out->is_disturbed = chance(out, profile == PROFILE_ORDER ? 0.5 : 0.25);
    out->slope = (chance(out, 0.5) ? 1 : -1) * uniform(out, 0.015, 0.02);
}

void noise_next_run(struct noise_source *source)
{
    source->runs++;
    switch (source->profile) {
    case PROFILE_SHARED_CI:
        source->level = DRIFT_MEMORY * source->level +
                        normal(source, DRIFT_DEVIATION * sqrt(1 - pow(DRIFT_MEMORY, 2)));
        break;
    case PROFILE_DRIFT:
        source->level += source->slope;
        break;
    case PROFILE_ORDER:
        source->is_disturbed = !source->is_disturbed;
        source->level = source->is_disturbed ? log(1.1) : 0;
        break;
    case PROFILE_BURSTS:
        source->level = chance(source, 0.2) ? log(uniform(source, 1.15, 1.45)) : 0;
        break;
    case PROFILE_LONG_BURSTS:
        source->is_disturbed ^= chance(source, source->is_disturbed ? 0.25 : 0.08);
        source->level = source->is_disturbed ? log(1.3) : 0;
        break;
    default:
        source->level = 0;
    }
}

double noise_value(struct noise_source *source, size_t point, double factor)
{
    const struct trait *trait = &source->traits[point];
    const struct numbers recording = recordings[source->profile];
    double value = trait->cycles * factor;
    switch (source->profile) {
    case PROFILE_EXACT:
        return value;
    case PROFILE_SILICON:
        if (chance(source, trait->other_chance))
            value *= trait->other_factor;
        return value + uniform(source, 0, trait->jitter);
    case PROFILE_SHARED_CI:
        value *= exp(source->level + normal(source, 0.03));
        return chance(source, 0.05) ? value * uniform(source, 1.1, 1.5) : value;
    case PROFILE_TWO_STATES:
        return chance(source, 0.5) ? value * 1.3 : value;
    case PROFILE_UNIFORM:
        return value * uniform(source, 0.8, 1.2);
    case PROFILE_TICKS:
        return 10 * floor(10.5 * factor + uniform(source, 0, 1));
    default:
        return recording.count
                   ? factor * recording.items[(trait->offset + source->runs) % recording.count]
                   : value * exp(source->level + normal(source, 0.03));
    }
}
