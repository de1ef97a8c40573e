#include "cmd/init.h"

#include "base/fs.h"
#include "jobs/starter/starter.h"
#include "measure/catalog.h"
#include "report/comparison/json.h"
#include "report/draw/escape.h"

struct init_options {
    bool detect;
};

void init_show_written(struct buffer *text, json_t *json, struct arena *arena, const char *root,
                       const struct strlist *written)
{
    buffer_printf(text, "In %s:\n", escape_plain(arena, root));
    for (size_t i = 0; i < written->count; i++)
        buffer_printf(text, "  wrote  %s\n", written->items[i]);
    json_object_set_new(json, "root", report_json_text(root));
    json_object_set_new(json, "written", report_json_texts(written));
}

static void show(const struct starter_files *files, const char *root,
                 const struct found_tests *found, struct args *args, struct console *console)
{
    const struct init_options *options = args->own;
    struct buffer text = {0};
    json_t *json = report_json_new(NULL);
    init_show_written(&text, json, &args->arena, root, &files->written);
    for (size_t i = 0; i < files->kept.count; i++)
        buffer_printf(&text, "  kept   %s (it exists already)\n", files->kept.items[i]);
    if (options->detect)
        buffer_printf(&text, "\nNext, measure your branch:\n  sweepdiff compare%s\n",
                      found->count > 1 ? " --all" : "");
    else if (files->written.count)
        buffer_puts(&text,
                    "\nNext, commit them, edit a kernel and measure your edit:\n"
                    "  git add :/sweeps :/" CONFIG_FILE_NAME " && git commit -m 'Add sweeps'\n"
                    "  sweepdiff compare perf_matmul --baseline HEAD --dirty\n"
                    "For a benchmark of your own, see the example in " CONFIG_FILE_NAME ".\n");
    if (!options->detect && found->count)
        buffer_printf(&text,
                      "\nThese files are for Tenstorrent kernels. To measure %s instead, remove "
                      "what was written and run 'sweepdiff init --detect'.\n",
                      found->items[0].description);
    console_result(console, &text);
    json_object_set_new(json, "kept", report_json_texts(&files->kept));
    console_json(console, json);
}

int init_find_root(const char **out, struct args *args, struct error *err)
{
    if (args->out_dir) {
        *out = fs_absolute(&args->arena, args->out_dir);
        return 0;
    }
    struct workspace workspace;
    int rc = workspace_open(&workspace, ".", NULL, err);
    if (rc == 0 && repo_root(workspace.repo))
        *out = arena_strdup(&args->arena, repo_root(workspace.repo));
    else if (rc == 0)
        rc = error_set(err, ERR_INPUT, "this repository has no working tree",
                       "run it in a checkout", "cannot write the starter files");
    workspace_close(&workspace);
    return rc;
}

static int detect(struct found_tests *out, struct workspace *workspace, struct error *err)
{
    struct strlist commits = {0};
    struct commit head = {0};
    int rc = workspace_open(workspace, ".", NULL, err);
    if (rc == 0)
        rc = repo_resolve(&head, &workspace->arena, workspace->repo, "HEAD", err);
    if (rc < 0)
        return rc;
    strlist_push(&commits, &workspace->arena, head.id);
    rc = catalog_detect(out, workspace, &commits, err);
    if (rc == 0 && !out->count)
        return error_set(err, ERR_INPUT, "no benchmark of a known kind is committed", NO_TEST_HINT,
                         "there is nothing to write");
    return rc;
}

static int run_init(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count)
        return usage_error(err, &cmd_init, "init takes no argument, but got '%s'",
                           args->words.items[0]);
    const char *root = NULL;
    struct starter_files files = {0};
    const struct init_options *options = args->own;
    struct workspace workspace = {0};
    struct found_tests found = {0};
    int rc = init_find_root(&root, args, err);
    if (rc == 0 && options->detect) {
        if ((rc = detect(&found, &workspace, err)) == 0)
            rc = starter_write_detected(&files, &args->arena, root, &found, err);
    } else if (rc == 0) {
        if (!args->out_dir)
            detect(&found, &workspace, ERROR_IGNORED);
        rc = starter_write(&files, &args->arena, root, err);
    }
    if (rc == 0)
        show(&files, root, &found, args, console);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "detect",
     OPTION_OWN(init_options, detect),
     .help = "write only " CONFIG_FILE_NAME ", with the benchmarks found in this project"},
    {0},
};

static const struct option_group own_group = {"What to write", own_options};
static const struct option_group *const groups[] = {&own_group, &options_output, NULL};

const struct command cmd_init = {
    .name = "init",
    .summary = "add the bundled kernels, sweeps and a starter configuration to this repository",
    .usage = "init [--detect]",
    .details = "A file that exists is never replaced, and nothing is committed.",
    .groups = groups,
    .own_size = sizeof(struct init_options),
    .run = run_init,
};
