#include "cmd/command.h"
#include "jobs/sweep/collection.h"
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
    if (rc == 0)
        rc = sweep_review_files(validations, &args->arena, &files, own->definition,
                                &console->observer, err);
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

static int audit_test(struct audit *out, struct arena *arena, struct collection_request request,
                      const char *functional, struct error *err)
{
    int rc = definition_audit(out, arena, request.test, request.arch, err);
    if (rc == 0 && functional)
        return usage_error(err, &cmd_validate,
                           "--audit takes one test, after an arch or none; only an LLK module has "
                           "a functional test");
    struct error own;
    if (rc != ERR_NOT_FOUND || !request.root)
        return rc;
    rc = collection_audit(out, arena, request, functional, &own);
    if (rc < 0 && rc != ERR_NOT_FOUND)
        *err = own;
    return rc;
}

static int run_audit(struct args *args, struct console *console, struct error *err)
{
    struct strlist words = args->words;
    struct collection_request request = {.root = definition_checkout(&args->arena, "."),
                                         .observer = &console->observer};
    if (words.count && driver_is_arch(words.items[0])) {
        request.arch = *words.items++;
        words.count--;
    }
    if (words.count < 1 || words.count > 2 || ((const struct validate_args *)args->own)->definition)
        return usage_error(err, &cmd_validate, "--audit takes one test, after an arch or none");
    request.test = words.items[0];
    struct audit audit;
    const int rc = audit_test(&audit, &args->arena, request, words.items[1], err);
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
     .help = "hold the report against that test's definition, or that sweep.yml"},
    {.name = "audit",
     OPTION_OWN(validate_args, audit),
     .help = "list the values that are checked, but that the test never times"},
    {OPTION_JSON},
    {0},
};

static const struct option_group own_group = {"Options", own_options};

static const struct option_group *const groups[] = {&own_group, NULL};

const struct command cmd_validate = {
    .name = "validate",
    .summary = "check that a report's numbers can be trusted",
    .usage = "validate (FILE | FOLDER)... [--definition TEST]\n"
             "validate --audit [<arch>] <test> [<functional test>]",
    .details = "The checks are schema, row-count, duplicates, plausibility, freshness and "
               "completeness.\n"
               "Exit status: 0 no error, 1 a failed check, 2 not a report.",
    .groups = groups,
    .own_size = sizeof(struct validate_args),
    .run = run_validate,
};
