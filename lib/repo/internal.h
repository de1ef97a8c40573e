/* What the files of lib/repo share: the open repository and the two ways to read it. */
#ifndef REPO_INTERNAL_H
#define REPO_INTERNAL_H

#include "repo/git.h"
#include "repo/repo.h"
#include "repo/tree.h"

enum { CACHED_TREES = 4 };

/* The calls that look for something give ERR_NOT_FOUND, and leave the wording to their caller. */
struct backend {
    int (*resolve)(struct commit *out, struct arena *arena, struct repo *repo, const char *ref,
                   struct error *err);
    /* `name` is a ref's full name. */
    int (*has_ref)(bool *out, struct repo *repo, const char *name, struct error *err);
    int (*merge_base)(const char **id, struct arena *arena, struct repo *repo, const char *a,
                      const char *b, struct error *err);
    int (*first_parents)(struct strlist *out, struct arena *arena, struct repo *repo,
                         const char *from, const char *to, struct error *err);
    int (*tree_id)(const char **id, struct arena *arena, struct repo *repo, const char *commit,
                   struct error *err);
    /* Fills in the children of a folder, and perhaps theirs. */
    int (*load_folder)(struct tree_entry *folder, struct error *err);
    int (*read_blob)(struct buffer *out, struct repo *repo, const char *id, struct error *err);
};

extern const struct backend backend_libgit2;
extern const struct backend backend_program;

struct setting {
    const char *key; /* its section and name are in lower case */
    const char *value;
    bool everywhere; /* from the user's or the system's file */
};

struct repo {
    struct arena arena;
    const struct backend *backend;
    struct git_repository *library; /* NULL with backend_program */
    struct git_location location;

    const char *root;
    const char *git_dir;
    const char *common_dir;
    const char *index_file;
    struct strlist object_dirs; /* the user's */
    bool sha256;
    struct strlist shallow;   /* the commits at which history is cut */
    struct strlist promisors; /* the remotes that hold what a partial clone lacks */

    struct strlist overlooked; /* see repo_overlook */
    const char *scratch;
    const char *own_dir; /* this repository's folder in `scratch`: objects/ and lfs/ */
    bool uses_own_objects;
    bool lfs_linked;

    /* Read on first use. */
    struct setting *settings;
    size_t setting_count;
    struct buffer packed_refs; /* its data is NULL until they are read */
    struct tree trees[CACHED_TREES];
    size_t trees_read;
    struct repo **submodules;
    size_t submodule_count;
};

/* Each fills in the backend and the folders. libgit2 declines what it might get wrong. */
bool libgit2_open(struct repo *repo);
int program_open(struct repo *repo, struct error *err);
void libgit2_add_objects(struct repo *repo, const char *dir);
void libgit2_close(struct repo *repo);

/* Opens the repository of a submodule, which `parent` then owns. `root` is NULL unless it is
 * checked out. */
int repo_open_nested(struct repo **out, struct repo *parent, const char *git_dir, const char *root,
                     struct error *err);

/* HEAD; on a branch with no commit yet, an empty commit among our own objects. */
int unborn_resolve_head(struct commit *out, struct arena *arena, struct repo *repo,
                        struct error *err);

int repo_config_load(struct repo *repo, struct error *err);
/* The value in force, or NULL. These three need repo_config_load. */
const char *repo_config_get(const struct repo *repo, const char *key);
bool repo_config_is_true(const char *value);
/* If `key` gives a hook an event, the key that turns that hook off; else NULL. */
const char *repo_config_hook_switch(struct arena *arena, const char *key);
/* Whether any filter but LFS is defined. */
bool repo_config_has_own_filter(const struct repo *repo);

/* From here on, objects are also read from `own_dir`, and whatever git fetches goes there. */
int own_objects_use(struct repo *repo, struct error *err);
const char *own_objects_dir(struct arena *arena, const struct repo *repo);
const char *own_objects_lfs(struct arena *arena, const struct repo *repo);
/* Fetches in one go those of the blobs `ids`, all from `commit`, that a partial clone lacks. */
int own_objects_fetch(struct repo *repo, const char *commit, const struct strlist *ids,
                      const struct observer *observer, struct error *err);
/* Makes the user's LFS objects readable through `own_dir`. */
int own_objects_link_lfs(struct repo *repo, struct error *err);

/* What differs between the user's working tree and HEAD. */
struct edits {
    struct commit head;
    struct strlist own;    /* files, and submodules that are at another revision */
    struct strlist nested; /* files within submodules */
};

int dirty_find(struct edits *out, struct arena *arena, struct repo *repo,
               const struct path_set *set, struct error *err);

#endif
