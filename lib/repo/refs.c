/* Names and history, and what to say when they lead nowhere. */
#include "repo/internal.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define FETCH_MAIN "origin main:refs/remotes/origin/main"

bool repo_is_shallow(const struct repo *repo)
{
    return repo->shallow.count > 0;
}

/* A branch or tag that the user may have meant by `name`, or NULL. */
static const char *likely_name(struct arena *arena, const struct strlist *names, const char *name)
{
    const char *remote = arena_printf(arena, "/%s", name);
    const char *origin = arena_printf(arena, "origin/%s", name);
    if (strlist_has(names, origin))
        return origin;
    for (size_t i = 0; i < names->count; i++)
        if (text_ends_with(names->items[i], remote))
            return names->items[i];
    if (text_starts_with(name, "origin/") && strlist_has(names, strchr(name, '/') + 1))
        return strchr(name, '/') + 1;
    return strlist_closest(names, name);
}

static const char *fetch_of_name(struct arena *arena, const char *name)
{
    enum { LEAST_ID = 7, WHOLE_ID = 40 };
    const size_t digits = strspn(name, "0123456789abcdef");
    if (!name[digits] && digits >= LEAST_ID)
        return arena_printf(arena, "run 'git fetch --depth=1 origin %s'",
                            digits >= WHOLE_ID ? name : "<the whole id>");
    const bool remote = text_starts_with(name, "origin/");
    const char *word = text_shell_word(arena, remote ? name + strlen("origin/") : name);
    if (remote)
        return arena_printf(arena, "run 'git fetch --depth=1 origin %s:refs/remotes/origin/%s'",
                            word, word);
    return arena_printf(arena,
                        "run 'git fetch --depth=1 origin tag %s' for a tag, or 'git fetch "
                        "--depth=1 origin %s:%s' for a branch",
                        word, word, word);
}

/* How many more commits "name~3^" needs than the clone has behind `start`; at least one. */
static unsigned long missing_depth(struct repo *repo, const char *start, const char *steps)
{
    unsigned long wanted = 0;
    for (; (steps = strpbrk(steps, "~^")); steps++)
        wanted += *steps == '~' && steps[1] >= '0' && steps[1] <= '9' ? strtoul(steps + 1, NULL, 10)
                                                                      : steps[1] != '{';
    SCOPED(buffer) count = {0};
    git_run(&count, &repo->location, GIT_ARGS("rev-list", "--count", "--first-parent", start), NULL,
            ERROR_IGNORED);
    const unsigned long held = strtoul(buffer_text(&count), NULL, 10);
    return wanted > held ? wanted - held + 1 : 1;
}

static void explain_unknown_name(struct arena *arena, struct repo *repo, const char *ref,
                                 const char *name, struct error *err)
{
    struct strlist names = {0};
    struct commit head;
    git_lines(&names, arena, &repo->location,
              GIT_ARGS("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/tags",
                       "refs/remotes"),
              NULL, ERROR_IGNORED);
    const bool unborn = repo->backend->resolve(&head, arena, repo, "HEAD", ERROR_IGNORED) < 0;
    const char *likely = likely_name(arena, &names, name);

    if (unborn && (!names.count || text_equal(name, "HEAD"))) {
        error_cause(err, "the %s has no commits yet", names.count ? "branch" : "repository");
        error_hint(err, "commit something first");
        return;
    }
    error_cause(err, "no branch, tag or commit has that name%s",
                repo_is_shallow(repo) ? " in this shallow clone" : "");
    if (likely)
        error_hint(err, "did you mean '%s%s'?", likely, ref + strlen(name));
    else if (repo_is_shallow(repo))
        error_hint(err, "check the name, or %s", fetch_of_name(arena, name));
    else
        error_hint(err, "check the name with 'git branch -a' or 'git tag', or run 'git fetch'");
}

/* `err` holds what git said. */
static int explain_unknown(struct repo *repo, const char *ref, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct commit start = {0};
    const char *braces = strstr(ref, "@{");
    const size_t plain = strcspn(ref, "~^:");
    const char *name = arena_strndup(
        &arena, ref, braces && (size_t)(braces - ref) < plain ? (size_t)(braces - ref) : plain);
    const bool ambiguous = strstr(err->cause, "is ambiguous") != NULL;
    error_set(err, ERR_INPUT, NULL, NULL, "cannot resolve '%s' to a commit", ref);

    if (strstr(name, "..") || (strstr(ref, "..") && !strpbrk(ref, ":{"))) {
        error_cause(err, "it is a range, and one commit is wanted here");
        error_hint(err, "name one commit; to compare two, pass --baseline and --current");
    } else if (ambiguous) {
        error_cause(err, "several objects have ids that start like that");
        error_hint(err, "give more digits");
    } else if (*name && repo->backend->resolve(&start, &arena, repo, name, ERROR_IGNORED) < 0) {
        explain_unknown_name(&arena, repo, ref, name, err);
    } else if (repo_is_shallow(repo)) {
        error_cause(err, "this shallow clone's history does not reach it");
        if (*name && !braces)
            error_hint(err, "run 'git fetch --deepen=%lu'", missing_depth(repo, start.id, ref));
        else
            error_hint(err, REPO_DEEPEN_HINT);
    } else {
        error_cause(err, "the history holds no such commit");
        error_hint(err, "'git log --oneline%s%s' shows what it holds", *name ? " " : "", name);
    }
    return ERR_INPUT;
}

int repo_resolve(struct commit *out, struct arena *arena, struct repo *repo, const char *ref,
                 struct error *err)
{
    /* "^X" excludes a commit, and ":path" names a file in the index. */
    const bool possible = *ref && *ref != '^' && (*ref != ':' || ref[1] == '/');
    const int rc = possible ? repo->backend->resolve(out, arena, repo, ref, err)
                            : error_set(err, ERR_NOT_FOUND, NULL, NULL, "not a commit");
    return rc == ERR_NOT_FOUND ? explain_unknown(repo, ref, err) : rc;
}

/* A root commit can be listed as shallow too, though nothing is hidden behind it. */
static int hides_parents(bool *out, struct repo *repo, const char *id, struct error *err)
{
    SCOPED(buffer) text = {0};
    const int rc = git_run(&text, &repo->location, GIT_ARGS("cat-file", "commit", id), NULL, err);
    *out = text_starts_with(strchrnul(buffer_text(&text), '\n'), "\nparent ");
    return rc;
}

/* Fails when a shallow clone's cut could hide a newer common ancestor than `base`, which is NULL
 * when none was found. */
static int check_base(struct repo *repo, const char *a, const char *b, const char *base,
                      struct error *err)
{
    if (!repo_is_shallow(repo) || text_equal(base, a) || text_equal(base, b))
        return 0;
    SCOPED(arena) arena = {0};
    struct strlist ends = {0};
    bool cut = false;
    int rc = git_lines(&ends, &arena, &repo->location,
                       GIT_ARGS("rev-list", "--max-parents=0", a, b, "--not", base), NULL, err);
    for (size_t i = 0; rc == 0 && !cut && i < ends.count; i++)
        if (strlist_has(&repo->shallow, ends.items[i]))
            rc = hides_parents(&cut, repo, ends.items[i], err);
    if (rc < 0 || !cut)
        return rc;
    return error_set(err, ERR_INPUT, "this is a shallow clone, and its history ends too soon",
                     REPO_DEEPEN_HINT, "cannot tell where %.12s and %.12s parted", a, b);
}

/* `*base` is NULL for commits without a common ancestor. */
static int find_base(const char **base, struct arena *arena, struct repo *repo, const char *a,
                     const char *b, struct error *err)
{
    *base = NULL;
    const int rc = repo->backend->merge_base(base, arena, repo, a, b, err);
    return rc < 0 && rc != ERR_NOT_FOUND ? rc : check_base(repo, a, b, *base, err);
}

int repo_merge_base(struct commit *out, struct arena *arena, struct repo *repo, const char *a,
                    const char *b, struct error *err)
{
    const char *base = NULL;
    const int rc = find_base(&base, arena, repo, a, b, err);
    if (rc < 0)
        return rc;
    if (!base)
        return error_set(err, ERR_INPUT, "their histories are unrelated",
                         "name the baseline with --baseline",
                         "%.12s and %.12s have no common ancestor", a, b);
    return repo_resolve(out, arena, repo, base, err);
}

int repo_main_branch(const char **name, struct commit *tip, struct arena *arena, struct repo *repo,
                     struct error *err)
{
    static const char *const candidates[] = {"refs/remotes/origin/main", "refs/remotes/origin/HEAD",
                                             "refs/remotes/origin/master", "refs/heads/main",
                                             "refs/heads/master"};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        bool exists = false;
        const int rc = repo->backend->has_ref(&exists, repo, candidates[i], err);
        if (rc < 0)
            return rc;
        if (exists) {
            *name = strchr(candidates[i] + strlen("refs/"), '/') + 1;
            return repo_resolve(tip, arena, repo, candidates[i], err);
        }
    }
    const bool shallow = repo_is_shallow(repo);
    error_set(err, ERR_NOT_FOUND, NULL, NULL, "cannot choose a baseline");
    error_cause(err, "this %s has none of origin/main, origin/HEAD, origin/master, main and master",
                shallow ? "shallow clone" : "repository");
    error_hint(err, "run '%s " FETCH_MAIN "', or name a commit with --baseline",
               shallow ? REPO_DEEPEN : "git fetch");
    return ERR_NOT_FOUND;
}

int repo_first_parents(struct strlist *out, struct arena *arena, struct repo *repo,
                       const char *from, const char *to, struct error *err)
{
    const char *base = NULL;
    const int rc = repo_is_shallow(repo) ? find_base(&base, arena, repo, from, to, err) : 0;
    return rc < 0 ? rc : repo->backend->first_parents(out, arena, repo, from, to, err);
}
