#include "results/codec.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "results/labels.h"

static const char MAGIC[] = "SDT1";

enum { MAGIC_SIZE = sizeof MAGIC - 1 };
enum { FLAG_NORMALISED = 1, FLAG_GUESSES = 2, FLAG_LABELS = 4 };
enum { FLAG_HIGHER = 1, FLAG_CARRIED = 2 };

/* A state's place here is its byte on disk. */
static const enum value_state states[] = {VALUE_ABSENT, VALUE_NUMBER, VALUE_INVALID, VALUE_FAILED};

static void put_count(struct buffer *out, size_t count)
{
    for (; count >= 0x80; count >>= 7)
        buffer_putc(out, (char)(count | 0x80));
    buffer_putc(out, (char)count);
}

static void put_text(struct buffer *out, const char *text)
{
    put_count(out, strlen(text));
    buffer_puts(out, text);
}

static void put_texts(struct buffer *out, const struct strlist *texts)
{
    put_count(out, texts->count);
    for (size_t i = 0; i < texts->count; i++)
        put_text(out, texts->items[i]);
}

static void put_value(struct buffer *out, struct value value)
{
    unsigned char bytes[1 + sizeof(uint64_t)] = {0};
    while (states[bytes[0]] != value.state)
        bytes[0]++;
    uint64_t bits = 0;
    memcpy(&bits, &value.number, sizeof bits);
    for (size_t i = 0; i < sizeof bits; i++)
        bytes[1 + i] = (unsigned char)(bits >> 8 * i);
    buffer_append(out, bytes, value.state == VALUE_NUMBER ? sizeof bytes : 1);
}

void codec_encode(struct buffer *out, const struct table *table)
{
    const size_t rows = table_rows(table);
    const struct strlist *guesses = table_guesses(table);
    const struct strlist *labels = table_labels(table);
    buffer_puts(out, MAGIC);
    put_count(out, (table_is_normalised(table) ? FLAG_NORMALISED : 0U) |
                       (guesses->count ? FLAG_GUESSES : 0U) | (labels->count ? FLAG_LABELS : 0U));
    put_texts(out, table_notes(table));
    put_count(out, rows);
    for (size_t row = 0; row < rows; row++)
        put_count(out, table_line(table, row));

    put_count(out, table_columns(table));
    for (size_t column = 0; column < table_columns(table); column++) {
        put_text(out, table_column_name(table, column));
        put_count(out, table_codes(table, column) - 1);
        for (size_t code = 1; code < table_codes(table, column); code++)
            put_text(out, table_code_text(table, column, code));
        for (size_t row = 0; row < rows; row++)
            put_count(out, table_code(table, row, column));
    }

    put_count(out, table_metrics(table));
    for (size_t index = 0; index < table_metrics(table); index++) {
        const struct metric *metric = table_metric(table, index);
        put_text(out, metric->name);
        put_text(out, metric->unit);
        put_count(out, (metric->higher_is_better ? FLAG_HIGHER : 0U) |
                           (metric->carried ? FLAG_CARRIED : 0U));
        for (size_t row = 0; row < rows; row++)
            put_value(out, table_value(table, row, index));
    }
    if (guesses->count)
        put_texts(out, guesses);
    if (labels->count)
        put_texts(out, labels);
}

/* Once `damaged` is set, everything taken is zero or empty. */
struct decoder {
    const unsigned char *at;
    size_t left;
    bool damaged;
    struct arena arena;
};

static bool require(struct decoder *in, bool condition)
{
    in->damaged = in->damaged || !condition;
    return !in->damaged;
}

static unsigned take_byte(struct decoder *in)
{
    if (!require(in, in->left > 0))
        return 0;
    in->left--;
    return *in->at++;
}

static size_t take_count(struct decoder *in, size_t most)
{
    uint64_t count = 0;
    unsigned byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && require(in, shift < 63); shift += 7) {
        byte = take_byte(in);
        count |= (uint64_t)(byte & 0x7F) << shift;
    }
    return require(in, count <= most) ? (size_t)count : 0;
}

/* The length of a list. Every item takes a byte, which bounds what damage can make us allocate. */
static size_t take_length(struct decoder *in)
{
    const size_t length = take_count(in, SIZE_MAX);
    return require(in, length <= in->left) ? length : 0;
}

static const char *take_text(struct decoder *in)
{
    const size_t size = take_length(in);
    const char *text = arena_strndup(&in->arena, (const char *)in->at, size);
    in->at += size;
    in->left -= size;
    return require(in, strlen(text) == size && utf8_is_valid(text)) ? text : "";
}

static struct value take_value(struct decoder *in)
{
    struct value value = {.state = states[take_count(in, COUNT_OF(states) - 1)]};
    if (value.state == VALUE_NUMBER) {
        uint64_t bits = 0;
        for (size_t i = 0; i < sizeof bits; i++)
            bits |= (uint64_t)take_byte(in) << 8 * i;
        memcpy(&value.number, &bits, sizeof bits);
        require(in, isfinite(value.number));
    }
    return value;
}

static void take_column(struct table *table, struct decoder *in, size_t column)
{
    if (!require(in, table_add_column(table, take_text(in)) == column))
        return;
    const size_t count = take_length(in);
    const char **texts = arena_alloc(&in->arena, count + 1, sizeof *texts);
    texts[0] = "";
    for (size_t code = 1; code <= count; code++)
        texts[code] = take_text(in);
    for (size_t row = 0; row < table_rows(table); row++)
        table_keep_cell(table, row, column, texts[take_count(in, count)]);
}

static void take_metric(struct table *table, struct decoder *in, size_t index)
{
    struct metric metric = {.name = take_text(in)};
    metric.unit = take_text(in);
    const size_t flags = take_count(in, FLAG_HIGHER | FLAG_CARRIED);
    metric.higher_is_better = flags & FLAG_HIGHER;
    metric.carried = flags & FLAG_CARRIED;
    if (!require(in, table_add_metric(table, &metric) == index))
        return;
    for (size_t row = 0; row < table_rows(table); row++)
        table_set_value(table, row, index, take_value(in));
}

int codec_decode(struct table **out, const char *bytes, size_t size, const char *source,
                 struct error *err)
{
    struct decoder in = {.at = (const unsigned char *)bytes, .left = size};
    for (size_t i = 0; i < MAGIC_SIZE; i++)
        require(&in, take_byte(&in) == (unsigned)MAGIC[i]);

    struct table *table = table_new(source);
    const size_t flags = take_count(&in, FLAG_NORMALISED | FLAG_GUESSES | FLAG_LABELS);
    table_set_normalised(table, flags & FLAG_NORMALISED);
    for (size_t notes = take_length(&in); notes > 0; notes--)
        table_add_note(table, "%s", take_text(&in));
    for (size_t rows = take_length(&in); rows > 0; rows--)
        table_add_row(table, take_count(&in, UINT32_MAX));
    const size_t columns = take_length(&in);
    require(&in, columns >= TABLE_FIRST_AXIS);
    for (size_t column = 0; column < columns && !in.damaged; column++)
        take_column(table, &in, column);
    const size_t metrics = take_length(&in);
    for (size_t metric = 0; metric < metrics && !in.damaged; metric++)
        take_metric(table, &in, metric);
    for (size_t guesses = flags & FLAG_GUESSES ? take_length(&in) : 0; guesses > 0; guesses--)
        table_add_guess(table, take_text(&in));
    for (size_t labels = flags & FLAG_LABELS ? take_length(&in) : 0; labels > 0; labels--)
        table_add_label(table, take_text(&in));
    arena_free(&in.arena);

    if (!require(&in, in.left == 0)) {
        table_free(table);
        error_set(err, ERR_DAMAGED, NULL, NULL, "cannot read '%s'", source);
        error_cause(err, "its table is damaged at byte %zu", size - in.left);
        return ERR_DAMAGED;
    }
    *out = table;
    return 0;
}
