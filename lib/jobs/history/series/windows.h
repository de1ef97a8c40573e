/* Two short stretches of a series, held against each other. */
#ifndef JOBS_HISTORY_SERIES_WINDOWS_H
#define JOBS_HISTORY_SERIES_WINDOWS_H

#include "stats/rule.h"
#include "stats/sample.h"

enum { WINDOW = 30 };

/* Each stretch is sorted. When they are `over`, both are turned so that the later is the higher. */
struct windows {
    double items[2][WINDOW];
    size_t counts[2];
    double before; /* the medians, as they were */
    double after;
    bool over; /* they differ by more than the limits, either way */
};

/* Each stretch has 1 to WINDOW values. */
void windows_make(struct windows *out, struct numbers earlier, struct numbers later,
                  struct limits limits);

/* The same in parts: start from {0}, fill both stretches, then turn them. `which` is 0 for the
 * earlier, and a value that is removed must be there. */
void windows_insert(struct windows *windows, size_t which, double value);
void windows_remove(struct windows *windows, size_t which, double value);
void windows_turn(struct windows *windows, struct limits limits);

/* Of a value from each, the pairs that do not go the medians' way. */
size_t windows_pairs_against(struct windows *windows, struct limits limits);
/* The rank test's p; 1 unless they are `over`. */
double windows_p(struct windows *windows, struct limits limits);

#endif
