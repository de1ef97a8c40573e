/* Running the phases of drivers/llk/parts.h, and saying why one failed. */
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "drivers/llk/parts.h"

enum { PYTEST_NO_TESTS = 5 };

const char *llk_pytest_build_folder(const struct driver_side *side,
                                    const struct llk_session *session)
{
    return fs_join(side->arena, side->scratch, session->builds_apart ? "probe" : "build");
}

const char *llk_pytest_session_file(const struct driver_side *side, const char *name)
{
    return arena_printf(side->arena, "%s/session/%s", side->scratch, name);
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

static int write_plugin(const struct driver_side *side, const char *source, const char *module,
                        struct error *err)
{
    const struct embedded_file *plugin = embedded_find(source);
    return fs_write(arena_printf(side->arena, "%s/plugin/%s.py", side->scratch, module),
                    plugin->data, plugin->size, 0, err);
}

static int start_session(const struct driver_side *side, struct error *err)
{
    const char *path = llk_pytest_session_file(side, "wanted");
    SCOPED(buffer) wanted = {0};
    for (size_t i = 0; i < side->cases.count; i++)
        buffer_printf(&wanted, "%.0f\n", side->cases.numbers[i]);
    int rc = fs_remove(fs_parent(side->arena, path), err);
    if (rc == 0)
        rc = wanted.size ? fs_write(path, wanted.data, wanted.size, 0, err)
                         : fs_make_dirs(fs_parent(side->arena, path), err);
    if (rc == 0)
        rc = write_plugin(side, "lib/drivers/llk/plugin.py", LLK_PLUGIN, err);
    return rc < 0 ? rc : write_plugin(side, "lib/drivers/llk/listing.py", LLK_LISTING_PLUGIN, err);
}

/* The session's arguments go before the user's, the last of which may be waiting for a value. */
static const char *const *arguments(struct arena *arena, const struct strlist *command,
                                    const struct llk_session *session)
{
    enum { PYTEST_AND_PLUGIN = 3 };
    struct strlist argv = {0};
    for (size_t i = 0; i < command->count; i++) {
        if (i == PYTEST_AND_PLUGIN)
            strlist_extend(&argv, arena, &session->args);
        strlist_push(&argv, arena, command->items[i]);
    }
    return argv.items;
}

static int prepare(struct process *process, const struct llk_pytest *pytest,
                   struct driver_side *side, const struct llk_session *session, struct error *err)
{
    struct arena *arena = side->arena;
    const char *build = llk_pytest_build_folder(side, session);
    const char *python_path = getenv("PYTHONPATH");
    const bool has_path = python_path && *python_path;
    process->dir = arena_printf(arena, "%s/%s" LLK_MODULES, side->tree, pytest->layout.root);
    process->log = side->log;
    strlist_extend(&process->env, arena, &pytest->env);
    strlist_extend(&process->env, arena, &session->env);
    strlist_pushf(&process->env, arena, "LLK_HOME=%s",
                  fs_parent(arena, fs_parent(arena, process->dir)));
    strlist_pushf(&process->env, arena, "RUNNER_TEMP=%s", build);
    strlist_pushf(&process->env, arena, "SWEEPDIFF_SESSION=%s", llk_pytest_session_file(side, ""));
    strlist_pushf(&process->env, arena, "PYTHONPATH=%s/plugin%s%s", side->scratch,
                  has_path ? ":" : "", has_path ? python_path : "");
    const int rc = fs_make_dirs(build, err);
    return rc < 0 ? rc : start_session(side, err);
}

/* `process` brings its own variables. `code` is ERR_BUILD for the producer, and ERR_RUN for the
 * consumer. */
static int run_phase(bool *hung, struct process *process, int code, const struct job *job,
                     struct driver_side *side, const struct llk_session *session, struct error *err)
{
    const struct llk_pytest *pytest = &((const struct llk *)job->recipe.state)->pytest;
    SCOPED(buffer) output = {0};
    struct process_result result = {0};
    process->argv =
        arguments(side->arena, code == ERR_BUILD ? &pytest->producer : &pytest->consumer, session);
    process->output = process->errors = &output;
    process->timeout = job->test->timeout;
    process->observer = job->observer;
    int rc = prepare(process, pytest, side, session, err);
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

int llk_pytest_produce(const struct job *job, struct driver_side *side,
                       const struct llk_session *session, struct error *err)
{
    bool hung = false;
    return run_phase(&hung, &(struct process){0}, ERR_BUILD, job, side, session, err);
}

int llk_pytest_consume(bool *hung, const struct job *job, struct driver_side *side,
                       const struct llk_session *session, const struct llk_span *built,
                       struct error *err)
{
    struct process process = {0};
    if (built)
        strlist_pushf(&process.env, side->arena, "SWEEPDIFF_BUILD_SPAN=%.6f %.6f", built->start,
                      built->end);
    return run_phase(hung, &process, ERR_RUN, job, side, session, err);
}
