#include "drivers/command/meters/relabel.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "results/labels.h"
#include "results/metric_names.h"
#include "results/unit.h"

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
    return text_equal(metric->name, "cpu_time") && has_time(table, row, "real_time") &&
           !metric_names_option(table, row, "manual_time");
}

/* Whether a time or a rate may be from a clock that does not count, such as a device's. */
static bool is_foreign(const struct table *table, size_t row, const struct metric *metric,
                       const struct counts *counts)
{
    return counts->clock_reads < 2 || metric_names_device(metric->name) ||
           (text_equal(metric->unit, "cycles") && counts->cycle_reads < 2) ||
           (metric_names_option(table, row, "manual_time") &&
            !text_ends_with(metric->name, "cpu_time"));
}

struct relabelling {
    const struct meter_run *run;
    const struct counts *counts;
    struct table *table;
    struct timed timed;
    bool has_main; /* the row that is being copied does */
};

static void put(struct relabelling *into, size_t row, struct metric metric, struct value value)
{
    table_set_value(into->table, row, table_add_metric(into->table, &metric), value);
}

/* A rate becomes instructions for each of what it counts. */
static void put_count(struct relabelling *into, size_t row, const struct metric *metric,
                      struct value value)
{
    SCOPED(arena) arena = {0};
    const bool takes_main = !into->has_main && is_main(metric);
    const char *name = takes_main ? UNIT_INSTRUCTIONS
                                  : arena_printf(&arena, UNIT_INSTRUCTIONS "[%s]", metric->name);
    into->has_main |= takes_main;
    value.number = is_rate(metric) ? 1e9 / value.number : value.number;
    into->timed.counts++;
    if (value.state == VALUE_NUMBER)
        into->timed.largest = fmax(into->timed.largest, value.number);
    put(into, row, (struct metric){.name = name, .unit = UNIT_INSTRUCTIONS}, value);
}

/* It stays in the gate, but without a unit, since it may be a count after all. */
static void put_foreign(struct relabelling *into, size_t row, const struct metric *metric,
                        struct value value)
{
    struct arena *arena = into->run->side->arena;
    into->timed.foreign = arena_strdup(arena, metric->name);
    if (meter_is_chosen(&meter_time, into->run->job->test))
        return;
    const char *name = arena_printf(arena, METRIC_REPORTED "%s]", metric->name);
    put(into, row,
        (struct metric){.name = name, .unit = "", .higher_is_better = metric->higher_is_better},
        value);
    table_add_note(into->table,
                   "%s is the benchmark's own figure, and is judged without a unit: it may be from "
                   "a device's clock, which counts no instructions; --meter time measures it",
                   name);
}

/* Other metrics, such as allocations, are left to the meter `time` if it is there. */
static void copy_row(struct relabelling *into, const struct table *from, size_t row)
{
    table_add_row(into->table, table_line(from, row));
    for (size_t column = 0; column < table_columns(from); column++)
        table_keep_cell(into->table, row,
                        table_add_column(into->table, table_column_name(from, column)),
                        table_cell(from, row, column));
    into->has_main = false;
    for (size_t i = 0; i < table_metrics(from); i++) {
        const struct metric *metric = table_metric(from, i);
        const struct value value = table_value(from, row, i);
        /* Google Benchmark's, beside a manual time. */
        const bool is_hosts = text_equal(metric->name, "host_cpu_time");
        if ((metric->carried && !is_hosts) || value.state == VALUE_ABSENT ||
            is_repeat(from, row, metric))
            continue;
        if (!is_time(metric) && !is_rate(metric)) {
            if (!meter_is_chosen(&meter_time, into->run->job->test))
                put(into, row, *metric, value);
        } else if (is_foreign(from, row, metric, into->counts)) {
            put_foreign(into, row, metric, value);
        } else {
            put_count(into, row, metric, value);
        }
    }
}

struct timed relabel(struct meter_run *run, const struct counts *counts)
{
    struct relabelling into = {run, counts, .table = table_new(table_source(run->table))};
    for (size_t row = 0; row < table_rows(run->table); row++)
        copy_row(&into, run->table, row);
    for (size_t i = 0; i < table_notes(run->table)->count; i++)
        table_add_note(into.table, "%s", table_notes(run->table)->items[i]);
    table_copy_labels(into.table, run->table);
    table_free(run->table);
    run->table = into.table;
    return into.timed;
}
