/* What a search has found, point by point. For search.c alone. */
#ifndef JOBS_BISECT_MARKS_H
#define JOBS_BISECT_MARKS_H

#include "jobs/bisect/search.h"

/* One point's part in a step. */
struct mark {
    size_t from;
    size_t to;
    enum step_kind kind;
    struct reading reading;
    double spent; /* how much of a recovery has cleared culprits that git shows it to revert */
};

struct marks {
    struct mark *items;
    size_t count;
};

void marks_add(struct marks *marks, struct arena *arena, size_t from, size_t to,
               enum step_kind kind, struct reading reading);
/* Each point's marks are then in the order of the line. */
void marks_sort_by_point(struct marks marks);
/* One point's marks, out of a list that is sorted by point. */
struct marks marks_of(struct marks sorted, struct point_id id);
bool marks_have(struct marks marks, enum step_kind kind);
/* Makes one step of those with the same place and kind. Reorders the marks. */
struct steps marks_gather(struct arena *arena, struct marks marks);

#endif
