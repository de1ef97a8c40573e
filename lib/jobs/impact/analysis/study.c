#include "jobs/impact/analysis/study.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "results/keys.h"
#include "results/repeats.h"
#include "results/tensix/run_types.h"

enum { MOST_LISTED = 20 };

static size_t place_among(const char *text, const char *const *words, size_t count)
{
    size_t place = 0;
    while (place < count && strcasecmp(text, words[place]) != 0)
        place++;
    return place;
}

static bool is_metadata(const char *name)
{
    static const char *const names[] = {"run",    "run_id",    "run_index",  "run_number",
                                        "repeat", "repeat_id", "repetition", "rep",
                                        "trial",  "timestamp"};
    return place_among(name, names, COUNT_OF(names)) < COUNT_OF(names);
}

static enum role role_of(const char *name)
{
    static const struct {
        const char *part;
        enum role role;
    } signs[] = {
        {"formats.input", ROLE_INPUT},
        {"input_format", ROLE_INPUT},
        {"formats.output", ROLE_OUTPUT},
        {"output_format", ROLE_OUTPUT},
        {"formats.register", ROLE_REGISTER},
        {"formats.sfpu", ROLE_REGISTER},
        {"formats.math", ROLE_REGISTER},
        {"fidelity", ROLE_FIDELITY},
        {"dest_acc", ROLE_DEST_ACC},
        {"unpack_to_dest", ROLE_PATH},
        {"2x_format", ROLE_PATH},
        {"register_format", ROLE_PATH},
        {"direct_indexing", ROLE_PATH},
        {"_dim", ROLE_GEOMETRY},
        {"dimension", ROLE_GEOMETRY},
        {"geometry", ROLE_GEOMETRY},
        {"tile_cnt", ROLE_GEOMETRY},
        {"num_tiles", ROLE_GEOMETRY},
        {"num_blocks", ROLE_GEOMETRY},
        {"num_faces", ROLE_GEOMETRY},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i].part))
            return signs[i].role;
    return ROLE_OTHER;
}

/* "LoFi" of "MathFidelity.LoFi". */
static const char *label_of(const char *text)
{
    if (!*text)
        return "(empty)";
    const char *dot = text;
    while (isalnum((unsigned char)*dot))
        dot++;
    const bool is_member = isupper((unsigned char)*text) && *dot == '.' &&
                           isalpha((unsigned char)dot[1]) && !strchr(dot + 1, '.');
    return is_member ? dot + 1 : text;
}

static double number_of(const char *text)
{
    double number = 0;
    return text_to_number(&number, text) ? number : NAN;
}

/* The plainest choice first, numbers by size, and an empty cell last. */
static int by_level(const void *a, const void *b)
{
    static const char *const plain[] = {"Float16_b", "LoFi", "No", "False", "Off", "None", "None_"};
    const struct factor_level *x = a;
    const struct factor_level *y = b;
    if (!*x->text || !*y->text)
        return !*x->text - !*y->text;
    double first = x->number;
    double second = y->number;
    const bool is_number = !isnan(first);
    if (is_number != !isnan(second))
        return is_number ? -1 : 1;
    if (!is_number) {
        first = (double)place_among(x->label, plain, COUNT_OF(plain));
        second = (double)place_among(y->label, plain, COUNT_OF(plain));
    }
    return first != second ? (first > second) - (first < second) : strverscmp(x->text, y->text);
}

/* Labels must tell levels apart, so "A.x" and "B.x" keep their whole texts. */
static void keep_labels_apart(struct factor *factor)
{
    SCOPED(key_set) seen = {0};
    for (size_t i = 0; i < factor->level_count; i++)
        key_set_add(&seen, key_of_cell("", factor->levels[i].label));
    for (size_t i = 0; seen.count < factor->level_count && i < factor->level_count; i++)
        if (*factor->levels[i].text)
            factor->levels[i].label = factor->levels[i].text;
}

static struct factor read_factor(const struct study *study, size_t column)
{
    const struct table *table = study->table;
    struct factor factor = {.name = table_column_name(table, column),
                            .level_of = arena_alloc(study->arena, study->rows, sizeof(uint32_t))};
    factor.role = column == TABLE_MODULE ? ROLE_MODULE : role_of(factor.name);
    const size_t codes = table_codes(table, column);
    uint32_t *by_code = heap_alloc(codes, sizeof *by_code);
    for (size_t row = 0; row < study->rows; row++)
        by_code[factor.level_of[row] = table_code(table, row, column)]++;
    factor.empty = by_code[0];

    /* The code rides through the sort in the key. */
    for (size_t code = 0; code < codes; code++) {
        const char *text = table_code_text(table, column, code);
        if (by_code[code])
            *ARENA_PUSH(study->arena, factor.levels, factor.level_count) = (struct factor_level){
                text, label_of(text), number_of(text), by_code[code], {.low = code}};
    }
    if (factor.levels)
        qsort(factor.levels, factor.level_count, sizeof *factor.levels, by_level);
    for (uint32_t i = 0; i < factor.level_count; i++) {
        by_code[factor.levels[i].key.low] = i;
        factor.levels[i].key = key_of_cell(factor.name, factor.levels[i].text);
    }
    for (size_t row = 0; row < study->rows; row++)
        factor.level_of[row] = by_code[factor.level_of[row]];
    free(by_code);
    keep_labels_apart(&factor);
    if (factor.level_count > 1)
        factor.rows = groups_gather(factor.level_of, study->rows, factor.level_count);
    return factor;
}

static void read_factors(struct study *study)
{
    const size_t columns = table_columns(study->table);
    struct factor *found = arena_alloc(study->arena, columns, sizeof *found);
    for (size_t column = 0; column < columns; column++)
        if (column != TABLE_MARKER)
            found[column] = read_factor(study, column);

    study->factors = arena_alloc(study->arena, columns, sizeof *study->factors);
    for (enum role role = ROLE_MODULE; role <= ROLE_REGISTER; role++)
        for (size_t column = 0; column < columns; column++)
            if (found[column].level_count > 1 && found[column].role == role)
                study->factors[study->varying++] = found[column];
    study->factor_count = study->varying;
    for (size_t column = TABLE_FIRST_AXIS; column < columns; column++)
        if (found[column].level_count == 1 && !strlist_has(&study->metadata, found[column].name))
            study->factors[study->factor_count++] = found[column];
}

static enum measure_class class_of(const struct metric *metric)
{
    if (heading_in_sweep(metric->name) == SWEEP_SIZE)
        return MEASURE_SIZE;
    if (metric->carried)
        return MEASURE_CARRIED;
    if (text_equal(heading_run_type_of(metric->name), "L1_CONGESTION"))
        return MEASURE_CONGESTION;
    return text_ends_with(metric->name, "_ISOLATE") ? MEASURE_STAGE : MEASURE_COST;
}

static size_t place_in_pipeline(const struct measure *measure)
{
    static const char *const parts[] = {"L1_TO_L1", "UNPACK", "MATH", "SFPU", "PACK"};
    size_t place = 0;
    while (place < COUNT_OF(parts) && !strstr(measure->metric->name, parts[place]))
        place++;
    return measure->kind * (COUNT_OF(parts) + 1) + place;
}

static struct measure read_measure(const struct study *study, size_t index)
{
    struct measure measure = {.metric = table_metric(study->table, index)};
    measure.kind = class_of(measure.metric);
    if (measure.kind != MEASURE_CARRIED)
        measure.values = arena_alloc(study->arena, study->rows, sizeof *measure.values);
    for (size_t row = 0; row < study->rows; row++) {
        const struct value value = table_value(study->table, row, index);
        const bool is_number = value.state == VALUE_NUMBER;
        const bool unusable = is_number && measure_is_compared(&measure) && value.number <= 0;
        measure.missing += !is_number;
        measure.unusable += unusable;
        if (measure.values)
            measure.values[row] = is_number && !unusable ? value.number : NAN;
    }
    return measure;
}

static void read_measures(struct study *study)
{
    study->measure_count = table_metrics(study->table);
    struct measure *measures = arena_alloc(study->arena, study->measure_count, sizeof *measures);
    for (size_t i = 0; i < study->measure_count; i++) {
        const struct measure next = read_measure(study, i);
        size_t at = i;
        for (; at > 0 && place_in_pipeline(&measures[at - 1]) > place_in_pipeline(&next); at--)
            measures[at] = measures[at - 1];
        measures[at] = next;
    }
    study->measures = measures;
    for (size_t i = 0; i < study->measure_count && !study->primary; i++)
        if (measure_is_compared(&measures[i]) &&
            measures[i].missing + measures[i].unusable < study->rows)
            study->primary = &measures[i];
}

static void reduce_repeats(struct study *study)
{
    const size_t rows = table_rows(study->table);
    uint32_t *counts = heap_alloc(rows, sizeof *counts);
    SCOPED(key_set) seen = {0};
    key_set_reserve(&seen, rows);
    study->keys = keys_of_rows(study->table);
    for (size_t row = 0; row < rows; row++) {
        const size_t count = ++counts[key_set_add(&seen, study->keys[row])];
        study->repeated += count == 2;
        study->most_repeats = count > study->most_repeats ? count : study->most_repeats;
    }
    free(counts);
    if (study->repeated) {
        repeats_reduce(&study->table, study->metadata.count > 0, false);
        free(study->keys);
        study->keys = keys_of_rows(study->table);
    }
    study->rows = table_rows(study->table);
}

void study_open(struct study *out, struct arena *arena, struct table *table,
                const struct strlist *parameters)
{
    *out = (struct study){.arena = arena, .table = table};
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++) {
        const char *name = table_column_name(table, column);
        if (!is_metadata(name) || strlist_has(parameters, name))
            continue;
        strlist_push(&out->metadata, arena, arena_strdup(arena, name));
        for (size_t row = 0; row < table_rows(table); row++)
            table_set_cell(table, row, column, "");
    }
    reduce_repeats(out);
    read_factors(out);
    read_measures(out);
    study_find_ties(out);
}

void study_close(struct study *study)
{
    for (size_t i = 0; i < study->varying; i++)
        groups_free(&study->factors[i].rows);
    free(study->keys);
    table_free(study->table);
    *study = (struct study){0};
}

int study_find_factor(struct factor **out, const struct study *study, const char *name,
                      struct error *err)
{
    struct strlist varying = {0};
    for (size_t i = 0; i < study->factor_count; i++) {
        if (text_equal(study->factors[i].name, name)) {
            *out = &study->factors[i];
            return 0;
        }
        if (i < study->varying)
            strlist_push(&varying, study->arena, study->factors[i].name);
    }
    error_fill(err, "no column varies", NULL, "the report has no configuration column '%s'", name);
    if (varying.count)
        error_cause(err, "those that vary are %s", strlist_join(&varying, study->arena, ", "));
    const char *closest = strlist_closest(&varying, name);
    if (closest)
        error_hint(err, "did you mean '%s'?", closest);
    return ERR_INPUT;
}

int study_find_level(uint32_t *out, const struct study *study, const struct factor *factor,
                     const char *text, struct error *err)
{
    struct strlist labels = {0};
    const double wanted = number_of(text);
    for (uint32_t i = 0; i < factor->level_count; i++) {
        const struct factor_level *level = &factor->levels[i];
        if (text_equal(level->text, text) || text_equal(level->label, text) ||
            level->number == wanted) {
            *out = i;
            return 0;
        }
        if (i <= MOST_LISTED)
            strlist_push(&labels, study->arena, i < MOST_LISTED ? level->label : "...");
    }
    error_fill(err, NULL, "name one of them as the baseline", "no row has %s=%s", factor->name,
               text);
    error_cause(err, "its values are %s", strlist_join(&labels, study->arena, ", "));
    return ERR_INPUT;
}

const struct factor *study_role(const struct study *study, enum role role)
{
    for (size_t i = 0; i < study->varying; i++)
        if (study->factors[i].role == role)
            return &study->factors[i];
    return NULL;
}

const struct measure *study_measure(const struct study *study, const char *name)
{
    for (size_t i = 0; i < study->measure_count; i++)
        if (text_equal(study->measures[i].metric->name, name))
            return &study->measures[i];
    return NULL;
}
