#include "drivers/llk/llk.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/lock.h"
#include "drivers/llk/parts.h"

struct llk {
    struct llk_pytest pytest;
    bool reset; /* RESET_BETWEEN_RUNS */
    /* Held by every build, since it may turn out to write to a folder that all sides share, and by
     * a run from such a folder. Taken after the device lock, never before it. */
    const char *build_lock;
};

struct llk_state {
    bool shares_build_folder;
};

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
    const char *arch = job->test->arch;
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

static int plan(struct job *job, const struct strlist *commits, struct error *err)
{
    struct llk *llk = arena_alloc(job->arena, 1, sizeof *llk);
    const char *reset = getenv("RESET_BETWEEN_RUNS");
    llk->reset = reset && *reset && !text_equal(reset, "0");
    job->recipe.state = llk;

    struct llk_layout layout = {0};
    int rc = refuse_foreign_settings(job->test, err);
    if (rc == 0)
        rc = llk_layout_find(&layout, job, commits, err);
    if (rc == 0)
        rc = plan_arch(job, &layout, err);
    if (rc == 0)
        rc = llk_layout_plan(job, &layout, commits, err);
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

/* The first file below `dir` whose path ends in `suffix`, or NULL. `dir` need not exist. */
static int find_below(const char **out, struct arena *arena, const char *dir, const char *suffix,
                      struct error *err)
{
    SCOPED(arena) listing = {0};
    struct strlist files = {0};
    const int rc = fs_is_dir(dir) ? fs_list_tree(&files, &listing, dir, err) : 0;
    *out = NULL;
    for (size_t i = 0; rc == 0 && !*out && i < files.count; i++)
        if (text_ends_with(files.items[i], suffix))
            *out = fs_join(arena, dir, files.items[i]);
    return rc;
}

static int lock_builds(struct lock *out, const struct job *job, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    return lock_wait(out, llk->build_lock, "the LLK build folder", job->observer, err);
}

static int build(const struct job *job, struct driver_side *side, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    struct llk_state *state = arena_alloc(side->arena, 1, sizeof *state);
    struct lock lock = {0};
    const char *kernel = NULL;
    side->state = state;
    int rc = llk_sfpi_provide(job, &llk->pytest.layout, side, err);
    if (rc == 0)
        rc = lock_builds(&lock, job, err);
    if (rc == 0)
        rc = llk_pytest_produce(&llk->pytest, job, side, err);
    lock_release(&lock);
    if (rc == 0)
        rc = find_below(&kernel, side->arena, llk_pytest_build_folder(side), ".elf", err);
    state->shares_build_folder = !kernel;
    if (rc == 0 && !kernel)
        observer_note(job->observer,
                      "the harness at %.12s left no kernel in its private build folder, so it is "
                      "rebuilt before every run",
                      side->commit);
    return rc;
}

static const char *results_folder(const struct job *job, const struct driver_side *side)
{
    const struct llk *llk = job->recipe.state;
    return arena_printf(side->arena, "%s/%sperf_data", side->tree, llk->pytest.layout.root);
}

/* The workers' own reports, which a killed consumer leaves in the build folder, would be merged
 * into the next one's. */
static int remove_old_results(const struct job *job, const struct driver_side *side,
                              struct error *err)
{
    const char *reports =
        fs_join(side->arena, llk_pytest_build_folder(side), "tt-llk-build/temp_perf_data");
    struct strlist names = {0};
    int rc = fs_remove(results_folder(job, side), err);
    if (rc == 0 && fs_is_dir(reports))
        rc = fs_list(&names, side->arena, reports, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = fs_remove(fs_join(side->arena, reports, names.items[i]), err);
    return rc;
}

static int sweep(bool *hung, const struct job *job, struct driver_side *side, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    const struct llk_state *state = side->state;
    struct lock lock = {0};
    struct llk_span built = {0};
    *hung = false;
    int rc = remove_old_results(job, side, err);
    if (rc == 0 && state->shares_build_folder) {
        rc = lock_builds(&lock, job, err);
        built.start = clock_wall();
        if (rc == 0)
            rc = llk_pytest_produce(&llk->pytest, job, side, err);
        built.end = clock_wall();
    }
    /* The first run gets its reset too, so that every run starts from the same state. */
    if (rc == 0 && llk->reset)
        rc = llk_card_reset(side->log, job->observer, err);
    if (rc == 0)
        rc = llk_pytest_consume(hung, &llk->pytest, job, side,
                                state->shares_build_folder ? &built : NULL, err);
    lock_release(&lock);
    return rc;
}

static int read_counters(struct table **out, const struct job *job, struct driver_side *side,
                         const char *path, struct error *err)
{
    const char *raw = arena_printf(side->arena, "%s/%s.counters.csv", fs_parent(side->arena, path),
                                   job->test->name);
    struct table *report = NULL;
    if (job->test->dump_counters && !fs_is_file(raw))
        return error_set(err, ERR_INPUT, "the harness wrote no .counters.csv",
                         "check that the test's kernel measures counters in its zones",
                         "there are no raw counters");
    int rc = read_file_unreduced(&report, path, &job->test->read, err);
    if (rc == 0 && job->test->dump_counters)
        rc = read_file_unreduced(&side->raw_counters, raw, &job->test->read, err);
    if (rc == 0)
        *out = report;
    else
        table_free(report);
    return rc;
}

/* Newer harnesses write runs/<tag>/<test>/ and link `latest` to it, older ones <test>/. */
static int read_result(struct table **out, const struct job *job, struct driver_side *side,
                       struct error *err)
{
    struct arena *arena = side->arena;
    const char *test = job->test->name;
    const char *folder = results_folder(job, side);
    const char *report = arena_printf(arena, "%s/%s.csv", test, test);
    const char *path = arena_printf(arena, "%s/latest/%s", folder, report);
    int rc = fs_is_file(path) ? 0 : find_below(&path, arena, folder, report, err);
    if (rc < 0)
        return rc;
    if (!path) {
        rc = error_set(err, ERR_RUN, "pytest passed, but every test was skipped or wrote no report",
                       LLK_DESELECTED_HINT, "no perf CSV from '%s' at %.12s", test, side->commit);
        error_attach_log(err, side->log);
        return rc;
    }
    rc = job->test->counters ? read_counters(out, job, side, path, err)
                             : read_file(out, path, &job->test->read, err);
    if (rc == ERR_INPUT)
        return error_wrap(err, ERR_RUN, "'%s' at %.12s gave no usable result", test, side->commit);
    return rc;
}

static int run(struct table **out, const struct job *job, struct driver_side *side,
               const struct table *only, struct error *err)
{
    (void)only; /* a row of the report does not tell which pytest case made it */
    const struct llk *llk = job->recipe.state;
    bool hung = false;
    int rc = sweep(&hung, job, side, err);
    if (hung && llk->reset) {
        observer_note(job->observer, "TENSIX TIMED OUT at %.12s; resetting the card to try again",
                      side->commit);
        rc = sweep(&hung, job, side, err);
    }
    if (hung) {
        error_cause(err, "the card hung (TENSIX TIMED OUT)%s",
                    llk->reset ? ", and again after a reset" : "");
        error_hint(err, "reset it with 'tt-smi -r'; the same command then resumes%s",
                   llk->reset ? "" : ". RESET_BETWEEN_RUNS=1 resets and retries by itself");
    }
    return rc < 0 ? rc : read_result(out, job, side, err);
}

const struct driver driver_llk = {
    .name = "llk",
    .selects_run_types = true,
    .reads_counters = true,
    .max_age = INFINITY,
    .definitions = (const char *const[]){LLK_MODULES, LLK_IN_METAL "/" LLK_MODULES, NULL},
    .discover = llk_layout_list,
    .plan = plan,
    .build = build,
    .run = run,
};
