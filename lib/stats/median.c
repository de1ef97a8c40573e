#include "stats/median.h"

#include <math.h>
#include <stdlib.h>

#include "stats/sample.h"

/* Up to this many runs need no memory from the heap. */
enum { FEW_RUNS = 32 };

struct median median_of_samples(const struct sample *samples, size_t count, size_t first,
                                size_t end)
{
    double few[FEW_RUNS];
    struct numbers numbers = {.items = count <= FEW_RUNS ? few : heap_alloc(count, sizeof *few)};
    size_t held = 0;
    for (size_t i = 0; i < count; i++) {
        if (samples[i].run < first || samples[i].run >= end)
            continue;
        held++;
        if (samples[i].value.state == VALUE_NUMBER)
            numbers.items[numbers.count++] = samples[i].value.number;
    }
    sample_sort(numbers);
    const double value = numbers.count ? sample_median(numbers) : NAN;
    if (numbers.items != few)
        free(numbers.items);
    return (struct median){.value = value, .numbers = numbers.count, .samples = held};
}

struct median median_of_point(const struct pairing *pairing, struct point_id point, enum side side)
{
    struct sample few[FEW_RUNS];
    const size_t runs = pairing_runs(pairing, side);
    struct sample *samples = runs <= FEW_RUNS ? few : heap_alloc(runs, sizeof *few);
    const size_t count = pairing_samples(samples, pairing, point, side);
    const struct median median =
        median_of_samples(samples, count, 0, pairing_full_runs(pairing, side));
    if (samples != few)
        free(samples);
    return median;
}
