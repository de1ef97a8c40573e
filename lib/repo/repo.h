/* The user's git repository. Nothing here writes to it or to its checkout, or runs its hooks.
 * Every answer is the one that the git program would give. Commits are named by their full ids.
 * An open repository belongs to one thread at a time. */
#ifndef REPO_REPO_H
#define REPO_REPO_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/digest.h"
#include "base/strlist.h"

struct repo;

struct commit {
    const char *id;
    const char *subject;
    const char *author; /* the name alone */
    int64_t time;       /* of the commit, in seconds since 1970 */
    struct strlist parents;
};

/* Finds the repository from `dir` as git would; ERR_NOT_FOUND when there is none. `scratch` is a
 * folder of ours, made when first needed, for objects that may not go into the user's repository.
 */
int repo_open(struct repo **out, const char *dir, const char *scratch, struct error *err);
void repo_close(struct repo *repo);

/* The top of the working tree, or NULL in a bare repository. */
const char *repo_root(const struct repo *repo);
/* The git folder that all its worktrees share. */
const char *repo_common_dir(const struct repo *repo);
/* How much history is lacking cannot be known from a shallow clone, and is seldom more. */
#define REPO_DEEPEN "git fetch --deepen=50"
#define REPO_DEEPEN_HINT                                                                 \
    "run '" REPO_DEEPEN "', again if need be; 'git fetch --unshallow' gets all history " \
    "(in GitHub Actions, set 'fetch-depth: 0')"

/* True when the clone's history is cut off. */
bool repo_is_shallow(const struct repo *repo);

/* Worktrees get a copy of the refs, which is made once. After this the next gets a new copy, since
 * git may have pruned what an old one names. */
void repo_forget_refs(struct repo *repo);

/* Takes anything that `git rev-parse` does, and peels it to a commit. */
int repo_resolve(struct commit *out, struct arena *arena, struct repo *repo, const char *ref,
                 struct error *err);
int repo_merge_base(struct commit *out, struct arena *arena, struct repo *repo, const char *a,
                    const char *b, struct error *err);
/* The first that exists of origin/main, origin/HEAD, origin/master, main and master. */
int repo_main_branch(const char **name, struct commit *tip, struct arena *arena, struct repo *repo,
                     struct error *err);
/* Appends, oldest first, the commits on the first-parent line of `to` that `from` does not hold. */
int repo_first_parents(struct strlist *out, struct arena *arena, struct repo *repo,
                       const char *from, const char *to, struct error *err);

/* Paths are from the top of the repository. These two give ERR_NOT_FOUND when the commit has no
 * such file or folder. The list is of names, sorted. */
int repo_read_file(struct buffer *out, struct repo *repo, const char *commit, const char *path,
                   struct error *err);
int repo_list_dir(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                  const char *path, struct error *err);
int repo_has_path(bool *out, struct repo *repo, const char *commit, const char *path,
                  struct error *err);

/* Appends the text files of `commit` in which a line matches `pattern`, a POSIX extended
 * expression. `globs` has spaces between those to look in. */
int repo_search(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                const char *globs, const char *pattern, struct error *err);

/* The files that a worktree holds. */
struct path_set {
    struct strlist paths; /* files, folders or globs; none means the whole commit */
    bool cone;            /* the files directly in each parent folder come too */
};

struct inputs {
    /* Equal for two commits exactly when their worktrees would hold the same. */
    struct digest digest;
    struct strlist absent; /* the entries of `paths` that match nothing at this commit */
};

int repo_inputs(struct inputs *out, struct arena *arena, struct repo *repo, const char *commit,
                const struct path_set *set, struct error *err);
/* Appends the files of `set` that differ between two commits, sorted. */
int repo_changed_files(struct strlist *out, struct arena *arena, struct repo *repo, const char *a,
                       const char *b, const struct path_set *set, struct error *err);

/* New files below `dir`, a folder of ours that may lie in the working tree, are never edits. */
void repo_overlook(struct repo *repo, const char *dir);
/* How many files the user's index lists, which sets the cost of the next call; 0 without one. */
size_t repo_indexed_files(const struct repo *repo);
/* Appends the files of `set` that are edited, staged, deleted, or new and not ignored. */
int repo_dirty_files(struct strlist *out, struct arena *arena, struct repo *repo,
                     const struct path_set *set, struct error *err);
/* A commit on top of HEAD that holds the working tree's version of `set`, kept under `scratch`.
 * The same edits give the same id. Every call here, and the worktree pool, accepts it. With no
 * edits it is HEAD itself. */
int repo_snapshot(struct commit *out, struct arena *arena, struct repo *repo,
                  const struct path_set *set, struct error *err);

/* Lines of the form "Key: value" in commit messages. */
struct trailer {
    const char *commit;
    const char *value;
};

struct trailers {
    struct trailer *items;
    size_t count;
};

/* The values of `key`, in any letter case, in the commits that `to` holds and `from` does not. A
 * line counts wherever it stands, since a squash merge moves trailers into the body. */
int messages_find(struct trailers *out, struct arena *arena, struct repo *repo, const char *from,
                  const char *to, const char *key, struct error *err);

#endif
