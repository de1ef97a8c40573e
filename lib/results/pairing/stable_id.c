#include "results/pairing/stable_id.h"

#include <nettle/sha2.h>
#include <nettle/version.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "results/spelling.h"
#include "results/tensix/chips.h"

/* The cell that a column had last, which is mostly the next one too, and its part of the text. */
struct recent {
    const char *cell;
    struct buffer setting;
};

/* The last text of one marker and metric, and the hash's state before each of its whole blocks and
 * after the last. In a sweep, the next text mostly starts with the same blocks. */
struct trail {
    struct buffer text;
    struct sha256_ctx *states;
    size_t room;
};

enum { TRAIL_BITS = 8 };

struct stable_ids {
    const struct pairing *pairing;
    size_t row; /* whose configuration is in `settings` */
    struct buffer settings;
    struct buffer text;
    const char **cells;
    struct recent *recent;
    struct trail trails[1 << TRAIL_BITS];
};

/* Python writes a number below 0.0001 with an exponent. */
static void add_value(struct buffer *out, const char *cell)
{
    const char *number = cell + (*cell == '-');
    const size_t zeros = text_starts_with(number, "0.") ? strspn(number + 2, "0") : 0;
    const char *digits = zeros ? number + 2 + zeros : "";
    if (zeros < 4 || !*digits || digits[strspn(digits, "0123456789")])
        buffer_puts(out, cell);
    else
        buffer_printf(out, "%s%c%s%se-%02zu", number == cell ? "" : "-", *digits,
                      digits[1] ? "." : "", digits + 1, zeros + 1);
}

/* With a comma after it. */
static void add_setting(struct buffer *out, const char *column, const char *cell)
{
    if (spelling_is_absent(cell) || (text_equal(column, CHIP_COLUMN) && chips_of_label(cell)))
        return;
    buffer_puts(out, column);
    buffer_putc(out, '=');
    add_value(out, cell);
    buffer_putc(out, ',');
}

static void spell(struct buffer *text, const char *module, const char *marker, const char *metric,
                  const struct buffer *settings)
{
    text->size = 0;
    char *end =
        buffer_reserve(text, strlen(module) + strlen(marker) + strlen(metric) + settings->size + 3);
    const char *const names[] = {module, marker, metric};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        end = stpcpy(end, names[i]);
        *end++ = '|';
    }
    if (settings->size)
        end = mempcpy(end, settings->data, settings->size - 1);
    *end = '\0';
    text->size = (size_t)(end - text->data);
}

/* The trail takes `text`, and leaves its old buffer there. */
static struct stable_id hash(struct trail *trail, struct buffer *text)
{
    const size_t blocks = text->size / SHA256_BLOCK_SIZE;
    if (blocks >= trail->room) {
        trail->room = blocks + 1;
        trail->states = heap_resize(trail->states, trail->room, sizeof *trail->states);
        sha256_init(trail->states);
    }
    size_t block = 0;
    while (block < blocks && block < trail->text.size / SHA256_BLOCK_SIZE &&
           memcmp(text->data + block * SHA256_BLOCK_SIZE,
                  trail->text.data + block * SHA256_BLOCK_SIZE, SHA256_BLOCK_SIZE) == 0)
        block++;
    const uint8_t *bytes = (const uint8_t *)text->data;
    struct sha256_ctx state = trail->states[block];
    for (; block < blocks; block++) {
        sha256_update(&state, SHA256_BLOCK_SIZE, bytes + block * SHA256_BLOCK_SIZE);
        trail->states[block + 1] = state;
    }
    sha256_update(&state, text->size % SHA256_BLOCK_SIZE, bytes + blocks * SHA256_BLOCK_SIZE);
    uint8_t whole[SHA256_DIGEST_SIZE];
#if NETTLE_VERSION_MAJOR < 4
    sha256_digest(&state, sizeof whole, whole);
#else
    sha256_digest(&state, whole);
#endif
    struct stable_id id;
    memcpy(id.bytes, whole, sizeof id.bytes);

    const struct buffer old = trail->text;
    trail->text = *text;
    *text = old;
    return id;
}

static void trail_free(struct trail *trail)
{
    buffer_free(&trail->text);
    free(trail->states);
}

struct stable_id stable_id_of(const char *module, const char *marker, const char *metric,
                              const struct strlist *configuration)
{
    SCOPED(buffer) settings = {0};
    SCOPED(buffer) text = {0};
    for (size_t i = 0; i + 1 < configuration->count; i += 2)
        add_setting(&settings, configuration->items[i], configuration->items[i + 1]);
    spell(&text, module, marker, metric, &settings);
    SCOPED(trail) trail = {0};
    return hash(&trail, &text);
}

struct stable_id stable_id_of_point(const struct pairing *pairing, struct point_id point)
{
    struct stable_ids *ids = stable_ids_new(pairing);
    const struct stable_id id = stable_ids_next(ids, point);
    stable_ids_free(ids);
    return id;
}

char *stable_id_put(char *out, struct stable_id id)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < sizeof id.bytes; i++) {
        *out++ = digits[id.bytes[i] >> 4];
        *out++ = digits[id.bytes[i] & 15];
    }
    return out;
}

const char *stable_id_text(struct arena *arena, struct stable_id id)
{
    char *text = arena_alloc(arena, STABLE_ID_LENGTH + 1, 1);
    *stable_id_put(text, id) = '\0';
    return text;
}

struct stable_ids *stable_ids_new(const struct pairing *pairing)
{
    struct stable_ids *ids = heap_alloc(1, sizeof *ids);
    *ids = (struct stable_ids){.pairing = pairing,
                               .row = TABLE_NONE,
                               .cells = heap_alloc(pairing_columns(pairing), sizeof *ids->cells),
                               .recent = heap_alloc(pairing_columns(pairing), sizeof *ids->recent)};
    return ids;
}

static void enter_row(struct stable_ids *ids, size_t row)
{
    const size_t columns = pairing_columns(ids->pairing);
    bool changed = false;
    ids->row = row;
    pairing_cells(ids->cells, ids->pairing, row);
    for (size_t column = TABLE_FIRST_AXIS; column < columns; column++) {
        struct recent *recent = &ids->recent[column];
        if (ids->cells[column] == recent->cell)
            continue;
        changed = true;
        recent->cell = ids->cells[column];
        buffer_clear(&recent->setting);
        add_setting(&recent->setting, pairing_column_name(ids->pairing, column), recent->cell);
    }
    if (!changed)
        return;
    buffer_clear(&ids->settings);
    for (size_t column = TABLE_FIRST_AXIS; column < columns; column++)
        if (ids->recent[column].setting.size)
            buffer_append(&ids->settings, ids->recent[column].setting.data,
                          ids->recent[column].setting.size);
}

struct stable_id stable_ids_next(struct stable_ids *ids, struct point_id point)
{
    if (point.row != ids->row)
        enter_row(ids, point.row);
    const char *marker = ids->cells[TABLE_MARKER];
    spell(&ids->text, ids->cells[TABLE_MODULE], marker,
          pairing_metric(ids->pairing, point.metric)->name, &ids->settings);
    const size_t trail = (column_slot(marker, TRAIL_BITS) + point.metric) % COUNT_OF(ids->trails);
    return hash(&ids->trails[trail], &ids->text);
}

void stable_ids_free(struct stable_ids *ids)
{
    for (size_t i = 0; i < COUNT_OF(ids->trails); i++)
        trail_free(&ids->trails[i]);
    for (size_t column = 0; column < pairing_columns(ids->pairing); column++)
        buffer_free(&ids->recent[column].setting);
    buffer_free(&ids->settings);
    buffer_free(&ids->text);
    free(ids->cells);
    free(ids->recent);
    free(ids);
}
