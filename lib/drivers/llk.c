#include <math.h>
#include <stdlib.h>

#include "drivers/driver.h"
#include "drivers/llk_layout.h"

static int plan(struct job *job, const struct strlist *commits, struct error *err)
{
    struct llk_layout layout;
    const int rc = llk_layout_find(&layout, job->arena, job->repo, commits, job->test->name, err);
    if (rc < 0)
        return rc;
    if (!job->test->arch)
        return error_set(err, ERR_INPUT, NULL, "name wormhole or blackhole", "no arch was given");
    job->recipe.arch = job->test->arch;
    job->recipe.definition =
        arena_printf(job->arena, "%s" LLK_MODULES "/%s", layout.root, layout.module);
    return 0;
}

static int run(struct table **out, const struct job *job, struct site *site,
               const struct table *only, struct error *err)
{
    (void)out;
    (void)site;
    (void)only;
    return error_set(err, ERR_INPUT, NULL, NULL, "the llk driver cannot run '%s'", job->test->name);
}

const struct driver driver_llk = {
    .name = "llk",
    .max_age = INFINITY,
    .discover = llk_layout_list,
    .plan = plan,
    .run = run,
};
