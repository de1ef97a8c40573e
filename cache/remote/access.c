#include "cache/remote/access.h"

#include <fnmatch.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

/* Of the sections that are about the user's repository, just these keys tell how to reach a remote.
 * All other sections are passed on, since a credential helper may read any. */
static const char *const repository_keys[] = {
    "core.*",      "extensions.*", "include.*", "includeif.*", "remote.*", "remotes.*", "branch.*",
    "submodule.*", "fetch.*",      "push.*",    "hook.*",      "gc.*",     "i18n.*",    NULL};
static const char *const transport_keys[] = {"core.sshcommand",
                                             "core.askpass",
                                             "core.gitproxy",
                                             "remote.*.url",
                                             "remote.*.pushurl",
                                             "remote.*.proxy*",
                                             "remote.*.uploadpack",
                                             "remote.*.receivepack",
                                             "remote.*.vcs",
                                             "remote.*.serveroption",
                                             NULL};

/* Their values add up, so one that git finds anyway must not be passed too. */
static const char *const list_keys[] = {"*.extraheader", "*.helper", "remote.*url", NULL};

/* Our repository holds only what we check ourselves, and in few files. */
static const char *const own_settings[] = {
    "core.logAllRefUpdates=false", "core.ignoreCase=false",    "fetch.fsckObjects=false",
    "fetch.unpackLimit=1",         "fastimport.unpackLimit=0", "diff.orderFile=/dev/null"};

static bool is_among(const char *key, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, key, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static int read_settings(struct access *out, struct arena *arena,
                         const struct git_location *location, struct error *err)
{
    SCOPED(buffer) text = {0};
    struct strlist fields = {0};
    const int rc =
        git_run(&text, location, GIT_ARGS("config", "--list", "--show-scope", "-z"), NULL, err);
    git_split(&fields, arena, &text, '\0');
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        const char *entry = fields.items[i + 1];
        const size_t key_size = strcspn(entry, "\n");
        *ARENA_PUSH(arena, out->settings, out->setting_count) =
            (struct git_setting){.key = arena_strndup(arena, entry, key_size),
                                 .value = entry[key_size] ? entry + key_size + 1 : "true",
                                 .is_general = text_equal(fields.items[i], "global") ||
                                               text_equal(fields.items[i], "system")};
    }
    return rc;
}

static const char *first_value(const struct access *access, const char *pattern)
{
    for (size_t i = 0; i < access->setting_count; i++)
        if (fnmatch(pattern, access->settings[i].key, FNM_NOESCAPE) == 0)
            return access->settings[i].value;
    return NULL;
}

int access_read(struct access *out, struct arena *arena, const char *remote, struct error *err)
{
    const struct git_location here = {.keep_git_env = true};
    struct strlist top = {0};
    *out = (struct access){.remote = remote};
    const int rc = read_settings(out, arena, &here, err);
    if (rc < 0)
        return rc;
    git_lines(&top, arena, &here, GIT_ARGS("rev-parse", "--show-toplevel"), NULL, ERROR_IGNORED);
    out->top = top.count == 1 ? top.items[0] : NULL;
    out->sha256 = text_equal(first_value(out, "extensions.objectformat"), "sha256");

    const char *url = first_value(out, arena_printf(arena, "remote.%s.url", remote));
    if (!url && fs_exists(remote))
        out->remote = fs_absolute(arena, remote);
    out->address = access_hide_secrets(arena, url ? url : out->remote);
    return 0;
}

static bool holds(const struct access *access, const struct git_setting *setting)
{
    for (size_t i = 0; i < access->setting_count; i++)
        if (access->settings[i].is_general && text_equal(access->settings[i].key, setting->key) &&
            text_equal(access->settings[i].value, setting->value))
            return true;
    return false;
}

int access_location(struct git_location *out, struct arena *arena, const struct access *access,
                    const char *git_dir, struct error *err)
{
    *out = (struct git_location){.dir = access->top};
    strlist_pushf(&out->env, arena, "GIT_DIR=%s", git_dir);
    strlist_pushv(&out->env, arena, "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT", "GIT_NAMESPACE",
                  NULL);
    /* What the user's file includes for their repository's sake, it does not for ours. */
    struct access found = {0};
    const bool is_conditional = first_value(access, "includeif.*") != NULL;
    const int rc = is_conditional ? read_settings(&found, arena, out, err) : 0;
    size_t count = 0;
    for (size_t i = 0; i < access->setting_count; i++) {
        const struct git_setting *setting = &access->settings[i];
        const char *key = setting->key;
        if ((is_among(key, repository_keys) && !is_among(key, transport_keys)) ||
            (setting->is_general &&
             (!is_conditional || (is_among(key, list_keys) && holds(&found, setting)))))
            continue;
        strlist_pushf(&out->env, arena, "GIT_CONFIG_KEY_%zu=%s", count, key);
        strlist_pushf(&out->env, arena, "GIT_CONFIG_VALUE_%zu=%s", count++, setting->value);
    }
    strlist_pushf(&out->env, arena, "GIT_CONFIG_COUNT=%zu", count);
    for (size_t i = 0; i < COUNT_OF(own_settings); i++)
        strlist_push(&out->settings, arena, own_settings[i]);
    return rc;
}

/* The "@" that ends the credentials of what follows "://", or NULL. What cannot be a port is a
 * password, which may have been pasted with its slashes. */
static const char *credentials_end(const char *url)
{
    const size_t authority = strcspn(url, "/ \n");
    const char *at = memrchr(url, '@', authority);
    const char *colon = memchr(url, ':', authority);
    if (at || !colon || url[0] == '[' ||
        (colon[1] != '/' && colon + 1 + strspn(colon + 1, "0123456789") == url + authority))
        return at;
    return memrchr(url, '@', strcspn(url, " \n"));
}

const char *access_hide_secrets(struct arena *arena, const char *text)
{
    static const char scheme_end[] = "://";
    struct buffer out = {0};
    for (const char *url; (url = strstr(text, scheme_end));) {
        url += strlen(scheme_end);
        buffer_append(&out, text, (size_t)(url - text));
        const char *at = credentials_end(url);
        url = at ? at + 1 : url;
        buffer_append(&out, url, strcspn(url, "? \n'\""));
        text = url + strcspn(url, " \n'\"");
    }
    buffer_puts(&out, text);
    return buffer_finish(&out, arena);
}
