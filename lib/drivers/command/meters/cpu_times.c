#include "drivers/command/meters/cpu_times.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "results/metric_names.h"

/* Less CPU time than both of these is a shell's or a library's, and no benchmark's. */
static const double LEAST_UNSEEN_SHARE = 0.01;
static const double LEAST_THREAD_SECONDS = 0.002;
static const double LEAST_PROCESS_SECONDS = 0.02;

/* pytest-benchmark's metrics have the same names, whichever timer each benchmark was given. */
static bool has_only_cpu_timers(const char *printed)
{
    static const char key[] = "\"timer\": \"";
    const char *timer = strstr(printed, key);
    for (const char *at = timer; at; at = strstr(at + 1, key))
        if (!memmem(at, strcspn(at, ",}"), "process_time", strlen("process_time")))
            return false;
    return timer;
}

/* Beside a device's time, "cpu" says where the work ran, and not which clock was read. */
static bool is_of_devices(const struct meter_run *run)
{
    if (table_find_metric(run->table, "real_time") != TABLE_NONE)
        return false;
    for (size_t i = 0; i < table_metrics(run->table); i++)
        if (text_equal(table_metric(run->table, i)->unit, "ns") &&
            metric_names_device(table_metric(run->table, i)->name))
            return true;
    return strstr(buffer_text(&run->printed), "\"nv/cpu_only/");
}

static bool is_compared(const struct table *table, size_t row)
{
    for (size_t i = 0; i < table_metrics(table); i++)
        if (!table_metric(table, i)->carried && table_value(table, row, i).state != VALUE_ABSENT)
            return true;
    return false;
}

/* Returns the names of those that it took out. */
static struct strlist carry_others(struct meter_run *run)
{
    const bool by_timer = has_only_cpu_timers(buffer_text(&run->printed));
    const bool by_name = !is_of_devices(run);
    struct strlist others = {0};
    for (size_t i = 0; i < table_metrics(run->table); i++) {
        const struct metric *metric = table_metric(run->table, i);
        if (metric->carried || (text_equal(metric->unit, "ns") &&
                                (by_timer || (by_name && metric_names_cpu_time(metric->name)))))
            continue;
        const bool lacks_unit = !*metric->unit && metric_names_cpu_time(metric->name);
        strlist_pushf(&others, run->side->arena, "%s%s", metric->name,
                      lacks_unit ? " without a unit such as [ns]" : "");
        table_set_role(run->table, i, true, metric->higher_is_better);
    }
    return others;
}

static int refuse(const struct meter_run *run, const char *cause, const char *hint,
                  struct error *err)
{
    return error_set(err, ERR_INPUT, cause, hint, "cannot measure '%s' with the meter 'cpu'",
                     run->job->test->name);
}

/* A refusal, unless something else in the gate sees that work. */
static int leave_out(struct meter_run *run, const char *cause, const char *hint, struct error *err)
{
    if (!run->job->test->time && !run->job->recipe.counts)
        return refuse(run, cause, hint, err);
    table_add_note(run->table, "under the meter 'cpu', %s", cause);
    return 0;
}

/* Google Benchmark reads the CPU clock of each thread that it has started itself, or with
 * "process_time" that of its process. */
static int check_google(struct meter_run *run, const struct activity_summary *activity,
                        struct error *err)
{
    const struct table *table = run->table;
    size_t by_process = 0;
    size_t threaded = 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        by_process += metric_names_option(table, row, "process_time");
        threaded += metric_names_option(table, row, "threads:");
    }
    const double seconds = run->result.cpu_seconds;
    const double least = LEAST_UNSEEN_SHARE * seconds;
    if (seconds - activity->busiest_seconds > fmax(least, LEAST_PROCESS_SECONDS))
        table_add_note(run->table, "other processes work in this run, and Google Benchmark's "
                                   "cpu_time leaves them out; --meter instructions or time sees "
                                   "those that it waits for");
    if (by_process == table_rows(table) ||
        activity->helper_seconds < fmax(least, LEAST_THREAD_SECONDS))
        return 0;
    if (!by_process && !threaded)
        return leave_out(run,
                         "its other threads do work that Google Benchmark's cpu_time leaves out",
                         "call MeasureProcessCPUTime() on its benchmarks, or use --meter "
                         "instructions or time",
                         err);
    table_add_note(run->table, "Google Benchmark's cpu_time leaves out threads that a benchmark "
                               "starts itself, unless it calls MeasureProcessCPUTime()");
    return 0;
}

int cpu_times_keep(struct meter_run *run, const struct activity_summary *activity,
                   struct error *err)
{
    struct arena *arena = run->side->arena;
    const struct table *table = run->table;
    bool *was_compared = arena_alloc(arena, table_rows(table), sizeof *was_compared);
    for (size_t row = 0; row < table_rows(table); row++)
        was_compared[row] = is_compared(table, row);
    const struct strlist others = carry_others(run);
    if (!table_points(table) && !run->job->test->time)
        return refuse(run,
                      arena_printf(arena,
                                   "it reports no CPU time, only %s, and wall times mean nothing "
                                   "while both sides share a processor",
                                   strlist_join(&others, arena, ", ")),
                      "use --meter instructions, or pass --time and fix enough iterations for a "
                      "second (Go: -benchtime=NUMBERx); "
                      "pytest-benchmark gives CPU times with --benchmark-timer time.process_time",
                      err);
    if (meter_is_chosen(&meter_time, run->job->test))
        return 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!was_compared[row] || is_compared(table, row))
            continue;
        const int rc = leave_out(
            run,
            arena_printf(arena, "'%s' has no CPU time to judge",
                         table_cell(table, row, TABLE_MARKER)),
            "use --meter cpu,time, or filter it out; beside a manual time, --metric cpu_time "
            "judges the host's",
            err);
        if (rc < 0)
            return rc;
        break;
    }
    const bool is_google = table_find_metric(table, "real_time") != TABLE_NONE &&
                           table_find_metric(table, "cpu_time") != TABLE_NONE;
    return is_google ? check_google(run, activity, err) : 0;
}
