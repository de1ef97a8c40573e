#include "report/publish/forge/api.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "base/utf8.h"

enum { MOST_REDIRECTS = 5, MOST_OUTAGES = 2, MOST_LIMITS = 5, QUOTED_BYTES = 300 };
enum { TICK_MILLISECONDS = 100 };

static const double MOST_WAIT_SECONDS = 300;
/* GitHub asks for this much, doubled each time, when a limit comes without a time. */
static const double UNSTATED_LIMIT_SECONDS = 60;

struct answer {
    int status;
    struct strlist headers;
    const char *body;
};

static const char *header_of(const struct answer *answer, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; i < answer->headers.count; i++) {
        const char *line = answer->headers.items[i];
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    }
    return NULL;
}

/* What `curl --include` prints: any interim answers, then the last one and its body. */
static struct answer parse_answer(struct arena *arena, const char *text)
{
    struct answer answer = {.body = text};
    for (const char *end; answer.status < 200 && (end = strstr(answer.body, "\r\n\r\n"));) {
        const char *head = arena_strndup(arena, answer.body, (size_t)(end - answer.body));
        answer = (struct answer){.status = (int)strtol(head + strcspn(head, " "), NULL, 10),
                                 .body = end + strlen("\r\n\r\n")};
        strlist_split(&answer.headers, arena, head, "\r\n");
    }
    return answer;
}

/* curl inherits `body_fd`, which is negative for no body. */
static int run_curl(struct answer *out, struct api *api, const char *method, const char *url,
                    int body_fd, struct error *err)
{
    struct arena *arena = api->arena;
    struct strlist argv = {0};
    /* --disable comes first, or a .curlrc could have the token traced or sent after a redirect. */
    strlist_pushv(&argv, arena, "curl", "--disable", "--silent", "--show-error", "--include",
                  "--suppress-connect-headers", "--globoff", "--proto", "=http,https", "--max-time",
                  "60", "--user-agent", "sweepdiff/" SWEEPDIFF_VERSION, "--header", "@-",
                  "--request", method, "--url", url, NULL);
    if (body_fd >= 0)
        strlist_pushv(&argv, arena, "--header", "Content-Type: application/json", "--header",
                      "Expect:", "--data-binary", arena_printf(arena, "@/dev/fd/%d", body_fd),
                      NULL);
    const char *headers =
        arena_printf(arena, "Authorization: Bearer %s\n%s", api->token, api->headers);
    SCOPED(buffer) output = {0};
    SCOPED(buffer) errors = {0};
    const struct process process = {.argv = argv.items,
                                    .input = headers,
                                    .input_size = strlen(headers),
                                    .output = &output,
                                    .errors = &errors,
                                    .observer = api->observer};
    const int rc =
        process_check(NULL, &process, ERR_IO, arena_printf(arena, "cannot reach %s", url), err);
    if (rc == ERR_NOT_FOUND)
        error_hint(err, "install the package curl");
    else if (rc == ERR_IO)
        error_hint(err, "check that address, and any proxy in $https_proxy");
    *out = parse_answer(arena, rc == 0 ? buffer_finish(&output, arena) : "");
    return rc;
}

static int send_once(struct answer *out, struct api *api, const char *method, const char *url,
                     const json_t *body, struct error *err)
{
    *out = (struct answer){.body = ""};
    const int fd = body ? memfd_create("body", 0) : -1;
    int rc = 0;
    if (body && (fd < 0 || json_dumpfd(body, fd, JSON_COMPACT) < 0))
        rc = error_errno(err, "cannot prepare a request to %s", url);
    if (rc == 0)
        rc = run_curl(out, api, method, url, fd, err);
    if (fd >= 0)
        close(fd);
    return rc;
}

/* Makes a bare path whole. The scheme, the host and the port must be the root's. */
static int keep_to_host(const char **url, const struct api *api, struct error *err)
{
    const char *host = strstr(api->root, "://") + strlen("://");
    const int origin = (int)(host + strcspn(host, "/") - api->root);
    if ((*url)[0] == '/' && (*url)[1] != '/')
        *url = arena_printf(api->arena, "%.*s%s", origin, api->root, *url);
    if (strncasecmp(*url, api->root, (size_t)origin) == 0 && (*url)[origin] == '/')
        return 0;
    return error_set(err, ERR_INPUT,
                     arena_printf(api->arena, "the token is only for %.*s", origin, api->root),
                     "if that host is your forge, give it as the address of the API",
                     "will not go on to %.*s", UTF8_CUT(*url, QUOTED_BYTES));
}

static const char *next_page(struct arena *arena, const struct answer *answer)
{
    const char *links = header_of(answer, "link");
    const char *relation = links ? strstr(links, "rel=\"next\"") : NULL;
    const char *start = relation ? memrchr(links, '<', (size_t)(relation - links)) : NULL;
    return start ? arena_strndup(arena, start + 1, strcspn(start + 1, ">")) : NULL;
}

/* Seconds until a request is welcome again; negative when no rate limit is at fault. */
static double limit_seconds(const struct answer *answer, int earlier_limits)
{
    if (answer->status != 429 && answer->status != 403)
        return -1;
    double number = 0;
    const char *after = header_of(answer, "retry-after");
    if (after && text_to_number(&number, after))
        return fmax(number, 1);
    const char *reset = text_equal(header_of(answer, "x-ratelimit-remaining"), "0")
                            ? header_of(answer, "x-ratelimit-reset")
                        : answer->status == 429 ? header_of(answer, "ratelimit-reset")
                                                : NULL;
    if (reset && text_to_number(&number, reset))
        return fmax(ceil(number - clock_wall()), 1);
    return answer->status == 429 || strcasestr(answer->body, "rate limit")
               ? ldexp(UNSTATED_LIMIT_SECONDS, earlier_limits)
               : -1;
}

static int refusal(const struct answer *answer, struct api *api, const char *method,
                   const char *url, struct error *err)
{
    char *said = text_trim(arena_strdup(api->arena, answer->body));
    /* Before it is cut, which could leave a part of the token. */
    for (char *at = said; (at = strstr(at, api->token)); at += strlen(api->token))
        memset(at, '*', strlen(api->token));
    return error_set(err, ERR_IO,
                     *said == '<' ? "the answer is a web page"
                                  : arena_printf(api->arena, "%.*s", UTF8_CUT(said, QUOTED_BYTES)),
                     answer->status >= 500 ? "try again later" : NULL, "%s %s gave status %d",
                     method, url, answer->status);
}

int api_wait(struct api *api, double seconds, struct error *err)
{
    const char *span = text_from_seconds(api->arena, seconds);
    if (api->waited + seconds > MOST_WAIT_SECONDS) {
        error_hint(err, "try again in %s", span);
        return ERR_IO;
    }
    api->waited += seconds;
    observer_step(api->observer, seconds, "Waiting to ask the forge again");
    const double end = clock_steady() + seconds;
    while (clock_steady() < end && !process_interrupted()) {
        poll(NULL, 0, TICK_MILLISECONDS);
        observer_tick(api->observer);
    }
    return process_check_interrupt(err);
}

static bool is_redirect(int status)
{
    return status == 301 || status == 302 || status == 307 || status == 308;
}

static int accept_answer(struct reply *out, const struct answer *answer, struct api *api,
                         const char *url, struct error *err)
{
    out->json = json_loads(answer->body, JSON_ALLOW_NUL, NULL);
    out->next = next_page(api->arena, answer);
    return out->json ? 0
                     : error_set(err, ERR_INPUT, "it is not JSON",
                                 "check the address of the API: it is not that of the web pages",
                                 "cannot read the answer from %s", url);
}

int api_call(struct reply *out, struct api *api, const char *method, const char *url,
             const json_t *body, struct error *err)
{
    for (int redirects = 0, outages = 0, limits = 0;;) {
        struct answer answer = {0};
        int rc = keep_to_host(&url, api, err);
        if (rc == 0)
            rc = send_once(&answer, api, method, url, body, err);
        if (rc < 0 && rc != ERR_IO)
            return rc;
        *out = (struct reply){.status = answer.status};
        if (rc == 0 && answer.status / 100 == 2)
            return accept_answer(out, &answer, api, url, err);
        if (rc == 0)
            refusal(&answer, api, method, url, err);

        const char *location = header_of(&answer, "location");
        const double limit = limit_seconds(&answer, limits);
        out->rate_limited = limit >= 0;
        rc = ERR_IO;
        if (is_redirect(answer.status) && location && redirects++ < MOST_REDIRECTS) {
            url = location;
            rc = 0;
        } else if (out->rate_limited) {
            error_hint(err, "that is the forge's rate limit: try again later");
            rc = limits++ < MOST_LIMITS ? api_wait(api, limit, err) : rc;
        } else if (reply_is_outage(out) && !text_equal(method, "POST") && outages < MOST_OUTAGES) {
            rc = api_wait(api, ++outages, err);
        }
        if (rc < 0)
            return rc;
    }
}

bool reply_is_outage(const struct reply *reply)
{
    return !reply->status || reply->status >= 500;
}

void reply_free(struct reply *reply)
{
    json_decref(reply->json);
    *reply = (struct reply){0};
}

void api_hide_token(const struct api *api, struct error *err)
{
    const size_t length = api->token ? strlen(api->token) : 0;
    char *const texts[] = {err->what, err->cause};
    for (size_t i = 0; length && i < COUNT_OF(texts); i++)
        for (char *at = texts[i]; (at = strstr(at, api->token)); at += length)
            memset(at, '*', length);
}
