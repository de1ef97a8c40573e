#include "drivers/stages.h"

#include <math.h>

#include "results/tensix/per_tile.h"

struct slowdown {
    double cycles; /* by how many the point is slower */
    double tiles;  /* in its zone; 1 for totals */
    const struct stage_counts *stages[SIDE_COUNT];
};

static const char *const stage_names[STAGES] = {"unpack", "math", "pack"};

/* Of the slowdown: less than this in a stage, or in a cause within it, is not worth naming. */
static const double least_share = 0.2;

static const struct {
    const char *what;
    unsigned owner; /* the stage for which this wait is its own work, or STAGES for none */
} waits[STALLS] = {
    [STALL_SRC_A_FREE] = {"a free bank of SrcA", STAGES},
    [STALL_SRC_B_FREE] = {"a free bank of SrcB", STAGES},
    [STALL_SRC_A_VALID] = {"SrcA", STAGES},
    [STALL_SRC_B_VALID] = {"SrcB", STAGES},
    [STALL_UNPACKER] = {"an unpacker", STAGE_UNPACK},
    [STALL_FPU] = {"the FPU", STAGE_MATH},
    [STALL_SFPU] = {"the SFPU", STAGE_MATH},
    [STALL_PACKER] = {"the packer", STAGE_PACK},
    [STALL_DST_FREE] = {"a free section of Dst", STAGES},
    [STALL_DST_VALID] = {"data in Dst", STAGES},
    [STALL_SEMAPHORE_EMPTY] = {"a semaphore", STAGES},
    [STALL_SEMAPHORE_FULL] = {"room in a semaphore", STAGES},
};

static bool is_for_another(unsigned stall, unsigned stage)
{
    return waits[stall].what && waits[stall].owner != stage;
}

static double own_time(const struct stage_counts *counts, unsigned stage)
{
    double cycles = counts->cycles - counts->barrier;
    for (unsigned stall = 0; stall < STALLS; stall++)
        cycles -= is_for_another(stall, stage) ? counts->waits[stall] : 0;
    return cycles;
}

static double own_growth(const struct slowdown *slowdown, unsigned stage)
{
    return own_time(&slowdown->stages[SIDE_CURRENT][stage], stage) -
           own_time(&slowdown->stages[SIDE_BASELINE][stage], stage);
}

/* "40 more instructions a tile". */
static const char *more(struct arena *arena, const struct slowdown *slowdown, double total,
                        const char *noun)
{
    const double each = total / slowdown->tiles;
    const double scale = each >= 10 ? 1 : each >= 0.1 ? 10 : 1000;
    const double shown = round(each * scale) / scale;
    return arena_printf(arena, "%.10g more %s%s%s", shown, noun, shown == 1 ? "" : "s",
                        slowdown->tiles > 1 ? " a tile" : "");
}

static const char *causes_in(struct arena *arena, const struct slowdown *slowdown, unsigned stage)
{
    const struct stage_counts *before = &slowdown->stages[SIDE_BASELINE][stage];
    const struct stage_counts *after = &slowdown->stages[SIDE_CURRENT][stage];
    const double least = least_share * fmin(slowdown->cycles, own_growth(slowdown, stage));
    const double retired = after->retired - before->retired;
    const double issued = after->issued - before->issued;
    struct strlist causes = {0};
    if (retired >= least)
        strlist_pushf(&causes, arena, "retires %s", more(arena, slowdown, retired, "instruction"));
    if (issued >= least)
        strlist_pushf(&causes, arena, "issues %s",
                      more(arena, slowdown, issued, "coprocessor instruction"));
    for (unsigned stall = 0; stall < STALLS; stall++) {
        const double longer = after->waits[stall] - before->waits[stall];
        if (waits[stall].what && waits[stall].owner == stage && longer >= least)
            strlist_pushf(&causes, arena, "waits %s for %s", more(arena, slowdown, longer, "cycle"),
                          waits[stall].what);
    }
    if (!causes.count)
        strlist_pushf(&causes, arena, "takes %s%s",
                      more(arena, slowdown, own_growth(slowdown, stage), "cycle"),
                      !isnan(retired)  ? " over about as many instructions"
                      : !isnan(issued) ? " over about as many coprocessor instructions"
                                       : "");
    return arena_printf(arena, "%s %s", stage_names[stage], strlist_join(&causes, arena, ", "));
}

static double percent_waiting(const struct stage_counts *counts, unsigned stall)
{
    return counts->cycles > 0 ? round(100 * counts->waits[stall] / counts->cycles) : 0;
}

/* The wait for another stage whose share has grown most, or "". */
static const char *worst_wait(struct arena *arena, const struct slowdown *slowdown,
                              unsigned culprit)
{
    const char *text = "";
    double most = 1; /* a single point may be rounding */
    for (unsigned stage = 0; stage < STAGES; stage++) {
        for (unsigned stall = 0; stage != culprit && stall < STALLS; stall++) {
            const double before = percent_waiting(&slowdown->stages[SIDE_BASELINE][stage], stall);
            const double after = percent_waiting(&slowdown->stages[SIDE_CURRENT][stage], stall);
            if (!is_for_another(stall, stage) || after - before <= most)
                continue;
            most = after - before;
            text = arena_printf(arena, "; %s waits for %s %.0f%% of the time, was %.0f%%",
                                stage_names[stage], waits[stall].what, after, before);
        }
    }
    return text;
}

/* Among the stages that are timed, or among the others. STAGES when none has grown enough. */
static unsigned most_grown(const struct slowdown *slowdown, bool timed)
{
    unsigned found = STAGES;
    double most = least_share * slowdown->cycles;
    for (unsigned stage = 0; stage < STAGES; stage++) {
        if (slowdown->stages[SIDE_CURRENT][stage].timed != timed ||
            own_growth(slowdown, stage) < most)
            continue;
        most = own_growth(slowdown, stage);
        found = stage;
    }
    return found;
}

struct reason stages_explain(struct arena *arena, const struct stage_counts before[static STAGES],
                             const struct stage_counts after[static STAGES],
                             const struct table *point, double by)
{
    const bool has_tiles = table_find_column(point, "tile_cnt") != TABLE_NONE;
    const struct slowdown slowdown = {
        by, has_tiles ? per_tile_count(point, 0) : 1, {before, after}};
    const unsigned timed = most_grown(&slowdown, true);
    const unsigned culprit = timed < STAGES ? timed : most_grown(&slowdown, false);
    const char *cause = culprit < STAGES
                            ? causes_in(arena, &slowdown, culprit)
                            : "no stage takes much longer by itself, but they overlap less";
    return (struct reason){
        .stage = culprit < STAGES ? stage_names[culprit] : "",
        .text = arena_printf(arena, "%s%s", cause, worst_wait(arena, &slowdown, culprit))};
}
