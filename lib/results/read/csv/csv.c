/* Sweep reports, and any other CSV whose metrics the user names. */
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/heading.h"
#include "results/read/csv/layout.h"
#include "results/read/csv/published.h"
#include "results/read/formats/gbench_runs.h"
#include "results/read/formats/jq/program.h"

/* Where one field's cells go. */
struct target {
    size_t index; /* of the table's column, or of a sweep's metric */
    struct unit unit;
};

struct loader {
    struct reader *reader;
    const struct sheet *sheet;
    struct layout layout;
    struct published published;
    struct sheet_style style;
    struct target *targets;
    size_t marker;  /* the column of that name, or TABLE_NONE */
    bool after_sum; /* the row before is not in the table */
};

static void load_cell(const struct loader *loader, size_t row, size_t column, const char *text)
{
    char respelled[NUMBER_ROOM];
    const struct sheet_style style = loader->style;
    /* Unless the file is known to group its digits, "64,128" is a pair and "1.500" a fraction. */
    if (column >= TABLE_FIRST_AXIS &&
        (style.grouped || (style.marks == MARK_COMMA && !strchr(text, '.'))) &&
        number_respell(respelled, text, style.marks == MARK_COMMA ? MARK_COMMA : MARK_POINT))
        text = respelled;
    struct reader *reader = loader->reader;
    table_set_cell(reader->table, row, column, text);
    if (loader->layout.is_sweep || column < TABLE_FIRST_AXIS || !strchr(text, '.'))
        return;
    if (!reader->origins.count || origins_last(&reader->origins)->row != row) {
        origins_add(&reader->origins, &reader->arena, row);
        origins_last(&reader->origins)->family = ORIGIN_REPEATS;
    }
    origins_note_spelling(&reader->origins, &reader->arena,
                          table_column_name(reader->table, column), text);
}

static int read_value(struct value *out, const char **unit, const struct loader *loader,
                      size_t column, const char *text, size_t line)
{
    if (loader->layout.fields[column].role == FIELD_COMPARED)
        return reader_number(out, unit, loader->reader, line, loader->sheet->header.items[column],
                             text, loader->style.marks);
    const char *rest = NULL;
    if (number_read(out, &rest, text, loader->style.marks) != NUMBER_OK || *rest)
        *out = (struct value){.state = VALUE_INVALID};
    return 0;
}

static int load_sweep_value(const struct loader *loader, size_t row, size_t column,
                            const char *text, size_t line)
{
    const struct target *target = &loader->targets[column];
    struct value value = {.state = VALUE_NUMBER};
    if (target->unit.scale == 1 && number_read_simple(&value.number, text, loader->style.marks)) {
        table_set_value(loader->reader->table, row, target->index, value);
        return 0;
    }
    const int rc = read_value(&value, NULL, loader, column, text, line);
    if (rc == 0)
        table_set_value(loader->reader->table, row, target->index,
                        reader_convert(value, target->unit));
    return rc;
}

static int load_plain_value(const struct loader *loader, size_t row, size_t column,
                            const char *const *cells, size_t line)
{
    struct reader *reader = loader->reader;
    const struct field *field = &loader->layout.fields[column];
    const char *in_cell = "";
    struct value value;
    const bool is_none = field->counts_allocated && text_equal(cells[column], "-");
    int rc = read_value(&value, &in_cell, loader, column, is_none ? "0 B" : cells[column], line);
    if (rc < 0 || (field->role == FIELD_CARRIED && value.state != VALUE_NUMBER))
        return rc;
    const struct unit unit = layout_unit(&loader->layout, column, cells, in_cell);
    /* "0x1F" and "1m30s" are not a number and a unit. */
    if (!unit.known && strpbrk(in_cell, "0123456789"))
        return reader_number(&value, NULL, reader, line, field->name, cells[column], MARK_POINT);

    /* A metric has one unit, so a column of several kinds makes several; time keeps the name. */
    SCOPED(arena) scratch = {0};
    const char *name =
        field->mixed && !text_equal(unit.base, "ns")
            ? arena_printf(&scratch, "%s (%s)", field->name, *unit.base ? unit.base : "no unit")
            : field->name;
    rc = reader_put(reader, row, name, unit,
                    field->role == FIELD_COMPARED ? READER_COMPARED : READER_CARRIED, value);
    return rc;
}

/* What a spreadsheet's user adds below the data: it says "Total", and has no marker. */
static bool is_sum(const struct loader *loader, const char *const *cells)
{
    if (loader->marker == TABLE_NONE || *cells[loader->marker])
        return false;
    for (size_t column = 0; column < loader->sheet->header.count; column++)
        if (heading_is(cells[column], "total") || heading_is(cells[column], "grand total"))
            return true;
    return false;
}

static int load_row(void *context, const struct sheet_row *from)
{
    struct loader *loader = context;
    struct table *table = loader->reader->table;
    const char *const *cells = from->cells;
    const size_t line = from->line;
    const size_t same = loader->after_sum || !loader->layout.is_sweep ? 0 : from->same;
    loader->after_sum = loader->layout.is_sweep && is_sum(loader, cells);
    if (loader->after_sum) {
        table_add_note(table, "%s: line %zu is left out as a row of totals", table_source(table),
                       line);
        return 0;
    }
    const size_t row = table_add_row(table, line);
    int rc = published_take_row(&loader->published, from);
    for (size_t column = 0; rc == 0 && column < loader->sheet->header.count; column++) {
        const enum field_role role = loader->layout.fields[column].role;
        if (role == FIELD_SKIPPED || !*cells[column])
            continue;
        if (role == FIELD_NAMELESS)
            rc = reader_fail(loader->reader, line, "name the column in the header, or remove it",
                             "column %zu holds '%.*s', but has no name", column + 1,
                             UTF8_CUT(cells[column], 80));
        else if (role == FIELD_CELL && column < same)
            table_repeat_cell(table, row, loader->targets[column].index);
        else if (role == FIELD_CELL)
            load_cell(loader, row, loader->targets[column].index, cells[column]);
        else if (loader->layout.is_sweep)
            rc = load_sweep_value(loader, row, column, cells[column], line);
        else
            rc = load_plain_value(loader, row, column, cells, line);
    }
    return rc;
}

static void aim_fields(struct loader *loader)
{
    struct reader *reader = loader->reader;
    const size_t count = loader->sheet->header.count;
    loader->targets = arena_alloc(&reader->arena, count, sizeof *loader->targets);
    for (size_t column = 0; column < count; column++) {
        struct field *field = &loader->layout.fields[column];
        struct target *target = &loader->targets[column];
        target->unit = unit_lookup(field->unit);
        if (field->role == FIELD_CELL)
            target->index = table_add_column(reader->table, field->name);
        else if (field->role > FIELD_CELL && loader->layout.is_sweep)
            target->index = table_add_metric(
                reader->table, &(struct metric){.name = field->name,
                                                .unit = target->unit.base,
                                                .higher_is_better = field->higher_is_better,
                                                .carried = field->role == FIELD_CARRIED});
        if (field->role == FIELD_CARRIED && reader->options->skip_carried &&
            !text_equal(field->name, METRIC_ITERATIONS_CHECKSUM) &&
            !text_equal(field->name, METRIC_BENCHMARKS_SHARE))
            field->role = FIELD_SKIPPED;
    }
}

/* The harness that writes a CSV with this header, or NULL. */
static const struct format *writer_of(const struct strlist *header)
{
    for (const struct format *const *format = formats; *format; format++) {
        const char *const *column = (*format)->csv_columns;
        while (*column && strlist_has(header, *column))
            column++;
        if (!*column && column > (*format)->csv_columns)
            return *format;
    }
    return NULL;
}

static bool is_header(struct reader *reader, const struct strlist *cells)
{
    /* A Markdown table, as nanobench prints, is no CSV. */
    if (cells->count > 1 && !*cells->items[0] && strlist_has(cells, "err%"))
        return false;
    return gbench_is_header(cells) || layout_is_header(reader, cells) || writer_of(cells);
}

static bool is_known_header(struct reader *reader, const struct strlist *cells)
{
    return gbench_is_header(cells) || writer_of(cells) ||
           (!reader->choices.compared && layout_is_header(reader, cells));
}

void reader_note_csv(struct reader *reader)
{
    struct error ignored;
    struct reader rest = {
        .text = reader->rest, .choices = reader->choices, .table = reader->table, .err = &ignored};
    struct sheet sheet;
    if (sheet_find(&sheet, &rest, is_known_header) == 0)
        table_add_note(reader->table, "%s: the CSV from line %zu on is not read beside JSON",
                       table_source(reader->table), sheet.header_line);
    arena_free(&rest.arena);
}

static const char *text_above(const struct sheet *sheet)
{
    struct reader *reader = sheet->reader;
    struct lines line = {.next = reader->text};
    while (line.number + 1 < sheet->header_line)
        lines_advance(&line);
    return arena_strndup(&reader->arena, reader->text, (size_t)(line.next - reader->text));
}

int reader_csv(struct reader *reader)
{
    struct sheet sheet;
    int rc = sheet_find(&sheet, reader, is_header);
    if (rc < 0)
        return rc;
    reader->rest = text_above(&sheet);
    if (gbench_is_header(&sheet.header)) {
        origins_next_harness(&reader->origins, &reader->arena, GBENCH_NAME);
        return reader->blocks ? ERR_NOT_FOUND : gbench_read_csv(&sheet);
    }
    /* To name one of its columns as a metric is to ask for a plain CSV. */
    if (!layout_is_header(reader, &sheet.header))
        return reader->blocks ? ERR_NOT_FOUND
                              : program_read_sheet(&sheet, writer_of(&sheet.header));
    struct loader loader = {
        .reader = reader, .sheet = &sheet, .marker = sheet_column(&sheet.header, "marker")};
    rc = layout_plan(&loader.layout, &sheet);
    if (rc < 0)
        return rc;
    loader.published = published_plan(&loader.layout, &sheet);
    /* Any other takes more than one pass over its rows. */
    if (reader->blocks && (!loader.layout.is_sweep || sheet.delimiter != ','))
        return ERR_NOT_FOUND;

    bool *measured = arena_alloc(&reader->arena, sheet.header.count, sizeof *measured);
    for (size_t column = 0; column < sheet.header.count; column++)
        measured[column] = loader.layout.fields[column].role > FIELD_CELL;
    rc = sheet_find_style(&loader.style, &sheet, measured);
    if (rc == 0 && !loader.layout.is_sweep)
        rc = survey_columns(&loader.layout, &sheet, loader.style.marks);
    if (rc < 0)
        return rc;
    aim_fields(&loader);
    return sheet_each_row(&sheet, load_row, &loader);
}
