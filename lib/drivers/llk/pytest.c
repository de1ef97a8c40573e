#include "drivers/llk/parts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define NO_ASSERTS "TT_LLK_DISABLE_ASSERTS"

enum { MAX_JOBS = 4096 };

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

bool llk_is_counted(const struct job *job)
{
    return job->test->counters && !text_equal(job->recipe.arch, "quasar");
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

    strlist_pushv(out, arena, "pytest", "-p", LLK_PLUGIN, "-q", "--override-ini=log_cli=false",
                  phase, "-n", jobs, "-m", "perf", NULL);
    if (job->test->speed_of_light)
        strlist_push(out, arena, "--speed-of-light");
    const char *dump_option = ((const struct llk *)job->recipe.state)->dump_option;
    if (llk_is_counted(job))
        strlist_push(out, arena, "--enable-perf-counters");
    if (llk_is_counted(job) && job->test->dump_counters)
        strlist_push(out, arena, dump_option ? dump_option : "--dump-perf-counters");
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
