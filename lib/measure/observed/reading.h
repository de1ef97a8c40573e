/* What a side read, as digests and facts. For survey.c. */
#ifndef MEASURE_OBSERVED_READING_H
#define MEASURE_OBSERVED_READING_H

#include "measure/observed/survey.h"

/* Sets `code`, and the flags that say how far it goes, from the run that has just been traced and
 * the survey's observation of the one before. */
void reading_digest_run(struct observation *out, struct survey *survey);

/* Sets `checkout`, `installed`, `facts` and `toolchain`, and the survey's `loaded`, with which it
 * may set `shares`. */
int reading_find_facts(struct observation *out, struct survey *survey, struct error *err);

#endif
