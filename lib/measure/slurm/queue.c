#include "measure/slurm/queue.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"

/* Slurm's programs retry by themselves while the controller is away. */
static const double PATIENCE_SECONDS = 300;

/* A job of the user's may have ended between the refusal and our look. */
enum { MOST_VAIN_TRIES = 3 };

/* A user's defaults for these programs could hide our jobs from us. */
static struct strlist without_defaults(struct arena *arena)
{
    struct strlist env = {0};
    for (char **entry = environ; *entry; entry++)
        if (text_starts_with(*entry, "SQUEUE_") || text_starts_with(*entry, "SCANCEL_") ||
            text_starts_with(*entry, "SINFO_") || text_starts_with(*entry, "SLURM_CLUSTERS="))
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

/* The lines that `words` print about `cluster`. With a cluster named, Slurm may head them with it.
 */
static int ask(struct strlist *lines, struct arena *arena, const struct slurm_queue *queue,
               const char *cluster, const char *const *words, struct error *err)
{
    struct strlist argv = {0};
    for (; *words; words++)
        strlist_push(&argv, arena, *words);
    strlist_pushv(&argv, arena, "--noheader", "--all", NULL);
    if (*cluster)
        strlist_pushf(&argv, arena, "--clusters=%s", cluster);
    const struct process process = {
        .argv = argv.items, .env = without_defaults(arena), .observer = queue->workspace->observer};
    const char *output = NULL;
    const int rc = call(&output, arena, process, "cannot ask Slurm about the jobs", err);
    struct strlist all = {0};
    strlist_split(&all, arena, output, "\n");
    for (size_t i = 0; i < all.count; i++)
        if (!text_starts_with(all.items[i], "CLUSTER: "))
            strlist_push(lines, arena, all.items[i]);
    return rc;
}

/* Those among which sbatch chooses, with commas; "" for the default one. */
static const char *wanted_clusters(void)
{
    const char *names = getenv("SLURM_CLUSTERS");
    names = names && *names ? names : getenv("SBATCH_CLUSTERS");
    return names ? names : "";
}

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

/* Whether sbatch's refusal will pass as jobs end. A quota of the user's own that is full without a
 * job of theirs is one of zero. */
static bool is_full_for_now(struct slurm_queue *queue, const char *refusal)
{
    static const char *const own[] = {"QOSMaxSubmitJobPerUserLimit", "AssocMaxSubmitJobLimit",
                                      NULL};
    static const char *const shared[] = {"GrpSubmitJobsLimit", "MaxSubmitJobsPerAccount",
                                         "Slurm job queue full",
                                         "Slurm temporarily unable to accept job", NULL};
    if (!has_any(refusal, own))
        return has_any(refusal, shared);
    SCOPED(arena) arena = {0};
    struct strlist jobs = {0};
    const int rc = ask(&jobs, &arena, queue, wanted_clusters(),
                       (const char *const[]){"squeue", "--me", "--format=%i", NULL}, ERROR_IGNORED);
    queue->vain_tries = rc == 0 && !jobs.count ? queue->vain_tries + 1 : 0;
    return queue->vain_tries < MOST_VAIN_TRIES;
}

/* A site's wrapper may print something first. */
static int read_id(const char **id, struct arena *arena, struct slurm_queue *queue,
                   const char *output, struct error *err)
{
    struct strlist lines = {0};
    strlist_split(&lines, arena, output, "\n");
    const char *last = lines.count ? lines.items[lines.count - 1] : "";
    const int digits = (int)strspn(last, "0123456789");
    if (!digits)
        return error_set(err, ERR_IO, last, "check that 'sbatch --parsable' prints a job's id",
                         "sbatch gave no job id");
    const char *cluster = last[digits] == ';' ? last + digits + 1 : "";
    *id = arena_printf(arena, "%.*s%s%s", digits, last, *cluster ? ";" : "", cluster);
    strlist_add(&queue->clusters, &queue->workspace->arena,
                arena_strdup(&queue->workspace->arena, cluster));
    queue->vain_tries = 0;
    return 0;
}

/* Slurm takes '%' in the name of a log for a pattern. */
static const char *log_pattern(struct arena *arena, const char *path)
{
    struct buffer pattern = {0};
    for (; *path; path++)
        buffer_append(&pattern, *path == '%' ? "%%" : path, *path == '%' ? 2 : 1);
    return buffer_finish(&pattern, arena);
}

int slurm_queue_submit(const char **id, struct arena *arena, struct slurm_queue *queue,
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
    *id = NULL;
    if (rc == ERR_IO && is_full_for_now(queue, err->cause))
        return 0;
    if (rc == ERR_IO && !err->hint[0])
        error_hint(err, queue->vain_tries == MOST_VAIN_TRIES
                            ? "you may submit no job there: check SBATCH_ACCOUNT and SBATCH_QOS"
                            : "check --partition, --constraint and --gres against 'sinfo'");
    return rc < 0 ? rc : read_id(id, arena, queue, output, err);
}

int slurm_queue_list(struct strlist *ids, const char **reason, struct arena *arena,
                     const struct slurm_queue *queue, struct error *err)
{
    const char *const words[] = {"squeue", "--format=%i %t %r",
                                 arena_printf(arena, "--name=%s", queue->name), NULL};
    *reason = NULL;
    int rc = 0;
    for (size_t k = 0; rc == 0 && k < queue->clusters.count; k++) {
        const char *cluster = queue->clusters.items[k];
        struct strlist lines = {0};
        rc = ask(&lines, arena, queue, cluster, words, err);
        for (size_t i = 0; i < lines.count; i++) {
            const int length = (int)strcspn(lines.items[i], " ");
            const char *state = lines.items[i] + length;
            strlist_pushf(ids, arena, "%.*s%s%s", length, lines.items[i], *cluster ? ";" : "",
                          cluster);
            if (!*reason && text_starts_with(state, " PD ") && !text_equal(state, " PD None"))
                *reason = state + strlen(" PD ");
        }
    }
    return rc;
}

static void note_sharing(struct slurm_queue *queue, const char *cluster)
{
    SCOPED(arena) arena = {0};
    struct strlist used = {0};
    struct strlist partitions = {0};
    struct strlist lines = {0};
    ask(&lines, &arena, queue, cluster,
        (const char *const[]){"squeue", "--states=all", "--format=%P",
                              arena_printf(&arena, "--name=%s", queue->name), NULL},
        ERROR_IGNORED);
    strlist_split(&used, &arena, strlist_join(&lines, &arena, ","), ",");
    ask(&partitions, &arena, queue, cluster, (const char *const[]){"sinfo", "--format=%R %h", NULL},
        ERROR_IGNORED);
    for (size_t i = 0; i < partitions.count; i++) {
        const char *line = partitions.items[i];
        const char *name = arena_strndup(&arena, line, strcspn(line, " "));
        /* FORCE:1 allows one job, and is a way to allow pre-emption. */
        if (!strlist_has(&used, name) || !strstr(line, " FORCE") ||
            text_ends_with(line, " FORCE:1"))
            continue;
        observer_note(queue->workspace->observer,
                      "the partition '%s' has OverSubscribe=%s, so other jobs may share a node "
                      "with the benchmark; for steady times, name another with --partition",
                      name, line + strlen(name) + 1);
        strlist_pushf(&queue->notes, &queue->workspace->arena,
                      "other jobs may have shared the node: the partition '%s' allows that", name);
    }
}

void slurm_queue_note_sharing(struct slurm_queue *queue)
{
    for (size_t i = 0; i < queue->clusters.count; i++)
        note_sharing(queue, queue->clusters.items[i]);
}

void slurm_queue_cancel(const struct slurm_queue *queue)
{
    SCOPED(arena) arena = {0};
    /* scancel takes one cluster at a time, and the last job's may not be known yet. */
    struct strlist clusters = {0};
    struct strlist wanted = {0};
    strlist_extend(&clusters, &arena, &queue->clusters);
    strlist_split(&wanted, &arena, wanted_clusters(), ",");
    if (!wanted.count)
        strlist_push(&wanted, &arena, "");
    for (size_t i = 0; i < wanted.count; i++)
        if (!text_equal(wanted.items[i], "all"))
            strlist_add(&clusters, &arena, wanted.items[i]);
    for (size_t i = 0; i < clusters.count; i++) {
        struct strlist argv = {0};
        strlist_pushv(&argv, &arena, "scancel", arena_printf(&arena, "--name=%s", queue->name),
                      NULL);
        if (*clusters.items[i])
            strlist_pushf(&argv, &arena, "--clusters=%s", clusters.items[i]);
        const struct process process = {
            .argv = argv.items, .env = without_defaults(&arena), .cleans_up = true};
        const char *output = NULL;
        struct error err;
        if (call(&output, &arena, process, "cannot cancel the jobs", &err) < 0)
            observer_note(queue->workspace->observer, "%s: %s; run '%s'", err.what, err.cause,
                          strlist_join(&argv, &arena, " "));
    }
}
