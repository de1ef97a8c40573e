#include "cmd/command.h"
#include "jobs/sweep/definition.h"
#include "jobs/sweep/report/report.h"
#include "jobs/sweep/review.h"
#include "report/comparison/json.h"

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

static int run_audit(struct args *args, struct console *console, struct error *err)
{
    const struct strlist *words = &args->words;
    const char *arch = words->count && driver_is_arch(words->items[0]) ? words->items[0] : NULL;
    if (words->count != (arch ? 2 : 1) || ((const struct validate_args *)args->own)->definition)
        return usage_error(err, &cmd_validate, "--audit takes one test, after an arch or none");
    struct audit audit;
    const int rc =
        definition_audit(&audit, &args->arena, words->items[words->count - 1], arch, err);
    if (rc != 0)
        return rc;
    struct buffer text = {0};
    audit_terminal(&text, &audit, console->colour_out);
    console_result(console, &text);
    console_json(console, audit_json(&audit));
    return 0;
}

static int run_validate(struct args *args, struct console *console, struct error *err)
{
    if (((const struct validate_args *)args->own)->audit)
        return run_audit(args, console, err);
    if (!args->words.count)
        return usage_error(err, &cmd_validate,
                           "validate takes a report, or a folder such as perf_data/latest");
    return validate_files(args, console, err);
}

static const struct option_spec own_options[] = {
    {.name = "definition",
     .value_name = "TEST",
     OPTION_OWN(validate_args, definition),
     .help = "hold the report against that test's sweep.yml, or that file"},
    {.name = "audit",
     OPTION_OWN(validate_args, audit),
     .help = "list the values of 'check_axes' that the test never times"},
    {OPTION_JSON},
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
