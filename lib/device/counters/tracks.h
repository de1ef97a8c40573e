/* The history of a running machine's hardware counters, as the host reads them. */
#ifndef DEVICE_COUNTERS_TRACKS_H
#define DEVICE_COUNTERS_TRACKS_H

#include "device/counters/counters.h"

/* When there are this many samples, every other one goes, and polls sample half as often. */
enum { TRACKS_MOST_SAMPLES = 512 };

/* Start from {0}. It has no counters unless it was started on a chip with some. */
struct tracks {
    struct counter *counters; /* those that the model simulates */
    size_t counter_count;
    cycle_t *cycles; /* of each sample, rising from 0 */
    uint64_t *events;
    size_t sample_count;
    cycle_t interval;
    struct arena arena;
};

/* Before the run. */
void tracks_start(struct tracks *tracks, struct machine *machine, const struct arch *arch);
/* From the run's poll callback or after the run. A poll samples only when that is due. */
void tracks_poll(struct tracks *tracks, const struct machine *machine);
void tracks_take(struct tracks *tracks, const struct machine *machine);
void tracks_free(struct tracks *tracks);

/* Since the run began. */
static inline uint64_t tracks_events(const struct tracks *tracks, size_t sample, size_t counter)
{
    return tracks->events[sample * tracks->counter_count + counter];
}

#endif
