#include "repo/selection.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

int selection_make(struct selection *out, struct arena *arena, struct tree_entry *root,
                   const struct path_set *set, struct error *err)
{
    bool *globs = arena_alloc(arena, set->paths.count, sizeof *globs);
    for (size_t i = 0; i < set->paths.count; i++) {
        if (!pattern_has_wildcards(set->paths.items[i]))
            continue;
        struct tree_entry *literal = NULL;
        const int rc = tree_find(&literal, root, set->paths.items[i], err);
        if (rc < 0)
            return rc;
        globs[i] = !literal;
    }
    *out = (struct selection){.set = set, .globs = globs};
    return 0;
}

enum match selection_match(const struct selection *selection, const char *path)
{
    const struct strlist *entries = &selection->set->paths;
    enum match best = entries->count ? MATCH_NONE : MATCH_WHOLE;
    for (size_t i = 0; best != MATCH_WHOLE && i < entries->count; i++) {
        const char *pattern = text_equal(entries->items[i], ".") ? "" : entries->items[i];
        const enum match match = pattern_match(pattern, selection->globs[i], path);
        best = match > best ? match : best;
    }
    return best;
}

enum match selection_match_entry(const struct selection *selection, const struct tree_entry *entry,
                                 const char *path)
{
    const enum match match = selection_match(selection, path);
    if (entry->mode == MODE_FOLDER || entry->mode == MODE_SUBMODULE)
        return match;
    return match == MATCH_WHOLE || selection->set->cone ? MATCH_WHOLE : MATCH_NONE;
}

struct listing {
    struct selected_list *out;
    struct arena *arena;
    const struct selection *selection;
    bool expand;
};

static void add(const struct listing *listing, const struct tree_entry *entry, const char *path,
                bool outside)
{
    *ARENA_PUSH(listing->arena, listing->out->items, listing->out->count) =
        (struct selected){.path = path,
                          .id = arena_strdup(listing->arena, entry->id),
                          .mode = entry->mode,
                          .outside = outside};
}

/* The path within the folder's own repository starts `top` bytes into `prefix`. */
static int list_folder(const struct listing *listing, const struct tree_entry *folder,
                       const char *prefix, size_t top, bool whole, struct error *err)
{
    const size_t before = listing->out->count;
    const struct tree_entry *attributes = NULL;
    for (size_t i = 0; i < folder->count; i++) {
        struct tree_entry *entry = &folder->children[i];
        const char *path = fs_join(listing->arena, prefix, entry->name);
        const enum match match =
            whole ? MATCH_WHOLE : selection_match_entry(listing->selection, entry, path);
        if (match == MATCH_NONE) {
            attributes = text_equal(entry->name, ATTRIBUTES_FILE) ? entry : attributes;
        } else if (match == MATCH_WHOLE && !(listing->expand && entry->mode == MODE_FOLDER)) {
            add(listing, entry, path, false);
        } else {
            struct tree_entry *inner = NULL;
            int rc = tree_enter(&inner, entry, path + top, err);
            if (rc == 0 && inner)
                rc = list_folder(listing, inner, path, inner == entry ? top : strlen(path) + 1,
                                 match == MATCH_WHOLE, err);
            if (rc < 0)
                return rc;
        }
    }
    if (attributes && listing->out->count > before)
        add(listing, attributes, fs_join(listing->arena, prefix, ATTRIBUTES_FILE), true);
    return 0;
}

int selection_list(struct selected_list *out, struct arena *arena,
                   const struct selection *selection, struct tree_entry *root, bool expand,
                   struct error *err)
{
    const struct listing listing = {out, arena, selection, expand};
    return list_folder(&listing, root, "", 0, false, err);
}
