/* The meter `instructions`: a command's counts, and those that its harness takes for times. */
#include <string.h>

#include "base/fs.h"
#include "drivers/command/meters/icount.h"
#include "drivers/command/meters/meter.h"
#include "drivers/command/meters/relabel.h"
#include "results/unit.h"

/* Well above what bash needs to start a few programs. */
static const double BUSY_SHELL_INSTRUCTIONS = 2e7;
static const double MOST_WAIVED_SHARE = 0.002;

struct plan {
    struct icount icount;
    bool is_cleared; /* the harness outlives other processes, but was not seen to time them */
};

static int plan(void **planned, struct job *job, struct error *err)
{
    struct plan *plan = *planned = arena_alloc(job->arena, 1, sizeof *plan);
    const int rc = icount_find(&plan->icount, job->arena, err);
    digest_add_digest(&job->recipe.variant, plan->icount.identity);
    return rc;
}

static const char *report_folder(const struct meter_run *run)
{
    return fs_join(run->side->arena, run->side->scratch, "counts");
}

static int wrap(struct process *process, struct meter_run *run, struct error *err)
{
    const struct plan *plan = run->planned;
    const bool reads = meter_reads_harness(run->job->test);
    const struct icount_options options = {.report = report_folder(run),
                                           .skips_compilers = !run->job->test->time,
                                           .shares_clock = reads,
                                           .marks_children = reads && !plan->is_cleared};
    return icount_wrap(process, run->side->arena, &plan->icount, options, err);
}

static int refuse(const struct meter_run *run, const char *cause, const char *hint,
                  struct error *err)
{
    return error_set(err, ERR_INPUT, cause, hint, "cannot count the instructions of '%s'",
                     run->job->test->name);
}

/* A run's `state`. */
struct outcome {
    struct counts counts;
    struct timed timed;
};

static int count(struct meter_run *run, struct error *err)
{
    struct outcome *outcome = run->state = arena_alloc(run->side->arena, 1, sizeof *outcome);
    int rc = run->execute(run, err);
    run->side->failed = rc < 0;
    if (rc == 0 && (rc = icount_read(&outcome->counts, report_folder(run), err)) == 0)
        outcome->timed = relabel(run, &outcome->counts);
    return rc;
}

/* A harness that times whole commands would start thousands to fill its time, so the clocks leap
 * over other processes at first, which makes it end soon and give itself away. A leap that was
 * divided among iterations could pass for a count, so a run that saw one is made again.
 * pytest-benchmark starts git and others, but divides only among calls that it has made itself. */
static int count_without_leaps(struct meter_run *run, struct error *err)
{
    const int rc = count(run, err);
    const struct outcome *outcome = run->state;
    if (rc < 0 || !outcome->counts.saw_leap || !outcome->timed.counts)
        return rc;
    if (outcome->timed.largest > outcome->counts.shell + outcome->counts.programs)
        return refuse(run, "its harness times other processes, from their start to their end",
                      "give the program itself as 'run' and pass --time, or use --meter time", err);
    if (strstr(buffer_text(&run->printed), "\"machine_info\""))
        return 0;
    ((struct plan *)run->planned)->is_cleared = true;
    meter_discard(run);
    return count(run, err);
}

static int measure(struct meter_run *runs, size_t count, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = count_without_leaps(&runs[i], err);
    return rc;
}

static int check_harness(struct meter_run *run, const struct outcome *outcome, struct error *err)
{
    if (!outcome->timed.counts && outcome->timed.foreign)
        return refuse(run,
                      arena_printf(run->side->arena,
                                   "none of its results is from this processor's clock: '%s' seems "
                                   "to be a device's figure, or a stated one",
                                   outcome->timed.foreign),
                      "use --meter time, or pass --time to count the whole command", err);
    if (!outcome->timed.counts)
        return refuse(run, "none of its results has a unit of time or of speed",
                      "give the unit, as in a column 'time (ms)', or pass --time to count the "
                      "whole command",
                      err);
    if (outcome->counts.untimed > outcome->counts.programs / 2)
        table_add_note(run->table,
                       "most of the run's work is in processes that time nothing, and is counted "
                       "only where the harness times it; --time counts it all");
    return 0;
}

static int collect_command(struct meter_run *run, const struct counts *counts, struct error *err)
{
    if (counts->lost)
        return refuse(run, "one of its processes was killed, or left running, and so not counted",
                      "end each with SIGTERM and wait for it, or use --meter cpu", err);
    if (counts->programs == 0)
        return refuse(run, "it starts no program, and the shell that runs 'run' is not counted",
                      "put the commands in a script, and run that", err);
    if (counts->shell > BUSY_SHELL_INSTRUCTIONS)
        table_add_note(run->table, "the shell that runs 'run' does work of its own, which is not "
                                   "counted; that of a script that it starts would be");
    meter_put(run, (struct metric){.name = UNIT_INSTRUCTIONS, .unit = UNIT_INSTRUCTIONS},
              counts->programs);
    return 0;
}

static int collect(struct meter_run *run, struct error *err)
{
    const struct outcome *outcome = run->state;
    if (outcome->counts.waived > MOST_WAIVED_SHARE * outcome->counts.programs)
        table_add_note(run->table,
                       "over 0.2%% of the instructions are in short turns of a thread that a timer "
                       "wakes, and are not counted; --meter cpu --time sees that work");
    return run->job->test->time ? collect_command(run, &outcome->counts, err)
                                : check_harness(run, outcome, err);
}

const struct meter meter_instructions = {
    .name = "instructions",
    .exact = true,
    .failure_hint = "if it works with --meter time, Valgrind cannot run it: build it without "
                    "sanitizers and AVX-512, raise its timeout, or use --meter cpu",
    .plan = plan,
    .wrap = wrap,
    .measure = measure,
    .collect = collect};
