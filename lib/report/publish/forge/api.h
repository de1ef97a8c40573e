/* A forge's JSON API, through the curl program: linking libcurl would slow down the start of every
 * command. The token reaches curl on its stdin, and goes to no host but that of `root`. */
#ifndef REPORT_PUBLISH_FORGE_API_H
#define REPORT_PUBLISH_FORGE_API_H

#include <jansson.h>

#include "base/arena.h"
#include "base/observer.h"

struct api {
    struct arena *arena;
    const struct observer *observer;
    const char *root; /* "https://host/path", without a final slash */
    const char *token;
    const char *headers; /* for every request; each ends with a newline */
    double waited;       /* seconds, for rate limits and outages */
};

/* Start from {0}, and release with reply_free whatever api_call returns. */
struct reply {
    int status; /* 0 when none came */
    json_t *json;
    const char *next;  /* the address of the next page, or NULL */
    bool rate_limited; /* the failure says nothing of what the token may do */
};

/* Follows redirects, waits for rate limits, and tries again after an outage unless `method` is
 * POST. Any status but 2xx then gives ERR_IO. `body` may be NULL. */
int api_call(struct reply *out, struct api *api, const char *method, const char *url,
             const json_t *body, struct error *err);

/* After such a failure the request may have been carried out all the same. */
bool reply_is_outage(const struct reply *reply);
void reply_free(struct reply *reply);

/* Gives ERR_IO at once, and keeps the report in `err`, when all waits together get too long. */
int api_wait(struct api *api, double seconds, struct error *err);

/* Blots the token out of a report, which may quote a server. */
void api_hide_token(const struct api *api, struct error *err);

#endif
