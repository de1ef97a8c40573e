/* GitHub and GitLab: what their CI variables say, and how their APIs differ. No address has a
 * default. */
#ifndef REPORT_PUBLISH_FORGE_FORGE_H
#define REPORT_PUBLISH_FORGE_FORGE_H

#include <stdint.h>

#include "report/publish/forge/api.h"

/* The CI job that we run in. What it does not tell is 0 or NULL. */
struct ci_job {
    const struct forge *forge;
    const char *project;
    uint64_t number;  /* of its pull request */
    const char *head; /* the last commit of that pull request when the job was made */
    const char *page; /* the web page that has its artifacts */
};

struct routes {
    const char *pull_request;
    const char *comments; /* to list them, and to add one */
    const char *comment;  /* with "/<id>", to replace one */
};

struct forge {
    const char *noun; /* "pull request" */
    const char *api_variable;
    const char *project_variable;
    const char *token_variables[4]; /* of repo/tokens.h, by precedence; ends with NULL */
    const char *token_advice;       /* what a token needs to be allowed to comment */
    const char *headers;
    const char *replace_method;
    size_t most_bytes; /* of a comment */

    void (*read_job)(struct ci_job *job, struct arena *arena);
    struct routes (*routes)(const struct api *api, const struct ci_job *job);
    /* The account whose token it is, as `author_of` names it. */
    int (*identify)(const char **login, struct api *api, struct error *err);
    /* These two give NULL for an object that does not say. */
    const char *(*author_of)(const json_t *comment);
    const char *(*head_of)(const json_t *pull_request);
};

extern const struct forge forge_github, forge_gitlab;

struct ci_job forge_find_job(struct arena *arena);

/* Fills in the address and the token, for a job that has a forge. */
int forge_open_api(struct api *api, const struct ci_job *job, struct error *err);

/* For the forges: a variable, or NULL when it is empty. */
const char *forge_variable(const char *name);

#endif
