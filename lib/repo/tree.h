/* A commit's files and folders, read as far as they are looked at. */
#ifndef REPO_TREE_H
#define REPO_TREE_H

#include "repo/repo.h"

enum {
    MODE_FOLDER = 0040000,
    MODE_LINK = 0120000,
    MODE_SUBMODULE = 0160000,
    TREE_ID_SIZE = 65 /* room for the longest id as text */
};

struct tree_entry {
    struct tree *tree;
    const char *name;
    const char *id;
    unsigned mode;
    bool loaded;
    struct tree_entry *children; /* of a folder, in git's order */
    size_t count;
};

struct tree {
    struct arena arena;
    struct repo *repo;
    const char *commit;
    size_t used; /* when it was last opened, by the count of such calls */
    struct tree_entry root;
};

/* The top folder of `commit`, loaded. Its entries last until CACHED_TREES other commits of the same
 * repository have been opened. */
int tree_open(struct tree_entry **out, struct repo *repo, const char *commit, struct error *err);
int tree_load(struct tree_entry *folder, struct error *err);
/* From a loaded folder; NULL when there is none. */
struct tree_entry *tree_child(const struct tree_entry *folder, const char *name);
/* Looks inside submodules too. `*out` is NULL when there is no such path. */
int tree_find(struct tree_entry **out, struct tree_entry *root, const char *path,
              struct error *err);

/* The loaded folder that `entry` stands for: itself, or a submodule's top. `path` is the entry's
 * from the top of its own repository. `*out` is NULL for a file, and for a submodule that nothing
 * describes, which git leaves empty. */
int tree_enter(struct tree_entry **out, struct tree_entry *entry, const char *path,
               struct error *err);
/* The same for a submodule alone. It fails when the user's clone lacks the revision. */
int submodule_enter(struct tree_entry **out, struct tree_entry *entry, const char *path,
                    struct error *err);

#endif
