/* Creep: moves that pass the threshold only in sum. The sum makes a suspect, and a comparison of
 * the commits at its two ends decides. */
#ifndef JOBS_HISTORY_CREEP_H
#define JOBS_HISTORY_CREEP_H

#include "jobs/history/range.h"

void creep_start(struct range *range);

/* Takes one point of one pair. `row` is its key at the baseline, or NULL. The kind of `step` is
 * CHANGE_KIND_COUNT when the point counts as unchanged. A trailer of the pair's own commits
 * accepts a move that is `excused`. */
void creep_follow(struct range *range, const struct digest *row, const struct change *step,
                  struct move move, bool excused);

/* Ends every drift, since the next pair does not go on from the last. */
void creep_break(struct range *range);

/* Adds the changes, after the last pair. */
int creep_settle(struct range *range, struct error *err);

/* Sets the drifts of `end` to those that the next night should go on from. */
void creep_hand_over(struct night_end *end, const struct range *range);

#endif
