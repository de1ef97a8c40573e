#include "jobs/impact/impact.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "cache/home.h"
#include "results/read/read.h"
#include "results/tensix/per_tile.h"
#include "results/tensix/sweep_csv.h"

enum { MOST_MARKERS_LISTED = 20, FOLDER_DIGITS = 8, MOST_FLAWS_NOTED = 3 };

static int choose_marker(struct impact *impact, const struct table *table, const char *asked,
                         struct error *err)
{
    const char *wanted = asked ? asked : TILE_LOOP;
    const char *first = table_cell(table, 0, TABLE_MARKER);
    bool alone = true;
    for (size_t row = 0; row < table_rows(table); row++) {
        const char *marker = table_cell(table, row, TABLE_MARKER);
        alone = alone && text_equal(marker, first);
        if (text_equal(marker, wanted))
            impact->marker = wanted;
    }
    if (!impact->marker && !asked && alone)
        impact->marker = arena_strdup(&impact->arena, first);
    if (impact->marker)
        return 0;

    struct strlist markers = {0};
    for (size_t code = 1; code < table_codes(table, TABLE_MARKER); code++)
        if (markers.count <= MOST_MARKERS_LISTED)
            strlist_push(&markers, &impact->arena,
                         markers.count < MOST_MARKERS_LISTED
                             ? table_code_text(table, TABLE_MARKER, code)
                             : "...");
    error_fill(err, "it has no marker column", "leave out --marker",
               "'%s' has no row with the marker '%s'", impact->source, wanted);
    if (markers.count) {
        error_cause(err, "it has %s", strlist_join(&markers, &impact->arena, ", "));
        error_hint(err, "choose one with --marker");
    }
    return ERR_INPUT;
}

static struct table *rows_of_marker(const struct table *table, const char *marker)
{
    struct table *kept = table_new_like(table);
    table_set_normalised(kept, table_is_normalised(table));
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!text_equal(table_cell(table, row, TABLE_MARKER), marker))
            continue;
        const size_t copy = table_add_row_like(kept, table, row);
        for (size_t metric = 0; metric < table_metrics(table); metric++)
            table_set_value(kept, copy, metric, table_value(table, row, metric));
    }
    return kept;
}

/* Gives the table to analyse, and frees `rows` if that is another. */
static struct table *normalise(struct impact *impact, struct table *rows)
{
    if (!text_equal(impact->marker, TILE_LOOP))
        return rows;
    const bool has_tiles = table_find_column(rows, "tile_cnt") != TABLE_NONE;
    impact->per_tile = table_is_normalised(rows) || has_tiles;
    impact->normalised = !table_is_normalised(rows) &&
                         (has_tiles || table_find_column(rows, "loop_factor") != TABLE_NONE);
    if (!impact->normalised)
        return rows;
    struct table *divided = per_tile_table(rows);
    table_free(rows);
    return divided;
}

/* Gives NAME of "NAME=VALUE", and sets `*value` to VALUE or NULL. */
static const char *split_assignment(const char **value, struct arena *arena, const char *text)
{
    const size_t length = strcspn(text, "=");
    *value = text[length] ? text + length + 1 : NULL;
    return arena_strndup(arena, text, length);
}

static int apply_restatements(struct impact *impact, const struct strlist *restates,
                              struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < restates->count; i++) {
        const char *parameter = NULL;
        const char *column = split_assignment(&parameter, &impact->arena, restates->items[i]);
        rc = study_restate(&impact->study, column, parameter, err);
    }
    return rc;
}

static int add_parameter(struct impact *impact, const char *text, struct error *err)
{
    const char *value = NULL;
    const char *name = split_assignment(&value, &impact->arena, text);
    struct factor *factor = NULL;
    uint32_t baseline = 0;
    int rc = study_find_factor(&factor, &impact->study, name, err);
    if (rc == 0 && value)
        rc = study_find_level(&baseline, &impact->study, factor, value, err);
    if (rc < 0)
        return rc;
    struct parameters *parameters = &impact->evidence.parameters;
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].factor == factor)
            return error_set(err, ERR_INPUT, NULL, "give each parameter one baseline",
                             "--param names '%s' twice", name);
    if (factor->level_count > 1)
        parameters_add(parameters, &impact->study, factor, baseline);
    else
        strlist_pushf(&impact->notes, &impact->arena,
                      "%s is %s in every row, so its effect is not estimable", name,
                      factor->levels[0].label);
    return 0;
}

static void note_measures(struct impact *impact)
{
    const struct study *study = &impact->study;
    for (size_t i = 0; i < study->measure_count; i++) {
        const struct measure *measure = &study->measures[i];
        if (measure_is_compared(measure) && measure->missing + measure->unusable)
            strlist_pushf(&impact->notes, &impact->arena,
                          "%s has no positive value in %zu of %zu configurations, which are left "
                          "out of its figures",
                          measure->metric->name, measure->missing + measure->unusable, study->rows);
    }
}

static void note_parameter(struct impact *impact, const struct parameter *parameter)
{
    const struct factor *factor = parameter->factor;
    struct arena *arena = &impact->arena;
    if (!parameter->secondary && parameter->count + 1 < factor->level_count)
        strlist_pushf(&impact->notes, arena,
                      "%s has %zu values, and only the first %zu are compared with the baseline; "
                      "if it merely names the rows, give --restates %s",
                      factor->name, factor->level_count, parameter->count,
                      text_shell_word(arena, factor->name));
    if (parameter->held_elsewhere)
        strlist_pushf(&impact->notes, arena,
                      "some values of %s have no exact pair with its baseline %s, and are held "
                      "against values that they do pair with",
                      factor->name, factor->levels[parameter->baseline].label);
}

static int weigh(struct impact *impact, const struct impact_request *request, struct error *err)
{
    struct study *study = &impact->study;
    struct evidence *evidence = &impact->evidence;
    if (!study->primary)
        return error_set(err, ERR_INPUT, "ratios and geometric means need positive costs",
                         "choose another marker, or measure again",
                         "no %s row of '%s' has a positive measurement", impact->marker,
                         impact->source);
    int rc = apply_restatements(impact, &request->restates, err);
    for (size_t i = 0; rc == 0 && i < request->parameters.count; i++)
        rc = add_parameter(impact, request->parameters.items[i], err);
    if (rc < 0)
        return rc;
    if (!request->parameters.count)
        parameters_add_all(&evidence->parameters, study);
    evidence->study = study;
    evidence->bottlenecks = bottlenecks_find(study);
    evidence->congestion_count = congestion_find(&evidence->congestion, study);
    impact->interactions = interactions_find(study, &evidence->parameters);
    impact->costs = costs_find(study);
    impact->remedy_count = remedies_find(&impact->remedies, evidence);

    strlist_extend(&impact->notes, &impact->arena, table_notes(study->table));
    note_measures(impact);
    for (size_t i = 0; i < evidence->parameters.count; i++)
        note_parameter(impact, &evidence->parameters.items[i]);
    return 0;
}

static bool same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int choose_paths(struct impact *impact, const char *out_dir, struct error *err)
{
    struct arena *arena = &impact->arena;
    const char *name = fs_base_name(impact->source);
    const char *dot = strrchr(name, '.');
    const char *stem = dot && dot > name ? arena_strndup(arena, name, (size_t)(dot - name)) : name;
    if (!out_dir) {
        struct home home;
        const int rc = home_find(&home, arena, err);
        if (rc < 0)
            return rc;
        const char *whole = fs_absolute(arena, impact->source);
        const struct digest_hex place = digest_hex(digest_of(whole, strlen(whole)));
        out_dir = arena_printf(arena, "%s/reports/impact/%s_%.*s", home.dir, stem, FOLDER_DIGITS,
                               place.text);
    }
    const char *base =
        fs_join(arena, fs_absolute(arena, out_dir),
                arena_printf(arena, "%s_%s", stem,
                             *impact->marker ? fs_safe_name(arena, impact->marker) : "rows"));
    impact->csv_path = arena_printf(arena, "%s.csv", base);
    impact->page_path = arena_printf(arena, "%s.html", base);
    if (same_file(impact->source, impact->csv_path) || same_file(impact->source, impact->page_path))
        return error_set(err, ERR_INPUT, "it is a link to a file that impact would write",
                         "choose another folder with --out-dir", "will not overwrite '%s'",
                         impact->source);
    return 0;
}

static int find_origin(struct impact *impact, struct table *table, const char *definition,
                       struct error *err)
{
    struct arena *arena = &impact->arena;
    struct report_origin *origin = &impact->origin;
    const int rc = sweep_review_origin(origin, arena, impact->source, table, definition, err);
    if (!origin->test && table_codes(table, TABLE_MODULE) == 2)
        origin->test = arena_strdup(arena, table_code_text(table, TABLE_MODULE, 1));
    if (origin->absent_axes.count)
        strlist_pushf(&impact->notes, arena,
                      "the report may be stale: it lacks %s, which %s now has",
                      strlist_join(&origin->absent_axes, arena, ", "), origin->definition);
    strlist_extend(&impact->notes, arena, &origin->doubts);
    return rc;
}

static void note_implausible(struct impact *impact, const struct table *table)
{
    const struct validation validation = validate_timings(&impact->arena, table);
    for (size_t i = 0; i < validation.flaw_count && i < MOST_FLAWS_NOTED; i++) {
        const struct flaw *flaw = &validation.flaws[i];
        strlist_pushf(&impact->notes, &impact->arena, "%s: %s; see 'sweepdiff validate'",
                      flaw->severity == SEVERITY_ERROR ? "not plausible" : "doubtful", flaw->what);
    }
    if (validation.flaw_count > MOST_FLAWS_NOTED)
        strlist_pushf(&impact->notes, &impact->arena,
                      "'sweepdiff validate' doubts these timings on %zu more counts",
                      validation.flaw_count - MOST_FLAWS_NOTED);
}

int impact_analyse(struct impact *out, const struct impact_request *request, struct error *err)
{
    *out = (struct impact){.source = request->path};
    if (fs_is_dir(request->path))
        return error_set(err, ERR_INPUT, "it is a folder", "name one report in it",
                         "cannot analyse '%s'", request->path);
    const struct read_options options = {.metrics = request->metrics, .keep_repeats = true};
    struct table *table = NULL;
    int rc = read_file(&table, request->path, &options, err);
    if (rc < 0)
        return rc;
    rc = choose_marker(out, table, request->marker, err);
    if (rc == 0)
        rc = choose_paths(out, request->out_dir, err);
    if (rc == 0)
        rc = find_origin(out, table, request->definition, err);
    if (rc < 0) {
        table_free(table);
        return rc;
    }
    note_implausible(out, table);
    struct table *rows = rows_of_marker(table, out->marker);
    out->source_rows = table_rows(table);
    out->marker_rows = table_rows(rows);
    table_free(table);
    sweep_csv_write(&out->csv, rows);

    struct strlist names = {0};
    for (size_t i = 0; i < request->parameters.count; i++) {
        const char *baseline = NULL;
        strlist_push(&names, &out->arena,
                     split_assignment(&baseline, &out->arena, request->parameters.items[i]));
    }
    study_open(&out->study, &out->arena, normalise(out, rows), &names);
    return weigh(out, request, err);
}

void impact_free(struct impact *impact)
{
    if (impact->study.table)
        study_close(&impact->study);
    buffer_free(&impact->csv);
    arena_free(&impact->arena);
}
