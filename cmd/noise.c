#include "base/fs.h"
#include "cmd/chosen_tests.h"
#include "jobs/noise/report/report.h"
#include "report/comparison/files.h"
#include "report/comparison/wording.h"

enum { MOST_ON_TERMINAL = 10, MOST_IN_FILE = 100 };

/* Files are written only with a `stem`. */
static int report(struct noise *noise, const char *stem, struct console *console, struct error *err)
{
    struct arena *arena = &noise->comparison.arena;
    const char *markdown = stem ? arena_printf(arena, "%s.md", stem) : NULL;
    const struct outline full = noise_outline(arena, noise, MOST_IN_FILE);
    json_t *json = noise_json(noise, markdown);
    if (stem && outline_write(stem, &full, json, (struct outline_page){0}, err) < 0) {
        json_decref(json);
        return ERR_IO;
    }

    struct outline brief = noise_outline(arena, noise, MOST_ON_TERMINAL);
    struct buffer text = {0};
    if (stem)
        wording_add_fact(&brief.facts, "report", markdown);
    console_notes(console, &brief.notes);
    buffer_putc(&text, '\n');
    console_remark(console, &text);
    outline_terminal(&text, &brief, console->colour_out);
    console_result(console, &text);
    console_json(console, json);
    return EXIT_PASS;
}

static int noise_in(struct workspace *workspace, const char *stem, struct args *args,
                    struct console *console, struct error *err)
{
    struct subject subject = {.label = args->current ? args->current : "HEAD"};
    int rc = repo_resolve(&subject.commit, &workspace->arena, workspace->repo, subject.label, err);
    if (rc < 0)
        return rc;
    const struct strlist commits = {&subject.commit.id, 1};
    struct experiment *experiment = NULL;
    if ((rc = chosen_tests_open_one(&experiment, workspace, &cmd_noise, args, &commits, err)) < 0)
        return rc;

    struct noise noise;
    rc = noise_measure(&noise, experiment, subject, args->refresh, err);
    chosen_tests_release(experiment, args);
    if (rc == 0)
        rc = report(&noise, stem, console, err);
    noise_free(&noise);
    return rc;
}

static int run_noise(struct args *args, struct console *console, struct error *err)
{
    const char *stem = NULL;
    if (args->out_dir) {
        stem = fs_join(&args->arena, fs_absolute(&args->arena, args->out_dir), "noise_report");
        if (report_check_dir(args->out_dir, err) < 0 || outline_clear(stem, err) < 0)
            return ERR_IO;
    }
    struct workspace workspace;
    int rc = workspace_open(&workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = noise_in(&workspace, stem, args, console, err);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "current",
     .value_name = "REF",
     .offset = offsetof(struct args, current),
     .help = "the commit to measure (HEAD)"},
    {0},
};

static const struct option_group own_group = {"What to measure", own_options};

static const struct option_group *const groups[] = {
    &own_group,      &options_rule, &options_measuring, &options_command, &options_reading,
    &options_output, NULL};

const struct command cmd_noise = {
    .name = "noise",
    .summary = "measure one commit against itself, and suggest a rule",
    .usage = "noise [<arch>] <test> [--current REF] [--iterations N] [-- ARGS]",
    .details = "It makes 5 fresh runs in each of two worktrees, or as many as --iterations says.\n"
               "Exit status: 0 measured, however noisy; 2 no result.",
    .groups = groups,
    .takes_rest = true,
    .run = run_noise,
};
