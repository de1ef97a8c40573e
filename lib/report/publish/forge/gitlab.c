#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "report/publish/forge/forge.h"

static const char *head_of(const json_t *merge_request)
{
    return json_string_value(json_object_get(merge_request, "sha"));
}

static const char *author_of(const json_t *note)
{
    return json_string_value(json_object_get(json_object_get(note, "author"), "username"));
}

static void read_job(struct ci_job *job, struct arena *arena)
{
    (void)arena;
    job->page = forge_variable("CI_JOB_URL");
    /* A fork's pipeline runs in the fork, but its merge request is the target's. */
    const char *target = forge_variable("CI_MERGE_REQUEST_PROJECT_ID");
    job->project = target ? target : job->project;
    const char *number = forge_variable("CI_MERGE_REQUEST_IID");
    if (!number || !text_to_unsigned(&job->number, number))
        return;
    /* It is set where the job's own commit is a merged result. */
    const char *source = forge_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA");
    job->head = source ? source : forge_variable("CI_COMMIT_SHA");
}

static struct routes routes(const struct api *api, const struct ci_job *job)
{
    struct buffer url = {0};
    buffer_printf(&url, "%s/projects/", api->root);
    /* A project's path serves as its id. */
    for (const char *c = job->project; *c; c++)
        buffer_append(&url, *c == '/' ? "%2F" : c, *c == '/' ? 3 : 1);
    buffer_printf(&url, "/merge_requests/%" PRIu64, job->number);
    const char *merge_request = buffer_finish(&url, api->arena);
    const char *notes = arena_printf(api->arena, "%s/notes", merge_request);
    return (struct routes){.pull_request = merge_request, .comments = notes, .comment = notes};
}

static int identify(const char **login, struct api *api, struct error *err)
{
    SCOPED(reply) reply = {0};
    const int rc =
        api_call(&reply, api, "GET", arena_printf(api->arena, "%s/user", api->root), NULL, err);
    const char *name = json_string_value(json_object_get(reply.json, "username"));
    *login = name ? arena_strdup(api->arena, name) : NULL;
    return rc;
}

const struct forge forge_gitlab = {
    .noun = "merge request",
    .api_variable = "CI_API_V4_URL",
    .project_variable = "CI_PROJECT_ID",
    .token_variables = {"SWEEPDIFF_TOKEN", "GITLAB_TOKEN"},
    .token_advice = "set SWEEPDIFF_TOKEN to an access token with the scope 'api'; the job's own "
                    "token cannot comment, and a fork's job gets no variables",
    .headers = "Accept: application/json\n",
    .replace_method = "PUT",
    .most_bytes = 1000000,
    .read_job = read_job,
    .routes = routes,
    .identify = identify,
    .author_of = author_of,
    .head_of = head_of,
};
