#include "repo/internal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "repo/index.h"
#include "repo/private.h"
#include "repo/selection.h"

enum {
    STATUS_CODE_SIZE = 3 /* "XY " before each path */
};

struct scan {
    struct edits *edits;
    struct arena *arena;
    struct selection selection;
};

/* Narrows git's search to the top-level names that the set can reach. */
static void add_pathspecs(struct strlist *args, struct arena *arena, const struct scan *scan)
{
    const struct path_set *set = scan->selection.set;
    struct strlist specs = {0};
    for (size_t i = 0; i < set->paths.count; i++) {
        const char *entry = set->paths.items[i];
        const char *name = arena_strndup(arena, entry, strcspn(entry, "/"));
        if (!*name || text_equal(name, ".") || pattern_has_wildcards(name))
            return;
        strlist_add(&specs, arena, arena_printf(arena, ":(top,literal)%s", name));
    }
    if (specs.count)
        strlist_push(&specs, arena, set->cone ? ":(top,glob)*" : ":(top)" ATTRIBUTES_FILE);
    strlist_extend(args, arena, &specs);
}

/* The copy keeps the date, by which git tells which entries it cannot trust. */
static int copy_index(const struct mirror *mirror, struct arena *arena, const struct repo *repo,
                      const struct strlist *shared, struct error *err)
{
    const char *name = fs_base_name(repo->index_file);
    struct stat info;
    if (stat(repo->index_file, &info) < 0)
        return 0;
    int rc = private_copy(mirror->git_dir, fs_parent(arena, repo->index_file), name, err);
    const struct timespec times[] = {info.st_atim, info.st_mtim};
    utimensat(AT_FDCWD, fs_join(arena, mirror->git_dir, name), times, 0);
    for (size_t i = 0; rc == 0 && i < shared->count; i++)
        rc = private_copy(mirror->git_dir, repo->git_dir, shared->items[i], err);
    return rc;
}

/* Merely reading a split index renews the date of its shared part, and reading a sparse one that
 * of objects. */
static int needs_mirror(bool *out, struct strlist *shared, struct arena *arena, struct repo *repo,
                        struct error *err)
{
    struct strlist names = {0};
    int rc = fs_list(&names, arena, repo->git_dir, err);
    for (size_t i = 0; i < names.count; i++)
        if (text_starts_with(names.items[i], "sharedindex."))
            strlist_push(shared, arena, names.items[i]);
    if (rc == 0 && fs_exists(fs_join(arena, repo->git_dir, "info/sparse-checkout")))
        rc = repo_config_load(repo, err);
    *out = shared->count || repo_config_is_true(repo_config_get(repo, "index.sparse"));
    return rc;
}

static int run_status(struct buffer *out, struct arena *arena, struct tree_entry *root,
                      const char *const *args, struct error *err)
{
    struct repo *repo = root->tree->repo;
    struct strlist shared = {0};
    bool mirrored = false;
    int rc = needs_mirror(&mirrored, &shared, arena, repo, err);
    if (rc < 0)
        return rc;
    if (!mirrored) {
        struct git_location location = git_location_copy(arena, &repo->location);
        strlist_pushf(&location.settings, arena, "lfs.storage=%s", own_objects_lfs(arena, repo));
        return git_run(out, &location, args, NULL, err);
    }
    struct mirror mirror;
    rc = mirror_open(&mirror, root, &(struct strlist){0}, err);
    if (rc == 0)
        rc = copy_index(&mirror, arena, repo, &shared, err);
    strlist_pushf(&mirror.location.env, &mirror.arena, "GIT_INDEX_FILE=%s/%s", mirror.git_dir,
                  fs_base_name(repo->index_file));
    if (rc == 0)
        rc = git_run(out, &mirror.location, args, NULL, err);
    mirror_close(&mirror);
    return rc;
}

void repo_overlook(struct repo *repo, const char *dir)
{
    strlist_push(&repo->overlooked, &repo->arena, fs_absolute(&repo->arena, dir));
}

/* The starts of the records that git prints for new files in overlooked folders. */
static struct strlist overlooked_records(struct arena *arena, const struct repo *repo)
{
    struct strlist starts = {0};
    for (size_t i = 0; i < repo->overlooked.count; i++) {
        const char *dir = fs_below(arena, repo->root, repo->overlooked.items[i]);
        if (dir && *dir)
            strlist_pushf(&starts, arena, "?? %s/", dir);
    }
    return starts;
}

static bool starts_with_any(const char *text, const struct strlist *starts)
{
    for (size_t i = 0; i < starts->count; i++)
        if (text_starts_with(text, starts->items[i]))
            return true;
    return false;
}

/* Appends the paths that git reports, sorted, from the top of `root`'s repository. */
static int list_status(struct strlist *out, const struct scan *scan, struct tree_entry *root,
                       bool outermost, struct error *err)
{
    struct arena *arena = scan->arena;
    struct strlist args = {0};
    struct strlist records = {0};
    struct buffer text = {0};
    strlist_pushv(&args, arena, "status", "--porcelain", "-z", "--no-renames",
                  "--untracked-files=all", "--ignore-submodules=dirty", "--", NULL);
    if (outermost)
        add_pathspecs(&args, arena, scan);
    const int rc = run_status(&text, arena, root, args.items, err);
    git_split(&records, arena, &text, '\0');
    buffer_free(&text);
    const struct strlist overlooked = overlooked_records(arena, root->tree->repo);
    for (size_t i = 0; rc == 0 && i < records.count; i++) {
        if (starts_with_any(records.items[i], &overlooked))
            continue;
        const char *path = records.items[i] + strnlen(records.items[i], STATUS_CODE_SIZE);
        /* A repository within the working tree is shown as a folder. */
        strlist_push(out, arena,
                     arena_strndup(arena, path, strlen(path) - text_ends_with(path, "/")));
    }
    strlist_sort(out);
    return rc;
}

static bool is_selected(const struct scan *scan, const char *path, bool submodule)
{
    const enum match match = selection_match(&scan->selection, path);
    if (submodule || match == MATCH_WHOLE)
        return match != MATCH_NONE;
    const char *name = fs_base_name(path);
    const char *folder = arena_strndup(scan->arena, path, (size_t)(name - path));
    return (scan->selection.set->cone || text_equal(name, ATTRIBUTES_FILE)) &&
           selection_match(&scan->selection, folder) != MATCH_NONE;
}

static int list_submodules(struct strlist *out, struct arena *arena, const struct repo *repo,
                           struct error *err)
{
    const char *file = fs_join(arena, repo->root, ".gitmodules");
    if (!fs_is_file(file))
        return 0;
    SCOPED(buffer) text = {0};
    struct strlist entries = {0};
    const int status =
        git_try(&text, &repo->location,
                GIT_ARGS("config", "-z", "--file", file, "--get-regexp", "^submodule\\..*\\.path$"),
                NULL, err);
    git_split(&entries, arena, &text, '\0');
    for (size_t i = 0; i < entries.count; i++)
        if (strchr(entries.items[i], '\n'))
            strlist_add(out, arena, strchr(entries.items[i], '\n') + 1);
    return status < 0 ? status : 0;
}

static bool is_checked_out(struct arena *arena, const struct repo *repo, const char *path)
{
    struct stat info;
    const char *root = fs_join(arena, repo->root, path);
    return *path && lstat(root, &info) == 0 && S_ISDIR(info.st_mode) &&
           fs_exists(fs_join(arena, root, ".git"));
}

static int scan_repository(const struct scan *scan, struct tree_entry *root, const char *prefix,
                           struct error *err);

static int scan_submodule(const struct scan *scan, struct repo *parent, const char *prefix,
                          const char *path, struct error *err)
{
    struct arena *arena = scan->arena;
    const char *full = fs_join(arena, prefix, path);
    if (!is_checked_out(arena, parent, path) || !is_selected(scan, full, true))
        return 0;
    const char *dir = fs_join(arena, parent->root, path);
    struct repo *repo = NULL;
    struct tree_entry *root = NULL;
    struct commit head;
    int rc = repo_open_nested(&repo, parent, fs_join(arena, dir, ".git"), dir, err);
    if (rc == 0)
        rc = repo_resolve(&head, arena, repo, "HEAD", err);
    /* A repository without a commit is all edits. */
    if (rc == ERR_INPUT || rc == ERR_NOT_FOUND) {
        strlist_push(&scan->edits->nested, arena, full);
        return 0;
    }
    if (rc == 0)
        rc = tree_open(&root, repo, head.id, err);
    return rc != 0 ? rc : scan_repository(scan, root, full, err);
}

static int scan_repository(const struct scan *scan, struct tree_entry *root, const char *prefix,
                           struct error *err)
{
    struct arena *arena = scan->arena;
    struct repo *repo = root->tree->repo;
    struct strlist paths = {0};
    struct strlist submodules = {0};
    int rc = list_status(&paths, scan, root, !*prefix, err);
    if (rc == 0)
        rc = list_submodules(&submodules, arena, repo, err);
    for (size_t i = 0; i < paths.count; i++) {
        if (i > 0 && text_equal(paths.items[i], paths.items[i - 1]))
            continue;
        const char *full = fs_join(arena, prefix, paths.items[i]);
        const bool submodule = is_checked_out(arena, repo, paths.items[i]);
        if (submodule)
            strlist_add(&submodules, arena, paths.items[i]);
        if (is_selected(scan, full, submodule))
            strlist_push(*prefix ? &scan->edits->nested : &scan->edits->own, arena, full);
    }
    for (size_t i = 0; rc == 0 && i < submodules.count; i++)
        rc = scan_submodule(scan, repo, prefix, submodules.items[i], err);
    return rc;
}

int dirty_find(struct edits *out, struct arena *arena, struct repo *repo,
               const struct path_set *set, struct error *err)
{
    struct scan scan = {.edits = out, .arena = arena};
    struct tree_entry *root = NULL;
    *out = (struct edits){0};
    int rc = unborn_resolve_head(&out->head, arena, repo, err);
    if (rc == 0)
        rc = tree_open(&root, repo, out->head.id, err);
    if (rc == 0)
        rc = selection_make(&scan.selection, arena, root, set, err);
    if (rc != 0)
        return rc;
    /* A new file's own name wins over a glob too. */
    for (size_t i = 0; i < set->paths.count; i++)
        if (fs_exists(fs_join(arena, repo->root, set->paths.items[i])))
            scan.selection.globs[i] = false;
    return scan_repository(&scan, root, "", err);
}

size_t repo_indexed_files(const struct repo *repo)
{
    return index_read_count(repo->index_file);
}

int repo_dirty_files(struct strlist *out, struct arena *arena, struct repo *repo,
                     const struct path_set *set, struct error *err)
{
    if (!repo->root)
        return 0;
    struct edits edits;
    const int rc = dirty_find(&edits, arena, repo, set, err);
    if (rc < 0)
        return rc;
    strlist_extend(&edits.own, arena, &edits.nested);
    strlist_sort(&edits.own);
    for (size_t i = 0; i < edits.own.count; i++)
        if (i == 0 || !text_equal(edits.own.items[i], edits.own.items[i - 1]))
            strlist_push(out, arena, edits.own.items[i]);
    return 0;
}
