#include "drivers/llk/parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

/* Kernels in tt-metal include headers from outside <llk>. Not every commit has each folder. */
static const char *const metal_includes[] = {"tt_metal/hw", "tt_metal/hostdevcommon",
                                             "ttnn/cpp/ttnn/operations/experimental"};

int llk_layout_mentions(bool *out, struct repo *repo, const char *commit, const char *root,
                        const char *path, const char *text, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) file = {0};
    const int rc =
        repo_read_file(&file, repo, commit, arena_printf(&arena, "%s%s", root, path), err);
    *out = rc == 0 && strstr(buffer_text(&file), text);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

/* NULL when there is no harness. Other projects have a tests/python_tests too, so at the top of a
 * repository it takes a second sign. */
static int find_root(const char **out, struct repo *repo, const char *commit, struct error *err)
{
    bool found = false;
    int rc = repo_has_path(&found, repo, commit, LLK_IN_METAL "/" LLK_MODULES, err);
    *out = found ? LLK_IN_METAL "/" : NULL;
    if (rc < 0 || found)
        return rc;
    rc = repo_has_path(&found, repo, commit, "tests/sfpi-version", err);
    if (rc == 0 && !found)
        rc = llk_layout_mentions(&found, repo, commit, "", LLK_MODULES "/conftest.py",
                                 "--compile-producer", err);
    *out = found ? "" : NULL;
    return rc;
}

/* Appends the Python files below LLK_MODULES, by their paths from there, but for the helpers. */
static int list_modules(struct strlist *out, struct arena *arena, struct repo *repo,
                        const char *commit, const char *root, struct error *err)
{
    struct strlist folders = {0};
    strlist_push(&folders, arena, "");
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        struct strlist names = {0};
        const int rc = repo_list_dir(&names, arena, repo, commit,
                                     arena_printf(arena, "%s" LLK_MODULES "%s", root, folder), err);
        if (rc < 0 && rc != ERR_NOT_FOUND)
            return rc;
        for (size_t k = 0; k < names.count; k++) {
            const char *path = arena_printf(arena, "%s/%s", folder, names.items[k]);
            if (text_ends_with(path, ".py"))
                strlist_push(out, arena, path + 1);
            else if (!strchr(names.items[k], '.') && !text_equal(path, "/helpers"))
                strlist_push(&folders, arena, path);
        }
    }
    return 0;
}

/* The modules that `file` may mean: the one of that path, else all with that name. */
static struct strlist modules_called(struct arena *arena, const struct strlist *modules,
                                     const char *file)
{
    struct strlist found = {0};
    const bool is_path = strlist_has(modules, file);
    for (size_t i = 0; i < modules->count; i++)
        if (text_equal(is_path ? modules->items[i] : fs_base_name(modules->items[i]), file))
            strlist_push(&found, arena, modules->items[i]);
    return found;
}

int llk_layout_list(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err)
{
    const char *root = NULL;
    struct strlist modules = {0};
    int rc = find_root(&root, repo, commit, err);
    if (rc == 0 && root)
        rc = list_modules(&modules, arena, repo, commit, root, err);
    for (size_t i = 0; rc == 0 && i < modules.count; i++) {
        const char *file = fs_base_name(modules.items[i]);
        if (!text_starts_with(file, "perf_"))
            continue;
        const struct strlist found = modules_called(arena, &modules, file);
        if (found.count > 1 || !strlist_has(&found, modules.items[i]))
            file = modules.items[i];
        strlist_add(out, arena, arena_strndup(arena, file, strlen(file) - strlen(".py")));
    }
    return rc;
}

int llk_layout_find(struct llk_layout *out, const struct job *job, const char *name,
                    const struct strlist *commits, struct error *err)
{
    struct arena *arena = job->arena;
    const char *file = text_ends_with(name, ".py") ? name : arena_printf(arena, "%s.py", name);
    const char *seen_root = NULL;
    for (size_t i = commits->count; i-- > 0;) {
        const char *root = NULL;
        struct strlist modules = {0};
        int rc = find_root(&root, job->repo, commits->items[i], err);
        if (rc == 0 && root)
            rc = list_modules(&modules, arena, job->repo, commits->items[i], root, err);
        if (rc < 0)
            return rc;
        const struct strlist found = modules_called(arena, &modules, file);
        if (found.count > 1)
            return error_set(err, ERR_INPUT,
                             arena_printf(arena, "there are %s", strlist_join(&found, arena, ", ")),
                             "give the test its folder in .sweepdiff.yml",
                             "several modules are called '%s'", name);
        if (found.count) {
            *out = (struct llk_layout){root, found.items[0]};
            return 0;
        }
        seen_root = root ? root : seen_root;
    }
    if (!seen_root)
        return error_set(err, ERR_INPUT, "the commits hold no LLK harness",
                         "run this in a clone of tt-metal or tt-llk",
                         "the llk driver cannot measure '%s'", name);
    return error_set(err, ERR_INPUT, NULL, "'sweepdiff list' shows the modules",
                     "'%s" LLK_MODULES "/%s' does not exist at any commit to be measured",
                     seen_root, file);
}

static bool covers(const struct strlist *folders, const char *path)
{
    for (size_t i = 0; i < folders->count; i++) {
        const size_t length = strlen(folders->items[i]);
        if (strncmp(path, folders->items[i], length) == 0 && (!path[length] || path[length] == '/'))
            return true;
    }
    return false;
}

static void plan_inputs(struct job *job, const struct llk_layout *layout)
{
    struct arena *arena = job->arena;
    struct recipe *recipe = &job->recipe;
    const char *sparse_paths = getenv("SPARSE_PATHS");
    struct strlist wanted = {0};
    if (sparse_paths) {
        strlist_split(&wanted, arena, sparse_paths, " \t\n");
    } else if (job->test->paths.count) {
        strlist_extend(&wanted, arena, &job->test->paths);
    } else if (*layout->root) {
        strlist_push(&wanted, arena, LLK_IN_METAL);
        for (size_t i = 0; i < COUNT_OF(metal_includes); i++)
            strlist_push(&wanted, arena, metal_includes[i]);
    }

    struct strlist *paths = &recipe->inputs.paths;
    for (size_t i = 0; i < wanted.count; i++) {
        size_t length = strlen(wanted.items[i]);
        while (length > 1 && wanted.items[i][length - 1] == '/')
            length--;
        strlist_add(paths, arena, arena_strndup(arena, wanted.items[i], length));
    }
    if (strlist_has(paths, "."))
        *paths = (struct strlist){0};
    /* No list of paths can do without the harness itself. */
    const char *harness = arena_printf(arena, "%stests", layout->root);
    if (paths->count && !covers(paths, harness))
        strlist_push(paths, arena, harness);
    recipe->inputs.cone = paths->count > 0;
    for (size_t i = 0; i < COUNT_OF(metal_includes); i++)
        if (strlist_has(paths, metal_includes[i]))
            strlist_push(&recipe->optional, arena, metal_includes[i]);
}

static int is_tracked(bool *out, const struct job *job, const struct strlist *commits,
                      const char *path, struct error *err)
{
    int rc = 0;
    *out = false;
    for (size_t i = 0; rc == 0 && !*out && i < commits->count; i++)
        rc = repo_has_path(out, job->repo, commits->items[i], path, err);
    return rc;
}

/* Quasar's folder mixes downloaded headers with tracked ones, and a tracked file must come from
 * the commit: the user's copy on both sides would hide a change to it. */
static int overlay_untracked(struct job *job, const struct strlist *commits, const char *path,
                             struct error *err)
{
    const char *copy = fs_join(job->arena, repo_root(job->repo), path);
    if (!fs_exists(copy))
        return 0;
    bool tracked = false;
    struct strlist names = {0};
    int rc = is_tracked(&tracked, job, commits, path, err);
    if (rc == 0 && !tracked)
        strlist_push(&job->recipe.overlay, job->arena, path);
    else if (rc == 0 && fs_is_dir(copy))
        rc = fs_list(&names, job->arena, copy, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = overlay_untracked(job, commits, fs_join(job->arena, path, names.items[i]), err);
    return rc;
}

int llk_layout_plan(struct job *job, const struct llk_layout *layout, const struct strlist *commits,
                    struct error *err)
{
    job->recipe.definition =
        arena_printf(job->arena, "%s" LLK_MODULES "/%s", layout->root, layout->module);
    plan_inputs(job, layout);
    if (!repo_root(job->repo))
        return 0;
    return overlay_untracked(
        job, commits,
        arena_printf(job->arena, "%s" LLK_HEADERS "/%s", layout->root, job->recipe.arch), err);
}
