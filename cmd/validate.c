#include "cmd/command.h"
#include "jobs/sweep_review.h"
#include "report/escape.h"
#include "report/json.h"
#include "report/validation.h"
#include "report/wording.h"

struct validate_args {
    const char *definition;
    bool audit;
};

static int validate_files(struct args *args, struct console *console, struct error *err)
{
    const struct validate_args *own = args->own;
    struct strlist files = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < args->words.count; i++)
        rc = sweep_review_list(&files, &args->arena, args->words.items[i], err);
    struct validation *validations = arena_alloc(&args->arena, files.count, sizeof *validations);
    for (size_t i = 0; rc == 0 && i < files.count; i++)
        rc = sweep_review_file(&validations[i], &args->arena, files.items[i], own->definition, err);
    if (rc < 0)
        return rc;

    struct buffer text = {0};
    size_t failed = 0;
    for (size_t i = 0; i < files.count; i++) {
        buffer_puts(&text, i ? "\n" : "");
        validation_terminal(&text, &validations[i], console->colour_out);
        failed += validate_count(&validations[i], CHECK_COUNT, SEVERITY_ERROR) > 0;
    }
    if (files.count > 1)
        buffer_printf(&text, "\n%zu of %zu reports pass\n", files.count - failed, files.count);
    console_result(console, &text);
    json_t *json = report_json_new(failed ? "fail" : "pass");
    validation_json(json, validations, files.count);
    console_json(console, json);
    return failed ? EXIT_FINDING : EXIT_PASS;
}

/* What is checked but never timed. */
struct untimed {
    struct strlist values[LIMIT_AXES]; /* by axis */
    struct strlist tuples[LIMIT_AXES]; /* by tie */
};

static void add_untimed(struct grid *grid, json_t *axes, const char *name,
                        const struct strlist *texts)
{
    if (!texts->count)
        return;
    wording_add_fact(grid, name, strlist_join(texts, grid->arena, ", "));
    json_object_set_new(axes, name, report_json_texts(texts));
}

static void show_audit(const struct sweep *sweep, const struct untimed *untimed, const char *arch,
                       struct arena *arena, struct console *console)
{
    struct grid grid = {.arena = arena};
    json_t *axes = json_object();
    grid_add_column(&grid, "", false);
    grid_add_column(&grid, "", false);
    for (size_t i = 0; i < sweep->axis_count; i++)
        add_untimed(&grid, axes, sweep->axes[i].name, &untimed->values[i]);
    for (size_t i = 0; i < sweep->tie_count; i++) {
        struct strlist names = {0};
        for (size_t k = 0; k < sweep->ties[i].width; k++)
            strlist_push(&names, arena, sweep->axes[sweep->ties[i].first + k].name);
        add_untimed(&grid, axes, strlist_join(&names, arena, ", "), &untimed->tuples[i]);
    }
    struct buffer text = {0};
    buffer_printf(&text, "%s%s%s: %s\n", escape_plain(arena, sweep->file), arch ? " on " : "",
                  arch ? arch : "",
                  grid.row_count ? "these values of check_axes are checked, but never timed"
                                 : "every value that is checked is timed too");
    grid_draw_terminal(&text, &grid, console->colour_out);
    console_result(console, &text);

    json_t *json = report_json_new(NULL);
    json_object_set_new(json, "definition", report_json_text(sweep->file));
    json_object_set_new(json, "arch", report_json_text(arch));
    json_object_set_new(json, "unmeasured", axes);
    json_object_set_new(json, "findings", json_array());
    console_json(console, json);
}

static int audit(struct args *args, struct console *console, struct error *err)
{
    const struct strlist *words = &args->words;
    const char *arch = words->count && catalog_is_arch(words->items[0]) ? words->items[0] : NULL;
    if (words->count != (arch ? 2 : 1) || ((const struct validate_args *)args->own)->definition)
        return usage_error(err, &cmd_validate, "--audit takes one test, after an arch or none");
    struct sweep sweep;
    struct untimed untimed = {0};
    int rc = sweep_review_definition(&sweep, &args->arena, words->items[words->count - 1], err);
    if (rc == 0)
        rc = sweep_unmeasured(untimed.values, &args->arena, &sweep, arch, err);
    if (rc == 0)
        rc = sweep_unmeasured_tuples(untimed.tuples, &args->arena, &sweep, arch, err);
    if (rc == 0)
        show_audit(&sweep, &untimed, arch, &args->arena, console);
    return rc;
}

static int run_validate(struct args *args, struct console *console, struct error *err)
{
    if (((const struct validate_args *)args->own)->audit)
        return audit(args, console, err);
    if (!args->words.count)
        return usage_error(err, &cmd_validate,
                           "validate takes a report, or a folder such as perf_data/latest");
    return validate_files(args, console, err);
}

static const struct option_spec own_options[] = {
    {.name = "definition",
     .value_name = "TEST",
     .own = true,
     .offset = offsetof(struct validate_args, definition),
     .help = "hold the report against that test's sweep.yml, or that file"},
    {.name = "audit",
     .own = true,
     .offset = offsetof(struct validate_args, audit),
     .help = "list the values of 'check_axes' that the test never times"},
    {.name = "json",
     .offset = offsetof(struct args, json),
     .help = "print one JSON object to stdout, and nothing else there"},
    {0},
};

static const struct option_group own_group = {"Options", own_options};

static const struct option_group *const groups[] = {&own_group, NULL};

const struct command cmd_validate = {
    .name = "validate",
    .summary = "check that a report's numbers can be trusted",
    .usage = "validate (FILE | FOLDER)... [--definition TEST]\n"
             "validate --audit [<arch>] <test>",
    .details = "The checks are schema, row-count, duplicates, plausibility, freshness and "
               "completeness.\n"
               "Exit status: 0 no error, 1 a failed check, 2 not a report.",
    .groups = groups,
    .own_size = sizeof(struct validate_args),
    .run = run_validate,
};
