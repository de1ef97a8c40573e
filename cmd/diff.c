#include "jobs/diff/diff.h"
#include "base/fs.h"
#include "base/process.h"
#include "cmd/command.h"
#include "jobs/sweep/review.h"
#include "report/comparison/files.h"
#include "report/comparison/json.h"
#include "report/comparison/terminal.h"
#include "report/comparison/text.h"
#include "report/publish/step_summary.h"
#include "report/publish/summary_file.h"

static void show(const struct comparison *comparison, const char *report, struct args *args,
                 struct console *console)
{
    struct strlist notes = {0};
    comparison_notes(&notes, &args->arena, comparison);
    console_notes(console, &notes);
    step_summary_comparison(comparison, &console->observer);
    struct buffer text = {0};
    if (args->json)
        console_json(console, report_json_comparison(comparison, report));
    else
        terminal_report(&text, comparison, report, console->colour_out);
    console_result(console, &text);
}

static int diff(struct summary_file *summary, struct args *args, struct console *console,
                struct error *err)
{
    if (args->words.count != SIDE_COUNT) {
        usage_error(err, &cmd_diff, "diff takes two results, not %zu", args->words.count);
        if (args->words.count > SIDE_COUNT)
            error_hint(err, "quote a glob, as in: sweepdiff diff 'old_*.csv' 'new_*.csv'");
        return ERR_INPUT;
    }
    const char *dir = args->out_dir ? fs_absolute(&args->arena, args->out_dir) : NULL;
    struct settings settings;
    int rc = dir ? report_clear(dir, err) : 0;
    if (rc == 0)
        rc = args_nearby_settings(&settings, args, err);
    if (rc < 0)
        return rc;

    struct comparison comparison;
    process_release_signals();
    rc = diff_files(&comparison, &settings, args->words.items, err);
    process_catch_signals();
    if (rc == 0)
        sweep_review_sources(&comparison);
    if (rc == 0 && dir)
        rc = report_write(dir, &comparison, err);
    if (rc == 0) {
        summary_file_add(summary, &comparison, false);
        show(&comparison, dir ? report_main_file(&args->arena, dir) : NULL, args, console);
        rc = comparison.verdict.fails ? EXIT_FINDING : EXIT_PASS;
    }
    comparison_free(&comparison);
    return rc;
}

static int run_diff(struct args *args, struct console *console, struct error *err)
{
    SCOPED(summary_file) summary = {.dir = args->out_dir};
    int rc = summary_file_clear(&summary, err);
    if (rc < 0)
        return rc;
    rc = diff(&summary, args, console, err);
    summary_file_write(&summary, rc < 0 ? err : NULL, &console->observer);
    return rc;
}

static const struct option_spec own_options[] = {
    {OPTION_ARCH, .help = "the chip that the files are from; rows of other chips are left out"},
    {0},
};

static const struct option_group own_group = {"What to compare", own_options};

static const struct option_group *const groups[] = {&own_group, &options_rule, &options_reading,
                                                    &options_output, NULL};

const struct command cmd_diff = {
    .name = "diff",
    .summary = "compare results that were measured elsewhere",
    .usage = "diff BASELINE CURRENT",
    .details =
        "Each side is a file, a folder or a quoted glob. A point that is in several files gets\n"
        "their median. Report files are written only with --out-dir.\n"
        "Exit status: 0 no regression, 1 a regression, 2 no verdict.",
    .groups = groups,
    .run = run_diff,
};
