#include "stats/unpaired.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"

/* As for pairs, a finding must be clear of this part of the threshold. */
static const double MARGIN = 0.2;
/* A median of normal noise varies this many times as much as a mean. */
static const double MEDIAN_VARIANCE = 1.57;
/* In logarithms. An interval this wide says nothing already, and a wider one overflows. */
static const double MOST_REACH = 10;

/* How far a side's median may be off. */
struct error_bar {
    double variance;
    double freedom; /* 0 when nothing tells */
    double files;
};

/* Student's t at 97.5%: tabled at first, then by its series. */
static double t_quantile(double freedom)
{
    static const double few[] = {12.71, 12.71, 4.303, 3.182, 2.776};
    const double whole = floor(freedom + 1e-9);
    return whole < 5 ? few[(size_t)whole] : 1.96 + 2.37 / whole + 3.4 / (whole * whole);
}

/* Whatever changes between two files moves all the repeats of one alike. So a file's median counts
 * as no surer than one of its repeats, and only more files narrow the interval. */
static struct error_bar error_bar_of(const struct dispersion *files, struct numbers medians)
{
    const double count = (double)medians.count;
    struct error_bar within = {.files = count};
    double repeated = 0;
    for (size_t i = 0; i < medians.count; i++) {
        within.variance += pow(files[i].deviation, 2);
        within.freedom += (double)files[i].count - 1;
        repeated += files[i].count > 1;
    }
    within.variance /= fmax(1, repeated) * count;
    if (medians.count < 2)
        return within;
    sample_sort(medians);
    const double variance = pow(dispersion_of_sample(medians).deviation, 2) / count;
    const struct error_bar between = {variance * (count > 2 ? MEDIAN_VARIANCE : 1), count - 1,
                                      count};
    return within.variance > between.variance ? within : between;
}

/* Welch's interval. A side without repeats is taken to be as noisy as the other. */
static double reach_of(struct error_bar a, struct error_bar b)
{
    if (!a.freedom || !b.freedom) {
        const struct error_bar known = a.freedom ? a : b;
        return t_quantile(known.freedom) * sqrt(known.variance * (1 + known.files));
    }
    const double sum = a.variance + b.variance;
    const double parts =
        pow(a.variance / sum, 2) / a.freedom + pow(b.variance / sum, 2) / b.freedom;
    return isnan(parts) ? sum : t_quantile(1 / parts) * sqrt(sum);
}

static void weigh(struct point *point, struct error_bar bars[SIDE_COUNT], double sign,
                  struct limits limits)
{
    const double from = sign * point->values[SIDE_BASELINE];
    const double to = sign * point->values[SIDE_CURRENT];
    /* Noise multiplies, where there is a ratio to speak of. */
    const bool in_ratios = from * to > 0;
    for (enum side side = 0; in_ratios && side < SIDE_COUNT; side++)
        bars[side].variance /= pow(point->values[side], 2);
    const double reach = reach_of(bars[SIDE_BASELINE], bars[SIDE_CURRENT]);
    const double factor = exp(fmin(reach, MOST_REACH));
    const double low = in_ratios ? fmin(to / factor, to * factor) : to - reach;
    const double high = in_ratios ? fmax(to / factor, to * factor) : to + reach;
    if (from != 0 && isfinite(high - low)) {
        point->low = (float)((low - from) / fabs(from));
        point->high = (float)((high - from) / fabs(from));
    }
    if (point->ignored)
        return;
    const bool may_regress = !isfinite(high) || rule_exceeds(from, high, limits);
    if (point->status == POINT_REGRESSION)
        point->unsure = !rule_exceeds(from, low, (struct limits){MARGIN * limits.threshold, 0});
    else if (point->status == POINT_IMPROVEMENT)
        point->unsure = may_regress;
    else if (point->status == POINT_UNCHANGED && may_regress)
        point->status = POINT_UNDECIDED;
}

enum { SLICE_POINTS = 1 << 15 };

struct weighing {
    const struct verdict *verdict;
    const struct rule *rule;
    _Atomic bool has_repeats;
};

static int weigh_slice(void *context, size_t slice, struct error *err)
{
    (void)err;
    struct weighing *weighing = context;
    const struct verdict *verdict = weighing->verdict;
    const struct pairing *pairing = verdict->pairing;
    bool has_repeats = false;
    const size_t room = pairing_runs(pairing, SIDE_BASELINE) + pairing_runs(pairing, SIDE_CURRENT);
    struct dispersion *files = heap_alloc(room, sizeof *files);
    double *medians = heap_alloc(room, sizeof *medians);
    for (size_t i = slice * SLICE_POINTS; i < (slice + 1) * SLICE_POINTS && i < verdict->count;
         i++) {
        struct point *point = &verdict->points[i];
        if (isnan(point->worse) || point->status == POINT_FAILED)
            continue;
        struct error_bar bars[SIDE_COUNT];
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            const size_t count = pairing_spreads(files, medians, pairing, point->id, side);
            bars[side] = error_bar_of(files, (struct numbers){medians, count});
        }
        if (!bars[SIDE_BASELINE].freedom && !bars[SIDE_CURRENT].freedom)
            continue;
        const struct metric *metric = pairing_metric(pairing, point->id.metric);
        weigh(point, bars, metric->higher_is_better ? -1 : 1,
              rule_point_limits(weighing->rule, pairing, point->id));
        has_repeats = true;
    }
    free(medians);
    free(files);
    if (has_repeats)
        weighing->has_repeats = true;
    return 0;
}

void unpaired_weigh(struct verdict *verdict, const struct rule *rule)
{
    if (!pairing_has_repeats(verdict->pairing))
        return;
    struct weighing weighing = {.verdict = verdict, .rule = rule};
    parallel_finish((verdict->count + SLICE_POINTS - 1) / SLICE_POINTS, 0, weigh_slice, &weighing,
                    ERROR_IGNORED);
    verdict->has_repeats = weighing.has_repeats;
}

struct dispersion unpaired_spread(const struct pairing *pairing, struct point_id id, enum side side)
{
    struct dispersion *files = heap_alloc(pairing_runs(pairing, side), sizeof *files);
    double *medians = heap_alloc(pairing_runs(pairing, side), sizeof *medians);
    struct dispersion all = {.least = NAN, .most = NAN};
    for (size_t i = pairing_spreads(files, medians, pairing, id, side); i-- > 0;)
        all = (struct dispersion){.count = all.count + files[i].count,
                                  .least = fmin(all.least, files[i].least),
                                  .most = fmax(all.most, files[i].most)};
    free(medians);
    free(files);
    return all;
}
