/* What holds for any results, from the files to the report; docs/reference/limits.md states it.
 * SEEDS=FIRST-LAST runs other seeds than the usual ones. */
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/fs.h"
#include "base/text.h"
#include "jobs/diff/diff.h"
#include "measure/comparison.h"
#include "report/comparison/points_csv.h"
#include "support/specimen.h"

enum { USUAL_SEEDS = 120 };

static uint64_t first_seed = 1;
static uint64_t last_seed = USUAL_SEEDS;

/* The one that is being tried. */
static struct {
    uint64_t seed;
    const struct specimen *specimen;
    const char *dir;
    struct arena arena;
} trial;

#define require(condition, ...) \
    ((condition) ? (void)0 : give_up(arena_printf(&trial.arena, __VA_ARGS__)))

static void give_up(const char *why)
{
    fail_msg("with SEEDS=%llu: %s", (unsigned long long)trial.seed, why);
}

static void try_seed(uint64_t seed, void (*check)(void))
{
    trial.seed = seed;
    trial.specimen = specimen_new(&trial.arena, seed % SPECIMEN_FORMATS, seed);
    trial.dir = trial.dir ? trial.dir : test_dir();
    check();
    arena_free(&trial.arena);
}

static void for_each_seed(void (*check)(void))
{
    for (uint64_t seed = first_seed; seed <= last_seed; seed++)
        try_seed(seed, check);
}

static const char *folder_of(enum side side)
{
    return fs_join(&trial.arena, trial.dir, side_name(side));
}

static void write_sides(unsigned shuffled)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        specimen_write(trial.specimen, side, folder_of(side), shuffled,
                       (trial.seed * 8 + shuffled) * SIDE_COUNT + side);
}

/* False when there is no verdict. */
static bool compare(struct comparison *out, bool swapped)
{
    const char *const where[SIDE_COUNT] = {folder_of(swapped), folder_of(!swapped)};
    const int rc = diff_files(out, specimen_settings(trial.specimen), where, &test_error);
    require(rc == 0 || rc == ERR_INPUT, "%s: %s", test_error.what, test_error.cause);
    return rc == 0;
}

/* Points that are equally bad keep the order of the files, so the lines are sorted. */
static void put_report(struct buffer *out, const struct verdict *verdict)
{
    const char *path = fs_join(&trial.arena, trial.dir, "points.csv");
    struct buffer csv = {0};
    struct strlist lines = {0};
    assert_ok(points_csv_write(path, verdict, false, &test_error));
    assert_ok(fs_read(&csv, path, &test_error));
    strlist_split(&lines, &trial.arena, buffer_text(&csv), "\n");
    buffer_free(&csv);
    require(lines.count == verdict->count + 1, "the report has %zu lines", lines.count);
    strlist_sort(&lines);
    buffer_printf(out, "%s\n%s\n", verdict->fails ? "fails" : "passes",
                  strlist_join(&lines, &trial.arena, "\n"));
}

/* By the plain rule and, where the sides have as many files, by the rule that confirms suspects. */
static const char *outcome_of(unsigned shuffled)
{
    struct comparison comparison;
    struct buffer text = {0};
    write_sides(shuffled);
    if (compare(&comparison, false)) {
        put_report(&text, &comparison.verdict);
        const size_t runs = comparison.record.full = comparison.record.runs[SIDE_CURRENT].count;
        const struct procedure procedure = {.max_runs = (unsigned)runs};
        if (comparison.record.runs[SIDE_BASELINE].count == runs) {
            assert_ok(comparison_judge(&comparison, procedure, &test_error));
            put_report(&text, &comparison.verdict);
        }
    }
    comparison_free(&comparison);
    return buffer_finish(&text, &trial.arena);
}

static size_t verdicts;

static void require_same(const char *plain, const char *shuffled, unsigned order)
{
    size_t line = 0;
    for (size_t at = 0; plain[at] && plain[at] == shuffled[at]; at++)
        line = plain[at] == '\n' ? at + 1 : line;
    require(text_equal(plain, shuffled), "order %u gives\n%.200s\nin place of\n%.200s", order,
            *shuffled ? shuffled + line : test_error.cause, *plain ? plain + line : "no verdict");
}

static void check_orders(void)
{
    static const unsigned orders[] = {SHUFFLE_ROWS, SHUFFLE_COLUMNS, SHUFFLE_FILES,
                                      SHUFFLE_ROWS | SHUFFLE_COLUMNS | SHUFFLE_FILES};
    const char *plain = outcome_of(0);
    verdicts += *plain != '\0';
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const char *shuffled = outcome_of(orders[i]);
        /* A guess prefers the columns on the left. It may end in a question, or name a point by
         * another column, but never turns "passes" into "fails". */
        if (orders[i] & SHUFFLE_COLUMNS && specimen_needs_guesses(trial.specimen))
            require(!*plain || !*shuffled || *plain == *shuffled, "order %u changes the verdict",
                    orders[i]);
        else
            require_same(plain, shuffled, orders[i]);
    }
}

static bool ran_many_seeds(void)
{
    return last_seed - first_seed + 1 >= USUAL_SEEDS;
}

static void the_order_of_rows_columns_and_files_changes_no_verdict_or_row(void **state)
{
    (void)state;
    for_each_seed(check_orders);
    /* Refusals are alike too, but say little. */
    assert_true(!ran_many_seeds() || verdicts > (last_seed - first_seed) * 3 / 4);
}

/* Two new rows that a missing one might have become; a row that only some runs hold. */
static void a_doubt_about_a_column_does_not_depend_on_which_row_or_file_is_first(void **state)
{
    (void)state;
    try_seed(485, check_orders);
    try_seed(505, check_orders);
}

static const char *name_of(const struct verdict *verdict, const struct point *point)
{
    const struct pairing *pairing = verdict->pairing;
    struct buffer name = {0};
    buffer_puts(&name, pairing_metric(pairing, point->id.metric)->name);
    for (size_t column = 0; column < pairing_columns(pairing); column++)
        buffer_printf(&name, " %s=%s", pairing_column_name(pairing, column),
                      pairing_cell(pairing, point->id.row, column));
    return buffer_finish(&name, &trial.arena);
}

static bool has_error(const struct verdict *verdict, const struct point *point, enum side side)
{
    struct sample *samples =
        arena_alloc(&trial.arena, pairing_runs(verdict->pairing, side), sizeof *samples);
    for (size_t i = pairing_samples(samples, verdict->pairing, point->id, side); i-- > 0;)
        if (samples[i].value.state == VALUE_FAILED)
            return true;
    return false;
}

/* The rule as the manual states it, for a change that is measured against `baseline`. */
static enum point_status by_the_rule(double worse_by, double baseline, struct limits limits)
{
    const double allowed = fmax(limits.threshold * fabs(baseline), limits.floor);
    if (fabs(worse_by) <= allowed * (1 + 1e-9))
        return POINT_UNCHANGED;
    return worse_by > 0 ? POINT_REGRESSION : POINT_IMPROVEMENT;
}

/* seen[a][b]: points that were `a`, and `b` once the sides were swapped. */
static size_t seen[POINT_STATUS_COUNT][POINT_STATUS_COUNT];

/* Repeats may leave a point undecided, which does not change its status in the reports. */
static enum point_status as_reported(enum point_status status)
{
    return status == POINT_UNDECIDED ? POINT_UNCHANGED : status;
}

static bool numbers_mirror(const struct verdict *verdict, const struct point *point,
                           enum point_status swapped)
{
    const struct metric *metric = pairing_metric(verdict->pairing, point->id.metric);
    const struct limits limits = rule_limits(
        &specimen_settings(trial.specimen)->rule,
        pairing_cell(verdict->pairing, point->id.row, TABLE_MODULE), metric->name, metric->unit);
    const double from = point->values[SIDE_BASELINE];
    const double to = point->values[SIDE_CURRENT];
    const double worse_by = metric->higher_is_better ? from - to : to - from;
    const int errors =
        has_error(verdict, point, SIDE_CURRENT) - has_error(verdict, point, SIDE_BASELINE);
    /* A time that falls to zero was not measured. */
    const bool is_time = text_equal(metric->unit, "ns") && !metric->higher_is_better && from != to;
    const enum point_status forth =
        is_time && to == 0 ? POINT_INVALID : by_the_rule(worse_by, from, limits);
    const enum point_status back =
        is_time && from == 0 ? POINT_INVALID : by_the_rule(-worse_by, to, limits);
    return as_reported(point->status) == (errors > 0 ? POINT_FAILED : forth) &&
           as_reported(swapped) == (errors < 0 ? POINT_FAILED : back);
}

static bool statuses_mirror(const struct verdict *verdict, const struct point *point,
                            enum point_status swapped)
{
    const bool had_number = !isnan(point->values[SIDE_BASELINE]);
    const bool has_number = !isnan(point->values[SIDE_CURRENT]);
    if (had_number && has_number)
        return numbers_mirror(verdict, point, swapped);
    switch (point->status) {
    case POINT_NEW:
        return has_number && swapped == POINT_MISSING;
    case POINT_MISSING:
        return swapped == (had_number ? POINT_NEW : POINT_INVALID);
    case POINT_FAILED:
        return had_number && swapped == POINT_INVALID;
    case POINT_INVALID:
        return has_number ? swapped == POINT_FAILED
                          : swapped == POINT_INVALID || swapped == POINT_MISSING;
    default:
        return false;
    }
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void check_points_mirror(const struct verdict *forth, const struct verdict *back)
{
    require(forth->count == back->count, "%zu points became %zu", forth->count, back->count);
    struct strlist names = {0};
    for (size_t i = 0; i < back->count; i++)
        strlist_push(&names, &trial.arena, name_of(back, &back->points[i]));
    for (const struct point *point = forth->points; point < forth->points + forth->count; point++) {
        const char *name = name_of(forth, point);
        size_t at = 0;
        while (at < names.count && !text_equal(names.items[at], name))
            at++;
        require(at < names.count, "'%s' is gone once the sides are swapped", name);
        const struct point *other = &back->points[at];
        require(same_number(point->values[SIDE_BASELINE], other->values[SIDE_CURRENT]) &&
                    same_number(point->values[SIDE_CURRENT], other->values[SIDE_BASELINE]) &&
                    statuses_mirror(forth, point, other->status),
                "'%s' is %s for %g to %g, but %s for %g to %g", name,
                verdict_status_name(point->status), point->values[0], point->values[1],
                verdict_status_name(other->status), other->values[0], other->values[1]);
        seen[point->status][other->status]++;
    }
}

static void check_mirror(void)
{
    struct comparison forth;
    struct comparison back;
    write_sides(0);
    const bool judged = compare(&forth, false);
    const bool judged_back = compare(&back, true);
    /* With no two numbers to compare, points that fail one way are invalid the other. And a
     * guess is put to the user when it would let a row go missing, which depends on the way. */
    const struct verdict *only = judged ? &forth.verdict : &back.verdict;
    if (judged && judged_back)
        check_points_mirror(&forth.verdict, &back.verdict);
    else if (judged || judged_back)
        require(!only->compared ||
                    (specimen_needs_guesses(trial.specimen) && strstr(test_error.hint, ":key")),
                "only one way has a verdict: %s", test_error.cause);
    comparison_free(&forth);
    comparison_free(&back);
}

static void swapping_the_sides_mirrors_each_point(void **state)
{
    (void)state;
    static const enum point_status pairs[][2] = {{POINT_REGRESSION, POINT_IMPROVEMENT},
                                                 {POINT_UNCHANGED, POINT_UNCHANGED},
                                                 {POINT_REGRESSION, POINT_UNCHANGED},
                                                 {POINT_IMPROVEMENT, POINT_UNCHANGED},
                                                 {POINT_NEW, POINT_MISSING},
                                                 {POINT_FAILED, POINT_INVALID},
                                                 {POINT_INVALID, POINT_MISSING},
                                                 {POINT_INVALID, POINT_INVALID}};
    for_each_seed(check_mirror);
    assert_int_equal(seen[POINT_REGRESSION][POINT_REGRESSION], 0);
    assert_int_equal(seen[POINT_IMPROVEMENT][POINT_IMPROVEMENT], 0);
    /* The specimens reach every case, both ways. */
    for (size_t i = 0; ran_many_seeds() && i < COUNT_OF(pairs); i++)
        assert_true(seen[pairs[i][0]][pairs[i][1]] && seen[pairs[i][1]][pairs[i][0]]);
}

int main(void)
{
    const char *seeds = getenv("SEEDS");
    if (seeds) {
        char *end = NULL;
        first_seed = last_seed = strtoull(seeds, &end, 10);
        if (*end == '-')
            last_seed = strtoull(end + 1, NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_rows_columns_and_files_changes_no_verdict_or_row),
        cmocka_unit_test(a_doubt_about_a_column_does_not_depend_on_which_row_or_file_is_first),
        cmocka_unit_test(swapping_the_sides_mirrors_each_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
