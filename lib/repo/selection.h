/* A path set as it applies to one commit. The input digest, the worktree and the dirty check all
 * ask here, so they agree on what the set holds. */
#ifndef REPO_SELECTION_H
#define REPO_SELECTION_H

#include "repo/pattern.h"
#include "repo/tree.h"

#define ATTRIBUTES_FILE ".gitattributes"

struct selection {
    const struct path_set *set;
    bool *globs; /* for each entry: it has wildcards, and no file has that very name */
};

int selection_make(struct selection *out, struct arena *arena, struct tree_entry *root,
                   const struct path_set *set, struct error *err);

enum match selection_match(const struct selection *selection, const char *path);
/* The same for an entry whose folder is MATCH_BELOW. A file gives MATCH_WHOLE or MATCH_NONE. */
enum match selection_match_entry(const struct selection *selection, const struct tree_entry *entry,
                                 const char *path);

/* A file, or a whole folder or submodule. */
struct selected {
    const char *path;
    const char *id;
    unsigned mode;
    bool outside; /* an attributes file that is not in the set but bears on it */
};

struct selected_list {
    struct selected *items;
    size_t count;
};

/* Appends what the set holds, in git's order. With `expand`, whole folders give their files. */
int selection_list(struct selected_list *out, struct arena *arena,
                   const struct selection *selection, struct tree_entry *root, bool expand,
                   struct error *err);

#endif
