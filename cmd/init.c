#include "cmd/init.h"

#include "base/fs.h"
#include "jobs/starter/starter.h"
#include "measure/workspace.h"
#include "report/comparison/json.h"
#include "report/draw/escape.h"

void init_show_written(struct buffer *text, json_t *json, struct arena *arena, const char *root,
                       const struct strlist *written)
{
    buffer_printf(text, "In %s:\n", escape_plain(arena, root));
    for (size_t i = 0; i < written->count; i++)
        buffer_printf(text, "  wrote  %s\n", written->items[i]);
    json_object_set_new(json, "root", report_json_text(root));
    json_object_set_new(json, "written", report_json_texts(written));
}

static void show(const struct starter_files *files, const char *root, struct args *args,
                 struct console *console)
{
    struct buffer text = {0};
    json_t *json = report_json_new(NULL);
    init_show_written(&text, json, &args->arena, root, &files->written);
    for (size_t i = 0; i < files->kept.count; i++)
        buffer_printf(&text, "  kept   %s (it exists already)\n", files->kept.items[i]);
    if (files->written.count)
        buffer_puts(&text,
                    "\nNext, commit them, edit a kernel and measure your edit:\n"
                    "  git add :/sweeps :/" CONFIG_FILE_NAME " && git commit -m 'Add sweeps'\n"
                    "  sweepdiff compare perf_matmul --baseline HEAD --dirty\n"
                    "For a benchmark of your own, see the example in " CONFIG_FILE_NAME ".\n");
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

static int run_init(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count)
        return usage_error(err, &cmd_init, "init takes no argument, but got '%s'",
                           args->words.items[0]);
    const char *root = NULL;
    struct starter_files files;
    int rc = init_find_root(&root, args, err);
    if (rc == 0)
        rc = starter_write(&files, &args->arena, root, err);
    if (rc == 0)
        show(&files, root, args, console);
    return rc;
}

static const struct option_group *const groups[] = {&options_output, NULL};

const struct command cmd_init = {
    .name = "init",
    .summary = "add the bundled kernels, sweeps and a starter configuration to this repository",
    .usage = "init",
    .details = "A file that exists is never replaced, and nothing is committed.",
    .groups = groups,
    .run = run_init,
};
