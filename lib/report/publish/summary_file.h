/* summary.md: all tests of one invocation on one page, the gravest first. Its first line is
 *
 *     <!-- sweepdiff summary[ COMMIT...] -->
 *
 * with each commit that a pull request may be at for the summary to be current. A summary.md that
 * starts otherwise is the user's own, and is neither removed nor replaced. */
#ifndef REPORT_PUBLISH_SUMMARY_FILE_H
#define REPORT_PUBLISH_SUMMARY_FILE_H

#include "measure/comparison.h"

/* Start from {.dir}; without one, these calls do nothing. It keeps nothing of a comparison. */
struct summary_file {
    const char *dir;
    struct summary_entry *entries;
    size_t count;
    const char *sides[SIDE_COUNT];
    struct strlist commits;
    struct strlist trailers;
    struct arena arena;
};

/* An earlier summary must not outlive an invocation that is killed. */
int summary_file_clear(const struct summary_file *file, struct error *err);

/* `dirty`: the current side has uncommitted edits on top of that commit. */
void summary_file_set_sides(struct summary_file *file, const struct subject sides[SIDE_COUNT],
                            bool dirty);
/* `is_flawed`: the current side's numbers fail their checks. */
void summary_file_add(struct summary_file *file, const struct comparison *comparison,
                      bool is_flawed);
void summary_file_add_error(struct summary_file *file, const char *test, const struct error *err);
/* A test that is left out, since `side` does not have it. */
void summary_file_add_absent(struct summary_file *file, const char *test, enum side side);

/* `ending` is the error that ended the invocation and leads the summary, or NULL. Trouble is a
 * note. */
void summary_file_write(struct summary_file *file, const struct error *ending,
                        const struct observer *observer);
void summary_file_free(struct summary_file *file);

struct stored_summary {
    const char *path;
    struct strlist commits;
    const char *markdown; /* without the first line */
};

int summary_file_read(struct stored_summary *out, struct arena *arena, const char *dir,
                      struct error *err);

#endif
