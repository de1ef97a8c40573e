#include "jobs/impact/analysis/spread.h"

#include <math.h>

#include "stats/sample.h"

/* What dividing totals by different numbers of tiles can leave between equal costs. */
#define ROUNDING 1e-12

enum { MOST_PARTITIONS = 64 };

/* Puts the value of that rank in its place, with none larger before it and none smaller after. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = count - 1;
    for (int round = 0; low < high && round < MOST_PARTITIONS; round++) {
        const double pivot = values[rank];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const double held = values[left];
                values[left++] = values[right];
                values[right--] = held;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    if (low < high)
        sample_sort((struct numbers){values + low, (size_t)(high - low + 1)});
}

/* Interpolates between neighbours, as NumPy and pandas do. */
static double quantile(double *values, size_t count, double fraction)
{
    const double place = fraction * (double)(count - 1);
    const size_t rank = (size_t)place;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    if (place == (double)rank)
        return values[rank];
    double next = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++)
        next = values[i] < next ? values[i] : next;
    return values[rank] + (next - values[rank]) * (place - (double)rank);
}

struct spread spread_of(double *values, size_t count)
{
    struct spread spread = {0, NAN, NAN, NAN, NAN, NAN, NAN};
    long double logs = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        if (isnan(value))
            continue;
        spread.min = spread.count && spread.min < value ? spread.min : value;
        spread.max = spread.count && spread.max > value ? spread.max : value;
        logs += value > 0 ? log(value) : 0;
        values[spread.count++] = value;
    }
    if (!spread.count)
        return spread;
    if (spread.min > 0)
        spread.geomean =
            fmin(spread.max, fmax(spread.min, (double)expl(logs / (long double)spread.count)));
    spread.median = quantile(values, spread.count, 0.5);
    spread.lower_quartile = quantile(values, spread.count, 0.25);
    spread.upper_quartile = quantile(values, spread.count, 0.75);
    return spread;
}

static enum lean lean_of(const struct ratios *ratios)
{
    if (ratios->above)
        return ratios->below ? LEAN_MIXED : LEAN_ABOVE;
    if (ratios->below)
        return LEAN_BELOW;
    if (!ratios->ties)
        return LEAN_UNKNOWN;
    return ratios->equal == ratios->ties ? LEAN_EQUAL : LEAN_NEGLIGIBLE;
}

struct ratios spread_of_ratios(double *ratios, size_t count)
{
    struct ratios result = {.spread = spread_of(ratios, count)};
    for (size_t i = 0; i < result.spread.count; i++) {
        result.equal += ratios[i] == 1;
        if (spread_fold(ratios[i]) <= 1 + SPREAD_TIE)
            result.ties++;
        else if (ratios[i] > 1)
            result.above++;
        else
            result.below++;
    }
    result.lean = lean_of(&result);
    return result;
}

double spread_ratio(double a, double b)
{
    const double ratio = a > 0 && b > 0 ? a / b : NAN;
    if (!isnormal(ratio))
        return NAN;
    return fabs(ratio - 1) < ROUNDING ? 1 : ratio;
}

double spread_fold(double ratio)
{
    return ratio < 1 ? 1 / ratio : ratio;
}
