#include "drivers/llk_layout.h"

#include <string.h>

#include "base/text.h"

static const char *const roots[] = {"tt_metal/tt-llk/", ""};
static const char *const folders[] = {"", "quasar/"};

/* Other projects have a tests/python_tests too, so it takes a second sign. NULL when none. */
static int find_root(const char **out, struct arena *arena, struct repo *repo, const char *commit,
                     struct error *err)
{
    static const char *const signs[] = {"tests/sfpi-version", "tests/setup_testing_env.sh"};
    *out = NULL;
    for (size_t i = 0; i < COUNT_OF(roots) && !*out; i++) {
        bool has_modules = false;
        bool has_sign = false;
        int rc = repo_has_path(&has_modules, repo, commit,
                               arena_printf(arena, "%s" LLK_MODULES, roots[i]), err);
        for (size_t k = 0; rc == 0 && has_modules && !has_sign && k < COUNT_OF(signs); k++)
            rc = repo_has_path(&has_sign, repo, commit,
                               arena_printf(arena, "%s%s", roots[i], signs[k]), err);
        if (rc < 0)
            return rc;
        if (has_sign)
            *out = roots[i];
    }
    return 0;
}

static int list_folder(struct strlist *out, struct arena *arena, struct repo *repo,
                       const char *commit, const char *root, const char *folder, struct error *err)
{
    char *path = arena_printf(arena, "%s" LLK_MODULES "/%s", root, folder);
    path[strlen(path) - 1] = '\0';
    const int rc = repo_list_dir(out, arena, repo, commit, path, err);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

int llk_layout_list(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err)
{
    const char *root = NULL;
    struct strlist files = {0};
    int rc = find_root(&root, arena, repo, commit, err);
    for (size_t i = 0; rc == 0 && root && i < COUNT_OF(folders); i++)
        rc = list_folder(&files, arena, repo, commit, root, folders[i], err);
    for (size_t i = 0; rc == 0 && i < files.count; i++) {
        const char *file = files.items[i];
        if (text_starts_with(file, "perf_") && text_ends_with(file, ".py"))
            strlist_add(out, arena, arena_strndup(arena, file, strlen(file) - strlen(".py")));
    }
    return rc;
}

int llk_layout_find(struct llk_layout *out, struct arena *arena, struct repo *repo,
                    const struct strlist *commits, const char *test, struct error *err)
{
    const char *file = arena_printf(arena, "%s.py", test);
    const char *seen_root = NULL;
    for (size_t i = commits->count; i-- > 0;) {
        const char *root = NULL;
        int rc = find_root(&root, arena, repo, commits->items[i], err);
        for (size_t k = 0; rc == 0 && root && k < COUNT_OF(folders); k++) {
            struct strlist files = {0};
            rc = list_folder(&files, arena, repo, commits->items[i], root, folders[k], err);
            if (rc == 0 && strlist_has(&files, file)) {
                *out = (struct llk_layout){root, arena_printf(arena, "%s%s", folders[k], file)};
                return 0;
            }
            seen_root = root;
        }
        if (rc < 0)
            return rc;
    }
    if (!seen_root)
        return error_set(err, ERR_INPUT, "the commits hold no LLK harness",
                         "run this in a clone of tt-metal or tt-llk",
                         "the llk driver cannot measure '%s'", test);
    return error_set(err, ERR_INPUT, NULL, "'sweepdiff list' shows the modules",
                     "'%s" LLK_MODULES "/%s' does not exist at any commit to be measured",
                     seen_root, file);
}
