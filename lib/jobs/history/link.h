/* Ties the points of a pairing to the history's series. A row stays the same one when a column is
 * added or an alias renames it. */
#ifndef JOBS_HISTORY_LINK_H
#define JOBS_HISTORY_LINK_H

#include "jobs/history/history.h"
#include "stats/filter.h"

struct history_link {
    struct history *history;
    const struct pairing *pairing;
    uint32_t *rows;
    uint32_t *metrics; /* KEY_NONE for one that the rule does not select */
    const struct filter **ignores;
    uint32_t last_series;
    struct arena arena;
};

void history_link_open(struct history_link *out, struct history *history,
                       const struct pairing *pairing);
/* Adds the series if it is new. */
uint32_t history_link_series(struct history_link *link, struct point_id point);
void history_link_close(struct history_link *link);

/* The host of the comparison's runs, as one of the history's `hosts`. */
const char *history_host_of(struct history *history, const struct comparison *comparison);

#endif
