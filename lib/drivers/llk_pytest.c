#include "drivers/llk_pytest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"

#define PLUGIN "sweepdiff_llk"
#define NO_ASSERTS "TT_LLK_DISABLE_ASSERTS"

enum { PYTEST_NO_TESTS = 5, MAX_JOBS = 4096 };

static const struct embedded_file *plugin_source(void)
{
    return embedded_find("lib/drivers/llk_plugin.py");
}

/* Why pytest may not be given `arg`, or NULL. */
static const char *objection(const char *arg)
{
    static const char partial[] = "it can leave a sweep partial";
    static const char phase[] = "sweepdiff runs both phases itself";
    static const struct {
        const char *option;
        const char *reason;
    } refused[] = {
        {"--exitfirst", partial},
        {"--maxfail", partial},
        {"--lf", partial},
        {"--last-failed", partial},
        {"--sw", partial},
        {"--stepwise", partial},
        {"--compile-producer", phase},
        {"--compile-consumer", phase},
        {"--coverage", "instrumented kernels take other cycle counts"},
    };
    const size_t length = strcspn(arg, "=");
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (strlen(refused[i].option) == length && strncmp(arg, refused[i].option, length) == 0)
            return refused[i].reason;
    /* Short options without a value run together, as in -svx. */
    return arg[0] == '-' && arg[1 + strspn(arg + 1, "lqsv")] == 'x' ? partial : NULL;
}

static int check_arguments(const struct job *job, struct error *err)
{
    struct strlist args = {0};
    const char *added = getenv("PYTEST_ADDOPTS");
    strlist_extend(&args, job->arena, &job->test->args);
    strlist_split(&args, job->arena, added ? added : "", " \t\n");
    for (size_t i = 0; i < args.count; i++) {
        const char *reason = objection(args.items[i]);
        if (reason)
            return error_set(err, ERR_INPUT, reason,
                             i < job->test->args.count ? "leave it out"
                                                       : "take it out of PYTEST_ADDOPTS",
                             "pytest cannot be given %s", args.items[i]);
    }
    return 0;
}

static int plan_command(struct strlist *out, const struct job *job, const char *module,
                        const char *phase, const char *jobs_variable, const char *default_jobs,
                        struct error *err)
{
    struct arena *arena = job->arena;
    const unsigned workers = job->test->workers;
    const char *jobs = workers ? arena_printf(arena, "%u", workers) : getenv(jobs_variable);
    uint64_t count = 0;
    if (!jobs || !*jobs)
        jobs = default_jobs;
    if (!text_equal(jobs, "auto") && !text_equal(jobs, "logical") &&
        (!text_to_unsigned(&count, jobs) || count > MAX_JOBS))
        return error_set(err, ERR_INPUT, "it is not a number of pytest workers",
                         arena_printf(arena, "unset it for the default, %s", default_jobs),
                         "cannot use %s=%s", jobs_variable, jobs);

    strlist_pushv(out, arena, "pytest", "-p", PLUGIN, "-q", "--override-ini=log_cli=false", phase,
                  "-n", jobs, "-m", "perf", NULL);
    if (job->test->speed_of_light)
        strlist_push(out, arena, "--speed-of-light");
    if (job->test->counters)
        strlist_push(out, arena, "--enable-perf-counters");
    if (job->test->dump_counters)
        strlist_push(out, arena, "--dump-perf-counters");
    if (job->test->filter)
        strlist_pushv(out, arena, "-k", job->test->filter, NULL);
    /* Before the user's arguments: the last of them may be an option that takes a value. */
    strlist_pushf(out, arena, "./%s", module);
    strlist_extend(out, arena, &job->test->args);
    return 0;
}

/* Asserts cost cycles, so CI builds without them. If only one side's harness could drop them, that
 * side would look faster than it is. */
static int plan_asserts(struct llk_pytest *pytest, const struct job *job,
                        const struct strlist *commits, struct error *err)
{
    const char *chosen = getenv(NO_ASSERTS);
    bool known[2] = {false, false};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const int rc = llk_layout_mentions(
            &known[i], job->repo, commits->items[i ? commits->count - 1 : 0], pytest->layout.root,
            LLK_MODULES "/helpers/test_config.py", NO_ASSERTS, err);
        if (rc < 0)
            return rc;
    }
    if (!chosen || !*chosen) {
        chosen = known[0] == known[1] ? "1" : "0";
        if (known[0] != known[1])
            observer_note(job->observer,
                          "not every commit honours " NO_ASSERTS ", so all keep their asserts");
    }
    strlist_pushf(&pytest->env, job->arena, NO_ASSERTS "=%s", chosen);
    return 0;
}

/* A harness that reads the variable measures only these. It knows no globs, and
 * L1_CONGESTION[PACK] is one column of its L1_CONGESTION. */
static void plan_run_types(struct llk_pytest *pytest, const struct job *job)
{
    const struct strlist *chosen = &job->test->rule.run_types;
    struct strlist names = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        const char *name = chosen->items[i];
        if (strpbrk(name, "*?") || text_equal(name, "all"))
            return;
        strlist_add(&names, job->arena, arena_strndup(job->arena, name, strcspn(name, "[")));
    }
    strlist_sort(&names);
    if (names.count)
        strlist_pushf(&pytest->env, job->arena, "LLK_PERF_RUN_TYPES=%s",
                      strlist_join(&names, job->arena, ","));
}

/* The harness keeps gaining variables that change a build or choose a card, so every one with its
 * prefixes counts, but for those that only name a folder. */
static bool changes_cycles(const char *entry)
{
    static const char *const counted[] = {"LLK_", "TT_", "LOGURU_LEVEL=", "PYTEST_ADDOPTS="};
    static const char *const folders[] = {
        "LLK_HOME=", "TT_METAL_HOME=", "TT_METAL_RUNTIME_ROOT=", "TT_METAL_CACHE="};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (text_starts_with(entry, folders[i]))
            return false;
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        if (text_starts_with(entry, counted[i]))
            return true;
    return false;
}

static bool is_set_in(const struct strlist *env, const char *entry)
{
    for (size_t i = 0; i < env->count; i++)
        if (strncmp(env->items[i], entry, strcspn(entry, "=") + 1) == 0)
            return true;
    return false;
}

/* The toolchain needs no place here: the file that pins it is among the inputs. */
static struct digest variant_of(const struct llk_pytest *pytest, struct arena *arena)
{
    struct strlist env = {0};
    strlist_extend(&env, arena, &pytest->env);
    for (char **entry = environ; *entry; entry++)
        if (changes_cycles(*entry) && !is_set_in(&pytest->env, *entry))
            strlist_push(&env, arena, *entry);
    strlist_sort(&env);

    struct digest variant = {0};
    digest_add_list(&variant, &pytest->producer);
    digest_add_list(&variant, &pytest->consumer);
    digest_add_list(&variant, &env);
    return variant;
}

static const char *shell_line(struct arena *arena, const struct strlist *env,
                              const struct strlist *argv)
{
    struct strlist words = {0};
    strlist_extend(&words, arena, env);
    for (size_t i = 0; i < argv->count; i++)
        strlist_push(&words, arena, text_shell_word(arena, argv->items[i]));
    return strlist_join(&words, arena, " ");
}

int llk_pytest_plan(struct llk_pytest *out, struct job *job, const struct llk_layout *layout,
                    const struct strlist *commits, struct error *err)
{
    *out = (struct llk_pytest){.layout = *layout};
    int rc = check_arguments(job, err);
    if (rc == 0)
        rc = plan_command(&out->producer, job, layout->module, "--compile-producer",
                          "PRODUCER_JOBS", "10", err);
    if (rc == 0)
        rc = plan_command(&out->consumer, job, layout->module, "--compile-consumer",
                          "CONSUMER_JOBS", "15", err);
    if (rc == 0)
        rc = plan_asserts(out, job, commits, err);
    if (rc < 0)
        return rc;
    strlist_pushf(&out->env, job->arena, "CHIP_ARCH=%s", job->recipe.arch);
    plan_run_types(out, job);
    job->recipe.build_line = shell_line(job->arena, &out->env, &out->producer);
    job->recipe.run_line = shell_line(job->arena, &out->env, &out->consumer);
    job->recipe.variant = variant_of(out, job->arena);
    return 0;
}

const char *llk_pytest_build_folder(const struct site *site)
{
    return fs_join(site->arena, site->scratch, "build");
}

/* The rest of the first line that holds `text`, or NULL. A kernel's output may hold NUL bytes. */
static const char *line_after(struct arena *arena, const struct buffer *output, const char *text)
{
    const char *found = memmem(buffer_text(output), output->size, text, strlen(text));
    if (!found)
        return NULL;
    found += strlen(text);
    return text_trim(arena_strndup(arena, found, strcspn(found, "\n")));
}

static void explain_rejection(struct error *err, struct arena *arena, const char *arguments)
{
    struct strlist words = {0};
    strlist_split(&words, arena, arguments, " ");
    error_cause(err, "pytest does not know %s", arguments);
    if (strlist_has(&words, "-n"))
        error_hint(err, "install pytest-xdist, or activate the harness's Python environment");
    else if (strlist_has(&words, "--compile-producer"))
        error_hint(err, "this commit is older than the two-phase harness: choose a later one");
    else if (strlist_has(&words, "--speed-of-light"))
        error_hint(err, "this commit is older than --speed-of-light: leave the flag out, or "
                        "choose a later commit");
    else
        error_hint(err, "check the arguments for pytest; both commits must know them");
}

static void explain_missing_header(struct error *err, const struct job *job,
                                   const struct llk_layout *layout)
{
    if (job->recipe.inputs.paths.count)
        error_hint(err, "a header is missing: run again with SPARSE_PATHS= (empty) to check out "
                        "the whole commit");
    else if (!*layout->root)
        error_hint(err,
                   "both sides get your checkout's " LLK_HEADERS ": download it with "
                   "'CHIP_ARCH=%s ./" LLK_SETUP_SCRIPT "'",
                   job->recipe.arch);
}

/* Replaces the cause and hint of a failed phase when its output shows a known fault. */
static void explain(struct error *err, const struct job *job, const struct llk_layout *layout,
                    int status, const struct buffer *output)
{
    struct arena arena = {0};
    const char *rejected = line_after(&arena, output, "error: unrecognized arguments: ");
    const char *foreign = line_after(&arena, output, "sweepdiff: another build wrote /");
    const char *compiler = line_after(&arena, output, "fatal error: ");
    const char *package = line_after(&arena, output, "No module named ");
    if (rejected) {
        explain_rejection(err, &arena, rejected);
    } else if (status == PYTEST_NO_TESTS) {
        error_cause(err, "pytest selected no test, so there is no perf CSV");
        error_hint(err, LLK_DESELECTED_HINT);
    } else if (foreign) {
        error_cause(err, "the kernel /%s comes from another build", foreign);
        error_hint(err, "the harness builds in a shared folder and did not replace that file, or "
                        "something else built there meanwhile");
    } else if ((compiler && strstr(compiler, "No such file")) ||
               line_after(&arena, output, "header directory not found") ||
               line_after(&arena, output, "Missing required hardware headers")) {
        if (compiler)
            error_cause(err, "%s", compiler);
        explain_missing_header(err, job, layout);
    } else if (package) {
        error_cause(err, "Python has no module named %s", package);
        error_hint(err, "activate the harness's Python environment (%stests/requirements.txt)",
                   layout->root);
    }
    arena_free(&arena);
}

static int prepare(struct process *process, const struct llk_pytest *pytest, struct site *site,
                   struct error *err)
{
    struct arena *arena = site->arena;
    const struct embedded_file *plugin = plugin_source();
    const char *plugins = fs_join(arena, site->scratch, "plugin");
    const char *build = llk_pytest_build_folder(site);
    const char *python_path = getenv("PYTHONPATH");
    const bool has_path = python_path && *python_path;
    process->dir = arena_printf(arena, "%s/%s" LLK_MODULES, site->tree, pytest->layout.root);
    process->log = site->log;
    strlist_extend(&process->env, arena, &pytest->env);
    strlist_pushf(&process->env, arena, "LLK_HOME=%s",
                  fs_parent(arena, fs_parent(arena, process->dir)));
    strlist_pushf(&process->env, arena, "RUNNER_TEMP=%s", build);
    strlist_pushf(&process->env, arena, "PYTHONPATH=%s%s%s", plugins, has_path ? ":" : "",
                  has_path ? python_path : "");
    const int rc = fs_make_dirs(build, err);
    return rc < 0 ? rc
                  : fs_write(fs_join(arena, plugins, PLUGIN ".py"), plugin->data, plugin->size, 0,
                             err);
}

/* `process` brings the command line and its own variables. A failure gives `code`. */
static int run_phase(bool *hung, struct process *process, int code, const struct llk_pytest *pytest,
                     const struct job *job, struct site *site, struct error *err)
{
    struct buffer output = {0};
    struct process_result result = {0};
    process->output = process->errors = &output;
    process->timeout = job->test->timeout;
    process->observer = job->observer;
    int rc = prepare(process, pytest, site, err);
    if (rc == 0) {
        const char *what =
            arena_printf(site->arena, "cannot %s '%s' at %.12s",
                         code == ERR_BUILD ? "build" : "run", job->test->name, site->commit);
        rc = process_check(&result, process, code, what, err);
    }
    *hung = rc == code && line_after(site->arena, &output, "TENSIX TIMED OUT");
    if (rc == code && !*hung)
        explain(err, job, &pytest->layout, result.status, &output);
    process->output = process->errors = NULL;
    buffer_free(&output);
    return rc;
}

int llk_pytest_produce(const struct llk_pytest *pytest, const struct job *job, struct site *site,
                       struct error *err)
{
    bool hung = false;
    struct process process = {.argv = pytest->producer.items};
    return run_phase(&hung, &process, ERR_BUILD, pytest, job, site, err);
}

int llk_pytest_consume(bool *hung, const struct llk_pytest *pytest, const struct job *job,
                       struct site *site, const struct llk_span *built, struct error *err)
{
    struct process process = {.argv = pytest->consumer.items};
    if (built)
        strlist_pushf(&process.env, site->arena, "SWEEPDIFF_BUILD_SPAN=%.6f %.6f", built->start,
                      built->end);
    return run_phase(hung, &process, ERR_RUN, pytest, job, site, err);
}
