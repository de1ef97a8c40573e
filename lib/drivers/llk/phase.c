/* Running the phases of drivers/llk/parts.h, and saying why one failed. */
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "drivers/llk/parts.h"

enum { PYTEST_NO_TESTS = 5 };

const char *llk_pytest_build_folder(const struct driver_side *side)
{
    return fs_join(side->arena, side->scratch, "build");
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
    SCOPED(arena) arena = {0};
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
}

static int prepare(struct process *process, const struct llk_pytest *pytest,
                   struct driver_side *side, struct error *err)
{
    struct arena *arena = side->arena;
    const struct embedded_file *plugin = embedded_find("lib/drivers/llk/plugin.py");
    const char *plugins = fs_join(arena, side->scratch, "plugin");
    const char *build = llk_pytest_build_folder(side);
    const char *python_path = getenv("PYTHONPATH");
    const bool has_path = python_path && *python_path;
    process->dir = arena_printf(arena, "%s/%s" LLK_MODULES, side->tree, pytest->layout.root);
    process->log = side->log;
    strlist_extend(&process->env, arena, &pytest->env);
    strlist_pushf(&process->env, arena, "LLK_HOME=%s",
                  fs_parent(arena, fs_parent(arena, process->dir)));
    strlist_pushf(&process->env, arena, "RUNNER_TEMP=%s", build);
    strlist_pushf(&process->env, arena, "PYTHONPATH=%s%s%s", plugins, has_path ? ":" : "",
                  has_path ? python_path : "");
    const int rc = fs_make_dirs(build, err);
    return rc < 0 ? rc
                  : fs_write(fs_join(arena, plugins, LLK_PLUGIN ".py"), plugin->data, plugin->size,
                             0, err);
}

/* `process` brings the command line and its own variables. A failure gives `code`. */
static int run_phase(bool *hung, struct process *process, int code, const struct llk_pytest *pytest,
                     const struct job *job, struct driver_side *side, struct error *err)
{
    SCOPED(buffer) output = {0};
    struct process_result result = {0};
    process->output = process->errors = &output;
    process->timeout = job->test->timeout;
    process->observer = job->observer;
    int rc = prepare(process, pytest, side, err);
    if (rc == 0) {
        const char *what =
            arena_printf(side->arena, "cannot %s '%s' at %.12s",
                         code == ERR_BUILD ? "build" : "run", job->test->name, side->commit);
        rc = process_check(&result, process, code, what, err);
    }
    *hung = rc == code && line_after(side->arena, &output, "TENSIX TIMED OUT");
    if (rc == code && !*hung)
        explain(err, job, &pytest->layout, result.status, &output);
    process->output = process->errors = NULL;
    return rc;
}

int llk_pytest_produce(const struct llk_pytest *pytest, const struct job *job,
                       struct driver_side *side, struct error *err)
{
    bool hung = false;
    struct process process = {.argv = pytest->producer.items};
    return run_phase(&hung, &process, ERR_BUILD, pytest, job, side, err);
}

int llk_pytest_consume(bool *hung, const struct llk_pytest *pytest, const struct job *job,
                       struct driver_side *side, const struct llk_span *built, struct error *err)
{
    struct process process = {.argv = pytest->consumer.items};
    if (built)
        strlist_pushf(&process.env, side->arena, "SWEEPDIFF_BUILD_SPAN=%.6f %.6f", built->start,
                      built->end);
    return run_phase(hung, &process, ERR_RUN, pytest, job, side, err);
}
