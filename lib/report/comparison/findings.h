/* The points of a verdict as findings. In a sweep, points that differ only in marker or run type
 * are one finding, shown by the most extreme; elsewhere a finding is one benchmark. */
#ifndef REPORT_COMPARISON_FINDINGS_H
#define REPORT_COMPARISON_FINDINGS_H

#include "stats/verdict.h"

struct finding {
    const struct point *point;
    size_t points; /* how many it stands for */
};

struct findings {
    const struct verdict *verdict;
    enum point_status status;
    struct finding *items; /* the first few, largest change first */
    size_t count;
    size_t total; /* of all findings with this status */
};

struct findings findings_collect(struct arena *arena, const struct verdict *verdict,
                                 enum point_status status, size_t most);
/* Each point with that status as a finding of its own. */
struct findings findings_of_each_point(struct arena *arena, const struct verdict *verdict,
                                       enum point_status status);

#endif
