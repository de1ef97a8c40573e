/* Finding the records of a comparison, whichever host or home folder made them. */
#ifndef MEASURE_RECORDS_H
#define MEASURE_RECORDS_H

#include "measure/comparison.h"

/* All the settings that decide which runs are made, and how they are judged. */
struct digest records_rule(const struct settings *settings);

/* The key that the comparison has on `host` with that `trust`, once its inputs and rule are set. */
struct digest records_key(const struct comparison *comparison, struct host host, enum trust trust);

/* Appends the names in the store of its records with that `trust`: this host's, and with `any_host`
 * those of each host that has runs of the current side. Some may not exist. */
int records_list(struct strlist *out, struct comparison *comparison, enum trust trust,
                 bool any_host, struct error *err);

/* As store_load_explanation. One that was pulled is of others' runs, so it does not serve timed
 * runs that were just made. */
int records_load_explanation(const char **stage, const char **text, struct comparison *comparison,
                             struct digest key, struct error *err);

/* Sides that run the same code leave no runs. These keep and find a mark of that finding. It is for
 * a look back: only an observation can tell that it still holds. */
void records_mark_same_code(const struct comparison *comparison);
bool records_show_same_code(const struct comparison *comparison);

#endif
