/* The points of a verdict as findings. In a sweep, points that differ only in marker or run type
 * are one finding, shown by the most extreme; elsewhere a finding is one benchmark. */
#ifndef REPORT_COMPARISON_FINDINGS_H
#define REPORT_COMPARISON_FINDINGS_H

#include "stats/verdict.h"

struct finding {
    const struct point *point;
    size_t points; /* how many it stands for */
    size_t *rows;  /* of `point`, and of the same in each finding that was merged into this one */
    size_t row_count;
};

struct findings {
    const struct verdict *verdict;
    enum point_status status;
    struct finding *items; /* the first few, largest change first */
    size_t count;
    size_t total; /* of all findings with this status */
};

/* A comparison of up to this many points shows each of them. */
enum { FINDINGS_FEW_POINTS = 30 };

/* Findings that differ only in their configuration, with the very same numbers, are merged. */
struct findings findings_collect(struct arena *arena, const struct verdict *verdict,
                                 enum point_status status, size_t most);
/* Each point with that status as a finding of its own. */
struct findings findings_of_each_point(struct arena *arena, const struct verdict *verdict,
                                       enum point_status status);
/* By point, to be freed: a number that it shares with the rest of its finding. 0 if unchanged. */
uint32_t *findings_number_points(const struct verdict *verdict);

#endif
