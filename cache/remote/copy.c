#include "cache/remote/copy.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"

#define DRAFT_REF "refs/draft"

enum {
    MOST_TRIES = 50,
    MOST_TRIES_ON_A_LOCK = 4,
    PAUSE_MILLISECONDS = 50,
    MOST_PACK_FILES = 100,
};

static int write_text(const struct remote_copy *copy, const char *name, const char *text,
                      struct error *err)
{
    return fs_write(fs_join(copy->arena, copy->git_dir, name), text, strlen(text), FS_SYNC, err);
}

/* Git takes the folder for a repository once it has HEAD. We hold the lock, so git's own locks are
 * of a process that was killed. */
static int prepare(const struct remote_copy *copy, struct error *err)
{
    static const char *const folders[] = {"refs", "objects/pack"};
    static const char *const locks[] = {REMOTE_REF ".lock", DRAFT_REF ".lock", "packed-refs.lock"};
    struct arena *arena = copy->arena;
    for (size_t i = 0; i < COUNT_OF(locks); i++)
        unlink(fs_join(arena, copy->git_dir, locks[i]));
    if (fs_exists(fs_join(arena, copy->git_dir, "HEAD")))
        return 0;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(folders); i++)
        rc = fs_make_dirs(fs_join(arena, copy->git_dir, folders[i]), err);
    if (rc == 0)
        rc = write_text(copy, "config",
                        copy->access.sha256 ? "[core]\nbare = true\nrepositoryFormatVersion = 1\n"
                                              "[extensions]\nobjectFormat = sha256\n"
                                            : "[core]\nbare = true\nrepositoryFormatVersion = 0\n",
                        err);
    return rc < 0 ? rc : write_text(copy, "HEAD", "ref: refs/heads/none\n", err);
}

/* Nothing packs these refs. NULL for one that does not exist. */
static int read_ref(const char **id, const struct remote_copy *copy, const char *ref,
                    struct error *err)
{
    struct buffer text = {0};
    const int rc = fs_read(&text, fs_join(copy->arena, copy->git_dir, ref), err);
    char *line = buffer_finish(&text, copy->arena);
    *id = rc == 0 ? text_trim(line) : NULL;
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

/* Git and ssh may ask for a password where somebody is there to type it. */
static int contact(const struct remote_copy *copy, const char *const *args, struct error *err)
{
    struct git_location location = copy->location;
    location.prompts = isatty(STDIN_FILENO) || isatty(STDERR_FILENO);
    return git_run(NULL, &location, args, NULL, err);
}

/* A pattern, since a plain name that the remote lacks is an error. */
static int fetch(struct remote_copy *copy, struct error *err)
{
    static const char refspec[] = "+" REMOTE_REF "*:" REMOTE_REF "*";
    const int rc =
        contact(copy,
                GIT_ARGS("fetch", "--quiet", "--no-tags", "--prune", "--no-prune-tags",
                         "--no-write-fetch-head", "--no-auto-gc", "--no-show-forced-updates",
                         "--recurse-submodules=no", "--", copy->access.remote, refspec),
                err);
    if (rc == ERR_IO)
        error_hint(err,
                   "check that 'git ls-remote %s' works here; if it does, 'sweepdiff cache gc' "
                   "drops the copy of that remote",
                   text_shell_word(copy->arena, copy->result->shown));
    return rc < 0 ? rc : read_ref(&copy->tip, copy, REMOTE_REF, err);
}

/* Every fetch and commit adds a pack. This also drops what the remote was pruned of. */
static void repack(const struct remote_copy *copy)
{
    struct strlist names = {0};
    fs_list(&names, copy->arena, fs_join(copy->arena, copy->git_dir, "objects/pack"),
            ERROR_IGNORED);
    if (names.count > MOST_PACK_FILES)
        git_run(NULL, &copy->location,
                GIT_ARGS("repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index"), NULL,
                ERROR_IGNORED);
}

static int open_copy(struct remote_copy *copy, struct error *err)
{
    struct arena *arena = copy->arena;
    const struct home *home = copy->request->home;
    int rc = access_read(&copy->access, arena, copy->request->remote, err);
    if (rc < 0)
        return rc;
    const char *address = copy->access.address;
    copy->id = arena_printf(arena, "%.16s%s", digest_hex(digest_of(address, strlen(address))).text,
                            copy->access.sha256 ? "-sha256" : "");
    copy->git_dir = arena_printf(arena, "%s/repos/%s/remote", home->dir, copy->id);
    rc = lock_wait(&copy->lock, arena_printf(arena, "%s/locks/remote-%s", home->dir, copy->id),
                   "the copy of the remote", copy->request->observer, err);
    if (rc == 0)
        rc = prepare(copy, err);
    return rc < 0 ? rc : access_location(&copy->location, arena, &copy->access, copy->git_dir, err);
}

int remote_with_copy(struct remote_result *out, struct arena *arena,
                     const struct remote_request *request, const char *verb,
                     int (*work)(struct remote_copy *copy, struct error *err), struct error *err)
{
    *out = (struct remote_result){.shown = access_hide_secrets(arena, request->remote)};
    struct remote_copy copy = {.arena = arena,
                               .request = request,
                               .result = out,
                               .store = store_open(arena, request->home, (struct host){0}, NULL)};
    int rc = open_copy(&copy, err);
    if (rc == 0)
        rc = fetch(&copy, err);
    out->is_empty = !copy.tip;
    if (rc == 0)
        rc = work(&copy, err);
    if (rc == 0)
        repack(&copy);
    lock_release(&copy.lock);
    if (rc == 0 || rc == ERR_INTERRUPTED)
        return rc;
    error_cause(err, "%s", access_hide_secrets(arena, err->cause));
    return error_wrap(err, ERR_IO, "cannot %s '%s'", verb, out->shown);
}

int remote_copy_commit(const char **commit, struct remote_copy *copy, const char *message,
                       const struct buffer *changes, struct error *err)
{
    SCOPED(buffer) stream = {0};
    buffer_printf(&stream,
                  "reset " DRAFT_REF "\ncommit " DRAFT_REF
                  "\ncommitter sweepdiff <sweepdiff@invalid> %.0f +0000\ndata %zu\n%s\n",
                  clock_wall(), strlen(message), message);
    if (*commit)
        buffer_printf(&stream, "from %s\n", *commit);
    buffer_append(&stream, changes->data, changes->size);
    buffer_puts(&stream, "\ndone\n");
    const int rc = git_run(NULL, &copy->location,
                           GIT_ARGS("fast-import", "--quiet", "--force", "--done"), &stream, err);
    return rc < 0 ? rc : read_ref(commit, copy, DRAFT_REF, err);
}

static int push(const struct remote_copy *copy, const char *commit, struct error *err)
{
    struct arena *arena = copy->arena;
    const int rc =
        contact(copy,
                GIT_ARGS("push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags",
                         "--recurse-submodules=no",
                         arena_printf(arena, "--force-with-lease=" REMOTE_REF ":%s",
                                      copy->tip ? copy->tip : ""),
                         "--", copy->access.remote, arena_printf(arena, "%s:" REMOTE_REF, commit)),
                err);
    if (rc == ERR_IO)
        error_hint(err, "nothing is lost; check that you may push to " REMOTE_REF " there, and run "
                        "the same command again");
    return rc;
}

/* For a random time, so that those who collided do not meet again. */
static void pause_after(size_t tries)
{
    const unsigned long chance = strtoul(clock_unique_id().text, NULL, 16);
    poll(NULL, 0, (int)(chance % (PAUSE_MILLISECONDS * tries)));
}

int remote_copy_update(struct remote_copy *copy,
                       int (*propose)(const char **commit, struct remote_copy *copy,
                                      struct error *err),
                       struct error *err)
{
    struct remote_result *result = copy->result;
    for (size_t tries = 1, in_place = 0;; tries++) {
        const char *seen = copy->tip;
        const char *commit = NULL;
        *result = (struct remote_result){.shown = result->shown, .is_empty = !seen};
        int rc = propose(&commit, copy, err);
        if (rc < 0 || !commit || (rc = push(copy, commit, err)) != ERR_IO)
            return rc;
        pause_after(tries);
        if (fetch(copy, ERROR_IGNORED) < 0 || tries == MOST_TRIES)
            return rc;
        /* The remote took it, and only its answer was lost. */
        if (text_equal(copy->tip, commit))
            return 0;
        /* The winner of a race may still hold the ref's lock. Any other refusal is final. */
        if (text_equal(copy->tip, seen) &&
            (!strstr(err->cause, " lock") || ++in_place == MOST_TRIES_ON_A_LOCK))
            return rc;
    }
}

void remote_copy_skip(struct remote_copy *copy, const char *name, const char *cause)
{
    struct remote_result *result = copy->result;
    *ARENA_PUSH(copy->arena, result->skips, result->skip_count) =
        (struct remote_skip){arena_strdup(copy->arena, name), arena_strdup(copy->arena, cause)};
}
