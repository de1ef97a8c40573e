/* The git configuration that is in force in the user's repository. */
#include "repo/internal.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

const char *repo_config_hook_switch(struct arena *arena, const char *key)
{
    if (!text_starts_with(key, "hook.") || !text_ends_with(key, ".event"))
        return NULL;
    return arena_printf(arena, "%.*s.enabled", (int)(strrchr(key, '.') - key), key);
}

int repo_config_load(struct repo *repo, struct error *err)
{
    if (repo->settings)
        return 0;
    SCOPED(buffer) text = {0};
    struct strlist fields = {0};
    const int rc = git_run(&text, &repo->location,
                           GIT_ARGS("config", "--list", "--show-scope", "-z"), NULL, err);
    if (rc == 0)
        git_split(&fields, &repo->arena, &text, '\0');
    for (size_t i = 0; i + 1 < fields.count; i += 2) {
        const char *scope = fields.items[i];
        const char *entry = fields.items[i + 1];
        const size_t key_size = strcspn(entry, "\n");
        *ARENA_PUSH(&repo->arena, repo->settings, repo->setting_count) = (struct setting){
            .key = arena_strndup(&repo->arena, entry, key_size),
            .value = entry[key_size] ? entry + key_size + 1 : "true",
            .everywhere = !text_equal(scope, "local") && !text_equal(scope, "worktree")};
        const char *off =
            repo_config_hook_switch(&repo->arena, repo->settings[repo->setting_count - 1].key);
        if (off && !strchr(off, '='))
            strlist_pushf(&repo->location.settings, &repo->arena, "%s=false", off);
    }
    return rc;
}

const char *repo_config_get(const struct repo *repo, const char *key)
{
    for (size_t i = repo->setting_count; i-- > 0;)
        if (text_equal(repo->settings[i].key, key))
            return repo->settings[i].value;
    return NULL;
}

bool repo_config_is_true(const char *value)
{
    static const char *const untrue[] = {"", "0", "false", "no", "off"};
    for (size_t i = 0; value && i < COUNT_OF(untrue); i++)
        if (strcasecmp(value, untrue[i]) == 0)
            return false;
    return value != NULL;
}

bool repo_config_has_own_filter(const struct repo *repo)
{
    for (size_t i = 0; i < repo->setting_count; i++)
        if (text_starts_with(repo->settings[i].key, "filter.") &&
            !text_starts_with(repo->settings[i].key, "filter.lfs."))
            return true;
    return false;
}
