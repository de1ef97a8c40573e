#include "measure/catalog.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

enum { MOST_NAMES_LISTED = 12 };

static const struct driver *stated_driver(const struct settings *settings)
{
    return settings->driver ? driver_find(settings->driver)
           : settings->run  ? driver_for_commands()
                            : NULL;
}

static struct catalog_entry shared_entry(const struct config *config, const char *name,
                                         const struct driver *driver)
{
    struct catalog_entry entry = {.settings = config->shared, .driver = driver};
    entry.settings.name = name;
    return entry;
}

struct catalog_entry catalog_command(const struct config *config, const char *name)
{
    struct catalog_entry entry = shared_entry(config, name, driver_for_commands());
    if (config_find(config, name))
        entry.settings = *config_find(config, name);
    return entry;
}

static struct catalog_entry *lookup(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (text_equal(catalog->entries[i].settings.name, name))
            return &catalog->entries[i];
    return NULL;
}

static int add_discovered(struct catalog *catalog, const struct driver *driver,
                          const struct strlist *commits, struct error *err)
{
    struct arena *arena = &catalog->workspace->arena;
    struct strlist *found = arena_alloc(arena, commits->count, sizeof *found);
    struct strlist names = {0};
    for (size_t i = 0; i < commits->count; i++) {
        const int rc =
            driver->discover(&found[i], arena, catalog->workspace->repo, commits->items[i], err);
        if (rc < 0)
            return rc;
        for (size_t j = 0; j < found[i].count; j++)
            strlist_add(&names, arena, found[i].items[j]);
    }
    strlist_sort(&names);

    for (size_t j = 0; j < names.count; j++) {
        struct catalog_entry *entry = lookup(catalog, names.items[j]);
        if (!entry) {
            entry = ARENA_PUSH(arena, catalog->entries, catalog->count);
            *entry = shared_entry(catalog->config, names.items[j], driver);
        }
        entry->driver = entry->driver ? entry->driver : driver;
        for (size_t i = 0; entry->driver == driver && i < commits->count; i++)
            if (!strlist_has(&found[i], names.items[j]))
                entry->absent_at = commits->items[i];
    }
    return 0;
}

/* A command's test is absent where none of its paths is. Paths that are nowhere are a typo, which
 * planning reports. */
static int find_absence(struct catalog_entry *entry, struct workspace *workspace,
                        const struct strlist *commits, struct error *err)
{
    const struct path_set set = {.paths = entry->settings.paths};
    if (!entry->driver || !entry->driver->runs_command || !set.paths.count ||
        strlist_has(&set.paths, "."))
        return 0;
    const char *absent_at = NULL;
    bool exists = false;
    for (size_t i = 0; i < commits->count; i++) {
        struct inputs inputs = {0};
        const int rc =
            repo_inputs(&inputs, &workspace->arena, workspace->repo, commits->items[i], &set, err);
        if (rc < 0)
            return rc;
        if (inputs.absent.count < set.paths.count)
            exists = true;
        else
            absent_at = commits->items[i];
    }
    entry->absent_at = exists ? absent_at : NULL;
    return 0;
}

int catalog_mark_absent(struct catalog *catalog, const struct strlist *commits, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < catalog->count; i++)
        rc = find_absence(&catalog->entries[i], catalog->workspace, commits, err);
    return rc;
}

int catalog_detect(struct found_tests *out, struct workspace *workspace,
                   const struct strlist *commits, struct error *err)
{
    int rc = 0;
    for (size_t i = commits->count; rc == 0 && !out->count && i-- > 0;)
        rc = driver_for_commands()->detect(out, &workspace->arena, workspace->repo,
                                           commits->items[i], err);
    return rc;
}

/* What the configuration says of every test holds for these too. */
static int add_detected(struct catalog *catalog, const struct strlist *commits, struct error *err)
{
    struct found_tests found = {0};
    const int rc = catalog_detect(&found, catalog->workspace, commits, err);
    for (size_t i = 0; rc == 0 && i < found.count; i++) {
        const struct found_test *test = &found.items[i];
        struct catalog_entry entry = catalog_command(catalog->config, test->name);
        struct settings *settings = &entry.settings;
        entry.detected = true;
        settings->description = test->description;
        settings->run = test->run;
        settings->max_time = settings->max_time < 0 ? MAX_TIME_BRIEF : settings->max_time;
        settings->build = settings->build ? settings->build : test->build;
        settings->fingerprint = settings->fingerprint ? settings->fingerprint : test->fingerprint;
        *ARENA_PUSH(&catalog->workspace->arena, catalog->entries, catalog->count) = entry;
    }
    return rc;
}

int catalog_build(struct catalog *out, struct workspace *workspace, const struct config *config,
                  const struct strlist *commits, struct error *err)
{
    struct arena *arena = &workspace->arena;
    *out = (struct catalog){.config = config, .workspace = workspace};
    for (size_t i = 0; i < config->count; i++)
        *ARENA_PUSH(arena, out->entries, out->count) = (struct catalog_entry){
            .settings = config->tests[i], .driver = stated_driver(&config->tests[i])};
    if (config->shared.run && !config->count)
        *ARENA_PUSH(arena, out->entries, out->count) = catalog_command(config, UNNAMED_TEST);

    int rc = 0;
    for (const struct driver *const *driver = all_drivers; rc == 0 && *driver; driver++)
        if ((*driver)->discover)
            rc = add_discovered(out, *driver, commits, err);
    return rc < 0 || out->count || config->shared.driver ? rc : add_detected(out, commits, err);
}

static struct strlist names_of(const struct catalog *catalog)
{
    struct strlist names = {0};
    for (size_t i = 0; i < catalog->count; i++)
        strlist_push(&names, &catalog->workspace->arena, catalog->entries[i].settings.name);
    return names;
}

const char *catalog_summary(const struct catalog *catalog)
{
    struct arena *arena = &catalog->workspace->arena;
    const struct strlist names = names_of(catalog);
    if (!names.count)
        return "this repository defines no tests";
    if (names.count > MOST_NAMES_LISTED)
        return arena_printf(arena, "there are %zu tests, such as %s", names.count, names.items[0]);
    return arena_printf(arena, "the tests are %s", strlist_join(&names, arena, ", "));
}

static int unknown_test(const struct catalog *catalog, const char *name, struct error *err)
{
    struct arena *arena = &catalog->workspace->arena;
    const char *root = repo_root(catalog->workspace->repo);
    if (root && fs_exists(arena_printf(arena, "%s/sweeps/%s/sweep.yml", root, name)))
        return error_set(err, ERR_NOT_FOUND,
                         "it is in your working tree, but in neither of the commits",
                         "commit it, then compare two commits that both have it",
                         "the test '%s' does not exist at these commits", name);
    if (lookup(catalog, name))
        return error_set(
            err, ERR_NOT_FOUND,
            arena_printf(arena, "it has no 'run' command, and there is no sweeps/%s/sweep.yml",
                         name),
            "give it a 'run' in " CONFIG_FILE_NAME, "cannot measure '%s'", name);

    const struct strlist names = names_of(catalog);
    const char *closest = strlist_closest(&names, name);
    const char *hint = names.count ? "'sweepdiff list' shows them"
                                   : "run 'sweepdiff init', or measure any command with --run";
    return error_set(err, ERR_NOT_FOUND, catalog_summary(catalog),
                     closest ? arena_printf(arena, "did you mean '%s'?", closest) : hint,
                     "unknown test '%s'", name);
}

/* The test that is named for the longest end of the path, or else the only one whose name ends in
 * that file. Leaves the file's bare name in `*name`. */
static const struct catalog_entry *lookup_path(const struct catalog *catalog, const char **name)
{
    char *path = fs_absolute(&catalog->workspace->arena, *name);
    const bool has_folder = strchr(*name, '/');
    if (text_ends_with(path, ".py"))
        path[strlen(path) - strlen(".py")] = '\0';
    *name = fs_base_name(path);
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/'))
        if (lookup(catalog, slash + 1))
            return lookup(catalog, slash + 1);

    const struct catalog_entry *found = NULL;
    size_t count = 0;
    for (size_t i = 0; !has_folder && i < catalog->count; i++) {
        if (text_equal(fs_base_name(catalog->entries[i].settings.name), *name)) {
            found = &catalog->entries[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

int catalog_find(struct catalog_entry *out, const struct catalog *catalog, const char *name,
                 struct error *err)
{
    const struct catalog_entry *entry = lookup(catalog, name);
    if (!entry && *name)
        entry = lookup_path(catalog, &name);
    if (entry && entry->driver) {
        *out = *entry;
        return 0;
    }
    /* With a driver stated for all tests, that driver says whether the name is one. */
    const struct driver *driver = stated_driver(&catalog->config->shared);
    if (!driver || !driver->discover)
        return unknown_test(catalog, name, err);
    *out = shared_entry(catalog->config, name, driver);
    return 0;
}
