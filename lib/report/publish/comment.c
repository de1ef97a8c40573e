#include "report/publish/comment.h"

#include <string.h>

#include "base/digest.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/draw/escape.h"
#include "report/publish/summary_file.h"

enum { MOST_PAGES = 200, MOST_TRIES = 3, MOST_NAME_BYTES = 200, MOST_LINK_BYTES = 1000 };

static const char CUT[] = "\n*Cut to fit the size limit; `summary.md` has the rest.*\n";
static const char END_FENCE[] = "```\n";
static const char END_DETAILS[] = "\n</details>\n";

const char *comment_fit(struct arena *arena, const char *markdown, size_t most)
{
    struct buffer out = {0};
    const size_t reserve = sizeof CUT + sizeof END_FENCE + sizeof END_DETAILS;
    struct {
        size_t size;
        bool in_fence;
        bool in_details;
    } now = {0}, cut = {0};
    for (const char *line = escape_utf8(arena, markdown); *line && out.size <= most;) {
        const size_t length = strcspn(line, "\r\n");
        buffer_printf(&out, "%s%.*s\n", *line == '/' ? "\\" : "", (int)length, line);
        now.size = out.size;
        now.in_fence ^= text_starts_with(line, "```");
        if (text_starts_with(line, "<details") || text_starts_with(line, "</details"))
            now.in_details = line[1] != '/';
        if (now.size + reserve <= most)
            cut = now;
        line += length + text_starts_with(line + length, "\r\n");
        line += *line != '\0';
    }
    if (out.size > most) {
        out.size = cut.size;
        buffer_printf(&out, "%s%s%s", cut.in_fence ? END_FENCE : "",
                      cut.in_details ? END_DETAILS : "", CUT);
    }
    return buffer_finish(&out, arena);
}

/* One comment_post. */
struct posting {
    const struct comment_request *request;
    const struct forge *forge;
    struct api api;
    struct routes routes;
    const char *mark;
    const char *login;
};

static const char *footer(const struct posting *posting)
{
    struct arena *arena = posting->api.arena;
    const char *name = posting->request->name;
    const char *page = posting->request->job->page;
    struct buffer text = {0};
    buffer_puts(&text, "\n<sub>sweepdiff " SWEEPDIFF_VERSION);
    if (name)
        buffer_printf(
            &text, ", %s",
            escape_markdown(arena, arena_printf(arena, "%.*s", UTF8_CUT(name, MOST_NAME_BYTES))));
    if (page && strlen(page) < MOST_LINK_BYTES && !strpbrk(page, " ()<>") &&
        escape_plain(arena, page) == page)
        buffer_printf(&text, ". The full reports are with [the job](%s).", page);
    buffer_puts(&text, "</sub>\n");
    return buffer_finish(&text, arena);
}

static const char *compose(const struct posting *posting, const char *markdown)
{
    struct arena *arena = posting->api.arena;
    const char *end = footer(posting);
    const size_t room = posting->forge->most_bytes - strlen(posting->mark) - 1 - strlen(end);
    return arena_printf(arena, "%s\n%s%s", posting->mark, comment_fit(arena, markdown, room), end);
}

/* Two jobs that raced may each have left one, and neither may keep an old verdict. */
static int find_own(struct strlist *urls, struct posting *posting, struct error *err)
{
    struct arena *arena = posting->api.arena;
    const char *url = arena_printf(arena, "%s?per_page=100", posting->routes.comments);
    for (int page = 0; url && page < MOST_PAGES; page++) {
        SCOPED(reply) reply = {0};
        const int rc = api_call(&reply, &posting->api, "GET", url, NULL, err);
        if (rc < 0)
            return rc;
        if (!json_is_array(reply.json))
            return error_set(err, ERR_INPUT, "it is no list", "check the address of the API",
                             "cannot read the comments from %s", url);
        for (size_t i = 0; i < json_array_size(reply.json); i++) {
            const json_t *comment = json_array_get(reply.json, i);
            const char *body = json_string_value(json_object_get(comment, "body"));
            if (body && text_starts_with(body, posting->mark) &&
                text_equal(posting->forge->author_of(comment), posting->login))
                strlist_pushf(urls, arena, "%s/%" JSON_INTEGER_FORMAT, posting->routes.comment,
                              json_integer_value(json_object_get(comment, "id")));
        }
        url = reply.next;
    }
    return url ? error_set(err, ERR_INPUT, "their list does not end", NULL,
                           "gave up after %d pages of comments", MOST_PAGES)
               : 0;
}

static int replace_own(size_t *count, struct posting *posting, const json_t *body,
                       struct error *err)
{
    struct strlist own = {0};
    int rc = find_own(&own, posting, err);
    *count = 0;
    for (size_t i = 0; rc == 0 && i < own.count; i++) {
        SCOPED(reply) reply = {0};
        rc = api_call(&reply, &posting->api, posting->forge->replace_method, own.items[i], body,
                      err);
        *count += rc == 0;
        /* Someone has just deleted it. */
        if (reply.status == 404)
            rc = 0;
    }
    return rc;
}

/* A comment whose answer was lost may be there, so each try starts by looking. */
static int replace_or_add(enum comment_outcome *out, struct posting *posting, const json_t *body,
                          struct error *err)
{
    for (int tries = 1;; tries++) {
        size_t replaced = 0;
        int rc = replace_own(&replaced, posting, body, err);
        *out = replaced && tries == 1 ? COMMENT_UPDATED : COMMENT_CREATED;
        if (rc < 0 || replaced)
            return rc;
        SCOPED(reply) reply = {0};
        rc = api_call(&reply, &posting->api, "POST", posting->routes.comments, body, err);
        if (rc != ERR_IO || !reply_is_outage(&reply) || tries == MOST_TRIES)
            return rc;
        if ((rc = api_wait(&posting->api, tries, err)) < 0)
            return rc;
    }
}

/* A token may be allowed to comment and not to read this. The job's own knowledge must do then. */
static int find_head(const char **head, struct posting *posting, struct error *err)
{
    SCOPED(reply) reply = {0};
    const int rc = api_call(&reply, &posting->api, "GET", posting->routes.pull_request, NULL, err);
    const char *id = posting->forge->head_of(reply.json);
    *head = id ? arena_strdup(posting->api.arena, id) : posting->request->job->head;
    const bool is_hidden = (reply.status == 403 || reply.status == 404) && !reply.rate_limited;
    return is_hidden && *head ? 0 : rc;
}

static int identify(struct posting *posting, struct error *err)
{
    const int rc = posting->forge->identify(&posting->login, &posting->api, err);
    return rc < 0 || posting->login
               ? rc
               : error_set(err, ERR_INPUT, "the answer names no account",
                           "check the address of the API", "cannot tell whose token it is");
}

static void withdraw(struct posting *posting, const char *head)
{
    struct arena *arena = posting->api.arena;
    json_t *body = json_pack(
        "{ss}", "body",
        compose(posting, arena_printf(arena,
                                      "## ERROR: no verdict on %s\n\nThe job ended without a "
                                      "summary of that commit. Its log says why.\n",
                                      escape_markdown(arena, arena_printf(arena, "%.12s", head)))));
    size_t replaced = 0;
    if (identify(posting, ERROR_IGNORED) == 0)
        replace_own(&replaced, posting, body, ERROR_IGNORED);
    if (replaced)
        observer_note(posting->api.observer,
                      "the earlier comment now says that there is no verdict");
    json_decref(body);
}

static int check_current(const struct stored_summary *summary, const struct posting *posting,
                         const char *head, struct error *err)
{
    const struct strlist *commits = &summary->commits;
    /* Files that were compared outside any job are of no commit in particular. */
    if (commits->count ? !head || strlist_has(commits, head) : !posting->request->job->head)
        return 0;
    return error_set(
        err, ERR_INPUT,
        arena_printf(posting->api.arena, "it is of %.12s, but the %s is at %.12s",
                     commits->count ? commits->items[0] : "no commit", posting->forge->noun, head),
        "compare that commit, with the same --out-dir", "'%s' is stale", summary->path);
}

static int post(enum comment_outcome *out, struct posting *posting, struct error *err)
{
    const struct ci_job *job = posting->request->job;
    struct stored_summary summary = {0};
    const int read_rc = summary_file_read(&summary, posting->api.arena, posting->request->dir, err);
    const char *head = NULL;
    if (read_rc < 0 && (!job->head || find_head(&head, posting, ERROR_IGNORED) < 0))
        return read_rc;
    int rc = read_rc < 0 ? 0 : find_head(&head, posting, err);
    if (rc < 0)
        return rc;

    rc = read_rc < 0 ? read_rc : check_current(&summary, posting, head, err);
    if (rc < 0 && job->head && !text_equal(job->head, head)) {
        *out = COMMENT_OUTDATED;
        return 0;
    }
    if (rc < 0 && job->head)
        withdraw(posting, job->head);
    if (rc < 0 || (rc = identify(posting, err)) < 0)
        return rc;
    json_t *body = json_pack("{ss}", "body", compose(posting, summary.markdown));
    rc = replace_or_add(out, posting, body, err);
    json_decref(body);
    return rc;
}

int comment_post(enum comment_outcome *out, const struct comment_request *request,
                 struct error *err)
{
    SCOPED(arena) arena = {0};
    const char *name = request->name ? request->name : "";
    struct posting posting = {.request = request,
                              .forge = request->job->forge,
                              .api = {.arena = &arena, .observer = request->observer},
                              .mark = arena_printf(&arena, "<!-- sweepdiff comment %.16s -->",
                                                   digest_hex(digest_of(name, strlen(name))).text)};
    int rc = forge_open_api(&posting.api, request->job, err);
    if (rc < 0)
        return rc;
    posting.routes = posting.forge->routes(&posting.api, request->job);
    rc = post(out, &posting, err);
    if (rc == ERR_IO && !err->hint[0])
        error_hint(err, "check the %s's number, and %s", posting.forge->noun,
                   posting.forge->token_advice);
    if (rc < 0)
        api_hide_token(&posting.api, err);
    return rc;
}
