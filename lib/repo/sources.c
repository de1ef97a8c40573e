#include "repo/sources.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "repo/selection.h"

enum { MOST_LINKS = 40 };

static bool is_folder(const struct tree_entry *entry)
{
    return entry->mode == MODE_FOLDER || entry->mode == MODE_SUBMODULE;
}

static int add_source(struct digest *state, struct arena *arena, struct tree_entry *root,
                      const char *source, struct error *err)
{
    const char *path = source + 1;
    /* With a final slash, what is found is a loaded folder. */
    if (source[0] == SOURCE_LISTING && *path)
        path = arena_printf(arena, "%s/", path);
    struct tree_entry *entry = NULL;
    const int rc = tree_find(&entry, root, path, err);
    digest_add_text(state, source);
    digest_add_number(state, rc == 0 && entry ? (double)entry->mode : -1);
    if (rc < 0 || !entry)
        return rc;
    if (source[0] == SOURCE_TREE || (entry != root && !is_folder(entry)))
        digest_add_text(state, entry->id);
    for (size_t i = 0; source[0] == SOURCE_LISTING && i < entry->count; i++) {
        digest_add_text(state, entry->children[i].name);
        digest_add_number(state, entry->children[i].mode & MODE_SUBMODULE);
    }
    return 0;
}

int repo_sources_state(struct digest *out, struct repo *repo, const char *commit,
                       const struct path_set *set, const struct strlist *sources, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct tree_entry *root = NULL;
    struct digest state = {0};
    int rc = tree_open(&root, repo, commit, err);
    /* Which folders a sparse worktree has depends on all that the set matches. */
    bool whole = false;
    for (size_t i = 0; rc == 0 && i < set->paths.count; i++) {
        whole = whole || pattern_has_wildcards(set->paths.items[i]);
        rc = add_source(&state, &arena, root,
                        arena_printf(&arena, "%c%s", SOURCE_ENTRY, set->paths.items[i]), err);
    }
    for (size_t i = 0; rc == 0 && i < sources->count; i++) {
        const char *source = sources->items[i];
        whole = whole || source[0] == SOURCE_INPUTS;
        if (source[0] == SOURCE_COMMIT)
            digest_add_text(&state, commit);
        else if (source[0] && source[0] != SOURCE_INPUTS)
            rc = add_source(&state, &arena, root, source, err);
    }
    struct inputs inputs = {0};
    if (rc == 0 && whole)
        rc = repo_inputs(&inputs, &arena, repo, commit, set, err);
    digest_add_digest(&state, inputs.digest);
    *out = state;
    return rc;
}

/* Follows `path` through the commit's links. `*out` is NULL if it leaves the repository, or loops.
 * `state` gains each link on the way and what is at the end. */
static int follow(const char **out, struct digest *state, struct arena *arena, struct repo *repo,
                  const char *commit, const char *path, struct error *err)
{
    struct tree_entry *root = NULL;
    struct tree_entry *entry = NULL;
    const char *done = "";
    char *rest = arena_strdup(arena, path);
    int rc = tree_open(&root, repo, commit, err);
    for (int links = 0; rc == 0 && done && rest;) {
        const char *name = strsep(&rest, "/");
        const char *parent = done;
        const char *slash = strrchr(done, '/');
        if (text_equal(name, ".."))
            done = *done ? arena_strndup(arena, done, slash ? (size_t)(slash - done) : 0) : NULL;
        else if (*name && !text_equal(name, "."))
            done = fs_join(arena, done, name);
        rc = done ? tree_find(&entry, root, done, err) : 0;
        if (rc < 0 || !done || !entry || entry->mode != MODE_LINK)
            continue;
        SCOPED(buffer) target = {0};
        digest_add_text(state, entry->id);
        rc = repo_read_file(&target, repo, commit, done, err);
        rest = arena_printf(arena, "%s/%s", buffer_text(&target), rest ? rest : "");
        done = rest[0] != '/' && ++links < MOST_LINKS ? parent : NULL;
    }
    digest_add_text(state, rc == 0 && done && entry ? entry->id : NULL);
    *out = done;
    return rc;
}

int repo_link_out_of_set(const char **link, const char **target, struct arena *arena,
                         struct repo *repo, const char *a, const char *b,
                         const struct path_set *set, struct error *err)
{
    SCOPED(arena) scratch = {0};
    struct tree_entry *root = NULL;
    struct selection selection;
    struct selected_list list = {0};
    *link = *target = NULL;
    int rc = tree_open(&root, repo, a, err);
    if (rc == 0)
        rc = selection_make(&selection, &scratch, root, set, err);
    if (rc == 0)
        rc = selection_list(&list, &scratch, &selection, root, true, err);
    for (size_t i = 0; rc == 0 && !*link && i < list.count; i++) {
        if (list.items[i].mode != MODE_LINK)
            continue;
        const char *ends[2] = {0};
        struct digest states[2] = {0};
        for (size_t j = 0; rc == 0 && j < COUNT_OF(ends); j++)
            rc = follow(&ends[j], &states[j], &scratch, repo, j ? b : a, list.items[i].path, err);
        if (rc == 0 && ends[0] && selection_match(&selection, ends[0]) == MATCH_NONE &&
            !digest_equal(states[0], states[1])) {
            *link = arena_strdup(arena, list.items[i].path);
            *target = arena_strdup(arena, ends[0]);
        }
    }
    return rc;
}
