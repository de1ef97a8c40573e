#include "repo/private.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

/* These go into the config file, so that a build's own git sees what ours did. */
static const char *const content_keys[] = {
    "filter.*", "core.autocrlf", "core.eol", "core.attributesfile", "core.abbrev", NULL};

/* These let a filter download. They may hold secrets, so they stay in the environment. */
static const char *const network_keys[] = {
    "lfs.*",        "remote.*.url", "remote.*lfs*",    "url.*",        "http.*",
    "credential.*", "protocol.*",   "core.sshcommand", "core.askpass", NULL};

static bool is_among(const char *key, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, key, 0) == 0)
            return true;
    return false;
}

static void put_setting(struct buffer *text, struct arena *arena, const char *key,
                        const char *value)
{
    const char *first = strchr(key, '.');
    const char *last = strrchr(key, '.');
    buffer_printf(text, "[%.*s", (int)(first - key), key);
    if (last > first)
        buffer_printf(
            text, " %s",
            git_quote(arena, arena_strndup(arena, first + 1, (size_t)(last - first - 1))));
    buffer_printf(text, "]\n\t%s = %s\n", last + 1, git_quote(arena, value));
}

static const char *config_text(struct arena *arena, const struct repo *repo)
{
    static const char *const fixed[][2] = {
        {"core.bare", "false"},           {"core.hooksPath", "/dev/null"},
        {"core.fsmonitor", "false"},      {"core.splitIndex", "false"},
        {"core.sparseCheckout", "false"}, {"core.untrackedCache", "false"},
        {"core.safecrlf", "false"},       {"gc.auto", "0"},
        {"maintenance.auto", "false"},    {"submodule.active", "."},
    };
    struct buffer text = {0};
    put_setting(&text, arena, "core.repositoryFormatVersion", repo->sha256 ? "1" : "0");
    if (repo->sha256)
        put_setting(&text, arena, "extensions.objectFormat", "sha256");
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        put_setting(&text, arena, fixed[i][0], fixed[i][1]);
    for (size_t i = 0; i < repo->setting_count; i++) {
        const char *hook = repo_config_hook_switch(arena, repo->settings[i].key);
        if (hook)
            put_setting(&text, arena, hook, "false");
        if (is_among(repo->settings[i].key, content_keys))
            put_setting(&text, arena, repo->settings[i].key, repo->settings[i].value);
    }
    return buffer_finish(&text, arena);
}

/* Continues the list of settings that our own environment may hold. */
static void pass_network_settings(struct strlist *env, struct arena *arena, const struct repo *repo)
{
    const char *inherited = getenv("GIT_CONFIG_COUNT");
    uint64_t count = 0;
    if (inherited)
        text_to_unsigned(&count, inherited);
    for (size_t i = 0; i < repo->setting_count; i++) {
        const struct setting *setting = &repo->settings[i];
        /* Values of these two add up, so one that git finds anyway would count twice. */
        const bool adds_up =
            text_ends_with(setting->key, ".extraheader") || text_ends_with(setting->key, ".helper");
        if (!is_among(setting->key, network_keys) || (adds_up && setting->everywhere) ||
            text_equal(setting->key, "lfs.storage"))
            continue;
        strlist_pushf(env, arena, "GIT_CONFIG_KEY_%" PRIu64 "=%s", count, setting->key);
        strlist_pushf(env, arena, "GIT_CONFIG_VALUE_%" PRIu64 "=%s", count, setting->value);
        count++;
    }
    strlist_pushf(env, arena, "GIT_CONFIG_COUNT=%" PRIu64, count);
}

static int write_text(const char *git_dir, const char *name, const char *text, struct error *err)
{
    SCOPED(arena) arena = {0};
    return fs_write(fs_join(&arena, git_dir, name), text, strlen(text), 0, err);
}

int private_copy(const char *to, const char *from, const char *name, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) bytes = {0};
    const char *source = fs_join(&arena, from, name);
    int rc = 0;
    if (fs_is_file(source) && (rc = fs_read(&bytes, source, err)) == 0)
        rc = fs_write(fs_join(&arena, to, name), bytes.data, bytes.size, 0, err);
    return rc;
}

/* A link, since lfs.storage would also be applied to a file:// remote. */
static int share_lfs(struct arena *arena, const struct repo *repo, const char *git_dir,
                     struct error *err)
{
    if (!repo_config_get(repo, "filter.lfs.smudge") && !repo_config_get(repo, "filter.lfs.process"))
        return 0;
    const char *link = fs_join(arena, git_dir, "lfs");
    const int rc = fs_make_dirs(own_objects_lfs(arena, repo), err);
    if (rc == 0 && symlink(own_objects_lfs(arena, repo), link) < 0)
        return error_errno(err, "cannot write '%s'", link);
    return rc;
}

int private_create(struct git_location *out, struct arena *arena, const struct repo *repo,
                   const char *git_dir, const char *work_tree, struct error *err)
{
    static const char *const folders[] = {"refs", "objects/pack"};
    int rc = fs_remove(git_dir, err);
    for (size_t i = 0; rc == 0 && i < COUNT_OF(folders); i++)
        rc = fs_make_dirs(fs_join(arena, git_dir, folders[i]), err);
    if (rc == 0)
        rc = write_text(git_dir, "config", config_text(arena, repo), err);
    if (rc == 0)
        rc = private_copy(git_dir, repo->common_dir, "info/attributes", err);
    if (rc == 0)
        rc = private_copy(git_dir, repo->common_dir, "info/exclude", err);
    if (rc == 0)
        rc = share_lfs(arena, repo, git_dir, err);

    *out = (struct git_location){.dir = work_tree};
    strlist_pushf(&out->env, arena, "GIT_DIR=%s", git_dir);
    strlist_pushf(&out->env, arena, "GIT_WORK_TREE=%s", work_tree);
    pass_network_settings(&out->env, arena, repo);
    return rc;
}

void repo_forget_refs(struct repo *repo)
{
    buffer_free(&repo->packed_refs);
    for (size_t i = 0; i < repo->submodule_count; i++)
        repo_forget_refs(repo->submodules[i]);
}

static int load_refs(struct repo *repo, struct error *err)
{
    if (repo->packed_refs.data)
        return 0;
    buffer_puts(&repo->packed_refs, "");
    const int rc = git_run(&repo->packed_refs, &repo->location,
                           GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname)",
                                    "refs/heads", "refs/remotes", "refs/replace", "refs/tags"),
                           NULL, err);
    if (rc < 0)
        buffer_free(&repo->packed_refs);
    return rc;
}

int private_prepare(struct repo *repo, struct error *err)
{
    int rc = repo_config_load(repo, err);
    if (rc == 0)
        rc = load_refs(repo, err);
    return rc < 0 ? rc : own_objects_link_lfs(repo, err);
}

int private_borrow(const struct repo *repo, const char *git_dir, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) lenders = {0};
    struct strlist dirs = {0};
    strlist_extend(&dirs, &arena, &repo->object_dirs);
    if (repo->uses_own_objects)
        strlist_push(&dirs, &arena, own_objects_dir(&arena, repo));
    /* Only git itself reads a quoted path here. */
    for (size_t i = 0; i < dirs.count; i++)
        buffer_printf(&lenders, "%s\n",
                      strchr(dirs.items[i], '\n') ? git_quote(&arena, dirs.items[i])
                                                  : dirs.items[i]);

    int rc = write_text(git_dir, "objects/info/alternates", buffer_text(&lenders), err);
    if (rc == 0)
        rc = write_text(git_dir, "packed-refs", buffer_text(&repo->packed_refs), err);
    if (rc == 0)
        rc = private_copy(git_dir, repo->common_dir, "shallow", err);
    if (rc == 0)
        rc = private_copy(git_dir, repo->common_dir, "info/grafts", err);
    return rc;
}

int private_set_head(const char *git_dir, const char *commit, struct error *err)
{
    SCOPED(arena) arena = {0};
    return write_text(git_dir, "HEAD", arena_printf(&arena, "%s\n", commit), err);
}

/* The file that holds the user's attributes for every repository. */
static const char *global_attributes(struct arena *arena, const struct repo *repo)
{
    const char *named = repo_config_get(repo, "core.attributesfile");
    const char *config = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (!named && config && *config)
        return fs_join(arena, config, "git/attributes");
    if (!named)
        named = "~/.config/git/attributes";
    return home && text_starts_with(named, "~/") ? fs_join(arena, home, named + 2) : named;
}

int private_rules_digest(struct digest *out, struct repo *repo, struct error *err)
{
    int rc = repo_config_load(repo, err);
    SCOPED(arena) arena = {0};
    SCOPED(buffer) rules = {0};
    const char *files[] = {fs_join(&arena, repo->common_dir, "info/attributes"),
                           global_attributes(&arena, repo)};
    for (size_t i = 0; rc == 0 && i < COUNT_OF(files); i++)
        rc = fs_is_file(files[i]) ? fs_read(&rules, files[i], err) : 0;
    buffer_puts(&rules, config_text(&arena, repo));
    *out = digest_of(rules.data, rules.size);
    digest_add_text(out, getenv("GIT_LFS_SKIP_SMUDGE"));
    return rc;
}
