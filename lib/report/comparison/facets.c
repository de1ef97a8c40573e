#include "report/comparison/facets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/draw/html.h"
#include "stats/filter.h"

enum {
    MOST_SHARED_VALUES = 3, /* more than these make no sentence */
    MOST_CANDIDATES = 64,   /* the bits of a mask */
    MOST_BARS = 8,
    KNOWN_BITS = 12,
    LEAST_POINTS_A_VALUE = 3, /* with fewer, a facet just names the points */
};

/* The tables keep each text once, so its address mostly tells its code. */
struct known_cell {
    const char *text;
    size_t column;
    uint32_t code;
};

static void fill_cells(struct facets *facets, struct arena *arena)
{
    const struct pairing *pairing = facets->verdict->pairing;
    const size_t columns = facets->columns;
    const char **cells = heap_alloc(columns, sizeof *cells);
    const char **above = heap_alloc(columns, sizeof *above);
    struct known_cell *cache = heap_alloc((size_t)1 << KNOWN_BITS, sizeof *cache);
    for (size_t row = 0, rows = pairing_rows(pairing); row < rows; row++) {
        pairing_cells(cells, pairing, row);
        for (size_t column = 0; column < columns; column++) {
            struct column *own = &facets->cells[column];
            const char *text = cells[column];
            if (text == above[column]) {
                column_set_as_last(own, row);
                continue;
            }
            struct known_cell *known = &cache[column_slot(text, KNOWN_BITS)];
            if (known->text != text || known->column != column)
                *known = (struct known_cell){text, column, column_add(own, arena, text)};
            column_set(own, row, known->code);
            above[column] = text;
        }
    }
    free(cache);
    free(above);
    free(cells);
}

static void list_values(struct facets *facets, struct arena *arena, size_t column)
{
    const struct column *cells = &facets->cells[column];
    for (size_t code = 0; code < column_codes(cells); code++) {
        const char *text = column_text(cells, code);
        strlist_push(&facets->values[column], arena,
                     column < TABLE_FIRST_AXIS ? text : filter_short_value(text));
    }
}

struct facets facets_build(struct arena *arena, const struct verdict *verdict)
{
    const struct pairing *pairing = verdict->pairing;
    const size_t columns = pairing_columns(pairing);
    struct facets facets = {.verdict = verdict,
                            .columns = columns,
                            .values = arena_alloc(arena, columns + 1, sizeof *facets.values),
                            .cells = arena_alloc(arena, columns, sizeof *facets.cells)};
    fill_cells(&facets, arena);
    for (size_t column = 0; column < columns; column++)
        list_values(&facets, arena, column);
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        strlist_push(&facets.values[columns], arena, pairing_metric(pairing, metric)->name);
    return facets;
}

void facets_free(const struct facets *facets)
{
    for (size_t column = 0; column < facets->columns; column++)
        column_free(&facets->cells[column]);
}

const char *facets_name(const struct facets *facets, size_t facet)
{
    const struct pairing *pairing = facets->verdict->pairing;
    bool cycles = true;
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        cycles = cycles && text_equal(pairing_metric(pairing, metric)->unit, "cycles");
    if (facet == facets->columns)
        return cycles ? "run_type" : "metric";
    if (facet == TABLE_MARKER)
        return cycles ? "marker" : "benchmark";
    return facet == TABLE_MODULE ? "module" : pairing_column_name(pairing, facet);
}

/* Of the compared points with one value, how many there are and how many have the status. */
struct tally {
    const char *value;
    size_t points;
    size_t hits;
};

struct survey {
    struct arena *arena;
    const struct facets *facets;
    enum point_status status;
    size_t metric;
    struct tally **tallies; /* by facet, then code */
};

static bool is_surveyed(const struct survey *survey, const struct point *point)
{
    return !isnan(point->worse) &&
           (survey->metric == FACETS_ANY_METRIC || survey->metric == point->id.metric);
}

static void count_values(struct survey *survey)
{
    const struct facets *facets = survey->facets;
    const struct verdict *verdict = facets->verdict;
    survey->tallies = arena_alloc(survey->arena, facets->columns + 1, sizeof(struct tally *));
    for (size_t facet = 0; facet <= facets->columns; facet++) {
        const struct strlist *values = &facets->values[facet];
        survey->tallies[facet] = arena_alloc(survey->arena, values->count, sizeof(struct tally));
        for (size_t code = 0; code < values->count; code++)
            survey->tallies[facet][code].value = values->items[code];
    }

    /* Adding up each row first saves looking up its cells for each of its points. */
    const size_t row_count = pairing_rows(verdict->pairing);
    struct {
        uint32_t points;
        uint32_t hits;
    } *rows = heap_alloc(row_count, sizeof *rows);
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++) {
        if (!is_surveyed(survey, point))
            continue;
        const bool hit = point->status == survey->status;
        struct tally *metric = &survey->tallies[facets->columns][point->id.metric];
        metric->points++;
        metric->hits += hit;
        rows[point->id.row].points++;
        rows[point->id.row].hits += hit;
    }
    for (size_t column = 0; column < facets->columns; column++) {
        for (size_t row = 0; row < row_count; row++) {
            struct tally *tally = &survey->tallies[column][column_get(&facets->cells[column], row)];
            tally->points += rows[row].points;
            tally->hits += rows[row].hits;
        }
    }
    free(rows);
}

/* The values that the hits have; none when those are too many to name, or rule nothing out. */
static struct strlist shared_values(struct survey *survey, size_t facet)
{
    struct strlist values = {0};
    bool rules_out = false;
    for (size_t code = 0; code < survey->facets->values[facet].count; code++) {
        const struct tally *tally = &survey->tallies[facet][code];
        if (tally->hits && (!*tally->value || values.count == MOST_SHARED_VALUES))
            return (struct strlist){0};
        if (tally->hits)
            strlist_push(&values, survey->arena, tally->value);
        rules_out = rules_out || (tally->points && !tally->hits);
    }
    return rules_out ? values : (struct strlist){0};
}

/* For each compared point, a bit for each of the candidate facets that rules it out. */
static size_t exclusion_masks(uint64_t *out, const struct survey *survey, const size_t *candidates,
                              size_t candidate_count)
{
    const struct facets *facets = survey->facets;
    const struct verdict *verdict = facets->verdict;
    const size_t rows = pairing_rows(verdict->pairing);
    const size_t metrics = pairing_metrics(verdict->pairing);
    uint64_t *of_row = heap_alloc(rows, sizeof *of_row);
    uint64_t *of_metric = heap_alloc(metrics, sizeof *of_metric);
    for (size_t bit = 0; bit < candidate_count; bit++) {
        const size_t facet = candidates[bit];
        const bool is_metric = facet == facets->columns;
        for (uint32_t i = 0; i < (is_metric ? metrics : rows); i++) {
            const uint32_t code = facets_code(facets, (struct point_id){i, i}, facet);
            (is_metric ? of_metric : of_row)[i] |= (uint64_t)!survey->tallies[facet][code].hits
                                                   << bit;
        }
    }
    size_t count = 0;
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++)
        if (is_surveyed(survey, point))
            out[count++] = of_row[point->id.row] | of_metric[point->id.metric];
    free(of_metric);
    free(of_row);
    return count;
}

/* The candidate that rules out the most points, or MOST_CANDIDATES when none rules out any. */
static size_t best_candidate(const uint64_t *masks, size_t count)
{
    size_t excluded[MOST_CANDIDATES + 1] = {0};
    uint64_t used = 0;
    for (size_t i = 0; i < count; i++)
        used |= masks[i];
    for (; used; used &= used - 1) {
        const int bit = __builtin_ctzll(used);
        size_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += masks[i] >> bit & 1;
        excluded[bit] = sum;
    }
    size_t best = MOST_CANDIDATES;
    for (size_t bit = 0; bit < MOST_CANDIDATES; bit++)
        best = excluded[bit] > excluded[best] ? bit : best;
    return best;
}

/* The most telling first. */
static struct facet_terms common_terms(struct survey *survey)
{
    size_t candidates[MOST_CANDIDATES] = {0};
    size_t candidate_count = 0;
    for (size_t facet = 0; facet <= survey->facets->columns; facet++)
        if (candidate_count < MOST_CANDIDATES && shared_values(survey, facet).count)
            candidates[candidate_count++] = facet;

    uint64_t *masks = heap_alloc(survey->facets->verdict->count, sizeof *masks);
    size_t count = exclusion_masks(masks, survey, candidates, candidate_count);
    struct facet_terms terms = {0};
    for (size_t bit; (bit = best_candidate(masks, count)) < MOST_CANDIDATES;) {
        *ARENA_PUSH(survey->arena, terms.items, terms.count) =
            (struct facet_term){candidates[bit], shared_values(survey, candidates[bit])};
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (!(masks[i] >> bit & 1))
                masks[kept++] = masks[i];
        count = kept;
    }
    free(masks);
    return terms;
}

struct facet_terms facets_common(struct arena *arena, const struct facets *facets,
                                 enum point_status status, size_t metric)
{
    struct survey survey = {.arena = arena, .facets = facets, .status = status, .metric = metric};
    count_values(&survey);
    return common_terms(&survey);
}

static int by_hits(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    if (a->hits != b->hits)
        return a->hits < b->hits ? 1 : -1;
    return strverscmp(a->value, b->value);
}

/* How the hits spread over one facet, among the points that have a value for it. NULL unless it is
 * a common term, or they lean to some values more than chance would have it. */
static json_t *breakdown(struct survey *survey, size_t facet, bool named)
{
    const size_t codes = survey->facets->values[facet].count;
    struct tally *tallies = arena_alloc(survey->arena, codes, sizeof *tallies);
    struct tally all = {0};
    size_t count = 0;
    for (size_t code = 0; code < codes; code++) {
        const struct tally tally = survey->tallies[facet][code];
        if (tally.points && *tally.value) {
            tallies[count++] = tally;
            all.points += tally.points;
            all.hits += tally.hits;
        }
    }
    if (!all.hits || all.hits == all.points || all.points < count * LEAST_POINTS_A_VALUE)
        return NULL;

    /* Pearson's chi-squared, in standard deviations above what chance gives. */
    const double rate = (double)all.hits / (double)all.points;
    const double freedom = (double)count - 1;
    double chi_squared = 0;
    for (size_t i = 0; i < count; i++) {
        const double expected = rate * (double)tallies[i].points;
        chi_squared += pow((double)tallies[i].hits - expected, 2) / (expected * (1 - rate));
    }
    const double lean = count > 1 ? (chi_squared - freedom) / sqrt(2 * freedom) : 0;
    if (count < 2 || (lean < 2 && !named))
        return NULL;

    qsort(tallies, count, sizeof *tallies, by_hits);
    json_t *bars = json_array();
    for (size_t i = 0; i < count && i < MOST_BARS; i++)
        json_array_append_new(bars, json_pack("{so,sI,sI}", "value", html_text(tallies[i].value),
                                              "hits", (json_int_t)tallies[i].hits, "points",
                                              (json_int_t)tallies[i].points));
    return json_pack("{sI,sb,sf,sI,so}", "facet", (json_int_t)facet, "named", named, "lean", lean,
                     "values", (json_int_t)count, "bars", bars);
}

json_t *facets_shares(const struct facets *facets, enum point_status status)
{
    SCOPED(arena) arena = {0};
    struct survey survey = {
        .arena = &arena, .facets = facets, .status = status, .metric = FACETS_ANY_METRIC};
    count_values(&survey);
    const struct facet_terms terms = common_terms(&survey);
    bool *named = arena_alloc(&arena, facets->columns + 1, sizeof *named);
    for (size_t i = 0; i < terms.count; i++)
        named[terms.items[i].facet] = true;
    json_t *breakdowns = json_array();
    for (size_t facet = 0; facet <= facets->columns; facet++) {
        json_t *object = breakdown(&survey, facet, named[facet]);
        if (object)
            json_array_append_new(breakdowns, object);
    }
    return json_pack("{ss,so}", "status", verdict_status_name(status), "breakdowns", breakdowns);
}
