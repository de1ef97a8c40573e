#include <stdlib.h>

#include "base/text.h"
#include "jobs/impact/report/report.h"
#include "jobs/impact/report/wording.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/grid.h"
#include "report/draw/outline.h"

enum { MOST_EFFECTS = 12, MOST_BUNDLES = 4, MOST_ACTIONS = 5 };

struct line {
    const struct contrast *contrast;
    const struct ratios *speedups;
    size_t order;
};

static int by_size_of_effect(const void *a, const void *b)
{
    const struct line *x = a;
    const struct line *y = b;
    const double first = spread_fold(x->speedups->spread.geomean);
    const double second = spread_fold(y->speedups->spread.geomean);
    if (spread_ratio(first, second) != 1)
        return first > second ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

static void add_effect(struct grid *grid, const struct line *line)
{
    struct arena *arena = grid->arena;
    const struct match *match = &line->contrast->match;
    const struct ratios *speedups = line->speedups;
    grid_add_row(grid, TONE_PLAIN);
    grid_add_cell(grid, match->factor->name);
    grid_add_cell(grid, arena_printf(arena, "%s -> %s", match->arms[ARM_BASELINE].level->label,
                                     match->arms[ARM_TREATMENT].level->label));
    grid_add_cell(grid, impact_times(arena, speedups->spread.geomean));
    grid_add_cell(grid, arena_printf(arena, "%zu/%zu", speedups->spread.count, match->possible));
    if (match->bundle.count) {
        grid_add_cell(grid, impact_first_names(arena, impact_factor_names(arena, &match->bundle)));
        return;
    }
    grid_add_cell(
        grid, arena_printf(arena, "%zu/%zu/%zu", speedups->above, speedups->ties, speedups->below));
    grid_add_cell(grid, speedups->lean == LEAN_EQUAL ? "exactly equal"
                        : speedups->lean == LEAN_NEGLIGIBLE
                            ? "negligible"
                            : impact_range(arena, &speedups->spread));
}

static size_t gather_lines(struct line **out, struct arena *arena, const struct impact *impact,
                           bool bundled)
{
    const struct parameters *parameters = &impact->evidence.parameters;
    size_t count = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        for (size_t j = 0; j < parameters->items[i].count; j++) {
            const struct contrast *contrast = &parameters->items[i].contrasts[j];
            const struct line line = {
                contrast, contrast_speedups(contrast, &impact->study, impact->study.primary),
                count};
            if ((contrast->match.bundle.count > 0) == bundled && !contrast->same_as &&
                line.speedups->spread.count)
                *ARENA_PUSH(arena, *out, count) = line;
        }
    }
    return count;
}

static void put_heading(struct buffer *out, struct arena *arena, bool colour, const char *text)
{
    buffer_putc(out, '\n');
    tone_put(out, TONE_STRONG, colour, escape_plain(arena, text));
    buffer_putc(out, '\n');
}

static void put_effects(struct buffer *out, struct arena *arena, const struct impact *impact,
                        bool bundled, bool colour)
{
    struct line *lines = NULL;
    const size_t count = gather_lines(&lines, arena, impact, bundled);
    if (!lines)
        return;
    const size_t most = bundled ? MOST_BUNDLES : MOST_EFFECTS;
    if (!bundled)
        qsort(lines, count, sizeof *lines, by_size_of_effect);
    put_heading(out, arena, colour,
                bundled ? "Bundles: not the effect of the parameter alone"
                        : arena_printf(arena,
                                       "Paired effects on %s (geometric mean; above 1x is faster)",
                                       impact->study.primary->metric->name));
    struct grid grid = {.arena = arena};
    grid_add_column(&grid, "parameter", false);
    grid_add_column(&grid, "change", false);
    grid_add_column(&grid, "speedup", true);
    grid_add_column(&grid, "pairs", true);
    grid_add_column(&grid, bundled ? "together with" : "win/tie/loss", !bundled);
    grid_add_column(&grid, "range", false);
    for (size_t i = 0; i < count && i < most; i++)
        add_effect(&grid, &lines[i]);
    grid_draw_terminal(out, &grid, colour);
    if (count > most)
        buffer_printf(out, "  and %zu more on the page\n", count - most);
}

static void put_actions(struct buffer *out, struct arena *arena, const struct impact *impact,
                        bool colour)
{
    struct recommendation *items = NULL;
    const size_t count = impact_recommendations(&items, arena, impact);
    if (count)
        put_heading(out, arena, colour, "What to do");
    for (size_t i = 0; i < count && i < MOST_ACTIONS; i++)
        buffer_printf(out, "  %zu. %s\n", i + 1, escape_plain(arena, items[i].action));
    if (count > MOST_ACTIONS)
        buffer_printf(out, "  and %zu more on the page, each with its evidence\n",
                      count - MOST_ACTIONS);
}

static struct grid closing_facts(struct arena *arena, const struct impact *impact)
{
    const struct study *study = &impact->study;
    struct grid facts = outline_facts(arena);
    const char *unit = impact_unit(arena, impact);
    wording_add_fact(&facts, "rows",
                     arena_printf(arena, "%zu of %zu, %zu configuration%s%s%s%s",
                                  impact->marker_rows, impact->source_rows, study->rows,
                                  text_plural(study->rows), *unit ? ", in " : "", unit,
                                  impact->normalised ? " (divided from totals)" : ""));
    struct strlist constant = {0};
    struct strlist restating = {0};
    for (size_t i = 0; i < study->factor_count; i++)
        if (i >= study->varying || study->factors[i].restatement)
            strlist_push(i < study->varying ? &restating : &constant, arena,
                         study->factors[i].name);
    if (constant.count)
        wording_add_fact(
            &facts, "constant",
            arena_printf(arena, "%s (not estimable)", impact_first_names(arena, constant)));
    if (restating.count)
        wording_add_fact(&facts, "restating", strlist_join(&restating, arena, ", "));
    wording_add_fact(&facts, "report", impact->page_path);
    return facts;
}

void impact_terminal(struct buffer *out, const struct impact *impact, bool colour)
{
    SCOPED(arena) arena = {0};
    tone_put(out, TONE_STRONG, colour, escape_plain(&arena, impact_title(&arena, impact)));
    buffer_printf(out, "\n  %s\n", escape_plain(&arena, impact_headline(&arena, impact)));
    const struct strlist findings = impact_findings(&arena, impact);
    for (size_t i = 0; i < findings.count; i++)
        buffer_printf(out, "  %s\n", escape_plain(&arena, findings.items[i]));
    put_effects(out, &arena, impact, false, colour);
    put_effects(out, &arena, impact, true, colour);
    put_actions(out, &arena, impact, colour);
    buffer_putc(out, '\n');
    const struct grid facts = closing_facts(&arena, impact);
    grid_draw_terminal(out, &facts, colour);
}
