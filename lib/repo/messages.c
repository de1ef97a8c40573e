#include "repo/repo.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "repo/internal.h"

int messages_find(struct trailers *out, struct arena *arena, struct repo *repo, const char *from,
                  const char *to, const char *key, struct error *err)
{
    *out = (struct trailers){0};
    struct strlist lines = {0};
    /* A line of a message cannot pass for the "commit <id>" line before it: each is indented. */
    const int rc = git_lines(&lines, arena, &repo->location,
                             GIT_ARGS("rev-list", "--format=%w(0,1,1)%B", "--regexp-ignore-case",
                                      "--fixed-strings", arena_printf(arena, "--grep=%s:", key), to,
                                      arena_printf(arena, "^%s", from), "--"),
                             NULL, err);
    const size_t length = strlen(key);
    const char *commit = "";
    for (size_t i = 0; rc == 0 && i < lines.count; i++) {
        if (text_starts_with(lines.items[i], "commit "))
            commit = lines.items[i] + strlen("commit ");
        char *line = text_trim(arena_strdup(arena, lines.items[i]));
        if (strncasecmp(line, key, length) == 0 && line[length] == ':')
            *ARENA_PUSH(arena, out->items, out->count) =
                (struct trailer){.commit = commit, .value = text_trim(line + length + 1)};
    }
    return rc;
}
