#include "report/comparison/sections.h"

#include <math.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "report/comparison/certainty.h"
#include "report/comparison/findings.h"
#include "report/comparison/wording.h"
#include "results/unit.h"
#include "stats/filter.h"
#include "stats/unpaired.h"

/* With more varying columns than this, a row's configuration goes into one cell. */
enum { MOST_AXIS_COLUMNS = 8 };
/* A merged row counts a column's values when they are more than this. */
enum { MOST_LISTED_VALUES = 3 };

struct kind {
    enum point_status status;
    enum tone tone;
    const char *title;
};

static const struct kind kinds[] = {
    {POINT_FAILED, TONE_BAD, "Newly failing"},
    {POINT_REGRESSION, TONE_BAD, "Regressions"},
    {POINT_ACCEPTED, TONE_DOUBT, "Accepted (slower on purpose)"},
    {POINT_PLACEMENT, TONE_DOUBT, "Placement (slower only where the code now sits)"},
    {POINT_NOISY, TONE_DOUBT, "Noisy (worse, but not confirmed)"},
    {POINT_UNDECIDED, TONE_DOUBT, "Undecided (a regression is not ruled out)"},
    {POINT_IMPROVEMENT, TONE_GOOD, "Improvements"},
    {POINT_IGNORED, TONE_PLAIN, "Ignored (left out of the gate)"},
    {POINT_INVALID, TONE_DOUBT, "Invalid (no usable number to compare)"},
    {POINT_MISSING, TONE_DOUBT, "Missing (only in the baseline)"},
    {POINT_NEW, TONE_PLAIN, "New (no baseline)"},
    {POINT_UNCHANGED, TONE_PLAIN, "Within the rule"},
};

/* How one section's rows are laid out. */
struct layout {
    struct arena *arena;
    const struct findings *findings;
    const struct pairing *pairing;
    struct section_style style;
    bool **varies; /* from varying_columns */
    bool *shown;   /* by column: whether it does for any finding */
    size_t axes;   /* how many configuration columns are shown */
    bool all_cycles;
    bool grouped; /* some row stands for several points */
};

/* What the rows of one module show of its columns. */
struct module {
    const char **cells; /* of one of its rows */
    bool *varies;
};

static struct module module_of_row(struct arena *arena, const struct pairing *pairing, size_t row)
{
    const size_t columns = pairing_columns(pairing);
    const struct module module = {.cells = arena_alloc(arena, columns, sizeof *module.cells),
                                  .varies = arena_alloc(arena, columns, sizeof *module.varies)};
    for (size_t column = 0; column < columns; column++)
        module.cells[column] = pairing_cell(pairing, row, column);
    return module;
}

static void compare_row(const struct module *module, const struct pairing *pairing, size_t row)
{
    for (size_t column = TABLE_FIRST_AXIS, end = pairing_columns(pairing); column < end; column++)
        if (!module->varies[column])
            module->varies[column] =
                !text_equal(pairing_cell(pairing, row, column), module->cells[column]);
}

/* By finding, then column: whether it varies within that finding's module. */
static bool **varying_columns(struct arena *arena, const struct findings *findings)
{
    const struct pairing *pairing = findings->verdict->pairing;
    bool **varies = arena_alloc(arena, findings->count, sizeof *varies);
    struct module *modules = arena_alloc(arena, findings->count, sizeof *modules);
    struct dictionary names = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const size_t row = findings->items[i].point->id.row;
        struct module *module =
            &modules[dictionary_add(&names, arena, pairing_cell(pairing, row, TABLE_MODULE))];
        if (!module->cells)
            *module = module_of_row(arena, pairing, row);
        varies[i] = module->varies;
    }

    const char *name = NULL;
    size_t found = DICTIONARY_NONE;
    bool several = false;
    for (size_t row = 0; row < pairing_rows(pairing); row++) {
        const char *next = pairing_cell(pairing, row, TABLE_MODULE);
        if (!text_equal(next, name)) {
            several = name != NULL;
            name = next;
            found = dictionary_find(&names, name);
        }
        if (found != DICTIONARY_NONE)
            compare_row(&modules[found], pairing, row);
    }
    for (size_t i = 0; i < findings->count; i++)
        varies[i][TABLE_MODULE] = several;
    return varies;
}

static struct layout plan_layout(struct arena *arena, const struct findings *findings,
                                 struct section_style style)
{
    const struct pairing *pairing = findings->verdict->pairing;
    struct layout layout = {.arena = arena,
                            .findings = findings,
                            .pairing = pairing,
                            .style = style,
                            .varies = varying_columns(arena, findings),
                            .shown = arena_alloc(arena, pairing_columns(pairing), sizeof(bool)),
                            .all_cycles = true};
    for (size_t i = 0; i < findings->count; i++) {
        const struct point_id id = findings->items[i].point->id;
        const bool *varies = layout.varies[i];
        for (size_t column = 0; column < pairing_columns(pairing); column++) {
            layout.axes += column >= TABLE_FIRST_AXIS && varies[column] && !layout.shown[column];
            layout.shown[column] = layout.shown[column] || varies[column];
        }
        layout.grouped = layout.grouped || findings->items[i].points > 1;
        layout.all_cycles =
            layout.all_cycles && text_equal(pairing_metric(pairing, id.metric)->unit, "cycles");
    }
    return layout;
}

static void add_columns(struct grid *grid, const struct layout *layout)
{
    grid_add_column(grid, "change", true);
    grid_add_column(grid, "interval", true);
    grid_add_column(grid, "baseline", true);
    grid_add_column(grid, "current", true);
    grid_add_column(grid, "runs", true);
    grid_add_column(grid, "spread", true);
    grid_add_column(grid, "module", false);
    grid_add_column(grid, layout->all_cycles ? "marker" : "benchmark", false);
    grid_add_column(grid, layout->all_cycles ? "run type" : "metric", false);
    grid_add_column(grid, "points", true);
    if (layout->axes > MOST_AXIS_COLUMNS)
        grid_add_column(grid, "configuration", false);
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(layout->pairing); column++)
        if (layout->axes <= MOST_AXIS_COLUMNS && layout->shown[column])
            grid_add_column(grid, pairing_column_name(layout->pairing, column), false);
    grid_add_column(grid, "baseline runs", false);
    grid_add_column(grid, "current runs", false);
}

/* "LoFi", "HiFi2,LoFi" or "12 values". */
static const char *values_of(const struct layout *layout, const struct finding *finding,
                             size_t column)
{
    struct dictionary values = {0};
    for (size_t i = 0; i < finding->row_count; i++) {
        const char *cell = pairing_cell(layout->pairing, finding->rows[i], column);
        dictionary_add(&values, layout->arena, *cell ? filter_short_value(cell) : "-");
    }
    if (values.texts.count == 1)
        return filter_short_value(pairing_cell(layout->pairing, finding->rows[0], column));
    if (values.texts.count > MOST_LISTED_VALUES)
        return arena_printf(layout->arena, "%zu values", values.texts.count);
    strlist_sort(&values.texts);
    return strlist_join(&values.texts, layout->arena, ",");
}

static void add_configuration(struct grid *grid, const struct layout *layout, size_t finding)
{
    struct strlist pairs = {0};
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(layout->pairing); column++) {
        const char *value = values_of(layout, &layout->findings->items[finding], column);
        if (layout->axes <= MOST_AXIS_COLUMNS && layout->shown[column])
            grid_add_cell(grid, value);
        else if (layout->varies[finding][column] && *value)
            strlist_pushf(&pairs, layout->arena, "%s=%s",
                          pairing_column_name(layout->pairing, column), value);
    }
    if (layout->axes > MOST_AXIS_COLUMNS)
        grid_add_cell(grid, strlist_join(&pairs, layout->arena, " "));
}

/* The range of a side's runs as a fraction of their median. */
static double spread_of(struct numbers runs, double median)
{
    double least = median;
    double most = median;
    for (size_t i = 0; i < runs.count; i++) {
        least = fmin(least, runs.items[i]);
        most = fmax(most, runs.items[i]);
    }
    return most > least && median != 0 ? (most - least) / fabs(median) : 0;
}

static const char *list_runs(struct arena *arena, struct numbers runs, double scale)
{
    struct strlist values = {0};
    for (size_t i = 0; i < runs.count; i++)
        strlist_push(&values, arena, wording_number(arena, runs.items[i] / scale));
    return strlist_join(&values, arena, ", ");
}

static const char *failure_word(struct arena *arena, const struct pairing *pairing,
                                const struct point *point)
{
    struct sample *samples =
        arena_alloc(arena, pairing_runs(pairing, SIDE_CURRENT), sizeof *samples);
    const size_t runs = pairing_samples(samples, pairing, point->id, SIDE_CURRENT);
    size_t failed = 0;
    for (size_t i = 0; i < runs; i++)
        failed += samples[i].value.state == VALUE_FAILED;
    if (failed && failed < runs)
        return arena_printf(arena, "failed in %zu of %zu runs", failed, runs);
    return failed ? "failed" : "invalid";
}

/* The cells "runs" and "spread" of a point between files. */
static void add_repeats(struct grid *grid, const struct pairing *pairing, const struct point *point)
{
    struct arena *arena = grid->arena;
    size_t counts[SIDE_COUNT];
    const char *ranges[SIDE_COUNT];
    bool differ = false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct dispersion spread = unpaired_spread(pairing, point->id, side);
        const double range = (spread.most - spread.least) / fabs(point->values[side]);
        counts[side] = spread.count;
        ranges[side] =
            spread.count > 1 && isfinite(range) ? arena_printf(arena, "%.1f%%", 100 * range) : "-";
        differ = differ || (spread.most > spread.least && !isnan(point->worse));
    }
    grid_add_cell(grid, differ ? arena_printf(arena, "%zu+%zu", counts[0], counts[1]) : "");
    grid_add_cell(grid, differ
                            ? arena_printf(arena, "%s%s, %s", point->unsure ? "may be noise: " : "",
                                           ranges[0], ranges[1])
                            : "");
}

static void add_row(struct grid *grid, const struct layout *layout, size_t index, enum tone tone)
{
    struct arena *arena = layout->arena;
    const struct finding *finding = &layout->findings->items[index];
    const struct point *point = finding->point;
    const struct metric *metric = pairing_metric(layout->pairing, point->id.metric);
    const double *values = point->values;
    double scale = 1;
    const char *unit = unit_for_display(&scale, metric->unit, fmax(values[0], values[1]));

    grid_add_row(grid, tone);
    grid_add_cell(grid, point->status == POINT_FAILED
                            ? failure_word(arena, layout->pairing, point)
                            : wording_change(arena, values[0] / scale, values[1] / scale, ""));
    grid_add_cell(grid, certainty_interval(arena, layout->pairing, point));
    struct numbers runs[SIDE_COUNT];
    double spread = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const char *number = wording_number(arena, values[side] / scale);
        const bool bare = layout->all_cycles || !*number || !*unit;
        grid_add_cell(grid, bare ? number : arena_printf(arena, "%s %s", number, unit));
        runs[side] = verdict_runs(arena, layout->findings->verdict, point, side);
        spread = fmax(spread, spread_of(runs[side], values[side]));
    }
    /* Runs that all agree need no account. */
    const bool differ = spread > 0 && !isnan(point->worse);
    if (layout->findings->verdict->has_repeats) {
        add_repeats(grid, layout->pairing, point);
    } else {
        grid_add_cell(grid,
                      differ ? arena_printf(arena, "%zu+%zu", runs[0].count, runs[1].count) : "");
        grid_add_cell(grid, differ ? arena_printf(arena, "%s%.1f%%",
                                                  point->bistable ? "bistable, " : "", spread * 100)
                                   : "");
    }
    grid_add_cell(grid, layout->shown[TABLE_MODULE]
                            ? pairing_cell(layout->pairing, point->id.row, TABLE_MODULE)
                            : "");
    grid_add_cell(grid, pairing_cell(layout->pairing, point->id.row, TABLE_MARKER));
    grid_add_cell(grid, metric->name);
    grid_add_cell(grid, layout->grouped ? arena_printf(arena, "%zu", finding->points) : "");
    add_configuration(grid, layout, index);
    for (enum side side = 0; differ && layout->style.list_runs && side < SIDE_COUNT; side++)
        grid_add_cell(grid, list_runs(arena, runs[side], scale));
}

static const char *section_title(const struct layout *layout, const struct kind *kind)
{
    const size_t points = layout->findings->verdict->counts[kind->status];
    const size_t total = layout->findings->total;
    struct buffer title = {0};
    buffer_printf(&title, "%s: %zu point%s", kind->title, points, text_plural(points));
    if (total < points)
        buffer_printf(&title, " in %zu finding%s", total, text_plural(total));
    if (layout->all_cycles)
        buffer_puts(&title, layout->style.simulated ? ", in model cycles" : ", in cycles");
    return buffer_finish(&title, layout->arena);
}

void sections_add(struct outline *outline, const struct verdict *verdict,
                  struct section_style style)
{
    struct arena *arena = outline->arena;
    const bool is_small = verdict->count <= FINDINGS_FEW_POINTS;
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (!verdict->counts[kind->status] || (kind->status == POINT_UNCHANGED && !is_small))
            continue;
        const size_t most = kind->tone == TONE_BAD ? style.most : style.most_others;
        const struct findings findings = is_small
                                             ? findings_of_each_point(arena, verdict, kind->status)
                                             : findings_collect(arena, verdict, kind->status, most);
        const struct layout layout = plan_layout(arena, &findings, style);
        struct part *part = outline_add_part(outline, section_title(&layout, kind));
        add_columns(&part->table, &layout);
        size_t hidden = findings.total;
        for (size_t i = 0; i < findings.count; i++) {
            add_row(&part->table, &layout, i, kind->tone);
            hidden -= findings.items[i].row_count;
        }
        if (hidden)
            part->remark =
                arena_printf(arena, "and %zu more finding%s", hidden, text_plural(hidden));
    }
}
