#include "report/publish/forge/forge.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "repo/tokens.h"

/* GitLab first: a job there may set GitHub's variables for some tool. */
static const struct forge *const forges[] = {&forge_gitlab, &forge_github};

const char *forge_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct ci_job forge_find_job(struct arena *arena)
{
    struct ci_job job = {0};
    for (size_t i = 0; !job.forge && i < COUNT_OF(forges); i++) {
        job.project = forge_variable(forges[i]->project_variable);
        if (job.project)
            job.forge = forges[i];
    }
    if (job.forge)
        job.forge->read_job(&job, arena);
    return job;
}

static int find_token(struct api *api, const struct forge *forge, struct error *err)
{
    for (const char *const *name = forge->token_variables; *name; name++) {
        const char *value = tokens_get(*name);
        const char *token = text_trim(arena_strdup(api->arena, value ? value : ""));
        for (const char *c = token; *c; c++)
            if (!isgraph((unsigned char)*c))
                return error_set(err, ERR_INPUT, "it has a space, a line break or the like inside",
                                 "copy the token again", "$%s is no token", *name);
        if (*token) {
            api->token = token;
            return 0;
        }
    }
    return error_set(err, ERR_INPUT,
                     arena_printf(api->arena, "neither $%s nor $%s is set",
                                  forge->token_variables[0], forge->token_variables[1]),
                     forge->token_advice, "there is no token to comment with");
}

int forge_open_api(struct api *api, const struct ci_job *job, struct error *err)
{
    const struct forge *forge = job->forge;
    const char *root = forge_variable(forge->api_variable);
    if (!root || !(text_starts_with(root, "https://") || text_starts_with(root, "http://")))
        return error_set(err, ERR_INPUT,
                         arena_printf(api->arena, "$%s %s", forge->api_variable,
                                      root ? "does not start with https://" : "is not set"),
                         "a CI job has that variable; elsewhere, set it yourself",
                         "the address of the API is unknown");
    api->root =
        arena_strndup(api->arena, root,
                      strlen(root) - (text_ends_with(root, "/") && !text_ends_with(root, "://")));
    api->headers = forge->headers;
    return find_token(api, forge, err);
}
