#include "stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* Two clusters are distinct when the gap between them is this many times the width of either. */
enum { CLUSTER_SEPARATION = 3 };

double sample_min(struct numbers sorted)
{
    return sorted.items[0];
}

double sample_max(struct numbers sorted)
{
    return sorted.items[sorted.count - 1];
}

/* The orderings with k such pairs are counted by the coefficient of q^k in the product, over i from
 * 1 to n, of (1 - q^(m+i)) / (1 - q^i). Only the terms up to q^u are needed. */
double sample_rank_p(size_t n, size_t m, size_t u)
{
    if (u >= n * m)
        return 1;
    if (2 * u > n * m)
        return 1 - sample_rank_p(n, m, n * m - u - 1);

    double *ways = heap_alloc(u + 1, sizeof *ways);
    double orderings = 1;
    ways[0] = 1;
    for (size_t i = 1; i <= n; i++) {
        for (size_t k = u; k >= m + i; k--)
            ways[k] -= ways[k - m - i];
        for (size_t k = i; k <= u; k++)
            ways[k] += ways[k - i];
        orderings = orderings * (double)(m + i) / (double)i;
    }
    double total = 0;
    for (size_t k = 0; k <= u; k++)
        total += ways[k];
    free(ways);
    return total / orderings;
}

static bool straddles(struct numbers sorted, double low, double high)
{
    return sample_min(sorted) <= low && sample_max(sorted) >= high;
}

bool sample_is_bistable(struct numbers a, struct numbers b, double gap)
{
    struct numbers all = {heap_alloc(a.count + b.count, sizeof(double)), a.count + b.count};
    memcpy(all.items, a.items, a.count * sizeof(double));
    memcpy(all.items + a.count, b.items, b.count * sizeof(double));
    sample_sort(all);

    size_t widest = 1;
    for (size_t i = 2; i < all.count; i++)
        if (all.items[i] - all.items[i - 1] > all.items[widest] - all.items[widest - 1])
            widest = i;
    const double low = all.items[widest - 1];
    const double high = all.items[widest];
    const double width = fmax(low - sample_min(all), sample_max(all) - high);
    /* One value alone is an outlier, not a state. */
    const bool populated = widest >= 2 && all.count - widest >= 2;
    free(all.items);
    return populated && high - low > gap * fabs(low) && high - low > CLUSTER_SEPARATION * width &&
           (straddles(a, low, high) || straddles(b, low, high));
}
