#include "jobs/trace/trace.h"

#include <string.h>

#include "base/fs.h"
#include "drivers/model/llk/harness.h"
#include "jobs/sweep/run.h"
#include "measure/worktrees.h"

/* Traces that differ do not replace each other. */
static const char *usual_dir(const struct sweep_run *run, const struct trace_options *options)
{
    const struct experiment *experiment = run->experiment;
    const struct job *job = &experiment->job;
    struct digest digest = experiment->variant;

    digest_add_digest(&digest, run->inputs);
    if (job->driver->can_be_watched)
        digest_add_list(&digest, &((const struct model_plan *)job->recipe.state)->switches);
    digest_add_number(&digest, options->without);
    digest_add_number(&digest, options->collector.drain);
    return arena_printf(job->arena, "%s/reports/%s/%s/trace_%.12s", experiment->workspace->home.dir,
                        job->recipe.arch, fs_safe_name(job->arena, job->test->name),
                        digest_hex(digest).text);
}

int trace_record(struct model_trace *out, const char **path, struct experiment *experiment,
                 const struct trace_options *options, const char *out_dir, struct error *err)
{
    struct job *job = &experiment->job;
    struct driver_side *side = &experiment->worktrees[SIDE_CURRENT].driver_side;
    const bool has_harness = job->driver->runs_cases;
    struct sweep_run run;

    if (!job->driver->simulated)
        return error_set(
            err, ERR_INPUT, "only the model records zones and counters as it runs",
            has_harness ? "add --on-model"
                        : "name a folder of sweeps/; 'sweepdiff list' shows each test's driver",
            "cannot trace '%s'", job->test->name);
    if (has_harness && (options->inputs || options->every || options->collector.summary ||
                        options->collector.drain != DRAIN_DURING))
        return error_set(err, ERR_INPUT,
                         "--collect, --input and --drain are for the bundled firmware",
                         "leave them out", "cannot trace '%s' that way", job->test->name);
    if (!has_harness)
        model_trace_plan(job, options);
    experiment->settings.warmup = 0;

    int rc = sweep_run_plan(&run, experiment, "", err);
    if (rc == 0)
        rc = worktrees_prepare(experiment, SIDE_CURRENT, run.snapshot, err);
    if (rc == ERR_BUILD && strstr(err->hint, "commit"))
        error_hint(err, "mend it and trace again; it gets a copy of the working tree, without the "
                        "files that git ignores");
    if (rc == 0) {
        observer_step(job->observer, -1, "%s: tracing %.12s", job->test->name, run.snapshot);
        rc = has_harness ? model_llk_trace(out, job, side, options, err)
                         : model_trace_run(out, job, side, options, err);
    }
    if (rc == 0 && !has_harness)
        rc = model_trace_run_plain(out, job, side, err);
    if (rc == 0)
        *path = arena_printf(job->arena, "%s/%s.trace.json",
                             out_dir ? fs_absolute(job->arena, out_dir) : usual_dir(&run, options),
                             fs_safe_name(job->arena, job->test->name));
    sweep_run_free(&run);
    return rc;
}
