#include "jobs/history/series/windows.h"

#include "stats/rule.h"

static struct numbers stretch(struct windows *windows, size_t which)
{
    return (struct numbers){windows->items[which], windows->counts[which]};
}

void windows_turn(struct windows *windows, struct limits limits)
{
    windows->before = sample_median(stretch(windows, 0));
    windows->after = sample_median(stretch(windows, 1));
    const double sign = windows->after < windows->before ? -1 : 1;
    windows->over = rule_exceeds(sign * windows->before, sign * windows->after, limits);
    if (!windows->over || sign > 0)
        return;
    const struct windows falling = *windows;
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; j < falling.counts[i]; j++)
            windows->items[i][j] = -falling.items[i][falling.counts[i] - 1 - j];
}

void windows_insert(struct windows *windows, size_t which, double value)
{
    double *items = windows->items[which];
    size_t at = windows->counts[which]++;
    for (; at > 0 && items[at - 1] > value; at--)
        items[at] = items[at - 1];
    items[at] = value;
}

void windows_remove(struct windows *windows, size_t which, double value)
{
    double *items = windows->items[which];
    for (size_t i = 1; i < windows->counts[which]; i++)
        items[i - 1] = items[i - 1] >= value ? items[i] : items[i - 1];
    windows->counts[which]--;
}

void windows_make(struct windows *out, struct numbers earlier, struct numbers later,
                  struct limits limits)
{
    const struct numbers parts[2] = {earlier, later};
    *out = (struct windows){0};
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; j < parts[i].count; j++)
            windows_insert(out, i, parts[i].items[j]);
    windows_turn(out, limits);
}

size_t windows_pairs_against(struct windows *windows, struct limits limits)
{
    return sample_pairs_not_risen(stretch(windows, 0), stretch(windows, 1), limits.threshold / 5);
}

double windows_p(struct windows *windows, struct limits limits)
{
    return windows->over ? sample_rank_p(windows->counts[0], windows->counts[1],
                                         windows_pairs_against(windows, limits))
                         : 1;
}
