/* Finding a submodule's revision in the user's clone. */
#include "repo/internal.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

/* The name that the commit's .gitmodules gives to `path`, or NULL. */
static int find_name(const char **name, struct arena *arena, const struct tree *tree,
                     const char *path, struct error *err)
{
    static const char prefix[] = "submodule.";
    const struct tree_entry *file = tree_child(&tree->root, ".gitmodules");
    *name = NULL;
    if (!file)
        return 0;
    struct buffer text = {0};
    struct strlist entries = {0};
    const int rc = git_run(&text, &tree->repo->location,
                           GIT_ARGS("config", "--list", "-z", "--blob", file->id), NULL, err);
    git_split(&entries, arena, &text, '\0');
    buffer_free(&text);
    const char *suffix = arena_printf(arena, ".path\n%s", path);
    for (size_t i = 0; i < entries.count; i++) {
        if (!text_starts_with(entries.items[i], prefix))
            continue;
        const char *rest = entries.items[i] + strlen(prefix);
        if (text_ends_with(rest, suffix))
            *name = arena_strndup(arena, rest, strlen(rest) - strlen(suffix));
    }
    return rc;
}

struct search {
    struct repo *parent;
    const char *revision;
    bool cloned;             /* some repository of the submodule was seen */
    struct tree_entry *root; /* once found */
};

static int look_in(struct search *search, const char *git_dir, const char *root, struct error *err)
{
    if (search->root || !fs_exists(git_dir))
        return 0;
    struct repo *repo = NULL;
    int rc = repo_open_nested(&repo, search->parent, git_dir, root, err);
    if (rc == 0) {
        search->cloned = true;
        rc = tree_open(&search->root, repo, search->revision, err);
    }
    if (rc < 0)
        search->root = NULL;
    return rc == ERR_INTERRUPTED ? rc : 0;
}

/* A linked worktree has its own clones of submodules, and can borrow the main one's. */
static int look_everywhere(struct search *search, struct arena *arena, const char *path,
                           const char *name, struct error *err)
{
    const struct repo *parent = search->parent;
    const char *homes[] = {parent->git_dir, parent->common_dir};
    int rc = 0;
    if (parent->root) {
        const char *root = fs_join(arena, parent->root, path);
        rc = look_in(search, fs_join(arena, root, ".git"), root, err);
    }
    for (size_t i = 0; rc == 0 && name && i < COUNT_OF(homes); i++)
        rc = look_in(search, arena_printf(arena, "%s/modules/%s", homes[i], name), NULL, err);
    return rc;
}

static int explain_absence(const struct search *search, struct arena *arena,
                           const struct tree_entry *entry, const char *path, struct error *err)
{
    const char *root = search->parent->root;
    const char *word = text_shell_word(arena, root ? fs_join(arena, root, path) : path);
    error_set(err, ERR_INPUT, NULL, NULL, "cannot read submodule '%s' of commit %.12s", path,
              entry->tree->commit);
    if (search->cloned) {
        error_cause(err, "its clone lacks revision %.12s", entry->id);
        error_hint(err, "run 'git -C %s fetch origin %s'", word, entry->id);
    } else {
        error_cause(err, "it has not been cloned, so revision %.12s is not here", entry->id);
        error_hint(err, "run 'git submodule update --init --recursive' in a checkout that has it, "
                        "or leave it out of 'paths'");
    }
    return ERR_INPUT;
}

int submodule_enter(struct tree_entry **out, struct tree_entry *entry, const char *path,
                    struct error *err)
{
    SCOPED(arena) arena = {0};
    struct search search = {.parent = entry->tree->repo, .revision = entry->id};
    const char *name = NULL;
    int rc = find_name(&name, &arena, entry->tree, path, err);
    if (rc == 0)
        rc = look_everywhere(&search, &arena, path, name, err);
    if (rc == 0 && !search.root && (name || search.cloned))
        rc = explain_absence(&search, &arena, entry, path, err);
    *out = search.root;
    return rc;
}
