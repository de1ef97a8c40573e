#include "base/fs.h"
#include "cmd/command.h"
#include "jobs/merge/whole.h"
#include "report/comparison/files.h"
#include "report/comparison/summary.h"
#include "report/comparison/text.h"
#include "report/publish/step_summary.h"
#include "report/publish/summary_file.h"

/* Writing reports there would remove a shard. */
static int check_out_dir(struct args *args, struct error *err)
{
    struct strlist shards = {0};
    const int rc =
        fs_is_dir(args->out_dir) ? merge_find(&shards, &args->arena, args->out_dir, err) : 0;
    if (rc < 0 || !shards.count)
        return rc;
    return error_set(err, ERR_INPUT, arena_printf(&args->arena, "it holds '%s'", shards.items[0]),
                     "give --out-dir a folder of its own",
                     "cannot write the merged reports to '%s'", args->out_dir);
}

static bool is_flawed(const struct merged_test *test)
{
    for (size_t i = 0; i < test->count; i++)
        if (test->shards[i].is_flawed)
            return true;
    return false;
}

/* `dir` is NULL for no files. */
static int finish_test(struct summary *summary, struct summary_file *file,
                       const struct merged_test *test, const char *dir, struct console *console,
                       struct error *err)
{
    struct comparison whole;
    int rc = merge_whole(&whole, test, err);
    if (rc == 0 && dir)
        rc = report_write(dir, &whole, err);
    if (rc == 0) {
        const char *report = dir ? report_main_file(&whole.arena, dir) : NULL;
        struct strlist notes = {0};
        comparison_notes(&notes, &whole.arena, &whole);
        console_notes(console, &notes);
        struct buffer text = {0};
        buffer_puts(&text, summary->tests ? "\n" : "");
        terminal_report(&text, &whole, report, console->colour_out);
        console_result(console, &text);
        step_summary_comparison(&whole, &console->observer);
        summary_add(summary, &whole, report);
        summary_file_add(file, &whole, is_flawed(test));
    }
    comparison_free(&whole);
    return rc;
}

static int finish_tests(struct summary *summary, struct summary_file *file,
                        const struct merge *merge, struct args *args, struct console *console,
                        struct error *err)
{
    summary_file_set_sides(file, merge->shards->sides, false);
    const bool several = merge->test_count > 1;
    const char *dir = args->out_dir ? fs_absolute(&args->arena, args->out_dir) : NULL;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < merge->test_count; i++) {
        const struct merged_test *test = &merge->tests[i];
        if (test->shards->is_new) {
            summary_file_add_absent(file, test->name, SIDE_BASELINE);
            observer_note(&console->observer,
                          "New test: '%s' is left out, since the baseline does not have it and "
                          "cannot run it",
                          test->name);
        } else {
            rc = finish_test(summary, file, test,
                             dir && several ? report_test_dir(&args->arena, dir, test->name) : dir,
                             console, err);
        }
    }
    if (rc == 0 && !summary->tests)
        return error_set(err, ERR_INPUT, "every test is new", NULL, "there is nothing to compare");
    if (rc < 0)
        return rc;
    struct buffer text = {0};
    if (several) {
        buffer_putc(&text, '\n');
        summary_terminal(&text, summary, console->colour_out);
    }
    console_result(console, &text);
    json_t *json = summary_json(summary, several);
    rc = dir && several ? report_write_summary(dir, json, err) : 0;
    if (rc == 0)
        console_json(console, json);
    else
        json_decref(json);
    return rc;
}

static int run_merge(struct args *args, struct console *console, struct error *err)
{
    if (!args->words.count)
        return usage_error(err, &cmd_merge, "merge takes the shards' folders");
    /* An earlier verdict must not outlive a merge that ends without one. */
    int rc = args->out_dir ? check_out_dir(args, err) : 0;
    SCOPED(summary_file) file = {.dir = args->out_dir};
    if (rc == 0)
        rc = summary_file_clear(&file, err);
    if (rc == 0 && args->out_dir)
        rc = report_clear(args->out_dir, err);
    if (rc < 0)
        return rc;
    struct merge merge;
    struct summary summary = {0};
    rc = merge_open(&merge, &args->words, err);
    if (rc == 0)
        rc = finish_tests(&summary, &file, &merge, args, console, err);
    if (rc == 0)
        rc = summary.regressions ? EXIT_FINDING : EXIT_PASS;
    summary_file_write(&file, rc < 0 ? err : NULL, &console->observer);
    summary_free(&summary);
    merge_free(&merge);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "out-dir",
     .value_name = "DIR",
     .offset = offsetof(struct args, out_dir),
     .help = "write the reports there"},
    {OPTION_JSON},
    {0},
};

static const struct option_group own_group = {"Output", own_options};
static const struct option_group *const groups[] = {&own_group, NULL};

const struct command cmd_merge = {
    .name = "merge",
    .summary = "join the shards of a split comparison into one verdict",
    .usage = "merge DIR...",
    .details =
        "A shard is the --out-dir of 'sweepdiff compare ... -- --splits N --group K'. Each DIR is\n"
        "one, or a folder with several. All must be there, once, and of one run.\n"
        "Exit status: 0 no regression, 1 a regression, 2 no verdict.",
    .groups = groups,
    .run = run_merge,
};
