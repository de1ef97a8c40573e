#include "results/survey.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "results/keys.h"

struct traits {
    bool fractional;
    bool unround; /* some cell is not a round number */
    bool wordy;   /* some cell is not a number */
    const char *kind;
};

struct survey {
    struct layout *layout;
    const struct sheet *sheet;
    unsigned marks;
    struct traits *traits;
    struct key_set keys;
    size_t rows;
};

/* As people choose settings: three digits at most, or a power of two. */
static bool is_round(double number)
{
    char digits[32];
    int exponent = 0;
    snprintf(digits, sizeof digits, "%.2e", number);
    return strtod(digits, NULL) == number || frexp(number, &exponent) == 0.5;
}

static void note_kind(struct survey *survey, size_t column, const char *const *cells,
                      const char *in_cell)
{
    struct traits *traits = &survey->traits[column];
    const struct unit unit = layout_unit(survey->layout, column, cells, in_cell);
    /* A unit that is not known, or is lacking in just some cells, is more likely a slip. */
    if (survey->layout->unit_column == TABLE_NONE && !unit.known)
        return;
    if (!traits->kind)
        traits->kind = arena_strdup(&survey->sheet->reader->arena, unit.base);
    survey->layout->fields[column].mixed |= !text_equal(traits->kind, unit.base);
}

static int note_traits(void *context, const char *const *cells, size_t line)
{
    (void)line;
    struct survey *survey = context;
    for (size_t column = 0; column < survey->sheet->header.count; column++) {
        struct traits *traits = &survey->traits[column];
        struct value value;
        const char *rest = NULL;
        if (number_read(&value, &rest, cells[column], survey->marks) != NUMBER_OK) {
            traits->wordy = true;
        } else if (survey->layout->fields[column].role == FIELD_COMPARED) {
            if (value.state != VALUE_ABSENT)
                note_kind(survey, column, cells, rest);
        } else if (value.state == VALUE_NUMBER) {
            traits->wordy |= *rest && !unit_lookup(rest).known;
            traits->unround |= !is_round(value.number);
            traits->fractional |= value.number != floor(value.number);
        }
    }
    return 0;
}

static int count_row(void *context, const char *const *cells, size_t line)
{
    (void)line;
    struct survey *survey = context;
    struct digest key = {0};
    for (size_t column = 0; column < survey->sheet->header.count; column++)
        if (survey->layout->fields[column].role == FIELD_CELL ||
            column == survey->layout->unit_column)
            digest_add_text(&key, cells[column]);
    key_set_add(&survey->keys, key);
    survey->rows++;
    return 0;
}

/* The rows have been read once already, so this cannot fail. */
static bool rows_differ(struct survey *survey)
{
    survey->rows = 0;
    sheet_each_row(survey->sheet, count_row, survey);
    const bool differ = survey->keys.count == survey->rows;
    key_set_free(&survey->keys);
    return differ;
}

static bool may_be_setting(const struct survey *survey, size_t column)
{
    const struct field *field = &survey->layout->fields[column];
    const struct traits *traits = &survey->traits[column];
    return field->role == FIELD_CARRIED && !field->settled && !traits->unround && !traits->wordy;
}

/* Takes back as few carried columns as tell all rows apart, or none if that cannot be done.
 * Settings tend to stand on the left, so those on the right are the first to go. */
static bool restore_settings(struct survey *survey)
{
    struct field *fields = survey->layout->fields;
    size_t *restored = NULL;
    size_t count = 0;
    for (size_t column = 0; column < survey->sheet->header.count; column++) {
        if (may_be_setting(survey, column)) {
            *ARENA_PUSH(&survey->sheet->reader->arena, restored, count) = column;
            fields[column].role = FIELD_CELL;
        }
    }
    const bool enough = count && rows_differ(survey);
    while (count--) {
        fields[restored[count]].role = FIELD_CARRIED;
        if (enough && !rows_differ(survey))
            fields[restored[count]].role = FIELD_CELL;
    }
    return enough;
}

int survey_columns(struct layout *layout, const struct sheet *sheet, unsigned marks)
{
    struct reader *reader = sheet->reader;
    const size_t columns = sheet->header.count;
    struct survey survey = {.layout = layout,
                            .sheet = sheet,
                            .marks = marks,
                            .traits = arena_alloc(&reader->arena, columns, sizeof *survey.traits)};
    const int rc = sheet_each_row(sheet, note_traits, &survey);
    if (rc < 0)
        return rc;
    for (size_t column = 0; column < columns; column++) {
        struct field *field = &layout->fields[column];
        if (field->role == FIELD_CELL && !field->settled && survey.traits[column].fractional &&
            !survey.traits[column].wordy)
            field->role = FIELD_CARRIED;
    }
    if (rows_differ(&survey) || restore_settings(&survey))
        return 0;

    struct strlist carried = {0};
    for (size_t column = 0; column < columns; column++)
        if (layout->fields[column].role == FIELD_CARRIED)
            strlist_push(&carried, &reader->arena, layout->fields[column].name);
    if (carried.count)
        table_add_note(reader->table,
                       "taken for measurements: %s (if one tells rows apart, give it as the "
                       "metric COLUMN:key)",
                       strlist_join(&carried, &reader->arena, ", "));
    return 0;
}
