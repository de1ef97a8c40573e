#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/publish/forge/forge.h"

static const char *head_of(const json_t *pull_request)
{
    return json_string_value(json_object_get(json_object_get(pull_request, "head"), "sha"));
}

static const char *author_of(const json_t *comment)
{
    return json_string_value(json_object_get(json_object_get(comment, "user"), "login"));
}

static void read_job(struct ci_job *job, struct arena *arena)
{
    const char *path = forge_variable("GITHUB_EVENT_PATH");
    json_t *event = path ? json_load_file(path, JSON_ALLOW_NUL, NULL) : NULL;
    const json_t *pull_request = json_object_get(event, "pull_request");
    const char *ref = forge_variable("GITHUB_REF");
    job->number = (uint64_t)json_integer_value(json_object_get(pull_request, "number"));
    if (!job->number && ref && text_starts_with(ref, "refs/pull/"))
        job->number = strtoull(ref + strlen("refs/pull/"), NULL, 10);
    if (head_of(pull_request))
        job->head = arena_strdup(arena, head_of(pull_request));
    json_decref(event);

    const char *server = forge_variable("GITHUB_SERVER_URL");
    const char *run = forge_variable("GITHUB_RUN_ID");
    if (server && run)
        job->page = arena_printf(arena, "%s/%s/actions/runs/%s", server, job->project, run);
}

/* To this API, the conversation of a pull request is an issue's. */
static struct routes routes(const struct api *api, const struct ci_job *job)
{
    struct arena *arena = api->arena;
    const char *project = arena_printf(arena, "%s/repos/%s", api->root, job->project);
    return (struct routes){
        .pull_request = arena_printf(arena, "%s/pulls/%" PRIu64, project, job->number),
        .comments = arena_printf(arena, "%s/issues/%" PRIu64 "/comments", project, job->number),
        .comment = arena_printf(arena, "%s/issues/comments", project)};
}

/* Only GraphQL tells an app's token, which a workflow's is too, whose it is. */
static int identify_app(const char **login, struct api *api, struct error *err)
{
    const char *url = forge_variable("GITHUB_GRAPHQL_URL");
    json_t *query = json_pack("{ss}", "query", "query { viewer { login } }");
    SCOPED(reply) reply = {0};
    const int rc = url ? api_call(&reply, api, "POST", url, query, err) : 0;
    json_decref(query);
    const char *name = "github-actions";
    json_unpack(reply.json, "{s{s{ss}}}", "data", "viewer", "login", &name);
    *login = arena_printf(api->arena, "%s%s", name, text_ends_with(name, "[bot]") ? "" : "[bot]");
    return rc;
}

static int identify(const char **login, struct api *api, struct error *err)
{
    SCOPED(reply) reply = {0};
    const int rc =
        api_call(&reply, api, "GET", arena_printf(api->arena, "%s/user", api->root), NULL, err);
    if (rc == ERR_IO && (reply.status == 403 || reply.status == 404) && !reply.rate_limited)
        return identify_app(login, api, err);
    const char *name = json_string_value(json_object_get(reply.json, "login"));
    *login = name ? arena_strdup(api->arena, name) : NULL;
    return rc;
}

const struct forge forge_github = {
    .noun = "pull request",
    .api_variable = "GITHUB_API_URL",
    .project_variable = "GITHUB_REPOSITORY",
    .token_variables = {"SWEEPDIFF_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"},
    .token_advice = "give this step a token with the permission 'pull-requests: write'; a job for "
                    "a fork never gets one",
    .headers = "Accept: application/vnd.github+json\nX-GitHub-Api-Version: 2022-11-28\n",
    .replace_method = "PATCH",
    .most_bytes = 65536,
    .read_job = read_job,
    .routes = routes,
    .identify = identify,
    .author_of = author_of,
    .head_of = head_of,
};
