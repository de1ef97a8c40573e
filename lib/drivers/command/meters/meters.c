#include "drivers/command/meters/meters.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "results/keys.h"
#include "results/labels.h"
#include "results/read/choice.h"
#include "results/unit.h"

/* Where two give the same point, the later one's stands. */
enum { METER_INSTRUCTIONS, METER_TIME, METER_CPU, METER_COUNT };
static const struct meter *const all_meters[METER_COUNT] = {&meter_instructions, &meter_time,
                                                            &meter_cpu};

bool meter_is_chosen(const struct meter *meter, const struct settings *test)
{
    return test->meters.count ? strlist_has(&test->meters, meter->name) : meter == &meter_time;
}

static int check_names(const struct job *job, struct error *err)
{
    struct strlist known = {0};
    for (size_t i = 0; i < METER_COUNT; i++)
        strlist_push(&known, job->arena, all_meters[i]->name);
    const struct strlist *names = &job->test->meters;
    for (size_t i = 0; i < names->count; i++)
        if (!strlist_has(&known, names->items[i]))
            return error_set(err, ERR_INPUT,
                             arena_printf(job->arena, "there is no meter '%s'", names->items[i]),
                             arena_printf(job->arena, "choose from %s, or give several with commas",
                                          strlist_join(&known, job->arena, ", ")),
                             "cannot measure '%s'", job->test->name);
    return 0;
}

int meters_plan(struct job *job, struct error *err)
{
    struct recipe *recipe = &job->recipe;
    struct strlist names = {0};
    recipe->meter_plans = arena_alloc(job->arena, METER_COUNT, sizeof(void *));
    int rc = check_names(job, err);
    for (size_t i = 0; rc == 0 && i < METER_COUNT; i++) {
        const struct meter *meter = all_meters[i];
        if (!meter_is_chosen(meter, job->test))
            continue;
        strlist_push(&names, job->arena, meter->name);
        recipe->counts |= meter->exact;
        recipe->times_the_host |= !meter->exact;
        recipe->at_once |= meter->at_once;
        rc = meter->plan ? meter->plan(&recipe->meter_plans[i], job, err) : 0;
    }
    recipe->exact = !recipe->times_the_host;
    recipe->meter = strlist_join(&names, job->arena, ",");
    if (!text_equal(recipe->meter, meter_time.name))
        digest_add_text(&recipe->variant, recipe->meter);
    return rc;
}

bool meter_names_only_own(const struct settings *test)
{
    static const char *const own[] = {"wall_time",         "cpu_time",         "peak_memory",
                                      METRIC_BLOCKED_TIME, METRIC_PARALLELISM, UNIT_INSTRUCTIONS};
    SCOPED(arena) arena = {0};
    struct choices choices;
    if (!test->time || test->read.parse || test->read.jq ||
        choices_parse(&choices, &arena, &test->read.metrics, ERROR_IGNORED) < 0)
        return false;
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        named += choices_find(&choices, own[i]) != NULL;
    return named && named == choices.count;
}

/* Where no harness gave a row, the metrics are chosen among the meters' own. A choice of times
 * leaves the others in the gate, as it does beside a harness. A confirming run may lack the meter
 * that gives the chosen ones. */
static int choose_metrics(struct table *table, const struct meter_run *request, struct error *err)
{
    const struct settings *test = request->job->test;
    SCOPED(arena) arena = {0};
    struct choices choices;
    if (!table || table_rows(table) > 1 || !meter_names_only_own(test))
        return 0;
    int rc = choices_parse(&choices, &arena, &test->read.metrics, err);
    if (rc == 0 && choices_apply(&choices, table, err) < 0 && !request->only)
        rc = ERR_INPUT;
    for (size_t i = 0; rc == 0 && i < table_metrics(table); i++) {
        const char *name = table_metric(table, i)->name;
        if ((text_equal(name, UNIT_INSTRUCTIONS) || text_equal(name, METRIC_BLOCKED_TIME) ||
             text_equal(name, METRIC_PARALLELISM)) &&
            !choices_find(&choices, name))
            table_set_role(table, i, false, table_metric(table, i)->higher_is_better);
    }
    return rc;
}

static void put_in_row(struct table *table, const char *marker, struct metric metric, double number)
{
    struct digest *keys = keys_of_rows(table);
    const struct digest key = key_of_cell(table_column_name(table, TABLE_MARKER), marker);
    size_t row = 0;
    while (row < table_rows(table) && !digest_equal(keys[row], key))
        row++;
    free(keys);
    if (row == table_rows(table))
        table_set_cell(table, table_add_row(table, 0), TABLE_MARKER, marker);
    table_set_value(table, row, table_add_metric(table, &metric),
                    (struct value){VALUE_NUMBER, number});
}

void meter_put(struct meter_run *run, struct metric metric, double number)
{
    if (!run->is_filtered)
        put_in_row(run->table, run->job->test->name, metric, number);
}

void meter_discard(struct meter_run *run)
{
    if (run->table)
        table_free(run->table);
    run->table = NULL;
    run->is_filtered = false;
    buffer_free(&run->printed);
}

/* Adds the points and notes of `from`. Its metrics that are not compared are left out. */
static void merge(struct table *into, const struct table *from)
{
    SCOPED(arena) arena = {0};
    struct key_set rows = {0};
    struct digest *keys = keys_of_rows(into);
    key_set_add_all(arena_alloc(&arena, table_rows(into), sizeof(uint32_t)), &rows, keys,
                    table_rows(into));
    free(keys);
    keys = keys_of_rows(from);
    for (size_t own = 0; own < table_rows(from); own++) {
        const size_t row = key_set_add(&rows, keys[own]);
        if (row == table_rows(into)) {
            table_add_row(into, table_line(from, own));
            for (size_t column = 0; column < table_columns(from); column++)
                table_keep_cell(into, row, table_add_column(into, table_column_name(from, column)),
                                table_cell(from, own, column));
        }
        for (size_t i = 0; i < table_metrics(from); i++) {
            const struct metric *metric = table_metric(from, i);
            const struct value value = table_value(from, own, i);
            if (!metric->carried && value.state != VALUE_ABSENT)
                table_set_value(into, row, table_add_metric(into, metric), value);
        }
    }
    for (size_t i = 0; i < table_notes(from)->count; i++)
        table_add_note(into, "%s", table_notes(from)->items[i]);
    table_copy_labels(into, from);
    free(keys);
    key_set_free(&rows);
}

/* The length of "BenchmarkSort" in Go's "BenchmarkSort-8", or 0. */
static size_t length_before_processors(const char *marker)
{
    const char *dash = strrchr(marker, '-');
    return text_starts_with(marker, "Benchmark") && dash && dash[1] &&
                   !dash[1 + strspn(dash + 1, "0123456789")]
               ? (size_t)(dash - marker)
               : 0;
}

/* Go adds the number of processors to each name unless that is one, as it is under all meters but
 * `time`. That meter's rows lose the ending if it keeps one of them from its namesake in `other`.
 */
static void match_go_names(struct table *timed, const struct table *other)
{
    SCOPED(arena) arena = {0};
    struct dictionary names = {0};
    for (size_t row = 0; row < table_rows(other); row++)
        dictionary_add(&names, &arena, table_cell(other, row, TABLE_MARKER));
    const char *ending = NULL;
    for (size_t row = 0; !ending && row < table_rows(timed); row++) {
        const char *marker = table_cell(timed, row, TABLE_MARKER);
        const size_t length = length_before_processors(marker);
        if (length && !dictionary_has(&names, marker) &&
            dictionary_has(&names, arena_strndup(&arena, marker, length)))
            ending = marker + length;
    }
    for (size_t row = 0; ending && row < table_rows(timed); row++) {
        const char *marker = table_cell(timed, row, TABLE_MARKER);
        const size_t length = length_before_processors(marker);
        if (length && text_equal(marker + length, ending))
            table_keep_cell(timed, row, TABLE_MARKER, arena_strndup(&arena, marker, length));
    }
}

void meters_match_open(struct meter_run *run)
{
    if (run->open && run->meter == &meter_time &&
        !text_equal(run->job->recipe.meter, meter_time.name))
        match_go_names(run->table, run->open);
}

/* Whether `instructions` gives the metric, where there is another meter too. */
static bool is_counted(const struct metric *metric, const struct settings *test)
{
    if (meter_is_chosen(&meter_time, test))
        return text_equal(metric->unit, UNIT_INSTRUCTIONS);
    return !text_equal(metric->unit, "ns") && !text_equal(metric->name, METRIC_PARALLELISM);
}

/* Counting is slow and soon decided, so confirming runs count only while a count is open. */
static bool is_needed(const struct meter *meter, const struct meter_run *request)
{
    const struct table *only = request->only;
    if (!meter_is_chosen(meter, request->job->test))
        return false;
    if (!only || !request->job->recipe.counts || request->job->recipe.exact)
        return true;
    for (size_t i = 0; i < table_metrics(only); i++)
        if (is_counted(table_metric(only, i), request->job->test) == meter->exact)
            return true;
    return false;
}

static int execute_in_turn(struct meter_run *runs, size_t count, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        rc = runs[i].execute(&runs[i], err);
        runs[i].side->failed = rc < 0;
    }
    return rc;
}

/* What a side's runs under all meters say for stats/pace.h. 0 where it is not known. */
struct carried {
    double iterations;       /* their sum */
    double benchmarks_share; /* the last one's */
};

static void put_carried(struct table *table, const char *marker, const char *name, double number)
{
    if (number != 0)
        put_in_row(table, marker, (struct metric){.name = name, .unit = "", .carried = true},
                   number);
}

static int run_meter(struct table **tables, struct carried *carried, size_t index,
                     const struct meter_run *requests, size_t count, struct error *err)
{
    const struct meter *meter = all_meters[index];
    struct meter_run runs[SIDE_COUNT];
    for (size_t i = 0; i < count; i++) {
        runs[i] = requests[i];
        runs[i].meter = meter;
        if (!text_equal(requests->job->recipe.meter, meter_time.name))
            runs[i].only = NULL;
        runs[i].planned = requests->job->recipe.meter_plans[index];
    }
    int rc = (meter->measure ? meter->measure : execute_in_turn)(runs, count, err);
    if (rc == ERR_RUN && meter->failure_hint)
        error_hint(err, "%s; %s", arena_strdup(requests->side->arena, err->hint),
                   meter->failure_hint);
    for (size_t i = 0; i < count; i++) {
        if (rc == 0 && (rc = meter->collect(&runs[i], err)) == ERR_RUN)
            runs[i].side->failed = true;
        if (rc == 0) {
            tables[i] = runs[i].table;
            carried[i].iterations += runs[i].iterations;
            if (runs[i].benchmarks_share > 0)
                carried[i].benchmarks_share = runs[i].benchmarks_share;
            runs[i].table = NULL;
        }
        meter_discard(&runs[i]);
    }
    return rc;
}

/* Takes over the meters' tables, of which some may be NULL. */
static struct table *join(struct table *const *tables)
{
    struct table *timed = tables[METER_TIME];
    const struct table *other = tables[tables[METER_INSTRUCTIONS] ? METER_INSTRUCTIONS : METER_CPU];
    if (timed && other)
        match_go_names(timed, other);
    struct table *whole = NULL;
    for (size_t i = 0; i < METER_COUNT; i++) {
        if (whole && tables[i]) {
            merge(whole, tables[i]);
            table_free(tables[i]);
        }
        whole = whole ? whole : tables[i];
    }
    return whole;
}

int meters_run(struct table **out, const struct meter_run *requests, size_t count,
               struct error *err)
{
    struct table *by_meter[SIDE_COUNT][METER_COUNT] = {0};
    struct carried carried[SIDE_COUNT] = {0};
    int rc = 0;
    for (size_t meter = 0; rc == 0 && meter < METER_COUNT; meter++) {
        struct table *tables[SIDE_COUNT] = {0};
        if (is_needed(all_meters[meter], requests))
            rc = run_meter(tables, carried, meter, requests, count, err);
        for (size_t i = 0; i < count; i++)
            by_meter[i][meter] = tables[i];
    }
    struct table *tables[SIDE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        tables[i] = join(by_meter[i]);
        if (rc == 0)
            rc = choose_metrics(tables[i], requests, err);
        if (rc == 0) {
            const char *marker = requests->job->test->name;
            put_carried(tables[i], marker, METRIC_BENCHMARKS_SHARE, carried[i].benchmarks_share);
            put_carried(tables[i], marker, METRIC_ITERATIONS_CHECKSUM, carried[i].iterations);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (rc == 0)
            out[i] = tables[i];
        else if (tables[i])
            table_free(tables[i]);
    }
    return rc;
}
