#include "drivers/llk/llk.h"

#include <math.h>
#include <stdlib.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/arch.h"
#include "drivers/llk/parts.h"

#define CODE_SHIFT "LLK_CODE_SHIFT"

static int refuse_foreign_settings(const struct settings *test, struct error *err)
{
    const char *key = test->run          ? "run"
                      : test->build      ? "build"
                      : test->time       ? "time"
                      : test->read.parse ? "parse"
                      : test->read.jq    ? "jq"
                                         : NULL;
    if (!key)
        return 0;
    return error_set(err, ERR_INPUT, "the llk driver runs the harness's pytest and reads its CSV",
                     "leave the setting out, or use the command driver", "'%s' cannot have '%s'",
                     test->name, key);
}

static int plan_arch(struct job *job, const struct llk_layout *layout, struct error *err)
{
    const char *arch = NULL;
    if (driver_chosen_arch(&arch, job->test, err) < 0)
        return ERR_INPUT;
    if (arch && !text_equal(arch, "wormhole") && !text_equal(arch, "blackhole") &&
        !text_equal(arch, "quasar"))
        return error_set(err, ERR_INPUT, NULL, "choose wormhole, blackhole or quasar",
                         "the LLK harness knows no arch '%s'", arch);
    if (text_starts_with(layout->module, "quasar/") && !text_equal(arch, "quasar"))
        return error_set(err, ERR_OTHER_ARCH, "it is a Quasar module",
                         "name the arch quasar before the test", "cannot run '%s' on %s",
                         job->test->name, arch ? arch : "the attached card");
    job->recipe.arch = arch;
    return arch ? 0 : llk_card_arch(&job->recipe.arch, job->observer, err);
}

/* Tenstorrent's scripts hold this file around pytest. The harness itself never takes it. */
static void plan_locks(struct llk *llk, struct job *job)
{
    const char *chosen = getenv("SWEEPDIFF_DEVICE_LOCK");
    job->recipe.device_lock =
        chosen && *chosen ? fs_absolute(job->arena, chosen)
                          : arena_printf(job->arena, "/tmp/tt-llk-test-%s.lock", job->recipe.arch);
    llk->build_lock = fs_join(job->arena, fs_parent(job->arena, job->recipe.device_lock),
                              "sweepdiff-llk-build.lock");
}

/* Whether the harness of the first and of the last commit has `text` where it takes its options. */
static int both_mention(bool *out, const struct job *job, const struct strlist *commits,
                        const char *text, struct error *err)
{
    static const char *const files[] = {
        LLK_MODULES "/conftest.py", LLK_MODULES "/helpers/llk_pytest_plugin.py",
        LLK_MODULES "/helpers/test_config.py", LLK_MODULES "/helpers/perf/core.py"};
    const struct llk *llk = job->recipe.state;
    const char *const ends[] = {commits->items[0], commits->items[commits->count - 1]};
    int rc = 0;
    *out = true;
    for (size_t i = 0; *out && i < COUNT_OF(ends); i++) {
        *out = false;
        for (size_t k = 0; rc == 0 && !*out && k < COUNT_OF(files); k++)
            rc = llk_layout_mentions(out, job->repo, ends[i], llk->pytest.layout.root, files[k],
                                     text, err);
    }
    return rc;
}

/* What the harness can tell about a regression. An offset that the user has set is left alone. */
static int plan_probes(struct llk *llk, struct job *job, const struct strlist *commits,
                       struct error *err)
{
    static const char *const dump_options[] = {"--dump-perf-counters", "--dump-csv-counters"};
    int rc = getenv(CODE_SHIFT) || getenv(CODE_SHIFT "S")
                 ? 0
                 : both_mention(&job->recipe.moves_code, job, commits, CODE_SHIFT, err);
    for (size_t i = 0; rc == 0 && !llk->dump_option && i < COUNT_OF(dump_options); i++) {
        bool known = false;
        rc = both_mention(&known, job, commits, dump_options[i], err);
        llk->dump_option = known ? dump_options[i] : NULL;
    }
    job->recipe.has_counters = llk->dump_option && !text_equal(job->recipe.arch, "quasar");
    return rc;
}

static int plan(struct job *job, const struct strlist *commits, struct error *err)
{
    struct llk *llk = arena_alloc(job->arena, 1, sizeof *llk);
    const char *reset = getenv("RESET_BETWEEN_RUNS");
    llk->reset = reset && *reset && !text_equal(reset, "0");
    job->recipe.state = llk;

    struct llk_layout layout = {0};
    int rc = refuse_foreign_settings(job->test, err);
    if (rc == 0)
        rc = llk_layout_find(&layout, job, job->test->name, commits, err);
    if (rc == 0)
        rc = plan_arch(job, &layout, err);
    if (rc == 0)
        rc = llk_layout_plan(job, &layout, commits, err);
    llk->pytest.layout = layout;
    if (rc == 0)
        rc = plan_probes(llk, job, commits, err);
    if (rc == 0)
        rc = llk_pytest_plan(&llk->pytest, job, &layout, commits, err);
    if (rc == 0)
        rc = read_check_options(&job->test->read, err);
    if (rc < 0)
        return rc;
    plan_locks(llk, job);
    digest_add_list(&job->recipe.variant, &job->test->read.metrics);
    return 0;
}

static int holds_kernel(bool *out, const char *dir, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist files = {0};
    const int rc = fs_is_dir(dir) ? fs_list_tree(&files, &arena, dir, err) : 0;
    *out = false;
    for (size_t i = 0; rc == 0 && !*out && i < files.count; i++)
        *out = text_ends_with(files.items[i], ".elf");
    return rc;
}

static int build(const struct job *job, struct driver_side *side, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    const struct llk_session own = {0};
    struct llk_state *state = arena_alloc(side->arena, 1, sizeof *state);
    bool is_private = false;
    side->state = state;
    if (llk->only_lists)
        return 0;
    int rc = llk_sfpi_provide(job, &llk->pytest.layout, side, err);
    if (rc == 0)
        rc = llk_session_build(job, side, &own, err);
    if (rc == 0)
        rc = holds_kernel(&is_private, llk_pytest_build_folder(side, &own), err);
    state->shares_build_folder = !is_private;
    if (rc == 0 && !is_private)
        observer_note(job->observer,
                      "the harness at %.12s left no kernel in its private build folder, so it is "
                      "rebuilt before every run",
                      side->commit);
    return rc;
}

static int read_result(struct table **out, const struct job *job, struct driver_side *side,
                       struct error *err)
{
    const bool counted = llk_is_counted(job);
    struct table *table = NULL;
    int rc = llk_reports_read(&table, job, side, counted ? LLK_COUNTERS : LLK_TIMES, err);
    if (rc == 0 && counted && job->test->dump_counters)
        rc = llk_reports_read(&side->raw_counters, job, side, LLK_RAW_COUNTERS, err);
    if (rc < 0) {
        table_free(table);
        return rc;
    }
    if (job->test->counters && !counted)
        table_add_note(table, "Quasar has no hardware counters, so this is a timing report");
    llk_cases_apply(table, side);
    *out = table;
    return 0;
}

static int run(struct table **out, const struct job *job, struct driver_side *side,
               const struct table *only, struct error *err)
{
    (void)only; /* the side's `cases` say what is needed */
    const int rc = llk_session_run(job, side, &(struct llk_session){0}, err);
    return rc < 0 ? rc : read_result(out, job, side, err);
}

static int run_moved(struct table **out, const struct job *job, struct driver_side *side,
                     unsigned offset, struct error *err)
{
    struct llk_session session = {.builds_apart = offset > 0};
    if (offset)
        strlist_pushf(&session.env, side->arena, CODE_SHIFT "=%u", offset);
    else
        strlist_pushv(&session.env, side->arena, "LLK_WINDOW_HASH=1", "SWEEPDIFF_CODE=1", NULL);
    const int rc = llk_session_probe(job, side, &session, err);
    return rc < 0 ? rc : read_result(out, job, side, err);
}

const struct driver driver_llk = {
    .name = "llk",
    .selects_run_types = true,
    .runs_cases = true,
    .reads_counters = true,
    .max_age = INFINITY,
    .definitions = (const char *const[]){LLK_MODULES, LLK_IN_METAL "/" LLK_MODULES, NULL},
    .discover = llk_layout_list,
    .plan = plan,
    .build = build,
    .run = run,
    .run_moved = run_moved,
    .explain = llk_counters_explain,
};
