#include "cmd/init.h"
#include "jobs/starter/starter.h"
#include "report/comparison/json.h"

#define DEFAULT_ORIGIN "perf_eltwise_binary"

struct new_options {
    const char *origin;
};

static void show(const struct starter_sweep *sweep, const struct starter_files *files,
                 const char *root, struct arena *arena, struct console *console)
{
    if (files->kept.count)
        observer_note(&console->observer,
                      "your library differs from the bundled one, which the new kernel is written "
                      "for, in %s",
                      strlist_join(&files->kept, arena, ", "));
    struct buffer text = {0};
    json_t *json = report_json_new(NULL);
    json_object_set_new(json, "test", report_json_text(sweep->name));
    init_show_written(&text, json, arena, root, &files->written);
    buffer_printf(&text,
                  "\nIt starts as a copy of %s, with every run type wired. As you edit it:\n"
                  "  sweepdiff sweep %s --check    # is the work right?\n"
                  "  sweepdiff sweep %s            # how long does it take?\n",
                  sweep->origin, sweep->name, sweep->name);
    console_result(console, &text);
    console_json(console, json);
}

static int run_new(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count != 1)
        return usage_error(err, &cmd_new, "new takes the name of one test");
    const struct new_options *options = args->own;
    const struct starter_sweep sweep = {
        .name = args->words.items[0], .origin = options->origin ? options->origin : DEFAULT_ORIGIN};
    const char *root = NULL;
    struct starter_files files;
    int rc = starter_check_sweep(&sweep, &args->arena, err);
    if (rc == 0)
        rc = init_find_root(&root, args, err);
    if (rc == 0)
        rc = starter_write_sweep(&files, &args->arena, root, &sweep, err);
    if (rc == 0)
        show(&sweep, &files, root, &args->arena, console);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "from",
     .value_name = "SWEEP",
     OPTION_OWN(new_options, origin),
     .help = "the bundled sweep to start from (default " DEFAULT_ORIGIN ")"},
    {0},
};

static const struct option_group own_group = {"What to write", own_options};
static const struct option_group *const groups[] = {&own_group, &options_output, NULL};

const struct command cmd_new = {
    .name = "new",
    .summary = "write a working sweep for the model, with every run type wired",
    .usage = "new <name> [--from SWEEP]",
    .details =
        "It also adds what sweeps/kernels/ lacks. A file that exists is never replaced, and\n"
        "nothing is committed. Bundled: perf_datacopy, perf_eltwise_binary, perf_matmul,\n"
        "perf_sfpu_unary.",
    .groups = groups,
    .own_size = sizeof(struct new_options),
    .run = run_new,
};
