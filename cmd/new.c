#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/text.h"
#include "cmd/init.h"
#include "jobs/catalog.h"
#include "jobs/starter.h"
#include "report/escape.h"
#include "report/json.h"

#define LIBRARY "sweeps/kernels/"
#define DEFAULT_ORIGIN "perf_eltwise_binary"
#define NAME_START "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

struct new_options {
    const char *origin;
};

struct scaffold {
    struct arena *arena;
    const char *root, *name, *origin;
    struct strlist written;
    struct strlist changed; /* files of the library that exist and are not the bundled ones */
};

static int check_name(const char *name, struct error *err)
{
    if (strspn(name, NAME_START) == 0 || name[strspn(name, NAME_START "0123456789_-")] != '\0')
        return error_set(err, ERR_INPUT, "a name is a letter, then letters, digits, '_' and '-'",
                         "try one such as perf_reduce", "cannot name a sweep '%s'", name);
    if (text_equal(name, "kernels") || text_equal(name, "firmware") || catalog_is_arch(name))
        return error_set(err, ERR_INPUT, "that name has another meaning",
                         "try one such as perf_reduce", "cannot name a sweep '%s'", name);
    return 0;
}

static int check_origin(const struct scaffold *scaffold, struct error *err)
{
    struct arena *arena = scaffold->arena;
    const struct strlist names = starter_sweep_names(arena);

    if (strlist_has(&names, scaffold->origin))
        return 0;
    return error_set(err, ERR_INPUT, "no bundled sweep has that name",
                     arena_printf(arena, "choose from %s", strlist_join(&names, arena, ", ")),
                     "cannot start from '%s'", scaffold->origin);
}

static int write_file(struct scaffold *scaffold, const char *path, const char *text,
                      struct error *err)
{
    strlist_push(&scaffold->written, scaffold->arena, path);
    return fs_write(fs_join(scaffold->arena, scaffold->root, path), text, strlen(text),
                    FS_EXCLUSIVE, err);
}

static int complete_library(struct scaffold *scaffold, struct error *err)
{
    int rc = 0;

    for (const struct embedded_file *file = embedded_files; rc == 0 && file->path; file++) {
        if (!text_starts_with(file->path, LIBRARY))
            continue;

        const char *path = fs_join(scaffold->arena, scaffold->root, file->path);
        struct buffer theirs = {0};
        if (!fs_exists(path))
            rc = write_file(scaffold, file->path, file->data, err);
        else if (fs_read(&theirs, path, err) < 0 || !text_equal(buffer_text(&theirs), file->data))
            strlist_push(&scaffold->changed, scaffold->arena, file->path);
        buffer_free(&theirs);
    }
    return rc;
}

/* Writes nothing when a file of the sweep exists. */
static int write_sweep(struct scaffold *scaffold, struct error *err)
{
    static const char *const files[] = {"kernel.c", "sweep.yml"};
    struct arena *arena = scaffold->arena;
    const char *paths[COUNT_OF(files)];

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        paths[i] = arena_printf(arena, "sweeps/%s/%s", scaffold->name, files[i]);
        if (fs_exists(fs_join(arena, scaffold->root, paths[i])))
            return error_set(err, ERR_INPUT, arena_printf(arena, "%s exists", paths[i]),
                             "choose another name, or edit that sweep", "cannot make '%s'",
                             scaffold->name);
    }

    int rc = complete_library(scaffold, err);
    for (size_t i = 0; rc == 0 && i < COUNT_OF(files); i++)
        rc = write_file(
            scaffold, paths[i],
            embedded_find(arena_printf(arena, "sweeps/%s/%s", scaffold->origin, files[i]))->data,
            err);
    return rc;
}

static void show(const struct scaffold *scaffold, struct console *console)
{
    struct arena *arena = scaffold->arena;
    struct strlist notes = {0};
    struct buffer text = {0};

    if (scaffold->changed.count > 0)
        strlist_pushf(&notes, arena,
                      "your library differs from the bundled one, which the new kernel is written "
                      "for, in %s",
                      strlist_join(&scaffold->changed, arena, ", "));
    console_notes(console, &notes);
    buffer_printf(&text, "In %s:\n", escape_plain(arena, scaffold->root));
    for (size_t i = 0; i < scaffold->written.count; i++)
        buffer_printf(&text, "  wrote  %s\n", scaffold->written.items[i]);
    buffer_printf(&text,
                  "\nIt starts as a copy of %s, with every run type wired. As you edit it:\n"
                  "  sweepdiff sweep %s --check    # is the work right?\n"
                  "  sweepdiff sweep %s            # how long does it take?\n",
                  scaffold->origin, scaffold->name, scaffold->name);
    console_result(console, &text);

    json_t *json = report_json_new(NULL);
    json_object_set_new(json, "test", report_json_text(scaffold->name));
    json_object_set_new(json, "root", report_json_text(scaffold->root));
    json_object_set_new(json, "written", report_json_texts(&scaffold->written));
    console_json(console, json);
}

static int run_new(struct args *args, struct console *console, struct error *err)
{
    const struct new_options *options = args->own;

    if (args->words.count != 1)
        return usage_error(err, &cmd_new, "new takes the name of one test");

    struct scaffold scaffold = {.arena = &args->arena,
                                .name = args->words.items[0],
                                .origin = options->origin ? options->origin : DEFAULT_ORIGIN};
    int rc = check_name(scaffold.name, err);
    if (rc == 0)
        rc = check_origin(&scaffold, err);
    if (rc == 0)
        rc = init_find_root(&scaffold.root, args, err);
    if (rc == 0)
        rc = write_sweep(&scaffold, err);
    if (rc == 0)
        show(&scaffold, console);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "from",
     .value_name = "SWEEP",
     .offset = offsetof(struct new_options, origin),
     .own = true,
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
