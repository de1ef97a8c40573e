/* A stand-in for HEAD on a branch that has no commit yet. */
#include "repo/internal.h"

#include "repo/private.h"

int unborn_resolve_head(struct commit *out, struct arena *arena, struct repo *repo,
                        struct error *err)
{
    int rc = repo->backend->resolve(out, arena, repo, "HEAD", err);
    if (rc != ERR_NOT_FOUND)
        return rc;

    struct mirror mirror;
    SCOPED(buffer) text = {0};
    const char *id = "";
    rc = mirror_open_empty(&mirror, repo, err);
    if (rc == 0)
        rc = mirror_write(&id, &mirror, "tree", NULL, err);
    buffer_printf(&text,
                  "tree %s\nauthor sweepdiff <> 0 +0000\ncommitter sweepdiff <> 0 +0000\n\n"
                  "No commit yet\n",
                  id);
    if (rc == 0)
        rc = mirror_write(&id, &mirror, "commit", &text, err);
    if (rc == 0)
        rc = mirror_publish(&mirror, repo, err);
    if (rc == 0)
        rc = repo_resolve(out, arena, repo, id, err);
    mirror_close(&mirror);
    return rc;
}
