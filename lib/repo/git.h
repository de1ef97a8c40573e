/* Running the git program, with hooks, file monitors and housekeeping turned off. */
#ifndef REPO_GIT_H
#define REPO_GIT_H

#include "base/buffer.h"
#include "base/observer.h"
#include "base/strlist.h"

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Where git runs, and so which repository it finds. */
struct git_location {
    const char *dir;
    struct strlist env;      /* as in struct process */
    struct strlist settings; /* "key=value", for settings that hold no secret */
    bool keep_git_env;
    bool prompts; /* as in struct process */
    const struct observer *observer;
};

/* Appends git's stdout to `out`. Both `out` and `input` may be NULL. Returns git's exit status, or
 * a negative code when it did not run; unless that is 0, `err` holds what it said. */
int git_try(struct buffer *out, const struct git_location *location, const char *const *args,
            const struct buffer *input, struct error *err);
/* As git_try, but any failure of git is ERR_IO. */
int git_run(struct buffer *out, const struct git_location *location, const char *const *args,
            const struct buffer *input, struct error *err);
/* As git_run, for output of one item a line. */
int git_lines(struct strlist *out, struct arena *arena, const struct git_location *location,
              const char *const *args, const struct buffer *input, struct error *err);

/* A copy whose lists can grow without changing the original's. */
struct git_location git_location_copy(struct arena *arena, const struct git_location *location);

/* Appends the non-empty pieces of `text` that end in `terminator`. */
void git_split(struct strlist *out, struct arena *arena, const struct buffer *text,
               char terminator);
/* `text` in the double quotes that git reads in config values and lists of alternates. */
const char *git_quote(struct arena *arena, const char *text);

#endif
