/* What a path set holds at a commit, from git's own ids: no file is read. */
#include "repo/repo.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "repo/selection.h"

static int list_at(struct selected_list *out, struct arena *arena, struct repo *repo,
                   const char *commit, const struct path_set *set, bool expand, struct error *err)
{
    struct tree_entry *root = NULL;
    struct selection selection;
    int rc = tree_open(&root, repo, commit, err);
    if (rc == 0)
        rc = selection_make(&selection, arena, root, set, err);
    return rc < 0 ? rc : selection_list(out, arena, &selection, root, expand, err);
}

int repo_inputs(struct inputs *out, struct arena *arena, struct repo *repo, const char *commit,
                const struct path_set *set, struct error *err)
{
    SCOPED(arena) temporary = {0};
    struct inputs inputs = {0};
    struct selected_list list = {0};
    int rc = list_at(&list, &temporary, repo, commit, set, false, err);
    for (size_t i = 0; i < list.count; i++) {
        const struct selected *item = &list.items[i];
        digest_add_text(&inputs.digest, item->path);
        digest_add_text(&inputs.digest, item->id);
        digest_add_number(&inputs.digest, item->outside ? 0 : item->mode);
    }
    /* Each entry is tried alone, since another may cover it. */
    for (size_t i = 0; rc == 0 && i < set->paths.count; i++) {
        const struct path_set single = {.paths = {.items = &set->paths.items[i], .count = 1}};
        struct selected_list matches = {0};
        rc = list_at(&matches, &temporary, repo, commit, &single, false, err);
        if (!matches.count)
            strlist_push(&inputs.absent, arena, arena_strdup(arena, set->paths.items[i]));
    }
    if (rc == 0)
        *out = inputs;
    return rc;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct selected *)a)->path, ((const struct selected *)b)->path);
}

int repo_changed_files(struct strlist *out, struct arena *arena, struct repo *repo, const char *a,
                       const char *b, const struct path_set *set, struct error *err)
{
    SCOPED(arena) temporary = {0};
    struct selected_list both = {0};
    int rc = list_at(&both, &temporary, repo, a, set, true, err);
    if (rc == 0)
        rc = list_at(&both, &temporary, repo, b, set, true, err);
    if (both.count)
        qsort(both.items, both.count, sizeof *both.items, compare_paths);
    for (size_t i = 0; rc == 0 && i < both.count; i++) {
        const struct selected *item = &both.items[i];
        const bool paired = i + 1 < both.count && compare_paths(item, item + 1) == 0;
        if (!paired || item->mode != item[1].mode || !text_equal(item->id, item[1].id))
            strlist_push(out, arena, arena_strdup(arena, item->path));
        i += paired;
    }
    return rc;
}
