#include "results/numbers.h"

#include <stdlib.h>

enum { FEW_NUMBERS = 16 };

static int compare_numbers(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

void sample_sort(struct numbers sample)
{
    if (sample.count > FEW_NUMBERS) {
        qsort(sample.items, sample.count, sizeof *sample.items, compare_numbers);
        return;
    }
    /* An insertion sort that never stops early, since no processor can foresee where it would. */
    for (size_t i = 1; i < sample.count; i++) {
        for (size_t j = i; j > 0; j--) {
            const double left = sample.items[j - 1];
            const double right = sample.items[j];
            sample.items[j - 1] = right < left ? right : left;
            sample.items[j] = left > right ? left : right;
        }
    }
}

double sample_median(struct numbers sorted)
{
    const size_t half = sorted.count / 2;
    return sorted.count % 2 ? sorted.items[half]
                            : sorted.items[half - 1] / 2 + sorted.items[half] / 2;
}
