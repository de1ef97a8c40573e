#include "results/survey.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "results/keys.h"

struct traits {
    bool fine;    /* some number has a fraction and is not round */
    bool unround; /* some cell is not a round number */
    bool wordy;   /* some cell is not a number */
    const char *kind;
};

struct survey {
    struct layout *layout;
    const struct sheet *sheet;
    unsigned marks;
    struct traits *traits;
    struct key_set narrow; /* rows by the columns that surely tell them apart */
    struct key_set wide;   /* and with those that may */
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
            traits->fine |= !is_round(value.number) && value.number != floor(value.number);
        }
    }
    return 0;
}

static bool may_be_setting(const struct survey *survey, size_t column)
{
    const struct traits *traits = &survey->traits[column];
    return survey->layout->fields[column].role == FIELD_CARRIED && !traits->unround &&
           !traits->wordy;
}

static int count_row(void *context, const char *const *cells, size_t line)
{
    (void)line;
    struct survey *survey = context;
    struct digest narrow = {0};
    struct digest wide = {0};
    for (size_t column = 0; column < survey->sheet->header.count; column++) {
        const bool is_key = survey->layout->fields[column].role == FIELD_CELL ||
                            column == survey->layout->unit_column;
        if (is_key)
            digest_add_text(&narrow, cells[column]);
        if (is_key || may_be_setting(survey, column))
            digest_add_text(&wide, cells[column]);
    }
    key_set_add(&survey->narrow, narrow);
    key_set_add(&survey->wide, wide);
    survey->rows++;
    return 0;
}

int survey_columns(struct layout *layout, const struct sheet *sheet, unsigned marks)
{
    struct reader *reader = sheet->reader;
    const size_t columns = sheet->header.count;
    struct survey survey = {.layout = layout,
                            .sheet = sheet,
                            .marks = marks,
                            .traits = arena_alloc(&reader->arena, columns, sizeof *survey.traits)};
    int rc = sheet_each_row(sheet, note_traits, &survey);
    for (size_t column = 0; column < columns; column++) {
        struct field *field = &layout->fields[column];
        if (field->role == FIELD_CELL && !field->settled && survey.traits[column].fine &&
            !survey.traits[column].wordy)
            field->role = FIELD_CARRIED;
    }

    if (rc == 0)
        rc = sheet_each_row(sheet, count_row, &survey);
    const bool needed = survey.narrow.count < survey.rows;
    for (size_t column = 0; needed && column < columns; column++) {
        struct field *field = &layout->fields[column];
        if (may_be_setting(&survey, column) && survey.wide.count == survey.rows)
            field->role = FIELD_CELL;
        else if (field->role == FIELD_CARRIED)
            table_add_note(reader->table,
                           "the column '%s' is taken for a measurement; if it tells rows apart, "
                           "give the metric '%s:key'",
                           field->name, field->name);
    }
    key_set_free(&survey.narrow);
    key_set_free(&survey.wide);
    return rc;
}
