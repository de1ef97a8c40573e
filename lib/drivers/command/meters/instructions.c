/* The meter `instructions`. Under sweepdiff-icount a nanosecond is an instruction, so a harness's
 * times are counts, and only need their right name. */
#include <math.h>
#include <strings.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/command/meters/icount.h"
#include "drivers/command/meters/meter.h"
#include "results/unit.h"

/* Well above what bash needs to start a few programs. */
static const double BUSY_SHELL_INSTRUCTIONS = 2e7;

static int plan(void **planned, struct job *job, struct error *err)
{
    struct icount *icount = *planned = arena_alloc(job->arena, 1, sizeof *icount);
    const int rc = icount_find(icount, job->arena, err);
    digest_add_digest(&job->recipe.variant, icount->identity);
    return rc;
}

static const char *report_folder(const struct meter_run *run)
{
    return fs_join(run->side->arena, run->side->scratch, "counts");
}

static int wrap(struct process *process, struct meter_run *run, struct error *err)
{
    const struct icount_options options = {.report = report_folder(run),
                                           .skips_compilers = !run->job->test->time,
                                           .marks_children = meter_reads_harness(run->job->test)};
    return icount_wrap(process, run->side->arena, run->planned, options, err);
}

static bool is_time(const struct metric *metric)
{
    return text_equal(metric->unit, "ns") || text_equal(metric->unit, "cycles");
}

static bool is_rate(const struct metric *metric)
{
    return text_ends_with(metric->unit, "/s");
}

/* The formats' names for the time of one iteration, or for its inverse. */
static bool is_main(const struct metric *metric)
{
    static const char *const names[] = {"real_time", "time",    "median", "mean",
                                        "elapsed",   "latency", "value",  "ns/op",
                                        "ns/iter",   "ops/sec", "rate"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(metric->name, names[i]) == 0)
            return true;
    return false;
}

static bool has_time(const struct table *table, size_t row, const char *name)
{
    for (size_t i = 0; i < table_metrics(table); i++) {
        const struct metric *metric = table_metric(table, i);
        if (!metric->carried && is_time(metric) && (!name || text_equal(metric->name, name)) &&
            table_value(table, row, i).state != VALUE_ABSENT)
            return true;
    }
    return false;
}

/* A rate that a harness derives from its time, or a CPU time beside a real one, would be the same
 * count again. Any other rate may be of other work. */
static bool is_repeat(const struct table *table, size_t row, const struct metric *metric)
{
    static const char *const derived[] = {"bytes_per_second", "items_per_second", "MB/s"};
    for (size_t i = 0; i < COUNT_OF(derived); i++)
        if (text_equal(metric->name, derived[i]))
            return has_time(table, row, NULL);
    return text_equal(metric->name, "cpu_time") && has_time(table, row, "real_time");
}

/* What the harness's clock has shown. */
struct timed {
    size_t points;
    double largest;
};

/* A rate becomes instructions for each of what it counts. Other metrics, such as allocations, are
 * left to another meter if there is one. */
static void copy_row(struct table *to, struct timed *timed, const struct table *from, size_t row,
                     bool keeps_others)
{
    SCOPED(arena) arena = {0};
    table_add_row(to, table_line(from, row));
    for (size_t column = 0; column < table_columns(from); column++)
        table_keep_cell(to, row, table_add_column(to, table_column_name(from, column)),
                        table_cell(from, row, column));
    bool has_main = false;
    for (size_t i = 0; i < table_metrics(from); i++) {
        struct metric metric = *table_metric(from, i);
        struct value value = table_value(from, row, i);
        if (metric.carried || value.state == VALUE_ABSENT || is_repeat(from, row, &metric))
            continue;
        if (!is_time(&metric) && !is_rate(&metric) && !keeps_others)
            continue;
        if (is_time(&metric) || is_rate(&metric)) {
            const bool takes_main = !has_main && is_main(&metric);
            has_main |= takes_main;
            value.number = is_rate(&metric) ? 1e9 / value.number : value.number;
            metric = (struct metric){
                .name = takes_main ? UNIT_INSTRUCTIONS
                                   : arena_printf(&arena, UNIT_INSTRUCTIONS "[%s]", metric.name),
                .unit = UNIT_INSTRUCTIONS};
            timed->points++;
            if (value.state == VALUE_NUMBER)
                timed->largest = fmax(timed->largest, value.number);
        }
        table_set_value(to, row, table_add_metric(to, &metric), value);
    }
}

static struct timed relabel(struct meter_run *run)
{
    struct timed timed = {0};
    struct table *table = table_new(table_source(run->table));
    for (size_t row = 0; row < table_rows(run->table); row++)
        copy_row(table, &timed, run->table, row, run->job->recipe.exact);
    for (size_t i = 0; i < table_notes(run->table)->count; i++)
        table_add_note(table, "%s", table_notes(run->table)->items[i]);
    table_free(run->table);
    run->table = table;
    return timed;
}

static int refuse(const struct meter_run *run, const char *cause, const char *hint,
                  struct error *err)
{
    return error_set(err, ERR_INPUT, cause, hint, "cannot count the instructions of '%s'",
                     run->job->test->name);
}

static int collect_harness(struct meter_run *run, const struct counts *counts, struct error *err)
{
    const struct timed timed = relabel(run);
    if (!timed.points && !run->job->test->time)
        return refuse(run, "none of its results has a unit of time or of speed",
                      "give the unit, as in a column 'time (ms)', or pass --time to count the "
                      "whole command",
                      err);
    const bool is_mostly_untimed = counts->untimed > counts->programs / 2;
    /* A leap that was divided among iterations may still be more than the harness ever executed. */
    const double own = counts->shell + counts->programs - counts->untimed;
    if (timed.largest >= ICOUNT_LEAP / 2 || counts->workers > counts->programs / 10 ||
        (is_mostly_untimed && timed.largest > own))
        return refuse(run,
                      "its harness times other processes, and under this meter a clock counts only "
                      "its own process's instructions",
                      "give the program itself as 'run' and pass --time, or use --meter time", err);
    if (is_mostly_untimed)
        table_add_note(run->table,
                       "the harness's counts leave out the other processes of the run, which do "
                       "work that it does not time; --time counts them all");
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
    meter_put(run, UNIT_INSTRUCTIONS, UNIT_INSTRUCTIONS, counts->programs);
    return 0;
}

static int collect(struct meter_run *run, struct error *err)
{
    struct counts counts;
    int rc = icount_read(&counts, report_folder(run), err);
    if (rc == 0 && meter_reads_harness(run->job->test))
        rc = collect_harness(run, &counts, err);
    return rc == 0 && run->job->test->time ? collect_command(run, &counts, err) : rc;
}

const struct meter meter_instructions = {
    .name = "instructions",
    .exact = true,
    .failure_hint = "if it works with --meter time, Valgrind cannot run it: build it without "
                    "sanitizers and AVX-512, raise its timeout, or use --meter cpu",
    .plan = plan,
    .wrap = wrap,
    .collect = collect};
