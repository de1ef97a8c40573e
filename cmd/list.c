#include "cmd/command.h"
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
    struct buffer commands; /* of the detected tests */
};

static const char *describe(struct arena *arena, const char *root,
                            const struct catalog_entry *entry)
{
    const struct settings *test = &entry->settings;
    if (test->description)
        return test->description;
    if (!entry->driver)
        return "it has no 'run' command and no sweep";
    return entry->driver->describe ? entry->driver->describe(arena, root, test) : "";
}

static void add_commands(struct listing *listing, json_t *json, const struct settings *test)
{
    struct arena *arena = listing->grid.arena;
    buffer_printf(&listing->commands, "\n%s\n", test->name);
    if (test->build)
        buffer_printf(&listing->commands, "  build: %s\n", escape_plain(arena, test->build));
    buffer_printf(&listing->commands, "  run:   %s\n", escape_plain(arena, test->run));
    json_object_set_new(json, "build", report_json_text(test->build));
    json_object_set_new(json, "run", report_json_text(test->run));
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
    grid_add_cell(&listing->grid, entry->detected ? "detected"
                                  : committed     ? ""
                                                  : "not committed yet");
    json_t *json =
        json_pack("{s:o, s:o, s:o, s:b, s:b}", "name", report_json_text(entry->settings.name),
                  "driver", report_json_text(driver), "description", report_json_text(description),
                  "committed", committed, "detected", entry->detected);
    if (entry->detected)
        add_commands(listing, json, &entry->settings);
    json_array_append_new(listing->tests, json);
}

static void add_tests(struct listing *listing, const struct catalog *catalog, const char *root)
{
    struct arena *arena = &catalog->workspace->arena;
    struct catalog_entry *uncommitted = NULL;
    struct strlist names = {0};
    size_t count = 0;
    for (const struct driver *const *driver = all_drivers; root && *driver; driver++) {
        if ((*driver)->discover_uncommitted)
            (*driver)->discover_uncommitted(&names, arena, root);
        for (size_t i = count; i < names.count; i++)
            *ARENA_PUSH(arena, uncommitted, count) =
                (struct catalog_entry){.settings.name = names.items[i], .driver = *driver};
    }
    for (size_t i = 0; i < catalog->count; i++) {
        const struct catalog_entry *entry = &catalog->entries[i];
        if (entry->driver || !strlist_has(&names, entry->settings.name))
            add_test(listing, root, entry, true);
    }
    for (size_t i = 0; i < count; i++)
        if (!strlist_has(&listing->names, names.items[i]))
            add_test(listing, root, &uncommitted[i], false);
}

static int collect(struct listing *listing, struct workspace *workspace, const struct args *args,
                   struct error *err)
{
    struct arena *arena = &workspace->arena;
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
    if (rc == 0)
        add_tests(listing, &catalog, repo_root(workspace->repo));
    return rc;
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
        buffer_puts(&text, "No tests yet, and no benchmark of a known kind is committed.\n"
                           "To measure one, " NO_TEST_HINT "\n"
                           "For Tenstorrent kernels, 'sweepdiff init' adds some tests.\n");
    if (listing->commands.size && !options->names)
        buffer_printf(&text, "%s\n'sweepdiff init --detect' writes this to " CONFIG_FILE_NAME ".\n",
                      buffer_text(&listing->commands));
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
    buffer_free(&listing.commands);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "names",
     OPTION_OWN(list_options, names),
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
