#include "jobs/impact/analysis/bottleneck.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "results/heading.h"

/* The largest isolate that a row has, or 0. */
static double largest_isolate(const struct bottlenecks *found, size_t row, uint32_t except)
{
    double largest = 0;
    for (uint32_t i = 0; i < found->count; i++)
        if (i != except && found->stages[i].measure->values[row] > largest)
            largest = found->stages[i].measure->values[row];
    return largest;
}

/* Whether a row has two isolates or more, and lacks none but that of a math which it bypasses. */
static bool is_complete(const struct bottlenecks *found, const struct study *study, size_t row,
                        size_t to_dest)
{
    const bool bypasses =
        to_dest != TABLE_NONE && text_equal(table_cell(study->table, row, to_dest), "True");
    size_t measured = 0;
    for (size_t i = 0; i < found->count; i++) {
        const struct measure *measure = found->stages[i].measure;
        if (!isnan(measure->values[row]))
            measured++;
        else if (!bypasses || !text_equal(measure->metric->name, "MATH_ISOLATE"))
            return false;
    }
    return measured > 1;
}

/* Where an isolate is lacking, it may be the largest, and so may those near the largest known. */
static void doubt_row(struct bottlenecks *found, size_t row, double largest)
{
    for (size_t i = 0; i < found->count; i++) {
        const double value = found->stages[i].measure->values[row];
        found->stages[i].near += isnan(value) || value >= largest * (1 - BOTTLENECK_NEAR);
    }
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
    const size_t to_dest = heading_column(study->table, "unpack_to_dest");
    for (size_t row = 0; row < study->rows; row++) {
        const double largest = largest_isolate(&found, row, STUDY_NONE);
        const bool complete = is_complete(&found, study, row, to_dest);
        found.stage_of[row] = STUDY_NONE;
        ratios[row] =
            complete && whole && whole->values ? spread_ratio(whole->values[row], largest) : NAN;
        if (complete)
            assign_row(&found, row, largest);
        else
            doubt_row(&found, row, largest);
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
