#include "results/table.h"

#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "results/labels.h"
#include "results/spelling.h"

enum { FIRST_CAPACITY = 16 };

/* A value takes eight bytes: a finite number, or one of these, which no finite number can be. */
#define STORED_ABSENT ((double)NAN)
#define STORED_INVALID (-(double)INFINITY)
#define STORED_FAILED ((double)INFINITY)

struct series {
    struct metric *metric;
    double *values;
    size_t length; /* later rows are absent */
    size_t capacity;
    struct dispersion *spreads; /* later rows have none */
    size_t spread_count;
};

struct table {
    struct arena arena;
    const char *source;
    bool normalised;
    struct dictionary notes;
    struct dictionary guesses;
    struct dictionary labels;
    struct dictionary machine;
    struct dictionary column_names;
    struct column *columns;
    size_t column_count;
    struct dictionary metric_names;
    struct series *series;
    size_t metric_count;
    uint32_t *lines;
    size_t rows;
    size_t row_capacity;
};

struct table *table_new(const char *source)
{
    struct table *table = heap_alloc(1, sizeof *table);
    table->source = utf8_repair(&table->arena, source);
    table_add_column(table, "test_module");
    table_add_column(table, "marker");
    return table;
}

struct table *table_new_like(const struct table *model)
{
    struct table *table = table_new(model->source);
    table->normalised = model->normalised;
    for (size_t i = 0; i < model->column_count; i++)
        table_add_column(table, table_column_name(model, i));
    for (size_t i = 0; i < model->metric_count; i++)
        table_add_metric(table, model->series[i].metric);
    for (size_t i = 0; i < model->notes.texts.count; i++)
        table_add_note(table, "%s", model->notes.texts.items[i]);
    for (size_t i = 0; i < model->guesses.texts.count; i++)
        table_add_guess(table, model->guesses.texts.items[i]);
    table_copy_labels(table, model);
    for (size_t i = 0; i < model->machine.texts.count; i++)
        table_add_machine(table, model->machine.texts.items[i]);
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        column_free(&table->columns[i]);
    for (size_t i = 0; i < table->metric_count; i++) {
        free(table->series[i].values);
        free(table->series[i].spreads);
    }
    free(table->lines);
    arena_free(&table->arena);
    free(table);
}

static const char *valid_name(struct table *table, const char *name)
{
    return utf8_is_valid(name) ? name : utf8_repair(&table->arena, name);
}

size_t table_add_column(struct table *table, const char *name)
{
    name = valid_name(table, name);
    const size_t found = table_find_column(table, name);
    if (found != TABLE_NONE)
        return found;
    *ARENA_PUSH(&table->arena, table->columns, table->column_count) = (struct column){0};
    return dictionary_add(&table->column_names, &table->arena, arena_strdup(&table->arena, name));
}

size_t table_add_metric(struct table *table, const struct metric *metric)
{
    const char *name = valid_name(table, metric->name);
    const size_t found = table_find_metric(table, name);
    if (found != TABLE_NONE)
        return found;
    struct metric *copy = arena_alloc(&table->arena, 1, sizeof *copy);
    *copy = *metric;
    copy->name = arena_strdup(&table->arena, name);
    copy->unit = utf8_repair(&table->arena, metric->unit ? metric->unit : "");
    *ARENA_PUSH(&table->arena, table->series, table->metric_count) =
        (struct series){.metric = copy};
    return dictionary_add(&table->metric_names, &table->arena, copy->name);
}

size_t table_add_row(struct table *table, size_t line)
{
    if (table->rows == table->row_capacity) {
        table->row_capacity = table->rows * 2 + FIRST_CAPACITY;
        table->lines = heap_resize(table->lines, table->row_capacity, sizeof *table->lines);
    }
    table->lines[table->rows] = (uint32_t)line;
    return table->rows++;
}

void table_set_spread(struct table *table, size_t row, size_t metric, struct dispersion spread)
{
    struct series *series = &table->series[metric];
    if (row >= series->spread_count) {
        series->spreads = heap_resize(series->spreads, 2 * row + 1, sizeof *series->spreads);
        while (series->spread_count <= 2 * row)
            series->spreads[series->spread_count++] = (struct dispersion){0};
    }
    series->spreads[row] = spread;
}

struct dispersion table_spread(const struct table *table, size_t row, size_t metric)
{
    const struct series *series = &table->series[metric];
    return row < series->spread_count ? series->spreads[row] : (struct dispersion){0};
}

bool table_has_spreads(const struct table *table)
{
    for (size_t i = 0; i < table->metric_count; i++)
        if (table->series[i].spread_count)
            return true;
    return false;
}

size_t table_add_row_like(struct table *table, const struct table *model, size_t row)
{
    const size_t added = table_add_row(table, model->lines[row]);
    for (size_t column = 0; column < model->column_count; column++)
        table_keep_cell(table, added, column, table_cell(model, row, column));
    return added;
}

static uint32_t add_text(struct table *table, size_t column, const char *text, bool respell)
{
    struct column *cells = &table->columns[column];
    char room[SPELLING_ROOM];
    SCOPED(arena) scratch = {0};
    const char *spelled = respell ? spelling_of(room, text) : text;
    if (!utf8_is_valid(spelled))
        spelled = utf8_repair(&scratch, spelled);
    uint32_t code = spelled == text ? 0 : column_find(cells, spelled);
    if (!code)
        code = column_add(cells, &table->arena, arena_strdup(&table->arena, spelled));
    return code;
}

static inline void set_cell(struct table *table, size_t row, size_t column, const char *text,
                            bool respell)
{
    struct column *cells = &table->columns[column];
    if (column_had_last(cells, text)) {
        column_set_as_last(cells, row);
        return;
    }
    const uint32_t code = *text ? column_find(cells, text) : 0;
    column_set(cells, row, code || !*text ? code : add_text(table, column, text, respell));
}

void table_set_cell(struct table *table, size_t row, size_t column, const char *text)
{
    set_cell(table, row, column, text, column >= TABLE_FIRST_AXIS);
}

void table_keep_cell(struct table *table, size_t row, size_t column, const char *text)
{
    set_cell(table, row, column, text, false);
}

void table_repeat_cell(struct table *table, size_t row, size_t column)
{
    column_set_as_last(&table->columns[column], row);
}

static double stored_form(struct value value)
{
    if (value.state == VALUE_NUMBER && isfinite(value.number))
        return value.number;
    if (value.state == VALUE_ABSENT)
        return STORED_ABSENT;
    return value.state == VALUE_FAILED ? STORED_FAILED : STORED_INVALID;
}

void table_set_value(struct table *table, size_t row, size_t metric, struct value value)
{
    struct series *series = &table->series[metric];
    if (value.state == VALUE_ABSENT && row >= series->length)
        return;
    if (row >= series->capacity) {
        series->capacity = row * 2 + FIRST_CAPACITY;
        series->values = heap_resize(series->values, series->capacity, sizeof *series->values);
    }
    while (series->length <= row)
        series->values[series->length++] = STORED_ABSENT;
    series->values[row] = stored_form(value);
}

void table_set_role(struct table *table, size_t metric, bool carried, bool higher_is_better)
{
    table->series[metric].metric->carried = carried;
    table->series[metric].metric->higher_is_better = higher_is_better;
}

void table_set_normalised(struct table *table, bool normalised)
{
    table->normalised = normalised;
}

void table_add_note(struct table *table, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    const char *note = arena_vprintf(&table->arena, fmt, args);
    va_end(args);
    dictionary_add(&table->notes, &table->arena, valid_name(table, note));
}

void table_add_guess(struct table *table, const char *name)
{
    dictionary_add(&table->guesses, &table->arena, utf8_repair(&table->arena, name));
}

const struct strlist *table_guesses(const struct table *table)
{
    return &table->guesses.texts;
}

void table_add_label(struct table *table, const char *column)
{
    dictionary_add(&table->labels, &table->arena, utf8_repair(&table->arena, column));
}

void table_copy_labels(struct table *table, const struct table *from)
{
    for (size_t i = 0; i < from->labels.texts.count; i++)
        table_add_label(table, from->labels.texts.items[i]);
}

const struct strlist *table_labels(const struct table *table)
{
    return &table->labels.texts;
}

void table_add_machine(struct table *table, const char *fact)
{
    if (*fact)
        dictionary_add(&table->machine, &table->arena, utf8_repair(&table->arena, fact));
}

const struct strlist *table_machine(const struct table *table)
{
    return &table->machine.texts;
}

const char *table_source(const struct table *table)
{
    return table->source;
}

bool table_is_normalised(const struct table *table)
{
    return table->normalised;
}

const struct strlist *table_notes(const struct table *table)
{
    return &table->notes.texts;
}

size_t table_rows(const struct table *table)
{
    return table->rows;
}

size_t table_columns(const struct table *table)
{
    return table->column_count;
}

size_t table_metrics(const struct table *table)
{
    return table->metric_count;
}

const char *table_column_name(const struct table *table, size_t column)
{
    return table->column_names.texts.items[column];
}

const struct metric *table_metric(const struct table *table, size_t metric)
{
    return table->series[metric].metric;
}

size_t table_find_column(const struct table *table, const char *name)
{
    return dictionary_find(&table->column_names, name);
}

size_t table_find_metric(const struct table *table, const char *name)
{
    return dictionary_find(&table->metric_names, name);
}

size_t table_line(const struct table *table, size_t row)
{
    return table->lines[row];
}

const struct column *table_column(const struct table *table, size_t column)
{
    return &table->columns[column];
}

size_t table_codes(const struct table *table, size_t column)
{
    return column_codes(&table->columns[column]);
}

const char *table_code_text(const struct table *table, size_t column, size_t code)
{
    return column_text(&table->columns[column], code);
}

uint32_t table_code(const struct table *table, size_t row, size_t column)
{
    return column_get(&table->columns[column], row);
}

const char *table_cell(const struct table *table, size_t row, size_t column)
{
    return table_code_text(table, column, table_code(table, row, column));
}

struct value table_value(const struct table *table, size_t row, size_t metric)
{
    const struct series *series = &table->series[metric];
    const double stored = row < series->length ? series->values[row] : STORED_ABSENT;
    if (isfinite(stored))
        return (struct value){.state = VALUE_NUMBER, .number = stored};
    if (isnan(stored))
        return (struct value){.state = VALUE_ABSENT};
    return (struct value){.state = stored > 0 ? VALUE_FAILED : VALUE_INVALID};
}

bool table_row_failed(const struct table *table, size_t row)
{
    for (size_t metric = 0; metric < table->metric_count; metric++)
        if (table_value(table, row, metric).state == VALUE_FAILED)
            return true;
    return false;
}

size_t table_points(const struct table *table)
{
    size_t points = 0;
    for (size_t i = 0; i < table->metric_count; i++) {
        const struct series *series = &table->series[i];
        for (size_t row = 0; !series->metric->carried && row < series->length; row++)
            points += isnan(series->values[row]) ? 0 : 1;
    }
    return points;
}
