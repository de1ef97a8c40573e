#include "results/read/csv/layout.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/keys.h"

struct traits {
    bool numeric; /* some cell is a number */
    bool fractional;
    bool unround; /* some cell is not a round number */
    bool wordy;   /* some cell is not a number */
    bool named;   /* some cell starts with a letter, unlike "0:01:30" */
    const char *kind;
    double least;
    double most;
    bool numbers_repeats; /* so it tells rows apart in key_number, though it is no key */
    bool splits_a_key;
};

struct survey {
    struct layout *layout;
    const struct sheet *sheet;
    unsigned marks;
    struct traits *traits;
    struct key_set keys;
    size_t rows;
    size_t column; /* the one that count_cell looks at */
    struct arena scratch;
    uint64_t **firsts; /* for compare_repeats: by key, then column, a hash of the first cell */
};

/* As people choose settings: three digits at most, or a small multiple of a power of two. */
static bool is_round(double number)
{
    enum { MOST_BITS = 4 };
    int exponent = 0;
    const double multiple = ldexp(frexp(number, &exponent), MOST_BITS);
    if (multiple == floor(multiple))
        return true;
    char digits[32];
    snprintf(digits, sizeof digits, "%.2e", number);
    return strtod(digits, NULL) == number;
}

/* Any script's letters come after the signs of Latin-1 in UTF-8. */
static bool starts_with_letter(const char *text)
{
    return isalpha((unsigned char)*text) || (unsigned char)*text > 0xC2;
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

static int note_traits(void *context, const struct sheet_row *row)
{
    const char *const *cells = row->cells;
    struct survey *survey = context;
    survey->rows++;
    for (size_t column = 0; column < survey->sheet->header.count; column++) {
        struct traits *traits = &survey->traits[column];
        struct value value;
        const char *rest = NULL;
        if (number_read(&value, &rest, cells[column], survey->marks) != NUMBER_OK) {
            traits->wordy = true;
            traits->named |= starts_with_letter(cells[column]);
        } else if (survey->layout->fields[column].role == FIELD_COMPARED) {
            if (value.state != VALUE_ABSENT)
                note_kind(survey, column, cells, rest);
        } else if (value.state == VALUE_NUMBER) {
            traits->wordy |= *rest && !unit_lookup(rest).known;
            traits->unround = traits->unround || !is_round(value.number);
            traits->fractional |= value.number != floor(value.number);
            traits->least = traits->numeric ? fmin(traits->least, value.number) : value.number;
            traits->most = traits->numeric ? fmax(traits->most, value.number) : value.number;
            traits->numeric = true;
        }
    }
    return 0;
}

static size_t key_number(struct survey *survey, const struct sheet_row *row)
{
    struct digest key = {0};
    for (size_t column = 0; column < survey->sheet->header.count; column++)
        if (survey->layout->fields[column].role == FIELD_CELL ||
            survey->traits[column].numbers_repeats || column == survey->layout->unit_column)
            digest_add_text(&key, row->cells[column]);
    return key_set_add(&survey->keys, key);
}

static int count_row(void *survey, const struct sheet_row *row)
{
    key_number(survey, row);
    return 0;
}

/* Finds the carried columns in which two rows of one key differ. */
static int compare_repeats(void *context, const struct sheet_row *row)
{
    struct survey *survey = context;
    const size_t columns = survey->sheet->header.count;
    const size_t known = survey->keys.count;
    const size_t number = key_number(survey, row);
    if (number == known) {
        survey->firsts =
            arena_grow(&survey->scratch, survey->firsts, known, sizeof *survey->firsts);
        survey->firsts[number] = arena_alloc(&survey->scratch, columns, sizeof **survey->firsts);
    }
    for (size_t column = 0; column < columns; column++) {
        if (survey->layout->fields[column].role != FIELD_CARRIED)
            continue;
        const uint64_t hash = digest_of(row->cells[column], strlen(row->cells[column])).low;
        if (number == known)
            survey->firsts[number][column] = hash;
        survey->traits[column].splits_a_key |= survey->firsts[number][column] != hash;
    }
    return 0;
}

static int count_cell(void *context, const struct sheet_row *row)
{
    struct survey *survey = context;
    const char *cell = row->cells[survey->column];
    if (*cell)
        key_set_add(&survey->keys, digest_of(cell, strlen(cell)));
    return 0;
}

/* The rows have been read once already, so this cannot fail. */
static size_t count_different(struct survey *survey, int (*count)(void *, const struct sheet_row *))
{
    sheet_each_row(survey->sheet, count, survey);
    const size_t different = survey->keys.count;
    key_set_free(&survey->keys);
    return different;
}

static bool rows_differ(struct survey *survey)
{
    return count_different(survey, count_row) == survey->rows;
}

static int refuse_doubt(const struct survey *survey, const struct strlist *names)
{
    struct reader *reader = survey->sheet->reader;
    struct arena *arena = &reader->arena;
    return reader_fail(reader, 0,
                       arena_printf(arena,
                                    "if the rows are different points, add --metric '%s:key'; if "
                                    "they are repeats, --metric '%s:ignore'%s",
                                    names->items[0], names->items[0],
                                    names->count > 1 ? " (and so for each column)" : ""),
                       "rows that differ only in '%s' may be repeats or different points",
                       strlist_join(names, arena, "', '"));
}

/* Repeats are numbered without a gap; "repeat" = 10, 100, 1000 may well be a setting. */
static int settle_numbering(struct survey *survey, size_t column)
{
    struct reader *reader = survey->sheet->reader;
    const struct traits *traits = &survey->traits[column];
    survey->column = column;
    if (traits->numeric &&
        (traits->fractional ||
         traits->most - traits->least >= (double)count_different(survey, count_cell))) {
        struct strlist names = {0};
        strlist_push(&names, &reader->arena, survey->layout->fields[column].name);
        return refuse_doubt(survey, &names);
    }
    survey->layout->fields[column].role = FIELD_SKIPPED;
    survey->traits[column].numbers_repeats = true;
    return 0;
}

/* What a column's own cells say, however many rows there are. */
static int guess_role(struct survey *survey, size_t column)
{
    struct field *field = &survey->layout->fields[column];
    const struct traits *traits = &survey->traits[column];
    if (field->guess == HEADING_REPEAT && !traits->wordy)
        return settle_numbering(survey, column);
    if (field->guess == HEADING_SETTING)
        field->role = traits->fractional && !traits->wordy ? FIELD_CARRIED : FIELD_CELL;
    else if (field->guess == HEADING_REPEAT ||
             (traits->named && !traits->numeric && !heading_is_origin(field->name)))
        field->role = FIELD_CELL;
    return 0;
}

/* Carried, but neither by the user's word nor beyond doubt. */
static bool is_doubtful(const struct survey *survey, size_t column)
{
    const struct field *field = &survey->layout->fields[column];
    const struct traits *traits = &survey->traits[column];
    return field->role == FIELD_CARRIED && !field->settled &&
           !(field->guess == HEADING_LIKELY && traits->fractional && traits->unround);
}

static bool looks_like_setting(const struct traits *traits)
{
    return traits->named || (!traits->unround && !traits->wordy);
}

/* The key of each row as a sum, from which the cell of a restored column can be taken again. */
struct sums {
    struct survey *survey;
    const size_t *restored;
    size_t count;
    struct digest *keys;
    uint64_t *cells; /* by row, then restored column */
    size_t rows;
};

static int add_sum(void *context, const struct sheet_row *row)
{
    struct sums *sums = context;
    struct digest key = {.high = key_number(sums->survey, row)};
    for (size_t i = 0; i < sums->count; i++) {
        struct digest cell = {.low = i};
        digest_add_text(&cell, row->cells[sums->restored[i]]);
        sums->cells[sums->rows * sums->count + i] = cell.low;
        key.low += cell.low;
    }
    key.low += digest_of(&key.high, sizeof key.high).low;
    sums->keys[sums->rows++] = key;
    return 0;
}

/* Leaves the column out of the keys if they still differ. Beyond the last, it leaves out none. */
static bool differ_without(struct sums *sums, size_t column)
{
    SCOPED(key_set) keys = {0};
    for (size_t row = 0; row < sums->rows; row++) {
        struct digest key = sums->keys[row];
        key.low -= column < sums->count ? sums->cells[row * sums->count + column] : 0;
        if (key_set_add(&keys, key) < row)
            return false;
    }
    if (keys.keys)
        memcpy(sums->keys, keys.keys, sums->rows * sizeof *sums->keys);
    return true;
}

/* Takes back as few carried columns as tell all rows apart, or none if that cannot be done.
 * Settings tend to stand on the left, so those on the right are the first to go. */
static bool restore_settings(struct survey *survey)
{
    SCOPED(arena) arena = {0};
    size_t *restored = NULL;
    size_t count = 0;
    for (size_t column = 0; column < survey->sheet->header.count; column++)
        if (is_doubtful(survey, column) && looks_like_setting(&survey->traits[column]))
            *ARENA_PUSH(&arena, restored, count) = column;
    if (!count)
        return false;
    struct sums sums = {survey, restored, count,
                        .keys = arena_alloc(&arena, survey->rows, sizeof *sums.keys),
                        .cells = arena_alloc(&arena, survey->rows * count, sizeof *sums.cells)};
    sheet_each_row(survey->sheet, add_sum, &sums);
    key_set_free(&survey->keys);
    const bool enough = differ_without(&sums, count);
    while (enough && count--)
        if (!differ_without(&sums, count))
            survey->layout->fields[restored[count]].role = FIELD_CELL;
    return enough;
}

/* The median of rows that are really different points would hide a change in one of them. A
 * statistic's name on round whole numbers may be a setting too, as "avg_length" = 10, 100 is. */
static int check_repeats(struct survey *survey)
{
    struct reader *reader = survey->sheet->reader;
    count_different(survey, compare_repeats);
    arena_free(&survey->scratch);
    struct strlist doubtful = {0};
    struct strlist measured = {0};
    for (size_t column = 0; column < survey->sheet->header.count; column++) {
        const struct field *field = &survey->layout->fields[column];
        const struct traits *traits = &survey->traits[column];
        if (!traits->splits_a_key)
            continue;
        const bool doubt = is_doubtful(survey, column) ||
                           (traits->numeric && !traits->fractional && !traits->unround);
        strlist_push(doubt ? &doubtful : &measured, &reader->arena, field->name);
    }
    if (measured.count)
        table_add_note(reader->table,
                       "taken for measurements: %s (if one tells rows apart, give it as the "
                       "metric COLUMN:key)",
                       strlist_join(&measured, &reader->arena, ", "));
    return doubtful.count ? refuse_doubt(survey, &doubtful) : 0;
}

static bool is_open(const struct field *field)
{
    return !field->settled && field->role >= FIELD_CELL;
}

static int guess_roles(struct survey *survey)
{
    int rc = 0;
    for (size_t column = 0; rc == 0 && column < survey->sheet->header.count; column++)
        if (is_open(&survey->layout->fields[column]))
            rc = guess_role(survey, column);
    if (rc == 0 && !rows_differ(survey) && !restore_settings(survey))
        rc = check_repeats(survey);
    return rc;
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

    const struct table *model = reader->options->keyed_like;
    for (size_t column = 0; column < columns; column++) {
        struct field *field = &layout->fields[column];
        if (!is_open(field))
            continue;
        table_add_guess(reader->table, field->name);
        const char *name = utf8_repair(&reader->arena, field->name);
        if (model)
            field->role = table_find_column(model, name) == TABLE_NONE ? FIELD_CARRIED : FIELD_CELL;
        reader->repeats_expected |= field->guess == HEADING_REPEAT && !survey.traits[column].wordy;
    }
    return model ? 0 : guess_roles(&survey);
}
