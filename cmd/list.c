#include <string.h>

#include "base/fs.h"
#include "cmd/command.h"
#include "config/sweep/sweep.h"
#include "measure/catalog.h"
#include "report/comparison/json.h"
#include "report/draw/escape.h"
#include "report/draw/grid.h"

struct list_options {
    bool names;
};

struct listing {
    struct grid grid;
    struct strlist names;
    json_t *tests;
};

/* A sweep as the working tree has it, which is the one that its author is looking at. */
static const char *describe_sweep(struct arena *arena, const char *root, const char *name)
{
    const char *file = arena_printf(arena, "sweeps/%s/sweep.yml", name);
    struct buffer bytes = {0};
    struct error err;
    struct sweep sweep;
    const char *text = file;
    if (root && fs_read(&bytes, fs_join(arena, root, file), &err) == 0) {
        if (sweep_parse(&sweep, arena, bytes.data, bytes.size, file, &err) < 0 ||
            sweep_select(&sweep, arena, (struct sweep_scope){0}, &err) < 0)
            text = arena_printf(arena, "%s: %s", err.what, err.cause);
        else
            text =
                arena_printf(arena, "%s (%zu variants)",
                             *sweep.description ? sweep.description : file, sweep_variants(&sweep));
    }
    buffer_free(&bytes);
    return text;
}

static const char *describe(struct arena *arena, const char *root,
                            const struct catalog_entry *entry)
{
    const struct settings *test = &entry->settings;
    if (test->description)
        return test->description;
    if (entry->driver == &driver_model)
        return describe_sweep(arena, root, test->name);
    if (entry->driver == &driver_command && test->run)
        return arena_strndup(arena, test->run, strcspn(test->run, "\n"));
    return entry->driver ? "" : "it has no 'run' command and no sweep";
}

static void add_test(struct listing *listing, const char *root, const struct catalog_entry *entry,
                     bool committed)
{
    const char *driver = entry->driver ? entry->driver->name : NULL;
    const char *description = describe(listing->grid.arena, root, entry);
    strlist_push(&listing->names, listing->grid.arena, entry->settings.name);
    grid_add_row(&listing->grid, TONE_STRONG);
    grid_add_cell(&listing->grid, entry->settings.name);
    grid_add_cell(&listing->grid, driver);
    grid_add_cell(&listing->grid, description);
    grid_add_cell(&listing->grid, committed ? "" : "not committed yet");
    json_array_append_new(listing->tests,
                          json_pack("{s:o, s:o, s:o, s:b}", "name",
                                    report_json_text(entry->settings.name), "driver",
                                    report_json_text(driver), "description",
                                    report_json_text(description), "committed", committed));
}

static struct strlist working_sweeps(struct arena *arena, const char *root)
{
    struct strlist folders = {0};
    struct strlist names = {0};
    struct error ignored;
    if (root && fs_list(&folders, arena, fs_join(arena, root, "sweeps"), &ignored) == 0)
        for (size_t i = 0; i < folders.count; i++)
            if (fs_is_file(arena_printf(arena, "%s/sweeps/%s/sweep.yml", root, folders.items[i])))
                strlist_push(&names, arena, folders.items[i]);
    return names;
}

static int collect(struct listing *listing, struct workspace *workspace, const struct args *args,
                   struct error *err)
{
    struct arena *arena = &workspace->arena;
    const char *root = repo_root(workspace->repo);
    struct strlist commits = {0};
    struct commit head;
    /* A repository without commits has only what its working tree holds. */
    if (repo_resolve(&head, arena, workspace->repo, "HEAD", err) == 0)
        strlist_push(&commits, arena, head.id);
    struct config config;
    struct catalog catalog = {0};
    int rc = workspace_read_config(&config, workspace, (struct config_choice){.file = args->config},
                                   err);
    if (rc == 0)
        rc = catalog_build(&catalog, workspace, &config, &commits, err);
    if (rc < 0)
        return rc;

    const struct strlist sweeps = working_sweeps(arena, root);
    for (size_t i = 0; i < catalog.count; i++) {
        const struct catalog_entry *entry = &catalog.entries[i];
        if (entry->driver || !strlist_has(&sweeps, entry->settings.name))
            add_test(listing, root, entry, true);
    }
    for (size_t i = 0; i < sweeps.count; i++)
        if (!strlist_has(&listing->names, sweeps.items[i]))
            add_test(
                listing, root,
                &(struct catalog_entry){.settings.name = sweeps.items[i], .driver = &driver_model},
                false);
    return 0;
}

static void show(const struct listing *listing, const struct list_options *options,
                 struct console *console)
{
    struct buffer text = {0};
    if (options->names)
        for (size_t i = 0; i < listing->names.count; i++)
            buffer_printf(&text, "%s\n",
                          escape_plain(listing->grid.arena, listing->names.items[i]));
    else if (listing->names.count)
        grid_draw_terminal(&text, &listing->grid, console->colour_out);
    else
        buffer_puts(&text, "No tests yet. 'sweepdiff init' adds some, and 'sweepdiff compare "
                           "--run CMD' needs none.\n");
    console_result(console, &text);
}

static int run_list(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count)
        return usage_error(err, &cmd_list, "list takes no argument, but got '%s'",
                           args->words.items[0]);
    json_t *json = report_json_new(NULL);
    struct listing listing = {.grid = {.arena = &args->arena}, .tests = json_array()};
    json_object_set_new(json, "tests", listing.tests);
    static const char *const titles[] = {"test", "driver", "what it measures", ""};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_add_column(&listing.grid, titles[i], false);

    struct workspace workspace;
    int rc = workspace_open(&workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = collect(&listing, &workspace, args, err);
    if (rc == 0) {
        show(&listing, args->own, console);
        console_json(console, json_incref(json));
    }
    json_decref(json);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "names",
     .offset = offsetof(struct list_options, names),
     .own = true,
     .help = "print only their names, one a line"},
    {0},
};

static const struct option_group own_group = {"What to show", own_options};
static const struct option_group *const groups[] = {&own_group, &options_output, NULL};

const struct command cmd_list = {
    .name = "list",
    .summary = "show the tests of this repository",
    .usage = "list [--names]",
    .groups = groups,
    .own_size = sizeof(struct list_options),
    .run = run_list,
};
