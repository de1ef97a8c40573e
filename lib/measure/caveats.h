/* Ways in which a comparison may not measure what its user thinks. */
#ifndef MEASURE_CAVEATS_H
#define MEASURE_CAVEATS_H

#include "measure/comparison.h"

/* Adds a note to a planned comparison for uncommitted edits that are left out, for a change that an
 * overlay hides, and for a replay of runs that have been refreshed since. Unless `look_always`, a
 * fully cached comparison in a large checkout does not look for edits, and its note says so. */
int caveats_note(struct comparison *comparison, bool look_always, struct error *err);
/* The same without the edits, for a command that cannot measure them. */
int caveats_note_commits(struct comparison *comparison, struct error *err);

#endif
