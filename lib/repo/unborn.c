/* A stand-in for HEAD on a branch that has no commit yet. */
#include "repo/internal.h"

#include "base/text.h"

static int write_object(const char **id, struct arena *arena, const struct git_site *site,
                        const char *type, const struct buffer *content, struct error *err)
{
    struct buffer answer = {0};
    const int rc =
        git_run(&answer, site, GIT_ARGS("hash-object", "-t", type, "-w", "--stdin"), content, err);
    *id = text_trim(buffer_finish(&answer, arena));
    return rc;
}

int unborn_resolve_head(struct commit *out, struct arena *arena, struct repo *repo,
                        struct error *err)
{
    int rc = repo->backend->resolve(out, arena, repo, "HEAD", err);
    if (rc != ERR_NOT_FOUND)
        return rc;
    if ((rc = store_use(repo, err)) < 0)
        return rc;

    /* Git would renew the date of the user's own copy of the empty tree. */
    struct git_site site = git_site_copy(arena, &repo->site);
    strlist_push(&site.env, arena, "GIT_ALTERNATE_OBJECT_DIRECTORIES");
    struct buffer text = {0};
    const char *id = NULL;
    rc = write_object(&id, arena, &site, "tree", NULL, err);
    buffer_printf(&text,
                  "tree %s\nauthor sweepdiff <> 0 +0000\ncommitter sweepdiff <> 0 +0000\n\n"
                  "No commit yet\n",
                  id);
    if (rc == 0)
        rc = write_object(&id, arena, &site, "commit", &text, err);
    buffer_free(&text);
    return rc < 0 ? rc : repo_resolve(out, arena, repo, id, err);
}
