/* What became of each line of the files that two profiles mention, by git's diff of the two
 * worktrees. White space is no edit, and neither is a move of a few lines together, within a file
 * or to another. */
#ifndef CAUSE_EDITS_H
#define CAUSE_EDITS_H

#include "base/dictionary.h"
#include "cause/stacks.h"
#include "results/pairing/pairing.h"

struct source_line {
    const char *text; /* trimmed */
    const char *file;
    unsigned number;
    struct source_line *twin; /* on the other side; NULL for a line that was added or removed */
};

struct source_file {
    struct source_line *lines;
    size_t count;
};

struct edits {
    struct dictionary names;
    struct source_file *files[SIDE_COUNT]; /* by name */
};

struct edits edits_between(struct arena *arena, const struct stacks sides[SIDE_COUNT]);

/* NULL for a frame without a line. */
const struct source_line *edits_line(const struct edits *edits, enum side side,
                                     const struct frame *frame);
bool edits_changed(const struct edits *edits, enum side side, const struct frame *frame);
/* The first changed line of the call that starts at the frame's line, or 0. */
unsigned edits_changed_in_call(const struct edits *edits, enum side side, struct frame frame);

#endif
