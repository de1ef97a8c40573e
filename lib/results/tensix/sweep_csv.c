#include "results/tensix/sweep_csv.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "results/points.h"
#include "results/tensix/run_types.h"

#define COMPARED "mean("
#define CARRIED "carried("
#define HIGHER ":higher"

/* One column of the file. */
struct slot {
    size_t index; /* of the table's column or metric */
    const char *heading;
    int section;
    size_t *ranks; /* of a cell column: the place of each code among its sorted texts */
};

struct writer {
    const struct table *table;
    struct arena arena;
    struct slot *slots;
    size_t count;
};

enum { SECTION_MODULE, SECTION_AXES, SECTION_MARKER, SECTION_COMPARED, SECTION_CARRIED };

const char *sweep_csv_heading(struct arena *arena, const struct metric *metric)
{
    const char *name = metric->name;
    const enum sweep_column kind = heading_in_sweep(name);
    const bool cycles = text_equal(metric->unit, "cycles") && !metric->higher_is_better;
    if (cycles && kind != SWEEP_SPREAD && !strstr(name, " [") &&
        (!metric->carried || heading_run_type_of(name)))
        return arena_printf(arena, COMPARED "%s)", name);
    if (metric->carried && kind != SWEEP_OTHER && kind != SWEEP_MEAN)
        return name;
    return arena_printf(arena, "%s%s [%s]%s)", metric->carried ? CARRIED : COMPARED, name,
                        metric->unit, metric->higher_is_better ? HIGHER : "");
}

bool sweep_csv_read_heading(struct metric *out, struct arena *arena, const char *heading)
{
    const bool carried = text_starts_with(heading, CARRIED);
    const bool higher = text_ends_with(heading, "]" HIGHER ")");
    if (!(carried || text_starts_with(heading, COMPARED)) ||
        !(higher || text_ends_with(heading, "])")))
        return false;
    char *name = arena_strdup(arena, strchr(heading, '(') + 1);
    *strrchr(name, ']') = '\0';
    char *open = strrchr(name, '[');
    if (!open || open < name + 2 || open[-1] != ' ')
        return false;
    open[-1] = '\0';
    *out = (struct metric){
        .name = name, .unit = open + 1, .higher_is_better = higher, .carried = carried};
    return true;
}

/* Numbers come by size, and before any other text. */
static int by_cell_text(const void *a, const void *b, void *context)
{
    const char *const *texts = context;
    const char *first = texts[*(const size_t *)a];
    const char *second = texts[*(const size_t *)b];
    double x = 0;
    double y = 0;
    const bool first_is_number = text_to_number(&x, first);
    if (first_is_number != text_to_number(&y, second))
        return first_is_number ? -1 : 1;
    return first_is_number && x != y ? (x > y) - (x < y) : strverscmp(first, second);
}

static size_t *rank_codes(struct writer *writer, size_t column)
{
    const size_t count = table_codes(writer->table, column);
    const char **texts = arena_alloc(&writer->arena, count, sizeof *texts);
    size_t *order = arena_alloc(&writer->arena, count, sizeof *order);
    size_t *ranks = arena_alloc(&writer->arena, count, sizeof *ranks);
    for (size_t code = 0; code < count; code++) {
        texts[code] = table_code_text(writer->table, column, code);
        order[code] = code;
    }
    qsort_r(order, count, sizeof *order, by_cell_text, texts);
    for (size_t place = 0; place < count; place++)
        ranks[order[place]] = place;
    return ranks;
}

static int by_section_and_heading(const void *a, const void *b)
{
    const struct slot *x = a;
    const struct slot *y = b;
    return x->section != y->section ? x->section - y->section : strcmp(x->heading, y->heading);
}

static void plan_slots(struct writer *writer)
{
    const struct table *table = writer->table;
    for (size_t column = 0; column < table_columns(table); column++) {
        if (column == TABLE_MODULE && table_codes(table, column) == 1)
            continue;
        *ARENA_PUSH(&writer->arena, writer->slots, writer->count) =
            (struct slot){.index = column,
                          .heading = table_column_name(table, column),
                          .section = column == TABLE_MODULE   ? SECTION_MODULE
                                     : column == TABLE_MARKER ? SECTION_MARKER
                                                              : SECTION_AXES,
                          .ranks = rank_codes(writer, column)};
    }
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        const char *heading = sweep_csv_heading(&writer->arena, table_metric(table, metric));
        *ARENA_PUSH(&writer->arena, writer->slots, writer->count) = (struct slot){
            .index = metric,
            .heading = heading,
            .section = text_starts_with(heading, COMPARED) ? SECTION_COMPARED : SECTION_CARRIED};
    }
    if (writer->count)
        qsort(writer->slots, writer->count, sizeof *writer->slots, by_section_and_heading);
}

static int compare_in_slot(const struct table *table, const struct slot *slot, size_t a, size_t b)
{
    if (slot->ranks) {
        const size_t x = slot->ranks[table_code(table, a, slot->index)];
        const size_t y = slot->ranks[table_code(table, b, slot->index)];
        return (x > y) - (x < y);
    }
    const struct value x = table_value(table, a, slot->index);
    const struct value y = table_value(table, b, slot->index);
    if (x.state != y.state)
        return (int)x.state - (int)y.state;
    return (x.number > y.number) - (x.number < y.number);
}

static int by_row(const void *a, const void *b, void *context)
{
    const struct writer *writer = context;
    int order = 0;
    for (size_t i = 0; !order && i < writer->count; i++)
        order = compare_in_slot(writer->table, &writer->slots[i], *(const size_t *)a,
                                *(const size_t *)b);
    return order;
}

static void put_value(struct buffer *out, struct value value)
{
    if (value.state != VALUE_NUMBER) {
        buffer_puts(out, value.state == VALUE_ABSENT ? "" : "nan");
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value.number);
        if (strtod(text, NULL) == value.number)
            break;
    }
    buffer_puts(out, text);
}

static void put_row(struct buffer *out, const struct writer *writer, size_t row)
{
    for (size_t i = 0; i < writer->count; i++) {
        const struct slot *slot = &writer->slots[i];
        if (slot->ranks)
            points_put_csv_cell(out, table_cell(writer->table, row, slot->index));
        else
            put_value(out, table_value(writer->table, row, slot->index));
        buffer_putc(out, i + 1 < writer->count ? ',' : '\n');
    }
}

void sweep_csv_write(struct buffer *out, const struct table *table)
{
    struct writer writer = {.table = table};
    plan_slots(&writer);
    for (size_t i = 0; i < writer.count; i++) {
        points_put_csv_cell(out, writer.slots[i].heading);
        buffer_putc(out, i + 1 < writer.count ? ',' : '\n');
    }

    const size_t count = table_rows(table);
    size_t *rows = arena_alloc(&writer.arena, count, sizeof *rows);
    for (size_t row = 0; row < count; row++)
        rows[row] = row;
    qsort_r(rows, count, sizeof *rows, by_row, &writer);
    for (size_t i = 0; i < count; i++)
        put_row(out, &writer, rows[i]);
    arena_free(&writer.arena);
}
