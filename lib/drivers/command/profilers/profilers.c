#include "drivers/command/profilers/profilers.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/fs.h"
#include "drivers/command/meters/watcher.h"
#include "drivers/command/profilers/counted.h"
#include "drivers/command/profilers/runtimes.h"
#include "drivers/command/profilers/sampler.h"
#include "drivers/command/profilers/variables.h"

/* With this much of the samples in the project's own binaries, an interpreter only drives them. */
static const double LEAST_NATIVE_SHARE = 0.3;
/* With less of the project's code than this beside an interpreter's, samples would name only that.
 */
static const double LEAST_OWN_SHARE = 0.1;

/* `go test` links without symbols or lines, and GOFLAGS can hold no space to undo both. */
static int keep_go_symbols(struct process *process, struct arena *arena, const char *dir,
                           struct error *err)
{
    static const char script[] = "#!/usr/bin/env bash\n"
                                 "words=()\n"
                                 "for word; do\n"
                                 "    [[ $1 == */link && $word == -[sw] ]] || words+=(\"$word\")\n"
                                 "done\n"
                                 "exec \"${words[@]}\"\n";
    const char *path = fs_join(arena, dir, "go-tool");
    const int rc = fs_write(path, script, strlen(script), 0, err);
    if (rc == 0 && chmod(path, S_IRWXU) == 0 && !strpbrk(path, " \t'\""))
        variables_add_go_flag(process, arena, arena_printf(arena, "-toolexec=%s", path));
    return rc;
}

struct sampled_run {
    double cpu_seconds, blocked_seconds;
    double lost; /* samples */
    bool has_sampled;
    struct error refusal; /* why not */
};

/* The watcher starts first, or it would inherit the sampler's events. */
static int run_watched(struct sampled_run *out, struct unwinder *unwinder, struct process process,
                       struct error *err)
{
    struct watcher *watcher = NULL;
    struct sampler *sampler = NULL;
    int rc = watcher_start(&watcher, 1, err);
    if (rc < 0)
        return rc;
    out->has_sampled = unwinder->stacks->method == METHOD_SAMPLING &&
                       sampler_start(&sampler, unwinder, &out->refusal) == 0;
    struct process_result result = {0};
    process.ancestor = &watcher->runs->root;
    rc = process_check(&result, &process, ERR_RUN, "the profiled run failed", err);
    watcher->runs->is_over = true;
    out->lost = out->has_sampled ? (double)sampler_stop(sampler) : 0;
    const int watched = watcher_finish(watcher, rc < 0 ? ERROR_IGNORED : err);
    out->cpu_seconds = result.cpu_seconds;
    out->blocked_seconds = watcher->runs->summary.blocked_seconds;
    watcher_free(watcher);
    return rc < 0 ? rc : watched;
}

static double own_cost(const struct stacks *stacks)
{
    double cost = 0;
    for (const struct stack *stack = stacks->items; stack < stacks->items + stacks->count;
         stack++) {
        bool is_own = false;
        for (size_t i = 0; i < stack->frames.count; i++)
            is_own |= stack->frames.items[i].is_own;
        cost += is_own ? stack->cost : 0;
    }
    return cost;
}

static int check_interpreted(const struct unwinder *unwinder, struct error *err)
{
    if (2 * unwinder->in_runtimes <= unwinder->total ||
        own_cost(unwinder->stacks) >= LEAST_OWN_SHARE * (double)unwinder->in_runtimes)
        return 0;
    return error_set(err, ERR_INPUT, "its profiler saw none of the repository's code",
                     "a script that sets PYTHONPATH or NODE_OPTIONS must keep the old value, and "
                     "Python must run the worktree's files, without -I, -E or -S",
                     "the time is spent in Python or Node.js");
}

static int run_sampled(struct stacks *out, struct process *process, const char *dir,
                       struct error *err)
{
    const bool chooses = out->may_change_method;
    struct unwinder unwinder = {.stacks = out};
    struct sampled_run run = {0};
    out->may_change_method = false;
    int rc = chooses || out->method == METHOD_RUNTIME
                 ? runtimes_attach(process, &out->arena, dir, err)
                 : 0;
    if (rc == 0)
        rc = run_watched(&run, &unwinder, *process, err);
    const double taken = (double)unwinder.total;
    if (rc < 0)
        return rc;

    const size_t count = out->count;
    const double in_runtimes = runtimes_read(out, dir);
    if (chooses && in_runtimes > 0 &&
        (double)unwinder.in_own_binaries <= LEAST_NATIVE_SHARE * taken)
        out->method = METHOD_RUNTIME;
    if (out->method == METHOD_RUNTIME) {
        out->unseen += run.blocked_seconds / RUNTIMES_SAMPLE_SECONDS;
        return 0;
    }
    if (!run.has_sampled) {
        *err = run.refusal;
        return ERR_IO;
    }
    out->count = count;
    out->unseen += (run.blocked_seconds + run.cpu_seconds) * 1e9 / SAMPLER_PERIOD_NANOSECONDS -
                   taken - run.lost;
    unwinder_finish(&unwinder, taken > 0 ? 1 + run.lost / taken : 1);
    return chooses ? check_interpreted(&unwinder, err) : 0;
}

int profilers_run(struct stacks *out, struct process *process, const struct settings *test,
                  const struct driver_side *side, struct error *err)
{
    struct arena *arena = side->arena;
    const char *dir = fs_join(arena, side->scratch, "profile");
    const double left = fmax(out->deadline - clock_steady(), 1e-3);
    if (out->deadline > 0 && (process->timeout == 0 || left < process->timeout))
        process->timeout = left;
    int rc = fs_remove(dir, err);
    if (rc == 0)
        rc = keep_go_symbols(process, arena, dir, err);
    if (rc == 0)
        rc = out->method == METHOD_COUNTING ? counted_run(out, process, dir, !test->time, err)
                                            : run_sampled(out, process, dir, err);
    if (rc == 0)
        stacks_end_run(out);
    return rc;
}
