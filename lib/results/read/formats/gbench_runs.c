#include "results/read/formats/gbench_runs.h"

#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "results/heading.h"
#include "results/keys.h"

/* Which of a benchmark's runs stand for it: those of the lowest rank. */
enum rank { RANK_REPETITION, RANK_MEDIAN, RANK_MEAN, RANK_UNNAMED, RANK_UNUSABLE };

bool gbench_is_measurement(const char *key)
{
    static const char *const descriptions[] = {
        "name",           "run_name",      "run_type",       "family_index",
        "repetitions",    "threads",       "iterations",     "per_family_instance_index",
        "time_unit",      "label",         "aggregate_name", "repetition_index",
        "aggregate_unit", "error_message", "error_occurred", "skipped",
        "skip_message",   "complexity_n",  "big_o",          ""};
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (heading_is(key, descriptions[i]))
            return false;
    return true;
}

static struct digest key_of_name(const char *name, size_t length, const char *suffix)
{
    struct digest key = {0};
    digest_add(&key, name, length);
    digest_add_text(&key, suffix);
    return key;
}

static bool same_count(double a, double b)
{
    return a == b || a == 0 || b == 0;
}

/* Finds the aggregates among runs that do not say what they are. A benchmark may itself be called
 * "BM_rolling_mean", but aggregates never come without both a mean and a stddev, and all have the
 * number of repetitions for their iterations. */
static void find_aggregates(struct arena *arena, struct gbench_run *runs, size_t count)
{
    SCOPED(key_set) names = {0};
    double *iterations = arena_alloc(arena, count, sizeof *iterations);
    for (size_t i = 0; i < count; i++) {
        const char *bar = strrchr(runs[i].name, '_');
        if (bar)
            iterations[key_set_add(&names, key_of_name(runs[i].name, (size_t)(bar - runs[i].name),
                                                       bar + 1))] = runs[i].iterations;
    }
    for (size_t i = 0; i < count; i++) {
        struct gbench_run *run = &runs[i];
        const char *bar = strrchr(run->name, '_');
        if (!bar || run->kind == GBENCH_REPETITION || *run->aggregate || run->error)
            continue;
        const size_t length = (size_t)(bar - run->name);
        const uint32_t mean = key_set_find(&names, key_of_name(run->name, length, "mean"), 0);
        const uint32_t spread = key_set_find(&names, key_of_name(run->name, length, "stddev"), 0);
        const bool is_statistic = mean != KEY_NONE && spread != KEY_NONE &&
                                  same_count(iterations[mean], iterations[spread]) &&
                                  same_count(iterations[mean], run->iterations) &&
                                  same_count(iterations[spread], run->iterations);
        const bool is_fit =
            run->iterations == 0 && (text_equal(bar, "_BigO") || text_equal(bar, "_RMS"));
        if (is_statistic || is_fit || run->kind == GBENCH_AGGREGATE) {
            run->kind = GBENCH_AGGREGATE;
            run->aggregate = is_statistic || is_fit ? bar + 1 : "";
        }
    }
}

static enum rank rank_of(const struct gbench_run *run)
{
    if (run->kind != GBENCH_AGGREGATE)
        return RANK_REPETITION;
    if (text_equal(run->aggregate, "median"))
        return RANK_MEDIAN;
    if (text_equal(run->aggregate, "mean"))
        return RANK_MEAN;
    return *run->aggregate ? RANK_UNUSABLE : RANK_UNNAMED;
}

static const char *benchmark_of(struct arena *arena, const struct gbench_run *run)
{
    const char *suffix = arena_printf(arena, "_%s", run->aggregate);
    if (!*run->aggregate || !text_ends_with(run->name, suffix))
        return run->name;
    return arena_strndup(arena, run->name, strlen(run->name) - strlen(suffix));
}

/* The library's own fields have a direction. A user's counter has one only if its name says so. */
static const char *unit_of_counter(const char *name)
{
    static const struct {
        const char *name;
        const char *unit;
    } known[] = {{"bytes_per_second", "B/s"},
                 {"allocs_per_iter", "allocs"},
                 {"allocs", "allocs"},
                 {"max_bytes_used", "B"},
                 {"cycles", "cycles"}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (heading_is(name, known[i].name))
            return known[i].unit;
    if (text_ends_with(name, "_per_second"))
        return "1/s";
    return strchr(name, '/') && unit_lookup(name).known ? name : "";
}

static int put_run(struct reader *reader, const struct gbench_run *run, const char *benchmark)
{
    const size_t row = reader_add_row(reader, run->line, "", benchmark);
    origins_last(&reader->origins)->family = run->family;
    /* With manual time, the CPU's is that of a host that waits. */
    const bool is_manual = strstr(benchmark, "/manual_time") &&
                           !choice_compares(choices_find(&reader->choices, "cpu_time"));
    if (run->error) {
        reader_put_failure(reader, row, "real_time", run->error);
        if (!is_manual)
            reader_put_failure(reader, row, "cpu_time", "");
        return 0;
    }
    const struct unit time_unit = unit_lookup(*run->time_unit ? run->time_unit : "ns");
    if (!text_equal(time_unit.base, "ns"))
        return reader_fail(reader, run->line, "give the file as the benchmark wrote it",
                           "the time_unit '%s' of '%s' is not a unit of time", run->time_unit,
                           run->name);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < run->field_count; i++) {
        const struct gbench_field *field = &run->fields[i];
        const bool is_time =
            text_equal(field->name, "real_time") || text_equal(field->name, "cpu_time");
        const struct unit unit = is_time ? time_unit : unit_lookup(unit_of_counter(field->name));
        if (is_manual && text_equal(field->name, "cpu_time"))
            rc = reader_put(reader, row, "host_cpu_time", unit, READER_CARRIED, field->value);
        else
            rc = reader_put(reader, row, field->name, unit,
                            unit.known ? READER_COMPARED : READER_UNDIRECTED, field->value);
    }
    return rc;
}

/* What the later runs of one name say of the run before them. */
struct later_runs {
    size_t family;
    double repetitions; /* that their aggregates stand for, and that have not been met */
    bool takes_aggregates;
    bool may_repeat;
    bool failed;
};

/* Aggregates follow the repetitions that they stand for, and the mean comes first. */
static void find_family(struct gbench_run *run, struct later_runs *later, size_t unused)
{
    const bool is_aggregate = *run->aggregate;
    const bool belongs =
        is_aggregate ? later->takes_aggregates
                     : later->repetitions > 0 || later->may_repeat || (later->failed && run->error);
    if (!belongs)
        *later = (struct later_runs){.family = unused};
    if (is_aggregate)
        later->repetitions = run->iterations > 0 ? run->iterations : INFINITY;
    else
        later->repetitions--;
    later->takes_aggregates = is_aggregate && !text_equal(run->aggregate, "mean");
    later->may_repeat = run->may_repeat;
    later->failed = run->error;
    if (!run->family)
        run->family = later->family;
}

int gbench_put_runs(struct reader *reader, struct gbench_run *runs, size_t count)
{
    struct arena *arena = &reader->arena;
    reader->repeats_expected |= count > 0;
    find_aggregates(arena, runs, count);

    SCOPED(key_set) benchmarks = {0};
    SCOPED(key_set) families = {0};
    const char **names = arena_alloc(arena, count, sizeof *names);
    struct later_runs *later = arena_alloc(arena, count, sizeof *later);
    uint32_t *numbers = arena_alloc(arena, count, sizeof *numbers);
    enum rank *best = arena_alloc(arena, count, sizeof *best);
    for (size_t i = count; i--;) {
        names[i] = benchmark_of(arena, &runs[i]);
        struct digest key = digest_of(names[i], strlen(names[i]));
        find_family(&runs[i], &later[key_set_add(&benchmarks, key)], i + 1);
        digest_add(&key, &runs[i].family, sizeof runs[i].family);
        const size_t known = families.count;
        numbers[i] = key_set_add(&families, key);
        if (numbers[i] == known || rank_of(&runs[i]) < best[numbers[i]])
            best[numbers[i]] = rank_of(&runs[i]);
    }

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        if (rank_of(&runs[i]) == best[numbers[i]] && best[numbers[i]] != RANK_UNUSABLE)
            rc = put_run(reader, &runs[i], names[i]);
    return rc;
}

void gbench_start_document(struct reader *reader, const char *executable)
{
    origins_next_document(&reader->origins);
    if (!*executable)
        return;
    /* The whole path may be another on each side. */
    origins_set_trait(&reader->origins, &reader->arena, "executable", fs_base_name(executable));
    origins_set_trait(&reader->origins, &reader->arena, "folder",
                      fs_base_name(fs_parent(&reader->arena, executable)));
}
