/* Whether two commits differ in what a build has read, from git's own ids: no file is read. */
#ifndef REPO_SOURCES_H
#define REPO_SOURCES_H

#include "repo/repo.h"

/* A source is one of these letters, then a path from the top of the repository. */
enum {
    SOURCE_ENTRY = 'e',   /* a file's content, or that a folder or nothing is there */
    SOURCE_LISTING = 'l', /* the names and kinds in a folder */
    SOURCE_TREE = 't',    /* all that is in a folder */
    SOURCE_INPUTS = 'i',  /* all that the worktree holds; no path */
    SOURCE_COMMIT = 'c',  /* its id; no path */
};

/* Equal at two commits when their worktrees of `set` would agree in each of `sources`. */
int repo_sources_state(struct digest *out, struct repo *repo, const char *commit,
                       const struct path_set *set, const struct strlist *sources,
                       struct error *err);

/* Finds a link among the files of `set` at `a` that leads out of the set, to something that differs
 * at `b`. Both texts are NULL when there is none. */
int repo_link_out_of_set(const char **link, const char **target, struct arena *arena,
                         struct repo *repo, const char *a, const char *b,
                         const struct path_set *set, struct error *err);

#endif
