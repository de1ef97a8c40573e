#include "repo/internal.h"

#include <string.h>

int repo_search(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                const char *globs, const char *pattern, struct error *err)
{
    struct strlist args = {0};
    struct strlist each = {0};
    strlist_pushv(&args, arena, "grep", "-lzIE", "--full-name", "--no-color",
                  "--no-recurse-submodules", "-e", pattern, commit, "--", NULL);
    strlist_split(&each, arena, globs, " ");
    for (size_t i = 0; i < each.count; i++)
        strlist_pushf(&args, arena, ":(top,glob)%s", each.items[i]);

    SCOPED(buffer) text = {0};
    const int status = git_try(&text, &repo->location, args.items, NULL, err);
    if (status < 0 || status > 1)
        return status < 0 ? status : ERR_IO;
    struct strlist found = {0};
    git_split(&found, arena, &text, '\0');
    for (size_t i = 0; i < found.count; i++)
        strlist_push(out, arena, found.items[i] + strlen(commit) + strlen(":"));
    return 0;
}
