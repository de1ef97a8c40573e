#include "measure/slurm/queue.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"

/* Slurm's programs retry by themselves while the controller is away. */
static const double PATIENCE_SECONDS = 300;

/* A user's defaults for these programs could hide our jobs from us. */
static struct strlist without_defaults(struct arena *arena)
{
    struct strlist env = {0};
    for (char **entry = environ; *entry; entry++)
        if (text_starts_with(*entry, "SQUEUE_") || text_starts_with(*entry, "SCANCEL_"))
            strlist_push(&env, arena, arena_strndup(arena, *entry, strcspn(*entry, "=")));
    return env;
}

static int call(const char **output, struct arena *arena, struct process process, const char *what,
                struct error *err)
{
    struct buffer text = {0};
    struct buffer errors = {0};
    process.output = &text;
    process.errors = &errors;
    process.timeout = PATIENCE_SECONDS;
    const int rc = process_check(NULL, &process, ERR_IO, what, err);
    if (rc == ERR_NOT_FOUND)
        error_hint(err, "run this where Slurm's programs are in PATH, or leave out --executor");
    *output = buffer_finish(&text, arena);
    buffer_free(&errors);
    return rc == ERR_NOT_FOUND ? ERR_IO : rc;
}

/* Slurm takes '%' in the name of a log for a pattern. */
static const char *log_pattern(struct arena *arena, const char *path)
{
    struct buffer pattern = {0};
    for (; *path; path++)
        buffer_append(&pattern, *path == '%' ? "%%" : path, *path == '%' ? 2 : 1);
    return buffer_finish(&pattern, arena);
}

int slurm_queue_submit(const char **id, struct arena *arena, const struct slurm_queue *queue,
                       const char *order, const char *log, const char *avoided, struct error *err)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return error_errno(err, "cannot find this program's own file");
    const char *script =
        arena_printf(arena, "#!/bin/sh\nexec %s worker %s\n", text_shell_word(arena, program),
                     text_shell_word(arena, order));

    const struct slurm_options *options = queue->options;
    const char *const passed[][2] = {
        {"job-name", queue->name},         {"output", log_pattern(arena, log)},
        {"partition", options->partition}, {"constraint", options->constraint},
        {"gres", options->gres},           {"exclude", avoided}};
    struct strlist argv = {0};
    strlist_pushv(&argv, arena, "sbatch", "--parsable", "--exclusive", "--nodes=1", "--ntasks=1",
                  "--no-requeue", "--export=ALL", NULL);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        if (passed[i][1])
            strlist_pushf(&argv, arena, "--%s=%s", passed[i][0], passed[i][1]);

    struct process process = {.argv = argv.items,
                              .input = script,
                              .input_size = strlen(script),
                              .keep_git_env = true,
                              .observer = queue->workspace->observer};
    strlist_pushf(&process.env, arena, "SWEEPDIFF_HOME=%s", queue->workspace->home.dir);
    strlist_pushv(&process.env, arena, "SBATCH_WAIT", "SBATCH_ARRAY_INX", "SBATCH_ERROR", NULL);
    const char *output = NULL;
    const int rc = call(&output, arena, process, "Slurm did not take a job", err);
    if (rc == ERR_IO && !err->hint[0])
        error_hint(err, "check --partition, --constraint and --gres against 'sinfo'");
    if (rc < 0)
        return rc;
    /* A site's wrapper may print something first. The last line is "<id>[;<cluster>]". */
    struct strlist lines = {0};
    strlist_split(&lines, arena, output, "\n");
    const char *last = lines.count ? lines.items[lines.count - 1] : "";
    *id = arena_strndup(arena, last, strspn(last, "0123456789"));
    return **id ? 0
                : error_set(err, ERR_IO, last, "check that 'sbatch --parsable' prints a job's id",
                            "sbatch gave no job id");
}

int slurm_queue_list(struct strlist *ids, const char **reason, struct arena *arena,
                     const struct slurm_queue *queue, struct error *err)
{
    const char *const argv[] = {"squeue",
                                "--noheader",
                                "--all",
                                "--format=%i %t %r",
                                arena_printf(arena, "--name=%s", queue->name),
                                NULL};
    struct process process = {
        .argv = argv, .env = without_defaults(arena), .observer = queue->workspace->observer};
    const char *output = NULL;
    const int rc = call(&output, arena, process, "cannot ask Slurm about the jobs", err);
    struct strlist lines = {0};
    strlist_split(&lines, arena, output, "\n");
    *reason = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const size_t length = strcspn(lines.items[i], " ");
        const char *state = lines.items[i] + length;
        strlist_push(ids, arena, arena_strndup(arena, lines.items[i], length));
        if (!*reason && text_starts_with(state, " PD ") && !text_equal(state, " PD None"))
            *reason = state + strlen(" PD ");
    }
    return rc;
}

void slurm_queue_cancel(const struct slurm_queue *queue)
{
    struct arena arena = {0};
    struct error err;
    const char *const argv[] = {"scancel", arena_printf(&arena, "--name=%s", queue->name), NULL};
    struct process process = {.argv = argv, .env = without_defaults(&arena), .cleans_up = true};
    const char *output = NULL;
    if (call(&output, &arena, process, "cannot cancel the jobs", &err) < 0)
        observer_note(queue->workspace->observer, "%s: %s; run 'scancel %s'", err.what, err.cause,
                      argv[1]);
    arena_free(&arena);
}
