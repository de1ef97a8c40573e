#include "report/comparison/summary.h"

#include "base/text.h"
#include "report/comparison/json.h"
#include "report/comparison/wording.h"

static void add_test(struct summary *summary, const struct comparison *comparison, json_t *object,
                     enum tone tone, const char *banner, const char *headline)
{
    struct grid *grid = &summary->grid;
    if (!summary->tests) {
        summary->tests = json_array();
        grid->arena = &summary->arena;
        for (int column = 0; column < 3; column++)
            grid_add_column(grid, "", false);
    }
    json_array_append_new(summary->tests, object);
    grid_add_row(grid, tone);
    grid_add_cell(grid, banner);
    grid_add_cell(grid, arena_strdup(grid->arena, wording_title(grid->arena, comparison)));
    grid_add_cell(grid, arena_strdup(grid->arena, headline));
}

void summary_add(struct summary *summary, const struct comparison *comparison, const char *report)
{
    enum tone tone = TONE_PLAIN;
    const char *banner = wording_banner(&tone, comparison);
    summary->errors += comparison->foreign;
    summary->regressions += !comparison->foreign && comparison->verdict.fails;
    const bool is_undecided = text_equal(banner, "UNDECIDED");
    summary->undecided += is_undecided;
    summary->strict += is_undecided && comparison->verdict.fails;
    add_test(summary, comparison, report_json_comparison(comparison, report), tone, banner,
             wording_headline(&summary->arena, comparison));
}

void summary_add_dry_run(struct summary *summary, const struct comparison *comparison)
{
    summary->dry_runs++;
    add_test(summary, comparison, report_json_dry_run(comparison), TONE_PLAIN, "DRY RUN", "");
}

void summary_add_error(struct summary *summary, const struct comparison *comparison,
                       const struct error *err)
{
    json_t *object = report_json_error(err);
    json_set_text(object, "test", comparison->settings->name);
    summary->errors++;
    add_test(summary, comparison, object, TONE_DOUBT, "ERROR", err->what);
}

static const char *headline(struct arena *arena, const struct summary *summary)
{
    const size_t tests = summary->grid.row_count;
    const char *of_all = arena_printf(arena, "of %zu test%s", tests, text_plural(tests));
    const size_t regressed = summary->regressions - summary->strict;
    if (summary->errors)
        return arena_printf(arena, "%zu %s gave no verdict, and %zu regressed", summary->errors,
                            of_all, regressed);
    if (regressed)
        return arena_printf(arena, "%zu %s regressed", regressed, of_all);
    if (summary->undecided)
        return arena_printf(arena, "%zu %s undecided: a regression is not ruled out",
                            summary->undecided, of_all);
    return arena_printf(arena, "no regression in %zu test%s", tests, text_plural(tests));
}

void summary_terminal(struct buffer *out, const struct summary *summary, bool colour)
{
    if (summary->errors)
        tone_put(out, TONE_DOUBT, colour, "ERROR");
    else if (summary->undecided && summary->regressions == summary->strict)
        tone_put(out, summary->strict ? TONE_BAD : TONE_DOUBT, colour, "UNDECIDED");
    else
        tone_put(out, summary->regressions ? TONE_BAD : TONE_GOOD, colour,
                 summary->regressions ? "REGRESSION" : "PASS");
    buffer_printf(out, "  %s\n", headline(summary->grid.arena, summary));
    grid_draw_terminal(out, &summary->grid, colour);
}

/* The sums of the numbers in each test's object `key`. */
static json_t *totals(const json_t *tests, const char *key)
{
    json_t *sums = json_object();
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *name = NULL;
        json_t *count = NULL;
        json_object_foreach(json_object_get(json_array_get(tests, i), key), name, count)
        {
            const json_int_t before = json_integer_value(json_object_get(sums, name));
            json_object_set_new(sums, name, json_integer(before + json_integer_value(count)));
        }
    }
    return sums;
}

json_t *summary_json(const struct summary *summary, bool several)
{
    if (!several)
        return json_incref(json_array_get(summary->tests, 0));
    const char *verdict = summary->regressions ? "regression" : "pass";
    json_t *object = report_json_new(summary->errors     ? "error"
                                     : summary->dry_runs ? "dry-run"
                                                         : verdict);
    if (summary->errors)
        json_object_set_new(object, "error", json_string(headline(summary->grid.arena, summary)));
    if (!summary->dry_runs) {
        const json_t *counts = json_set_member(object, "counts", totals(summary->tests, "counts"));
        const bool unsure =
            summary->errors || json_integer_value(json_object_get(counts, "undecided"));
        json_object_set_new(object, "conclusive", json_boolean(!unsure));
    }
    json_object_set_new(object, "sweeps", totals(summary->tests, "sweeps"));
    json_object_set(object, "tests", summary->tests);
    return object;
}

void summary_free(struct summary *summary)
{
    json_decref(summary->tests);
    arena_free(&summary->arena);
}
