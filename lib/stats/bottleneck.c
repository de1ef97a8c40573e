#include "stats/bottleneck.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The largest isolate of a row, or NaN when it lacks one. */
static double largest_isolate(const struct bottlenecks *found, size_t row, uint32_t except)
{
    double largest = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        const double value = found->stages[i].measure->values[row];
        if (isnan(value))
            return NAN;
        if (i != except && value > largest)
            largest = value;
    }
    return largest;
}

static void assign_row(struct bottlenecks *found, size_t row, double largest)
{
    const size_t fidelity = found->fidelity ? found->fidelity->level_of[row] : 0;
    found->complete++;
    found->complete_by_fidelity[fidelity]++;
    for (uint32_t i = 0; i < found->count; i++) {
        struct stage *stage = &found->stages[i];
        const double value = stage->measure->values[row];
        if (value == largest && spread_ratio(value, largest_isolate(found, row, i)) > 1) {
            found->stage_of[row] = i;
            stage->rows++;
            stage->by_fidelity[fidelity]++;
        } else {
            stage->near += value >= largest * (1 - BOTTLENECK_NEAR);
        }
    }
    found->tied += found->stage_of[row] == STUDY_NONE;
}

struct bottlenecks bottlenecks_find(const struct study *study)
{
    struct arena *arena = study->arena;
    struct bottlenecks found = {.fidelity = study_role(study, ROLE_FIDELITY),
                                .stage_of = arena_alloc(arena, study->rows, sizeof(uint32_t))};
    const size_t fidelities = found.fidelity ? found.fidelity->level_count : 1;
    found.complete_by_fidelity = arena_alloc(arena, fidelities, sizeof(size_t));
    for (size_t i = 0; i < study->measure_count; i++) {
        const struct measure *measure = &study->measures[i];
        if (measure->kind == MEASURE_STAGE && measure->missing + measure->unusable < study->rows)
            *ARENA_PUSH(arena, found.stages, found.count) = (struct stage){
                .measure = measure, .by_fidelity = arena_alloc(arena, fidelities, sizeof(size_t))};
    }

    const struct measure *whole = study_measure(study, "L1_TO_L1");
    double *ratios = heap_alloc(study->rows, sizeof *ratios);
    for (size_t row = 0; row < study->rows; row++) {
        const double largest = found.count > 1 ? largest_isolate(&found, row, STUDY_NONE) : NAN;
        found.stage_of[row] = STUDY_NONE;
        ratios[row] = whole && whole->values ? spread_ratio(whole->values[row], largest) : NAN;
        if (!isnan(largest))
            assign_row(&found, row, largest);
    }
    found.residual = spread_of(ratios, study->rows);
    for (uint32_t i = 0; i < found.count; i++) {
        size_t count = 0;
        for (size_t row = 0; row < study->rows; row++)
            if (found.stage_of[row] == i)
                ratios[count++] = spread_ratio(found.stages[i].measure->values[row],
                                               largest_isolate(&found, row, i));
        found.stages[i].lead = spread_of(ratios, count);
    }
    free(ratios);
    return found;
}

const struct stage *bottlenecks_leader(const struct bottlenecks *bottlenecks)
{
    const struct stage *leader = NULL;
    for (size_t i = 0; i < bottlenecks->count; i++)
        if (bottlenecks->stages[i].rows > (leader ? leader->rows : 0))
            leader = &bottlenecks->stages[i];
    return leader;
}

static struct congestion congestion_of(const struct study *study, const struct measure *measure)
{
    struct congestion found = {.measure = measure};
    const char *open = strchr(measure->metric->name, '[');
    if (open)
        found.isolate = study_measure(study, arena_printf(study->arena, "%.*s_ISOLATE",
                                                          (int)strcspn(open + 1, "]"), open + 1));
    const size_t rows = found.isolate && found.isolate->values ? study->rows : 0;
    double *values = heap_alloc(study->rows, sizeof *values);
    for (size_t row = 0; row < rows; row++)
        values[row] = spread_ratio(measure->values[row], found.isolate->values[row]);
    found.ratios = spread_of_ratios(values, rows);
    for (size_t row = 0; row < rows; row++)
        values[row] = measure->values[row] - found.isolate->values[row];
    found.added = spread_of(values, rows);
    free(values);
    return found;
}

size_t congestion_find(struct congestion **out, const struct study *study)
{
    size_t count = 0;
    *out = NULL;
    for (size_t i = 0; i < study->measure_count; i++)
        if (study->measures[i].kind == MEASURE_CONGESTION)
            *ARENA_PUSH(study->arena, *out, count) = congestion_of(study, &study->measures[i]);
    return count;
}
