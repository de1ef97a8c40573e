#include "drivers/model/model.h"

#include <math.h>

#include "base/fs.h"
#include "device/counter_table.h"
#include "device/machine.h"
#include "drivers/arch.h"
#include "drivers/model/compiler.h"
#include "drivers/model/count.h"
#include "drivers/model/run.h"
#include "drivers/model/sources.h"
#include "drivers/model/trace.h"

static int discover(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err)
{
    struct strlist names = {0};
    int rc = repo_list_dir(&names, arena, repo, commit, "sweeps", err);

    if (rc == ERR_NOT_FOUND)
        return 0;
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        bool is_sweep = false;

        rc = repo_has_path(&is_sweep, repo, commit,
                           arena_printf(arena, "sweeps/%s/sweep.yml", names.items[i]), err);
        if (is_sweep)
            strlist_push(out, arena, names.items[i]);
    }
    return rc;
}

static void discover_uncommitted(struct strlist *out, struct arena *arena, const char *root)
{
    struct strlist folders = {0};
    if (fs_list(&folders, arena, fs_join(arena, root, "sweeps"), ERROR_IGNORED) == 0)
        for (size_t i = 0; i < folders.count; i++)
            if (fs_is_file(arena_printf(arena, "%s/sweeps/%s/sweep.yml", root, folders.items[i])))
                strlist_push(out, arena, folders.items[i]);
}

/* A sweep as the working tree has it, which is the one that its author is looking at. */
static const char *describe(struct arena *arena, const char *root, const struct settings *test)
{
    const char *file = arena_printf(arena, "sweeps/%s/sweep.yml", test->name);
    SCOPED(buffer) bytes = {0};
    struct error err;
    struct sweep sweep;
    if (!root || fs_read(&bytes, fs_join(arena, root, file), &err) < 0)
        return file;
    if (sweep_parse(&sweep, arena, bytes.data, bytes.size, file, &err) < 0 ||
        sweep_select(&sweep, arena, (struct sweep_scope){0}, &err) < 0)
        return arena_printf(arena, "%s: %s", err.what, err.cause);
    return arena_printf(arena, "%s (%zu variants)", *sweep.description ? sweep.description : file,
                        sweep.variant_count);
}

static bool is_selected(const struct settings *test, enum run_type type)
{
    bool selected = false;

    for (size_t i = 0; sweep_metric_name(type, i); i++)
        selected |= rule_selects(&test->rule.run_types, sweep_metric_name(type, i));
    return selected;
}

static int check_can_run(const struct sweep *sweep, struct error *err)
{
    if (sweep->operation == OPERATION_NONE)
        return error_set(err, ERR_INPUT, "it names no operation",
                         "add 'operation:' with datacopy, eltwise_binary, matmul or sfpu_unary",
                         "cannot check '%s'", sweep->file);
    for (size_t i = 0; i < sweep->run_type_count; i++)
        if (sweep->run_types[i] == RUN_L1_TO_L1)
            return 0;
    return error_set(err, ERR_INPUT, "only L1_TO_L1 produces the output, and it is not run",
                     "add it to the run types", "cannot check '%s'", sweep->file);
}

/* Applies the arch, -k, --check and the rule's run types. */
static int narrow(struct sweep *sweep, struct arena *arena, const struct job *job,
                  struct error *err)
{
    const struct settings *test = job->test;
    const struct sweep_scope scope = {job->recipe.arch, test->filter, test->check};
    struct strlist listed = {0};
    size_t kept = 0;

    for (size_t i = 0; i < sweep->run_type_count; i++) {
        strlist_push(&listed, arena, sweep_run_type_name(sweep->run_types[i]));
        if (is_selected(test, sweep->run_types[i]))
            sweep->run_types[kept++] = sweep->run_types[i];
    }
    if (kept == 0)
        return error_set(
            err, ERR_INPUT, arena_printf(arena, "%s has no such run type", sweep->file),
            arena_printf(arena, "choose from %s", strlist_join(&listed, arena, ", ")),
            "cannot measure only %s", strlist_join(&test->rule.run_types, arena, ", "));
    sweep->run_type_count = kept;
    if (test->check && check_can_run(sweep, err) < 0)
        return ERR_INPUT;
    return sweep_select(sweep, arena, scope, err);
}

/* Refuses a bad filter before anything is checked out. A sweep.yml that cannot be read is left for
 * the build to report, as the fault of its commit. */
static int check_narrowing(const struct job *job, const char *commit, struct error *err)
{
    const char *file = job->recipe.definition;
    SCOPED(buffer) text = {0};
    struct sweep sweep;
    int rc = 0;

    if (repo_read_file(&text, job->repo, commit, file, err) == 0 &&
        sweep_parse(&sweep, job->arena, text.data, text.size,
                    arena_printf(job->arena, "%s at %.12s", file, commit), err) == 0)
        rc = narrow(&sweep, job->arena, job, err);
    return rc;
}

static int check_settings(const struct settings *test, const char *arch, struct error *err)
{
    if (!arch_find(arch))
        return error_set(err, ERR_INPUT, "the model has no such architecture",
                         "choose wormhole, blackhole or quasar", "cannot measure '%s' on '%s'",
                         test->name, arch);
    if (test->args.count > 0)
        return error_set(err, ERR_INPUT, "a model sweep takes no arguments",
                         "narrow it with -k axis=value", "cannot pass '%s' to '%s'",
                         test->args.items[0], test->name);
    if (test->time || test->run)
        return error_set(err, ERR_INPUT, "a model sweep runs no command",
                         "leave it out, or use the command driver", "cannot use '%s' with '%s'",
                         test->time ? "time" : "run", test->name);
    return 0;
}

static struct digest variant_of(const struct job *job, const struct model_plan *model)
{
    struct digest variant = model->tools;
    struct strlist terms = {0};

    digest_add_text(&variant, driver_model.name);
    digest_add_number(&variant, MACHINE_VERSION);
    digest_add_digest(&variant, arch_digest(model->arch));
    digest_add_number(&variant, job->test->speed_of_light);
    digest_add_number(&variant, job->test->check);
    digest_add_number(&variant, job->test->counters);
    for (enum run_type type = 0; type < RUN_TYPE_COUNT; type++)
        if (is_selected(job->test, type))
            digest_add_text(&variant, sweep_run_type_name(type));
    strlist_split(&terms, job->arena, job->test->filter ? job->test->filter : "", ",");
    strlist_sort(&terms);
    digest_add_list(&variant, &terms);
    return variant;
}

static int plan(struct job *job, const struct strlist *commits, struct error *err)
{
    const struct settings *test = job->test;
    struct model_plan *model = arena_alloc(job->arena, 1, sizeof *model);
    struct recipe *recipe = &job->recipe;

    *recipe = (struct recipe){.exact = true, .state = model};

    int rc = driver_chosen_arch(&recipe->arch, test, err);
    recipe->arch = recipe->arch ? recipe->arch : "wormhole";
    if (rc == 0)
        rc = check_settings(test, recipe->arch, err);
    if (test->build || test->paths.count)
        observer_note(job->observer, "'build' and 'paths' have no effect on the model sweep '%s'",
                      test->name);
    if (rc == 0)
        rc = model_tools_digest(&model->tools, err);
    if (rc < 0)
        return rc;
    model->arch = arch_find(recipe->arch);
    recipe->has_counters = counter_table_of(model->arch) != NULL;
    model->folder = fs_join(job->arena, "sweeps", test->name);
    recipe->definition = fs_join(job->arena, model->folder, "sweep.yml");
    recipe->variant = variant_of(job, model);
    strlist_pushv(&recipe->inputs.paths, job->arena, model->folder, MODEL_KERNELS, NULL);
    strlist_push(&recipe->optional, job->arena, MODEL_KERNELS);
    if (test->filter || test->rule.run_types.count > 0)
        for (size_t i = 0; rc == 0 && i < commits->count; i++)
            rc = check_narrowing(job, commits->items[i], err);
    return rc;
}

static int build(const struct job *job, struct driver_side *side, struct error *err)
{
    const char *file = job->recipe.definition;
    struct model_programs *built = arena_alloc(side->arena, 1, sizeof *built);
    SCOPED(buffer) text = {0};
    int rc = fs_read(&text, fs_join(side->arena, side->tree, file), err);

    side->state = built;
    if (rc == 0 && sweep_parse(&built->sweep, side->arena, text.data, text.size, file, err) < 0)
        rc = ERR_BUILD;
    if (rc < 0)
        return rc;
    built->speed_of_light = job->test->speed_of_light;
    rc = narrow(&built->sweep, side->arena, job, err);
    if (rc == 0 && ((const struct model_plan *)job->recipe.state)->traced)
        model_trace_narrow(&built->sweep, job);
    return rc < 0 ? rc : model_build(built, job, side, err);
}

static int run(struct table **out, const struct job *job, struct driver_side *side,
               const struct table *only, struct error *err)
{
    if (!job->test->counters)
        return model_run(out, job, side->state, only, job->test->workers, err);

    struct table *timed = NULL;
    int rc = model_run(&timed, job, side->state, only, job->test->workers, err);
    if (rc == 0)
        rc = model_counter_report(out, job->test->dump_counters ? &side->raw_counters : NULL, job,
                                  side->state, timed, err);
    table_free(timed);
    return rc;
}

static int explain(struct reason *out, struct arena *arena, const struct job *job,
                   struct driver_side *const sides[SIDE_COUNT],
                   struct table *const points[SIDE_COUNT], double by, struct error *err)
{
    struct stage_counts stages[SIDE_COUNT][STAGES];

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct model_point point;
        int rc = model_find_point(&point, job, sides[side], points[side], err);

        if (rc == 0)
            rc = model_count_stages(stages[side], &point, err);
        if (rc < 0)
            return rc;
    }
    *out = stages_explain(arena, stages[SIDE_BASELINE], stages[SIDE_CURRENT], points[SIDE_CURRENT],
                          by);
    return 0;
}

static int profile(struct stacks *out, const struct job *job, struct driver_side *side,
                   const struct table *only, struct error *err)
{
    struct model_point point;
    const int rc = model_find_point(&point, job, side, only, err);

    return rc < 0 ? rc : model_profile_point(out, &point, err);
}

static void leave(struct driver_side *side)
{
    if (side->state)
        model_programs_release(side->state);
    side->state = NULL;
}

const struct driver driver_model = {
    .name = "model",
    .simulated = true,
    .selects_run_types = true,
    .reads_counters = true,
    .checks_work = true,
    .can_be_watched = true,
    .max_age = INFINITY,
    .definitions = (const char *const[]){"sweeps", NULL},
    .discover = discover,
    .discover_uncommitted = discover_uncommitted,
    .describe = describe,
    .plan = plan,
    .build = build,
    .run = run,
    .explain = explain,
    .profile = profile,
    .review = model_note_work_differences,
    .leave = leave,
};
