#include "jobs/history/series/segment.h"

#include <math.h>

#include "base/arena.h"

static const double PENALTY = 6;
/* Exact data would otherwise have no penalty at all. A part of the threshold. */
static const double LEAST_NOISE = 0.1;

/* For each level from `low` up to the next piece's, a last segment at that level is cheapest when
 * it begins at `start`. Values added at the end cost every start alike, so a start that has lost
 * all its levels never wins again. That leaves few pieces even on a flat series. */
struct piece {
    double low;
    size_t start;
};

/* Optimal partitioning with functional pruning. The sum of squares is the same for every
 * segmentation, and is left out of the costs. */
struct partition {
    double *sums; /* of the values before each index */
    double *best; /* the least cost of those values */
    struct piece *pieces;
    struct piece *spare;
    size_t count;
    size_t room;
    struct arena arena;
};

static double cost_from(const struct partition *partition, size_t start, size_t end)
{
    const double sum = partition->sums[end] - partition->sums[start];
    return partition->best[start] - sum * sum / (double)(end - start);
}

static void add_piece(struct partition *partition, double low, size_t start)
{
    if (!partition->count || partition->pieces[partition->count - 1].start != start)
        partition->pieces[partition->count++] = (struct piece){low, start};
}

/* An earlier start keeps the levels near the mean of the values between the two. */
static void admit(struct partition *partition, size_t start)
{
    struct piece *old = partition->pieces;
    const size_t count = partition->count;
    const bool grows = partition->room < 3 * count;
    if (grows) {
        partition->room = 6 * count;
        partition->spare = arena_alloc(&partition->arena, partition->room, sizeof *old);
    }
    partition->pieces = partition->spare;
    partition->spare = grows ? arena_alloc(&partition->arena, partition->room, sizeof *old) : old;
    partition->count = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t earlier = old[i].start;
        const double length = (double)(start - earlier);
        const double mean = (partition->sums[start] - partition->sums[earlier]) / length;
        const double lead = partition->best[start] - cost_from(partition, earlier, start);
        const double reach = lead > 0 ? sqrt(lead / length) : 0;
        const double end = i + 1 < count ? old[i + 1].low : INFINITY;
        const double low = mean - reach > old[i].low ? mean - reach : old[i].low;
        const double high = mean + reach < end ? mean + reach : end;
        if (low >= high || low > old[i].low)
            add_piece(partition, old[i].low, start);
        if (low < high)
            add_piece(partition, low, earlier);
        if (low < high && high < end)
            add_piece(partition, high, start);
    }
}

/* The earliest of equals. */
static size_t cheapest_start(const struct partition *partition, size_t end)
{
    size_t winner = 0;
    double lowest = INFINITY;
    for (size_t i = 0; i < partition->count; i++) {
        const size_t start = partition->pieces[i].start;
        const double cost = cost_from(partition, start, end);
        if (cost < lowest || (cost == lowest && start < winner)) {
            lowest = cost;
            winner = start;
        }
    }
    return winner;
}

size_t segment_optimal(size_t *bounds, struct numbers values, double penalty)
{
    struct piece whole = {-INFINITY, 0};
    struct partition partition = {.pieces = &whole, .count = 1};
    partition.sums = arena_alloc(&partition.arena, values.count + 1, sizeof(double));
    partition.best = arena_alloc(&partition.arena, values.count + 1, sizeof(double));
    size_t *starts = arena_alloc(&partition.arena, values.count + 1, sizeof *starts);
    for (size_t i = 0; i < values.count; i++)
        partition.sums[i + 1] = partition.sums[i] + values.items[i] - values.items[0];
    for (size_t end = SEGMENT_SHORTEST; end <= values.count; end++) {
        if (end - SEGMENT_SHORTEST >= SEGMENT_SHORTEST)
            admit(&partition, end - SEGMENT_SHORTEST);
        starts[end] = cheapest_start(&partition, end);
        partition.best[end] = cost_from(&partition, starts[end], end) + penalty;
    }

    size_t count = 1;
    for (size_t end = values.count; end; end = starts[end])
        count++;
    bounds[0] = 0;
    for (size_t end = values.count, i = count - 1; end; end = starts[end])
        bounds[i--] = end;
    arena_free(&partition.arena);
    return count;
}

/* Logarithms, or where there are none, values as parts of their mean size. */
static double *relative_values(struct arena *arena, struct numbers series)
{
    double *values = arena_alloc(arena, series.count, sizeof *values);
    bool positive = true;
    double size = 0;
    for (size_t i = 0; i < series.count; i++) {
        positive = positive && series.items[i] > 0;
        size += fabs(series.items[i]) / (double)series.count;
    }
    for (size_t i = 0; i < series.count; i++)
        values[i] = positive ? log(series.items[i]) : series.items[i] / size;
    return values;
}

static double penalty_of(const double *values, size_t count, double threshold)
{
    double squares = 0;
    for (size_t i = 1; i < count; i++)
        squares += (values[i] - values[i - 1]) * (values[i] - values[i - 1]);
    const double variance =
        fmax(squares / (double)(count - 1) / 2, pow(threshold * LEAST_NOISE, 2));
    return PENALTY * variance * log((double)count);
}

static double median_of_three(const double *v)
{
    const double low = v[0] < v[1] ? v[0] : v[1];
    const double high = v[0] < v[1] ? v[1] : v[0];
    return v[2] < low ? low : v[2] > high ? high : v[2];
}

size_t segment_series(size_t *bounds, struct numbers series, double threshold)
{
    struct arena arena = {0};
    const size_t count = series.count;
    const double *values = relative_values(&arena, series);
    const struct numbers filtered = {arena_alloc(&arena, count, sizeof(double)), count};
    for (size_t i = 1; i + 1 < count; i++)
        filtered.items[i] = median_of_three(values + i - 1);
    filtered.items[0] = filtered.items[1];
    filtered.items[count - 1] = filtered.items[count - 2];
    const size_t found = segment_optimal(bounds, filtered, penalty_of(values, count, threshold));
    arena_free(&arena);
    return found;
}
