#include "measure/ancestry.h"

#include "base/text.h"

int ancestry_holds(bool *out, struct repo *repo, const char *commit, const char *ancestor,
                   struct error *err)
{
    struct arena arena = {0};
    struct commit base = {0};
    const int rc = repo_merge_base(&base, &arena, repo, commit, ancestor, err);
    *out = rc == 0 && text_equal(base.id, ancestor);
    arena_free(&arena);
    return rc == ERR_INPUT ? 0 : rc;
}

/* Each question may walk the whole history, so this bisects. The first is the usual answer. */
int ancestry_first_holder(size_t *out, struct repo *repo, const struct strlist *line,
                          const char *ancestor, struct error *err)
{
    size_t first = 0;
    for (size_t end = line->count; first < end;) {
        const size_t middle = first ? first + (end - first) / 2 : 0;
        bool holds = false;
        const int rc = ancestry_holds(&holds, repo, line->items[middle], ancestor, err);
        if (rc < 0)
            return rc;
        if (holds)
            end = middle;
        else
            first = middle + 1;
    }
    *out = first;
    return 0;
}
