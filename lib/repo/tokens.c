#include "repo/tokens.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const char *const names[] = {"SWEEPDIFF_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"};

static struct arena kept;
static const char *values[COUNT_OF(names)];

void tokens_withhold(void)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *value = getenv(names[i]);
        if (!value)
            continue;
        values[i] = arena_strdup(&kept, value);
        /* /proc shows these bytes, whatever becomes of the variable. */
        memset(value, 0, strlen(value));
        unsetenv(names[i]);
    }
}

const char *tokens_get(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(names[i], name))
            return values[i];
    return NULL;
}

void tokens_explain(struct error *err)
{
    /* The first is ours alone. */
    for (size_t i = 1; i < COUNT_OF(names); i++)
        if (values[i] && *values[i]) {
            error_hint(err,
                       "%s. It does not get $%s: if it needs that, export it as DEPS_TOKEN, and "
                       "start the command with 'export %s=$DEPS_TOKEN;'",
                       err->hint, names[i], names[i]);
            return;
        }
}

void tokens_add_to(struct strlist *env, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (values[i])
            strlist_pushf(env, arena, "%s=%s", names[i], values[i]);
}
