#include "drivers/model/count.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/text.h"
#include "device/counter_table.h"

/* A counter over another, or over the zone's cycles when `whole` is NULL. */
struct ratio {
    const char *part, *whole;
};

/* A column: the mean of those of its ratios that are defined. */
static const struct percentage {
    const char *name;
    struct ratio ratios[2];
    bool complement;
} percentages[] = {
    {"fpu_utilization", .ratios = {{"FPU_COUNTER", NULL}}},
    {"compute_utilization", .ratios = {{"MATH_COUNTER", NULL}}},
    {"unpack_thread_stall", .ratios = {{"THREAD_STALLS_0", NULL}}},
    {"math_thread_stall", .ratios = {{"THREAD_STALLS_1", NULL}}},
    {"pack_thread_stall", .ratios = {{"THREAD_STALLS_2", NULL}}},
    {"math_sem_wait", .ratios = {{"WAITING_FOR_NONZERO_SEM_1", NULL}}},
    {"pack_sem_wait", .ratios = {{"WAITING_FOR_NONZERO_SEM_2", NULL}}},
    {"unpack0_write_eff", .ratios = {{"SRCA_WRITE_ACTUAL", "UNPACK0_BUSY_THREAD0"}}},
    {"unpack1_write_eff", .ratios = {{"SRCB_WRITE_ACTUAL", "UNPACK1_BUSY_THREAD0"}}},
    {"unpack_write_eff", .ratios = {{"SRCA_WRITE_ACTUAL", "UNPACK0_BUSY_THREAD0"},
                                    {"SRCB_WRITE_ACTUAL", "UNPACK1_BUSY_THREAD0"}}},
    {"unpack_to_math_flow0", .ratios = {{"SRCA_WRITE_AVAILABLE", "UNPACK0_BUSY_THREAD0"}}},
    {"unpack_to_math_flow1", .ratios = {{"SRCB_WRITE_AVAILABLE", "UNPACK1_BUSY_THREAD0"}}},
    {"unpack_to_math_flow", .ratios = {{"SRCA_WRITE_AVAILABLE", "UNPACK0_BUSY_THREAD0"},
                                       {"SRCB_WRITE_AVAILABLE", "UNPACK1_BUSY_THREAD0"}}},
    {"pack_utilization", .ratios = {{"PACKER_BUSY", NULL}}},
    {"pack_dest_eff", .ratios = {{"PACKER_DEST_READ_AVAILABLE", "PACKER_BUSY"}}},
    {.name = "fidelity_stall"}, /* neither chip has a counter of it that works */
    {"math_src_stall", .ratios = {{"MATH_SRC_DATA_READY", "MATH_INSTRN_AVAILABLE"}},
     .complement = true},
};

struct variant_counts {
    struct run_counts runs[RUN_TYPE_COUNT]; /* in the order of the run types */
    struct arena arena;
};

struct reporter {
    const struct counted_runs *runs;
    const struct counter_table *counters;
    struct variant_counts *variants;
};

static int count_variant(void *context, size_t variant, struct error *err)
{
    const struct reporter *reporter = context;
    struct variant_counts *counts = &reporter->variants[variant];
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < reporter->runs->run_type_count; i++)
        rc = reporter->runs->count(&counts->runs[i], &counts->arena, reporter->runs->context,
                                   variant, i, err);
    return rc;
}

/* NaN stands for an empty cell, here and below. */
static double count_of(const struct zone_counts *zone, const struct counter *counter)
{
    return zone && counter->signal != SIGNAL_NONE ? zone->signals[counter->signal] : NAN;
}

static double percent_of(const struct zone_counts *zone, const struct counter_table *counters,
                         const struct percentage *percentage)
{
    double sum = 0;
    unsigned defined = 0;

    for (size_t i = 0; zone && i < COUNT_OF(percentage->ratios) && percentage->ratios[i].part;
         i++) {
        const struct ratio ratio = percentage->ratios[i];
        const double whole =
            ratio.whole ? count_of(zone, counter_find(counters, ratio.whole)) : zone->cycles;

        if (whole > 0) {
            sum += count_of(zone, counter_find(counters, ratio.part)) / whole;
            defined++;
        }
    }
    if (defined == 0)
        return NAN;
    return round(1e4 * (percentage->complement ? 1 - sum / defined : sum / defined)) / 100;
}

static void add_metric(struct table *table, const char *name)
{
    table_add_metric(table, &(struct metric){name, "", .carried = true});
}

/* In the order in which fill_row sets them. */
static struct table *new_table(const struct reporter *reporter, const struct table *timed, bool raw)
{
    const struct counted_runs *runs = reporter->runs;
    struct table *table = table_new(table_source(timed));
    SCOPED(arena) arena = {0};

    for (size_t i = 0; i < table_columns(timed); i++)
        table_add_column(table, table_column_name(timed, i));
    for (size_t i = 0; i < table_notes(timed)->count; i++)
        table_add_note(table, "%s", table_notes(timed)->items[i]);
    for (size_t i = 0; i < runs->run_type_count; i++) {
        const char *run_type = sweep_run_type_name(runs->run_types[i]);

        for (size_t k = 0; !raw && k < COUNT_OF(percentages); k++)
            add_metric(table, arena_printf(&arena, "%s_%s_pct", run_type, percentages[k].name));
        for (size_t k = 0; raw && k < reporter->counters->count; k++) {
            const struct counter *counter = &reporter->counters->counters[k];
            const char *name = arena_printf(&arena, "%s_%s.%s", run_type,
                                            counter_bank_name(counter->bank), counter->name);

            add_metric(table, name);
            add_metric(table, arena_printf(&arena, "%s.cycles", name));
        }
    }
    return table;
}

static void set_next(struct table *table, size_t *metric, double number)
{
    table_set_value(table, table_rows(table) - 1, (*metric)++,
                    isnan(number) ? (struct value){VALUE_ABSENT, 0}
                                  : (struct value){VALUE_NUMBER, number});
}

static void fill_row(struct table *table, const struct reporter *reporter, size_t variant, bool raw)
{
    const char *marker = table_cell(table, table_rows(table) - 1, TABLE_MARKER);
    size_t metric = 0;

    for (size_t i = 0; i < reporter->runs->run_type_count; i++) {
        const struct zone_counts *zone =
            model_count_find(&reporter->variants[variant].runs[i], marker);

        for (size_t k = 0; !raw && k < COUNT_OF(percentages); k++)
            set_next(table, &metric, percent_of(zone, reporter->counters, &percentages[k]));
        for (size_t k = 0; raw && k < reporter->counters->count; k++) {
            const double count = count_of(zone, &reporter->counters->counters[k]);

            set_next(table, &metric, count);
            set_next(table, &metric, zone && !isnan(count) ? zone->cycles : NAN);
        }
    }
}

static struct table *tabulate(const struct reporter *reporter, const struct table *timed, bool raw)
{
    struct table *table = new_table(reporter, timed, raw);

    for (size_t row = 0; row < table_rows(timed); row++) {
        if (text_equal(table_cell(timed, row, TABLE_MARKER), "KERNEL"))
            continue;
        table_add_row_like(table, timed, row);
        fill_row(table, reporter, reporter->runs->variant_of_row[row], raw);
    }
    return table;
}

int model_counter_tables(struct table **report, struct table **raw, const struct job *job,
                         const struct counted_runs *runs, const struct table *timed,
                         struct error *err)
{
    const size_t variants = runs->variant_count;
    struct reporter reporter = {runs, counter_table_of(runs->arch),
                                heap_alloc(variants, sizeof(struct variant_counts))};
    const int rc =
        parallel_for(variants, job->test->workers, count_variant, &reporter, job->observer, err);

    if (rc == 0)
        *report = tabulate(&reporter, timed, false);
    if (rc == 0 && raw)
        *raw = tabulate(&reporter, timed, true);
    for (size_t i = 0; i < variants; i++)
        arena_free(&reporter.variants[i].arena);
    free(reporter.variants);
    return rc;
}

static int count_built(struct run_counts *out, struct arena *arena, const void *context,
                       size_t variant, size_t index, struct error *err)
{
    struct model_rerun rerun = *(const struct model_rerun *)context;

    rerun.variant = variant;
    rerun.index = index;
    rerun.run_type = rerun.built->sweep.run_types[index];
    return model_count(out, arena, &rerun, err);
}

/* The rows of a timing run are in the order of its variants. */
int model_counter_report(struct table **report, struct table **raw, const struct job *job,
                         const struct model_programs *built, const struct table *timed,
                         struct error *err)
{
    SCOPED(arena) arena = {0};
    const struct sweep *sweep = &built->sweep;
    const struct model_rerun first = model_rerun_of(job, built, 0, 0);
    size_t *variants = arena_alloc(&arena, table_rows(timed), sizeof *variants);
    const struct counted_runs runs = {first.arch,
                                      sweep->run_types,
                                      sweep->run_type_count,
                                      sweep->variant_count,
                                      variants,
                                      count_built,
                                      &first};

    for (size_t row = 0; row < table_rows(timed); row++)
        variants[row] = model_count_variant(sweep, row > 0 ? variants[row - 1] : 0, timed, row);
    return model_counter_tables(report, raw, job, &runs, timed, err);
}
