/* Some points of one pairing, to be followed into the pairings of other commits. */
#ifndef STATS_FOCUS_H
#define STATS_FOCUS_H

#include "base/digest.h"
#include "results/pairing/pairing.h"

#define FOCUS_ABSENT SIZE_MAX

struct focus {
    const struct pairing *pairing;
    struct point_id *ids;
    size_t count;
};

/* Numbers the points of a pairing from 0, up to its rows times its metrics. */
static inline size_t focus_index(const struct pairing *pairing, struct point_id id)
{
    return (size_t)id.row * pairing_metrics(pairing) + id.metric;
}

/* For each point of the focus, its focus_index in `other`, or FOCUS_ABSENT. Points are matched on
 * the columns that both pairings have. Release with free. */
size_t *focus_find(const struct focus *focus, const struct pairing *other);

/* Equal for the same points in the same order, whatever their ids. */
struct digest focus_digest(const struct focus *focus);

#endif
