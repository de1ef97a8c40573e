#include <inttypes.h>

#include "base/text.h"
#include "cmd/command.h"
#include "report/draw/json.h"
#include "report/publish/comment.h"

struct comment_options {
    const char *number;
    const char *name;
};

static int show(struct console *console, const char *outcome, const struct ci_job *job,
                const char *sentence)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s\n", sentence);
    console_result(console, &text);
    json_t *json = report_json_new(NULL);
    json_set_text(json, "comment", outcome);
    if (job->number)
        json_set_count(json, "pr", job->number);
    console_json(console, json);
    return EXIT_PASS;
}

static int run_comment(struct args *args, struct console *console, struct error *err)
{
    const struct comment_options *options = args->own;
    struct arena *arena = &args->arena;
    if (args->words.count != 1)
        return usage_error(err, &cmd_comment, "comment takes the folder that was --out-dir");
    struct ci_job job = forge_find_job(arena);
    uint64_t number = job.number;
    if (options->number && (!text_to_unsigned(&number, options->number) || !number))
        return usage_error(err, &cmd_comment, "--pr takes a number, not '%s'", options->number);
    if (!job.forge)
        return error_set(err, ERR_INPUT, "neither $GITHUB_REPOSITORY nor $CI_PROJECT_ID is set",
                         "run this in a CI job, or set the variables that 'sweepdiff comment "
                         "--help' lists",
                         "cannot tell where to comment");
    if (number != job.number)
        job.head = NULL;
    job.number = number;
    const char *noun = job.forge->noun;
    if (!number)
        return show(
            console, "skipped", &job,
            arena_printf(arena, "No comment: this job is for no %s, and --pr names none.", noun));

    const struct comment_request request = {.job = &job,
                                            .dir = args->words.items[0],
                                            .name = options->name,
                                            .observer = &console->observer};
    enum comment_outcome outcome = COMMENT_CREATED;
    const int rc = comment_post(&outcome, &request, err);
    if (rc < 0)
        return rc;
    const char *place = arena_printf(arena, "%s %" PRIu64, noun, number);
    if (outcome == COMMENT_OUTDATED)
        return show(
            console, "outdated", &job,
            arena_printf(arena, "No comment: %s has moved on since this job began.", place));
    const bool is_new = outcome == COMMENT_CREATED;
    return show(
        console, is_new ? "created" : "updated", &job,
        arena_printf(arena, "%s on %s.", is_new ? "Commented" : "Updated the comment", place));
}

static const struct option_spec own_options[] = {
    {.name = "pr",
     .value_name = "N",
     OPTION_OWN(comment_options, number),
     .help = "the pull or merge request (that of this CI job)"},
    {.name = "name",
     .value_name = "TEXT",
     OPTION_OWN(comment_options, name),
     .help = "keep a comment of its own under this name, for one of several jobs"},
    {OPTION_JSON},
    {0},
};

static const struct option_group own_group = {"Options", own_options};
static const struct option_group *const groups[] = {&own_group, NULL};

const struct command cmd_comment = {
    .name = "comment",
    .summary = "post a comparison's summary on its pull request, on GitHub or GitLab",
    .usage = "comment DIR [--pr N] [--name TEXT]",
    .details =
        "It posts DIR/summary.md, or updates its own earlier comment. The token is in\n"
        "$SWEEPDIFF_TOKEN, $GITHUB_TOKEN or $GITLAB_TOKEN. Outside a CI job, also set\n"
        "$GITHUB_API_URL and $GITHUB_REPOSITORY, or $CI_API_V4_URL and $CI_PROJECT_ID.\n"
        "Exit status: 0 posted or not needed, whatever the verdict; 2 it could not be posted.",
    .groups = groups,
    .own_size = sizeof(struct comment_options),
    .run = run_comment,
};
