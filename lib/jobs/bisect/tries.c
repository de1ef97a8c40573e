#include "jobs/bisect/tries.h"

/* The middle of the widest gap between tried positions, since useless commits come in stretches. */
size_t tries_next(const bool *tried, size_t width)
{
    size_t count = 0;
    for (size_t i = 1; i < width; i++)
        count += tried[i];
    size_t best = 0;
    size_t widest = 1;
    for (size_t start = 0, end = 1; end <= width; end++) {
        if (end < width && !tried[end])
            continue;
        if (end - start > widest && (count < TRIES_SPREAD || start == 0 || end == width)) {
            widest = end - start;
            best = start + widest / 2;
        }
        start = end;
    }
    return best;
}
