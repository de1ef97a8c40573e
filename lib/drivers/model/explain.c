#include "drivers/model/count.h"

int model_explain(struct reason *out, struct arena *arena, const struct job *job,
                  struct driver_side *const sides[SIDE_COUNT],
                  struct table *const points[SIDE_COUNT], double by, struct error *err)
{
    struct stage_counts stages[SIDE_COUNT][STAGES];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const int rc = model_count_stages(stages[side], job, sides[side], points[side], err);
        if (rc < 0)
            return rc;
    }
    *out = stages_explain(arena, stages[SIDE_BASELINE], stages[SIDE_CURRENT], points[SIDE_CURRENT],
                          by);
    return 0;
}
