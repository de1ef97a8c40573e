#include "stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "stats/rule.h"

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

/* Hoare's selection. */
double sample_select(struct numbers sample, size_t index)
{
    double *items = sample.items;
    const ptrdiff_t wanted = (ptrdiff_t)index;
    for (ptrdiff_t left = 0, right = (ptrdiff_t)sample.count - 1; left < right;) {
        const double pivot = items[wanted];
        ptrdiff_t i = left;
        ptrdiff_t j = right;
        while (i <= j) {
            while (items[i] < pivot)
                i++;
            while (pivot < items[j])
                j--;
            if (i <= j) {
                const double swapped = items[i];
                items[i++] = items[j];
                items[j--] = swapped;
            }
        }
        left = j < wanted ? i : left;
        right = wanted < i ? j : right;
    }
    return items[wanted];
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

/* A sample that holds k of the lowest n values holds the other n - k among the highest n. */
double sample_lower_rank_p(size_t n, size_t score)
{
    if (score > n * (n + 1) / 5)
        return 1;
    size_t most = 0; /* of the lowest values that score no more */
    while (most < n && (most + 1) * (most + 2) / 2 <= score)
        most++;
    const size_t width = score + 1;
    double *ways = heap_alloc((most + 1) * width, sizeof *ways); /* by how many, then their score */
    ways[0] = 1;
    for (size_t rank = 1; rank <= n; rank++)
        for (size_t k = most; k > 0; k--)
            for (size_t sum = rank; sum <= score; sum++)
                ways[k * width + sum] += ways[(k - 1) * width + sum - rank];
    double total = 0;
    double choices = 1;
    for (size_t k = 0; k <= most; k++) {
        for (size_t sum = 0; sum <= score; sum++)
            total += ways[k * width + sum] * choices;
        choices = choices * (double)(n - k) / (double)(k + 1);
    }
    free(ways);
    for (size_t i = 1; i <= n; i++)
        total = total * (double)i / (double)(n + i);
    return total;
}

size_t sample_pairs_not_risen(struct numbers before, struct numbers after, double margin)
{
    size_t pairs = 0;
    for (size_t i = 0; i < before.count; i++)
        for (size_t j = 0; j < after.count; j++)
            pairs += !rule_exceeds(before.items[i], after.items[j],
                                   (struct limits){.threshold = margin});
    return pairs;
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
