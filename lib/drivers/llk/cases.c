/* Which pytest case gave which row of a report, from the records of plugin.py. */
#include <jansson.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "drivers/llk/parts.h"
#include "results/keys.h"
#include "results/spelling.h"
#include "results/tensix/per_tile.h"

/* A row that more cases gave is left unmarked. */
enum { MOST_CASES_A_ROW = 16 };

/* The cases that gave the rows of one key. */
struct givers {
    json_t **cases;
    size_t count;
};

struct matching {
    struct arena arena;
    const json_t *cases;
    struct strlist columns; /* the table's that the records have too */
    struct key_set keys;
    uint32_t *key_of_row;
    struct givers *givers; /* by key */
    size_t matched;        /* recorded rows that the table has */
};

static void matching_free(struct matching *matching)
{
    key_set_free(&matching->keys);
    arena_free(&matching->arena);
}

/* The harness reads its workers' files with pandas, which empties some cells. */
static void add_cell(struct digest *key, const char *text)
{
    static const char *const blanks[] = {"None", "nan", "NaN", "NA", "N/A", "null"};
    char room[SPELLING_ROOM];
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        text = text_equal(text, blanks[i]) ? NULL : text;
    digest_add_text(key, text ? spelling_of(room, text) : "");
}

static void choose_columns(struct matching *matching, const struct table *table)
{
    struct dictionary recorded = {0};
    for (size_t i = 0; i < json_array_size(matching->cases); i++) {
        json_t *row =
            json_array_get(json_object_get(json_array_get(matching->cases, i), "rows"), 0);
        for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
            dictionary_add(&recorded, &matching->arena, json_object_iter_key(at));
    }
    for (size_t column = TABLE_MARKER; column < table_columns(table); column++)
        if (dictionary_has(&recorded, table_column_name(table, column)))
            strlist_push(&matching->columns, &matching->arena, table_column_name(table, column));
}

static void key_table(struct matching *matching, const struct table *table)
{
    const size_t rows = table_rows(table);
    struct digest *keys = arena_alloc(&matching->arena, rows, sizeof *keys);
    for (size_t i = 0; i < matching->columns.count; i++) {
        const size_t column = table_find_column(table, matching->columns.items[i]);
        for (size_t row = 0; row < rows; row++)
            add_cell(&keys[row], table_cell(table, row, column));
    }
    matching->key_of_row = arena_alloc(&matching->arena, rows, sizeof *matching->key_of_row);
    key_set_add_all(matching->key_of_row, &matching->keys, keys, rows);
    matching->givers = arena_alloc(&matching->arena, rows, sizeof *matching->givers);
}

/* Returns how many of the case's rows the table lacks. */
static size_t match_case(struct matching *matching, json_t *record)
{
    const json_t *rows = json_object_get(record, "rows");
    size_t lacking = 0;
    for (size_t row = 0; row < json_array_size(rows); row++) {
        struct digest key = {0};
        for (size_t i = 0; i < matching->columns.count; i++)
            add_cell(&key, json_string_value(json_object_get(json_array_get(rows, row),
                                                             matching->columns.items[i])));
        const uint32_t found = key_set_find(&matching->keys, key, 0);
        if (found == KEY_NONE) {
            lacking++;
            continue;
        }
        struct givers *givers = &matching->givers[found];
        matching->matched++;
        if (!givers->count || givers->cases[givers->count - 1] != record)
            *ARENA_PUSH(&matching->arena, givers->cases, givers->count) = record;
    }
    return lacking;
}

static size_t count_variants(const struct table *table)
{
    SCOPED(arena) arena = {0};
    SCOPED(key_set) variants = {0};
    struct digest *keys = arena_alloc(&arena, table_rows(table), sizeof *keys);
    for (size_t column = 0; column < table_columns(table); column++)
        if (column != TABLE_MARKER)
            keys_add_column(keys, table, column, table_column_name(table, column), NULL);
    for (size_t row = 0; row < table_rows(table); row++)
        key_set_add(&variants, keys[row]);
    return variants.count;
}

static struct case_counts match_cases(struct matching *matching, const struct table *table,
                                      size_t selected)
{
    struct case_counts census = {.selected = selected};
    size_t passed = 0;
    for (size_t i = 0; i < json_array_size(matching->cases); i++) {
        json_t *record = json_array_get(matching->cases, i);
        const bool has_rows = json_array_size(json_object_get(record, "rows"));
        const bool is_whole = match_case(matching, record) == 0;
        const char *outcome = json_string_value(json_object_get(record, "outcome"));
        if (text_equal(outcome, "skipped") && !has_rows) {
            census.skipped++;
            continue;
        }
        passed++;
        census.silent += !has_rows;
        census.reported += has_rows && is_whole;
    }
    for (size_t key = 0; key < matching->keys.count; key++)
        census.shared += matching->givers[key].count > 1;
    /* A harness that makes its rows in some other way can only be counted. */
    if (!matching->matched) {
        const size_t variants = count_variants(table);
        census.reported = variants < passed ? variants : passed;
        census.silent = passed - census.reported;
    }
    return census;
}

static void add_number(struct table *table, size_t row, const struct metric *metric,
                       const json_t *number)
{
    const size_t index = table_add_metric(table, metric);
    const struct value before = table_value(table, row, index);
    const double sum = json_number_value(number) + (before.state ? before.number : 0);
    table_set_value(table, row, index, (struct value){VALUE_NUMBER, sum});
}

static void mark_row(struct table *table, size_t row, const struct givers *givers)
{
    SCOPED(arena) arena = {0};
    const bool is_loop = text_equal(table_cell(table, row, TABLE_MARKER), TILE_LOOP);
    for (size_t i = 0; givers->count <= MOST_CASES_A_ROW && i < givers->count; i++) {
        const char *name = arena_printf(&arena, METRIC_CASE "%zu", i + 1);
        add_number(table, row, &(struct metric){name, "", .carried = true},
                   json_object_get(givers->cases[i], "id"));
        json_t *code = is_loop ? json_object_get(givers->cases[i], "code") : NULL;
        for (void *at = json_object_iter(code); at; at = json_object_iter_next(code, at)) {
            name = arena_printf(&arena, METRIC_CODE "%s", json_object_iter_key(at));
            add_number(table, row, &(struct metric){.name = name, .unit = ""},
                       json_object_iter_value(at));
        }
    }
}

void llk_cases_apply(struct table *table, const struct driver_side *side)
{
    json_t *records = json_load_file(llk_pytest_session_file(side, "cases.json"), 0, NULL);
    if (!records)
        return;
    SCOPED(matching) matching = {.cases = json_object_get(records, "cases")};
    choose_columns(&matching, table);
    key_table(&matching, table);
    const struct case_counts census = match_cases(
        &matching, table, (size_t)json_integer_value(json_object_get(records, "selected")));
    if (side->census)
        *side->census = census;
    for (size_t row = 0; !side->census && row < table_rows(table); row++)
        mark_row(table, row, &matching.givers[matching.key_of_row[row]]);
    json_decref(records);
}
