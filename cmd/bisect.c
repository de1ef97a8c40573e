#include "base/fs.h"
#include "cmd/chosen_tests.h"
#include "jobs/bisect/report/report.h"
#include "report/comparison/files.h"
#include "report/comparison/wording.h"
#include "report/publish/step_summary.h"

enum { MOST_ON_TERMINAL = 5, MOST_IN_FILES = 25 };

static const char *report_stem(struct arena *arena, const char *dir)
{
    return fs_join(arena, fs_absolute(arena, dir), "bisect_report");
}

static int report(struct bisection *bisection, const char *stem, struct console *console,
                  struct error *err)
{
    struct arena *arena = &bisection->arena;
    const char *markdown = arena_printf(arena, "%s.md", stem);
    const struct outline full = bisect_outline(arena, bisection, MOST_IN_FILES);
    json_t *json = bisect_json(bisection, markdown);
    const int rc = outline_write(stem, &full, json, bisect_page(bisection, &full), err);
    if (rc < 0) {
        json_decref(json);
        return rc;
    }

    struct buffer text = {0};
    outline_markdown(&text, &full);
    step_summary_append(buffer_finish(&text, arena), &console->observer);
    struct outline brief = bisect_outline(arena, bisection, MOST_ON_TERMINAL);
    wording_add_fact(&brief.facts, "report", markdown);
    buffer_putc(&text, '\n');
    console_remark(console, &text);
    outline_terminal(&text, &brief, console->colour_out);
    console_result(console, &text);
    console_json(console, json);
    return bisection_fails(bisection) ? EXIT_FINDING : EXIT_PASS;
}

/* Prints the notes that `shown` lacks, and adds them to it. */
static void show_notes(struct strlist *shown, struct bisection *bisection, struct console *console)
{
    struct strlist all = {0};
    struct strlist unseen = {0};
    bisect_notes(&all, &bisection->arena, bisection);
    for (size_t i = 0; i < all.count; i++)
        if (!strlist_has(shown, all.items[i]))
            strlist_push(&unseen, &bisection->arena, all.items[i]);
    console_notes(console, &unseen);
    *shown = all;
}

static int search(struct bisection *bisection, const struct args *args, struct console *console,
                  struct error *err)
{
    struct buffer text = {0};
    struct strlist shown = {0};
    bisect_plan_terminal(&text, bisection,
                         args->dry_run ? console->colour_out : console->colour_err);
    (args->dry_run ? console_result : console_remark)(console, &text);
    show_notes(&shown, bisection, console);
    if (args->dry_run) {
        console_json(console, bisect_json_dry_run(bisection));
        return EXIT_PASS;
    }

    struct arena *arena = &bisection->arena;
    const char *dir = args->out_dir ? args->out_dir : report_default_dir(arena, &bisection->ends);
    int rc = report_check_dir(dir, err);
    if (rc == 0)
        rc = outline_clear(report_stem(arena, dir), err);
    if (rc == 0)
        rc = bisection_run(bisection, err);
    if (rc == 0)
        bisection_find_causes(bisection);
    chosen_tests_release(bisection->experiment, args);
    if (rc < 0)
        return rc;
    show_notes(&shown, bisection, console);
    return report(bisection, report_stem(arena, dir), console, err);
}

static int bisect_in(struct workspace *workspace, struct args *args, struct console *console,
                     struct error *err)
{
    struct subject ends[SIDE_COUNT];
    int rc = bisection_ends(ends, workspace, args->baseline, args->current, err);
    if (rc < 0)
        return rc;
    struct strlist commits = {0};
    struct experiment *experiment = NULL;
    strlist_pushv(&commits, &workspace->arena, ends[SIDE_BASELINE].commit.id,
                  ends[SIDE_CURRENT].commit.id, NULL);
    if ((rc = chosen_tests_open_one(&experiment, workspace, &cmd_bisect, args, &commits, err)) < 0)
        return rc;

    struct bisection bisection;
    rc = bisection_plan(&bisection, experiment, ends, args->refresh, err);
    if (rc == 0)
        rc = search(&bisection, args, console, err);
    bisection_free(&bisection);
    return rc;
}

static int run_bisect(struct args *args, struct console *console, struct error *err)
{
    if (!args->baseline)
        return usage_error(err, &cmd_bisect, "--good must name a commit from before the slowdown");
    /* An earlier answer must not outlive a search that ends without one. */
    if (args->out_dir && !args->dry_run &&
        outline_clear(report_stem(&args->arena, args->out_dir), err) < 0)
        return ERR_IO;
    struct workspace workspace;
    int rc = workspace_open(&workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = bisect_in(&workspace, args, console, err);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "good",
     .value_name = "REF",
     .offset = offsetof(struct args, baseline),
     .help = "a commit from before the slowdown"},
    {.name = "bad",
     .value_name = "REF",
     .offset = offsetof(struct args, current),
     .help = "a commit that is slow (HEAD)"},
    {.name = "dry-run",
     .offset = offsetof(struct args, dry_run),
     .help = "show the range and what is cached at its ends; measure nothing"},
    {0},
};

static const struct option_group own_group = {"Where to search", own_options};

static const struct option_group *const groups[] = {
    &own_group,      &options_rule, &options_measuring, &options_command, &options_reading,
    &options_output, NULL};

const struct command cmd_bisect = {
    .name = "bisect",
    .summary = "find every commit that made a test slower",
    .usage = "bisect [<arch>] <test> --good REF [--bad REF] [-- ARGS]",
    .details = "After an interrupt, the same command goes on where it stopped.\n"
               "Exit status: 0 no culprit, 1 a culprit, 2 no verdict.",
    .groups = groups,
    .takes_rest = true,
    .run = run_bisect,
};
