/* Google Benchmark's JSON and CSV, as runs. */
#include <strings.h>

#include "base/digest.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/read/formats/gbench_runs.h"
#include "results/read/formats/item.h"

static void add_field(struct gbench_run *run, struct arena *arena, const char *name,
                      struct value value)
{
    *ARENA_PUSH(arena, run->fields, run->field_count) = (struct gbench_field){name, value};
}

static bool says_true(const char *text)
{
    return *text && strcasecmp(text, "false") != 0 && !text_equal(text, "0");
}

/* A file that has been through another tool may have its numbers and flags in quotes. */
static bool json_says_true(const struct item *item, const char *key)
{
    const json_t *field = json_object_get(item->object, key);
    return json_is_true(field) || json_number_value(field) != 0 || says_true(item_text(item, key));
}

static bool json_holds_measurement(const char *key, const json_t *field)
{
    if (json_is_number(field) || json_is_null(field) || text_equal(key, "real_time") ||
        text_equal(key, "cpu_time"))
        return true;
    struct value value;
    const char *rest = NULL;
    return json_is_string(field) &&
           number_read(&value, &rest, json_string_value(field), MARK_POINT) == NUMBER_OK && !*rest;
}

static int take_json_fields(struct gbench_run *run, const struct item *item)
{
    json_t *object = item->object;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *field = json_object_iter_value(at);
        if (!gbench_is_measurement(key) || !json_holds_measurement(key, field))
            continue;
        struct value value;
        const int rc = item_value(&value, item, key);
        if (rc < 0)
            return rc;
        add_field(run, &item->reader->arena, key, value);
    }
    return 0;
}

static void take_json_family(struct gbench_run *run, const struct item *item)
{
    const json_t *family = json_object_get(item->object, "family_index");
    const json_t *instance = json_object_get(item->object, "per_family_instance_index");
    const json_t *repetition = json_object_get(item->object, "repetition_index");
    const double indexes[] = {json_number_value(family), json_number_value(instance)};
    run->family = json_is_number(family) ? digest_of(indexes, sizeof indexes).low : 0;
    run->may_repeat = !json_is_number(repetition) || json_number_value(repetition) > 0;
}

static int take_json_run(struct gbench_run *run, const struct item *item)
{
    const char *type = item_text(item, "run_type");
    *run = (struct gbench_run){.line = item->line,
                               .kind = text_equal(type, "aggregate")   ? GBENCH_AGGREGATE
                                       : text_equal(type, "iteration") ? GBENCH_REPETITION
                                                                       : GBENCH_UNSTATED,
                               .aggregate = item_text(item, "aggregate_name"),
                               .time_unit = item_text(item, "time_unit"),
                               .iterations =
                                   json_number_value(json_object_get(item->object, "iterations"))};
    take_json_family(run, item);
    const int rc = item_name(&run->name, item, "name");
    if (json_says_true(item, "error_occurred"))
        run->error = item_text(item, "error_message");
    /* A skipped benchmark has times of zero, which were not measured. */
    if (rc < 0 || run->error || json_says_true(item, "skipped"))
        return rc;
    return take_json_fields(run, item);
}

static int read_json_runs(const struct item *list)
{
    const size_t count = json_array_size(list->object);
    struct gbench_run *runs = arena_alloc(&list->reader->arena, count, sizeof *runs);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = take_json_run(
            &runs[i], &(struct item){list->reader, json_array_get(list->object, i), list->line});
    return rc < 0 ? rc : gbench_put_runs(list->reader, runs, count);
}

struct csv_runs {
    const struct sheet *sheet;
    struct sheet_style style;
    bool *measured;
    const char **names; /* of the columns' metrics */
    struct gbench_run *runs;
    size_t count;
    size_t headers; /* each starts the runs of another executable */
};

bool gbench_is_header(const struct strlist *cells)
{
    static const char *const columns[] = {"name", "iterations", "real_time", "cpu_time",
                                          "time_unit"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (sheet_column(cells, columns[i]) == TABLE_NONE)
            return false;
    return true;
}

static bool is_built_in(const char *name)
{
    return text_equal(name, "real_time") || text_equal(name, "cpu_time") ||
           text_equal(name, "bytes_per_second") || text_equal(name, "items_per_second");
}

static const char *cell_of(const struct csv_runs *csv, const char *const *cells, const char *name)
{
    const size_t column = sheet_column(&csv->sheet->header, name);
    return column == TABLE_NONE ? "" : arena_strdup(&csv->sheet->reader->arena, cells[column]);
}

static int take_csv_run(void *context, const struct sheet_row *row)
{
    const char *const *cells = row->cells;
    const size_t line = row->line;
    struct csv_runs *csv = context;
    struct reader *reader = csv->sheet->reader;
    if (row->headers != csv->headers) {
        if (gbench_put_runs(reader, csv->runs, csv->count) < 0)
            return ERR_INPUT;
        gbench_start_document(reader, "");
        *csv = (struct csv_runs){csv->sheet, csv->style, csv->measured, csv->names,
                                 .headers = row->headers};
    }
    struct gbench_run *run = ARENA_PUSH(&reader->arena, csv->runs, csv->count);
    *run = (struct gbench_run){.line = line,
                               .name = cell_of(csv, cells, "name"),
                               .aggregate = "",
                               .time_unit = cell_of(csv, cells, "time_unit")};
    if (!*run->name)
        return reader_fail(reader, line, "complete or remove the line",
                           "the benchmark has no name");
    if (says_true(cell_of(csv, cells, "error_occurred")))
        run->error = cell_of(csv, cells, "error_message");

    struct value value;
    int rc =
        reader_number(&value, NULL, reader, line, "iterations", cell_of(csv, cells, "iterations"),
                      csv->style.marks == MARK_EITHER ? MARK_POINT : csv->style.marks);
    run->iterations = value.number;
    for (size_t column = 0; rc == 0 && column < csv->sheet->header.count; column++) {
        const char *name = csv->names[column];
        const char *rest = NULL;
        /* A column of remarks is not a counter. */
        if (!csv->measured[column] ||
            (!is_built_in(name) &&
             number_read(&value, &rest, cells[column], MARK_POINT) == NUMBER_NONE))
            continue;
        rc = reader_number(&value, NULL, reader, line, name, cells[column], csv->style.marks);
        add_field(run, &reader->arena, name, value);
    }
    return rc;
}

int gbench_read_csv(struct sheet *sheet)
{
    /* The library ends the row of a failed benchmark before the counters. */
    const size_t message = sheet_column(&sheet->header, "error_message");
    sheet->early_end = message == TABLE_NONE ? 0 : message + 1;

    struct arena *arena = &sheet->reader->arena;
    struct csv_runs csv = {.sheet = sheet,
                           .measured =
                               arena_alloc(arena, sheet->header.count, sizeof *csv.measured),
                           .names = arena_alloc(arena, sheet->header.count, sizeof *csv.names)};
    for (size_t column = 0; column < sheet->header.count; column++) {
        const char *name = sheet->header.items[column];
        const char *folded = utf8_fold(arena, name);
        csv.measured[column] = gbench_is_measurement(name);
        csv.names[column] = is_built_in(folded) ? folded : name;
    }
    int rc = sheet_find_style(&csv.style, sheet, csv.measured);
    if (rc == 0)
        rc = sheet_each_row(sheet, take_csv_run, &csv);
    return rc < 0 ? rc : gbench_put_runs(sheet->reader, csv.runs, csv.count);
}

static int read_document(const struct item *document)
{
    const struct item list = item_field(document, "benchmarks");
    /* pytest-benchmark's list has the same name. */
    if (!json_is_array(list.object) || json_object_get(document->object, "machine_info") ||
        item_first_has(&list, "stats"))
        return ERR_NOT_FOUND;
    const struct item context = item_field(document, "context");
    if (!context.object && !item_first_has(&list, "real_time"))
        return ERR_NOT_FOUND;
    table_add_machine(document->reader->table, item_text(&context, "host_name"));
    const double processors = json_number_value(json_object_get(context.object, "num_cpus"));
    if (processors > 0)
        table_add_machine(document->reader->table,
                          arena_printf(&document->reader->arena, "%g CPUs", processors));
    gbench_start_document(document->reader, item_text(&context, "executable"));
    return read_json_runs(&list);
}

/* Its CSV is read by way of reader_csv, which finds the header. */
const struct format format_gbench = {
    .name = GBENCH_NAME,
    .text_signs = {" Iterations"},
    .read_text = gbench_read_console,
    .read_json = read_document,
    .json_keys = {"\"benchmarks\"", "\"context\"", "\"real_time\""},
};
