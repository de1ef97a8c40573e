/* One comment on a pull request, which each new summary replaces. A comment is ours when the
 * token's account wrote it and it starts with our mark. */
#ifndef REPORT_PUBLISH_COMMENT_H
#define REPORT_PUBLISH_COMMENT_H

#include "report/publish/forge/forge.h"

enum comment_outcome {
    COMMENT_CREATED,
    COMMENT_UPDATED,
    COMMENT_OUTDATED, /* the pull request has moved on since the job began, so nothing was posted */
};

struct comment_request {
    const struct ci_job *job; /* with a forge and a number */
    const char *dir;          /* holds summary.md */
    const char *name;         /* each name has a comment of its own; may be NULL */
    const struct observer *observer;
};

/* A summary that is missing, or is of another commit than the pull request's last, is an error. If
 * the job is for that last commit, an earlier comment then comes to say that there is no verdict.
 */
int comment_post(enum comment_outcome *out, const struct comment_request *request,
                 struct error *err);

/* `markdown` in at most `most` bytes, as valid UTF-8 in which no line is a quick action of GitLab.
 * It is cut at the end of a line, and what was open there is closed. */
const char *comment_fit(struct arena *arena, const char *markdown, size_t most);

#endif
