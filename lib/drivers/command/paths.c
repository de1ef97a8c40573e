#include "drivers/command/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

/* NULL unless `word` is, or expands to, an absolute path. */
static const char *absolute_path(struct arena *arena, const char *word)
{
    const char *slash = strchr(word, '/');
    if (!slash || slash == word)
        return slash;
    char *name = arena_strndup(arena, word, (size_t)(slash - word));
    name[strcspn(name, "}")] = '\0';
    const char *value = NULL;
    if (text_equal(name, "~"))
        value = getenv("HOME");
    else if (name[0] == '$' && !text_ends_with(name, "PWD"))
        value = getenv(name + strspn(name, "${"));
    return value && value[0] == '/' ? arena_printf(arena, "%s%s", value, slash) : NULL;
}

/* Splits as a shell would, leaving out the files that are only written to. */
static void split_words(struct strlist *out, struct arena *arena, const char *script)
{
    struct buffer word = {0};
    char quote = 0;
    bool written = false;
    for (const char *c = script;; c++) {
        if (*c && (quote ? *c == quote : *c == '\'' || *c == '"')) {
            quote = (char)(quote ? 0 : *c);
        } else if (*c && (quote || !strchr(" \t\n;|&()<>=", *c))) {
            c += *c == '\\' && quote != '\'' && c[1];
            buffer_putc(&word, *c);
        } else {
            if (word.size && !written)
                strlist_push(out, arena, arena_strdup(arena, word.data));
            written = *c == '>' || (written && !word.size);
            buffer_clear(&word);
        }
        if (!*c)
            break;
    }
    buffer_free(&word);
}

void command_paths_named(struct strlist *out, struct arena *arena, const char *script)
{
    struct strlist words = {0};
    split_words(&words, arena, script);
    /* A quoted word may be a command line itself, as hyperfine's are. */
    for (size_t i = 0, count = words.count; i < count; i++)
        if (strchr(words.items[i], ' '))
            split_words(&words, arena, words.items[i]);
    for (size_t i = 0; i < words.count; i++) {
        const char *path = absolute_path(arena, words.items[i]);
        if (path && !text_starts_with(path, "/dev/") && !text_starts_with(path, "/proc/"))
            strlist_add(out, arena, path);
    }
}

void command_paths_warn(const struct job *job)
{
    const struct settings *test = job->test;
    const char *root = repo_root(job->repo);
    struct strlist paths = {0};
    command_paths_named(&paths, job->arena, test->run);
    command_paths_named(&paths, job->arena, test->build ? test->build : "");
    strlist_extend(&paths, job->arena, &test->args);
    for (size_t i = 0; root && i < paths.count; i++)
        if (paths.items[i][0] == '/' && fs_below(job->arena, root, paths.items[i]))
            observer_note(job->observer,
                          "'%s' is in your checkout, so both sides get that copy and not their own "
                          "commit's; a relative path would give each its own",
                          paths.items[i]);
}

static void redirect_output(struct strlist *env, const struct driver_side *side)
{
    static const char *const folders[][2] = {{"RUNNER_TEMP", "tmp"},
                                             {"CARGO_TARGET_DIR", "build"},
                                             {"CARGO_BUILD_TARGET_DIR", "build"},
                                             {"PYTHONPYCACHEPREFIX", "pycache"}};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *value = getenv(folders[i][0]);
        if (value && value[0] == '/')
            strlist_pushf(env, side->arena, "%s=%s/%s", folders[i][0], side->scratch,
                          folders[i][1]);
    }
}

void command_paths_redirect(struct strlist *env, const struct job *job,
                            const struct driver_side *side)
{
    redirect_output(env, side);
    static const char *const variables[] = {"PATH",      "PYTHONPATH", "LD_LIBRARY_PATH",
                                            "NODE_PATH", "PERL5LIB",   "RUBYLIB",
                                            "CLASSPATH", "CPATH",      "LIBRARY_PATH"};
    const char *root = repo_root(job->repo);
    for (size_t i = 0; root && i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        struct strlist entries = {0};
        struct strlist own = {0};
        strlist_split(&entries, side->arena, value ? value : "", ":");
        for (size_t j = 0; j < entries.count; j++) {
            const char *entry = entries.items[j];
            const char *inside = entry[0] == '/' ? fs_below(side->arena, root, entry) : NULL;
            if (inside)
                strlist_push(&own, side->arena, fs_join(side->arena, side->tree, inside));
        }
        if (own.count)
            strlist_pushf(env, side->arena, "%s=%s:%s", variables[i],
                          strlist_join(&own, side->arena, ":"), value);
    }
}

/* The first part of `path` that the worktree lacks, if it is untracked in the checkout. Programs do
 * not count: with a copy of one, both sides would run the same code. */
static const char *untracked_part(const struct job *job, const struct driver_side *side,
                                  const char *path)
{
    struct arena *arena = side->arena;
    const char *root = repo_root(job->repo);
    const char *inside = *path == '/' ? fs_below(arena, side->tree, path) : path;
    const char *whole = inside ? fs_join(arena, root, inside) : "";
    if (!fs_exists(whole) || (fs_is_file(whole) && access(whole, X_OK) == 0))
        return NULL;
    struct strlist steps = {0};
    strlist_split(&steps, arena, inside, "/");
    const char *part = NULL;
    for (size_t i = 0; i < steps.count && !text_equal(steps.items[i], ".."); i++) {
        if (text_equal(steps.items[i], "."))
            continue;
        part = part ? fs_join(arena, part, steps.items[i]) : steps.items[i];
        if (fs_exists(fs_join(arena, side->tree, part)))
            continue;
        struct commit head;
        bool tracked = true;
        if (repo_resolve(&head, arena, job->repo, "HEAD", ERROR_IGNORED) == 0)
            repo_has_path(&tracked, job->repo, head.id, part, ERROR_IGNORED);
        return tracked ? NULL : part;
    }
    return NULL;
}

void command_paths_suggest_overlay(const struct job *job, const struct driver_side *side,
                                   struct error *err)
{
    if (!repo_root(job->repo))
        return;
    struct arena *arena = side->arena;
    struct strlist words = {0};
    strlist_split(&words, arena, err->detail, " \t\r\n:;,'\"`()<>=");
    /* Quotes keep the spaces in a name together. */
    strlist_split(&words, arena, err->detail, "\n:'\"");
    split_words(&words, arena, job->test->run);
    const char *part =
        strstr(err->detail, "Cannot find ") && strstr(err->detail, "MODULE_NOT_FOUND")
            ? untracked_part(job, side, "node_modules")
            : NULL;
    for (size_t i = 0; !part && i < words.count; i++)
        part = untracked_part(job, side, words.items[i]);
    if (part)
        error_hint(
            err,
            "'%s' is in your checkout but not in git: if it holds data or dependencies, pass "
            "--overlay %s; if it is built from your code, make it in 'build'",
            part, text_shell_word(arena, part));
}

static void replace_all(struct buffer *text, const char *old, const char *new)
{
    const size_t length = strlen(old);
    struct buffer changed = {0};
    const char *rest = buffer_text(text);
    const char *end = rest + text->size;
    for (const char *found; (found = memmem(rest, (size_t)(end - rest), old, length));) {
        buffer_append(&changed, rest, (size_t)(found - rest));
        buffer_puts(&changed, new);
        rest = found + length;
    }
    if (!changed.data)
        return;
    buffer_append(&changed, rest, (size_t)(end - rest));
    buffer_free(text);
    *text = changed;
}

void command_paths_blur(struct buffer *result, const struct driver_side *side)
{
    const char *const folders[][2] = {
        {side->tree, "$PWD"},
        {fs_join(side->arena, side->scratch, "build"), "$SWEEPDIFF_BUILD_DIR"},
        {fs_join(side->arena, side->scratch, "tmp"), "$TMPDIR"},
    };
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        replace_all(result, fs_resolve(side->arena, folders[i][0]), folders[i][1]);
        replace_all(result, folders[i][0], folders[i][1]);
    }
}
