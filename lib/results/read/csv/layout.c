#include "results/read/csv/layout.h"

#include <string.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/tensix/run_types.h"
#include "results/tensix/sweep_csv.h"

static bool has_column(const struct strlist *header, const char *name)
{
    return sheet_column(header, name) != TABLE_NONE;
}

static bool has_kind(const struct strlist *header, enum sweep_column kind)
{
    for (size_t i = 0; i < header->count; i++)
        if (heading_in_sweep(header->items[i]) == kind)
            return true;
    return false;
}

static bool is_sweep(const struct strlist *header)
{
    return has_kind(header, SWEEP_MEAN) ||
           (has_kind(header, SWEEP_COUNTER) && has_column(header, "marker"));
}

/* The two files in which older harnesses dumped their counters. */
static bool is_counter_dump(const struct strlist *header)
{
    return (has_column(header, "bank") && has_column(header, "counter_name")) ||
           (has_column(header, "compute_util") && has_column(header, "wall_cycles"));
}

/* The column that a choice names: as written, in another case, or with another unit or none.
 * `*rival` is a second column that fits as well. */
static size_t find_choice(size_t *rival, const struct choice *choice, const struct strlist *header)
{
    enum { EXACT, FOLDED, STEM, BOTH_STEMS };
    SCOPED(arena) arena = {0};
    size_t found = TABLE_NONE;
    *rival = TABLE_NONE;
    for (int way = EXACT; way <= BOTH_STEMS && found == TABLE_NONE; way++) {
        const struct heading wanted = heading_split(&arena, choice->folded);
        for (size_t i = 0; i < header->count; i++) {
            const char *name =
                way == EXACT ? header->items[i] : utf8_fold(&arena, header->items[i]);
            const struct heading own = heading_split(&arena, name);
            const bool convertible =
                text_equal(unit_lookup(own.unit).base, unit_lookup(wanted.unit).base);
            if (way == EXACT    ? text_equal(name, choice->name)
                : way == FOLDED ? text_equal(name, choice->folded)
                : way == STEM   ? text_equal(own.stem, choice->folded)
                                : convertible && text_equal(own.stem, wanted.stem))
                *(found == TABLE_NONE ? &found : rival) = i;
        }
    }
    return found;
}

bool layout_is_header(struct reader *reader, const struct strlist *cells)
{
    size_t rival = 0;
    for (size_t i = 0; i < reader->choices.count; i++)
        if (choice_compares(&reader->choices.items[i]) &&
            find_choice(&rival, &reader->choices.items[i], cells) != TABLE_NONE)
            return true;
    return is_sweep(cells) || is_counter_dump(cells);
}

static struct field field_of(enum field_role role, const char *name, const char *unit)
{
    return (struct field){.role = role, .name = name, .unit = unit};
}

static struct field plan_sweep_field(struct reader *reader, const char *name)
{
    struct metric told;
    if (sweep_csv_read_heading(&told, &reader->arena, name)) {
        strlist_push(&reader->directed, &reader->arena, told.name);
        return (struct field){.role = told.carried ? FIELD_CARRIED : FIELD_COMPARED,
                              .name = told.name,
                              .unit = told.unit,
                              .higher_is_better = told.higher_is_better};
    }
    const enum sweep_column kind = heading_in_sweep(name);
    if (kind == SWEEP_MEAN)
        return field_of(FIELD_COMPARED, heading_run_type(&reader->arena, name), "cycles");
    if (kind == SWEEP_OTHER)
        return field_of(FIELD_CELL, name, "");
    return field_of(FIELD_CARRIED, name,
                    kind == SWEEP_SPREAD ? "cycles"
                    : kind == SWEEP_SIZE ? "B"
                                         : "");
}

/* BenchmarkDotNet's columns that are measured, though they may hold whole numbers. */
static bool is_dotnet_measurement(const struct strlist *header, const char *name)
{
    static const char *const names[] = {"Allocated", "Alloc Ratio", "Rank", "Ratio", "RatioSD",
                                        "Gen0",      "Gen1",        "Gen2", "Error", "Code Size"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return strlist_has(header, "Method") &&
                   (strlist_has(header, "Allocated") || strlist_has(header, "StdDev"));
    return false;
}

static struct field plan_field(const struct layout *layout, const struct sheet *sheet,
                               size_t column)
{
    struct arena *arena = &sheet->reader->arena;
    const char *name = sheet->header.items[column];
    /* pandas and R write their row numbers first, under no name. */
    if (column == 0 && (!*name || text_equal(name, "Unnamed: 0")) && layout->is_sweep)
        return field_of(FIELD_SKIPPED, name, "");
    if (text_starts_with(name, "__index_level_") && sheet->reader->was_parquet)
        return field_of(FIELD_SKIPPED, name, "");
    if (!*name)
        return field_of(column ? FIELD_NAMELESS : FIELD_CELL, "row", "");
    if (heading_is(name, "marker") || heading_is(name, "test_module"))
        return (struct field){
            .role = FIELD_CELL, .name = utf8_fold(arena, name), .unit = "", .settled = true};
    if (layout->is_sweep)
        return plan_sweep_field(sheet->reader, name);
    if (column == layout->unit_column)
        return field_of(FIELD_SKIPPED, name, "");
    const bool is_dotnet = is_dotnet_measurement(&sheet->header, name);
    const enum heading_guess guess = is_dotnet ? HEADING_MEASURED : heading_guess(arena, name);
    return (struct field){.role = guess == HEADING_SETTING ? FIELD_CELL : FIELD_CARRIED,
                          .name = name,
                          .unit = heading_split(arena, name).unit,
                          .guess = guess,
                          .counts_allocated = is_dotnet && text_equal(name, "Allocated"),
                          .settled = guess == HEADING_MEASURED};
}

static int apply_choice(struct layout *layout, const struct sheet *sheet,
                        const struct choice *choice)
{
    struct reader *reader = sheet->reader;
    size_t rival = 0;
    const size_t column = find_choice(&rival, choice, &sheet->header);
    /* A sweep's run types are chosen once the table is there, as are other formats' metrics. */
    if (column == TABLE_NONE && (layout->is_sweep || !choice_compares(choice)))
        return 0;
    if (column == TABLE_NONE)
        return reader_fail(reader, sheet->header_line,
                           arena_printf(&reader->arena, "choose among: %s",
                                        strlist_join(&sheet->header, &reader->arena, ", ")),
                           "the header has no column '%s'", choice->name);
    if (rival != TABLE_NONE)
        return reader_fail(reader, sheet->header_line, "give the column's whole name",
                           "the metric '%s' could be the column '%s' or '%s'", choice->name,
                           sheet->header.items[column], sheet->header.items[rival]);

    struct field *field = &layout->fields[column];
    field->settled = true;
    if (!choice_compares(choice)) {
        field->role = choice->role == CHOICE_KEY ? FIELD_CELL : FIELD_SKIPPED;
    } else if (field->role != FIELD_COMPARED) {
        field->role = FIELD_COMPARED;
        field->name = choice->name;
    }
    return 0;
}

static void choose_marker(struct layout *layout, const struct strlist *header)
{
    static const char *const names[] = {"marker", "name",    "benchmark", "bench",
                                        "test",   "command", "case"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t column = sheet_column(header, names[i]);
        if (column != TABLE_NONE && layout->fields[column].role == FIELD_CELL) {
            layout->fields[column].name = "marker";
            layout->fields[column].settled = true;
            return;
        }
    }
}

static int check_names(const struct layout *layout, const struct sheet *sheet)
{
    struct arena *arena = &sheet->reader->arena;
    /* A setting and a measurement may have one name. */
    struct {
        struct dictionary names;
        size_t *columns;
    } kinds[2] = {0};
    for (size_t column = 0; column < sheet->header.count; column++) {
        const struct field *field = &layout->fields[column];
        if (field->role < FIELD_CELL)
            continue;
        const bool kind = field->role == FIELD_CELL;
        size_t count = kinds[kind].names.texts.count;
        const size_t found = dictionary_add(&kinds[kind].names, arena, field->name);
        if (found < count)
            return reader_fail(sheet->reader, sheet->header_line, "rename or remove one of them",
                               "columns %zu and %zu are both '%s'", kinds[kind].columns[found] + 1,
                               column + 1, sheet->header.items[column]);
        *ARENA_PUSH(arena, kinds[kind].columns, count) = column;
    }
    return 0;
}

int layout_plan(struct layout *out, const struct sheet *sheet)
{
    struct reader *reader = sheet->reader;
    const struct strlist *header = &sheet->header;
    *out =
        (struct layout){.fields = arena_alloc(&reader->arena, header->count, sizeof *out->fields),
                        .is_sweep = is_sweep(header),
                        .unit_column = TABLE_NONE};
    if (!out->is_sweep && !reader->choices.compared)
        return reader_fail(reader, 0, "give the timing report, which has mean(<run type>) columns",
                           "it is a dump of hardware counters, not a timing report");
    static const char *const unit_names[] = {"unit", "units", "time_unit"};
    for (size_t i = 0; i < COUNT_OF(unit_names) && !out->is_sweep; i++)
        if (out->unit_column == TABLE_NONE && !choices_find(&reader->choices, unit_names[i]))
            out->unit_column = sheet_column(header, unit_names[i]);

    for (size_t column = 0; column < header->count; column++)
        out->fields[column] = plan_field(out, sheet, column);
    for (size_t i = 0; i < reader->choices.count; i++) {
        const int rc = apply_choice(out, sheet, &reader->choices.items[i]);
        if (rc < 0)
            return rc;
    }
    if (!out->is_sweep)
        choose_marker(out, header);
    return check_names(out, sheet);
}

struct unit layout_unit(const struct layout *layout, size_t column, const char *const *cells,
                        const char *in_cell)
{
    const struct field *field = &layout->fields[column];
    if (field->counts_allocated && *in_cell && text_equal(in_cell + 1, "B") &&
        strchr("KMGT", *in_cell))
        return unit_lookup((const char[]){*in_cell, 'i', 'B', '\0'});
    if (*in_cell)
        return unit_lookup(in_cell);
    const bool by_row =
        field->role == FIELD_COMPARED && !*field->unit && layout->unit_column != TABLE_NONE;
    return unit_lookup(by_row ? cells[layout->unit_column] : field->unit);
}
