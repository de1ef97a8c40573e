/* llk_list and llk_audit, through listing.py. */
#include <jansson.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/llk/llk.h"
#include "drivers/llk/parts.h"

void llk_plan_listing(struct job *job)
{
    ((struct llk *)job->recipe.state)->only_lists = true;
}

/* `*out` is a new reference. */
static int run_listing(json_t **out, const struct job *job, struct driver_side *side,
                       struct llk_session session, struct error *err)
{
    strlist_pushv(&session.args, side->arena, "-p", LLK_LISTING_PLUGIN, NULL);
    int rc = llk_session_build(job, side, &session, err);
    if (rc == ERR_BUILD)
        rc = error_set(err, ERR_INPUT, err->cause, err->hint, "pytest cannot list '%s'",
                       job->test->name);
    if (rc < 0)
        return rc;
    json_error_t fault;
    const char *path = llk_pytest_session_file(side, "listing.json");
    *out = json_load_file(path, 0, &fault);
    return *out ? 0 : error_set(err, ERR_IO, fault.text, NULL, "cannot read '%s'", path);
}

static struct strlist texts_of(struct arena *arena, const json_t *array)
{
    struct strlist texts = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        strlist_push(&texts, arena,
                     arena_strdup(arena, json_string_value(json_array_get(array, i))));
    return texts;
}

static size_t count_of(const json_t *listing, const char *key)
{
    return (size_t)json_integer_value(json_object_get(listing, key));
}

int llk_list(struct llk_listing *out, struct arena *arena, const struct job *job,
             struct driver_side *side, struct error *err)
{
    json_t *listing = NULL;
    const int rc = run_listing(&listing, job, side, (struct llk_session){0}, err);
    if (rc < 0)
        return rc;
    *out =
        (struct llk_listing){.file = arena_strdup(arena, job->recipe.definition),
                             .selected = count_of(listing, "selected"),
                             .variants = count_of(listing, "variants"),
                             .distinct = count_of(listing, "distinct"),
                             .axes = texts_of(arena, json_object_get(listing, "axes")),
                             .run_types = texts_of(arena, json_object_get(listing, "run_types"))};
    json_decref(listing);
    return 0;
}

static int find_functional(struct llk_layout *out, const struct job *job, const char *commit,
                           const char *name, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    const char *module = llk->pytest.layout.module;
    const char *file = fs_base_name(module);
    if (!name)
        name = arena_printf(job->arena, "%.*stest_%s", (int)(file - module), module,
                            file + (text_starts_with(file, "perf_") ? strlen("perf_") : 0));
    const int rc = llk_layout_find(out, job, name, &(struct strlist){&commit, 1}, err);
    if (rc != ERR_INPUT)
        return rc;
    return error_set(
        err, rc, *err->cause ? err->cause : arena_printf(job->arena, "there is no %s", name),
        arena_printf(job->arena, "name it, as in 'validate --audit %s test_<op>'", job->test->name),
        "cannot find the functional test of '%s'", job->test->name);
}

static void add_gaps(struct llk_audit *audit, struct arena *arena, json_t *axes, bool is_swept)
{
    const char *axis = NULL;
    json_t *values = NULL;
    json_object_foreach(axes, axis, values)
    {
        if (json_array_size(values))
            *ARENA_PUSH(arena, audit->gaps, audit->count) =
                (struct llk_gap){arena_strdup(arena, axis), texts_of(arena, values), is_swept};
    }
}

int llk_audit(struct llk_audit *out, struct arena *arena, const struct job *job,
              struct driver_side *side, const char *functional, struct error *err)
{
    struct llk_layout layout = {0};
    int rc = find_functional(&layout, job, side->commit, functional, err);
    if (rc < 0)
        return rc;
    struct llk_session session = {0};
    json_t *listing = NULL;
    strlist_pushf(&session.args, side->arena, "./%s", layout.module);
    strlist_push(&session.args, side->arena, "--collect-only");
    strlist_pushf(&session.env, side->arena, "SWEEPDIFF_FUNCTIONAL=%s", layout.module);
    if ((rc = run_listing(&listing, job, side, session, err)) < 0)
        return rc;
    *out = (struct llk_audit){
        .functional = arena_printf(arena, "%s" LLK_MODULES "/%s", layout.root, layout.module)};
    add_gaps(out, arena, json_object_get(listing, "unmeasured"), true);
    add_gaps(out, arena, json_object_get(listing, "unswept"), false);
    json_decref(listing);
    return 0;
}
