#include "report/draw/html.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/json.h"
#include "base/text.h"
#include "report/draw/escape.h"

#define KIT "lib/report/draw/web/"

json_t *html_text(const char *text)
{
    return json_of_text(text, escape_plain);
}

json_t *html_texts(const struct strlist *texts)
{
    return json_of_texts(texts, escape_plain);
}

json_t *html_tone(enum tone tone)
{
    static const char *const names[] = {
        [TONE_PLAIN] = "plain", [TONE_BAD] = "bad",      [TONE_GOOD] = "good",
        [TONE_DOUBT] = "doubt", [TONE_STRONG] = "plain", [TONE_FAINT] = "faint"};
    return json_string(names[tone]);
}

json_t *html_facts(const struct grid *grid)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < grid->row_count; i++)
        json_array_append_new(rows, html_texts(&grid->rows[i].cells));
    return rows;
}

json_t *html_grid(const struct grid *grid)
{
    json_t *columns = json_array();
    json_t *tones = json_array();
    for (size_t i = 0; i < grid->column_count; i++)
        json_array_append_new(columns,
                              json_pack("{so,sb}", "title", html_text(grid->columns[i].title),
                                        "numeric", grid->columns[i].numeric));
    for (size_t i = 0; i < grid->row_count; i++)
        json_array_append_new(tones, html_tone(grid->rows[i].tone));
    return json_pack("{so,so,so}", "columns", columns, "rows", html_facts(grid), "tones", tones);
}

/* The bytes that a number needs: 1 or 2 as an unsigned integer, 4 as a float, 8 as a double. */
static size_t width_of(double number)
{
    if (number >= 0 && number <= UINT16_MAX && number == floor(number))
        return number <= UINT8_MAX ? 1 : 2;
    const bool single = fabs(number) <= FLT_MAX && (double)(float)number == number;
    return single || !isfinite(number) ? 4 : 8;
}

static uint64_t bits_of(double number, size_t width)
{
    const union {
        double number;
        uint64_t bits;
    } wide = {number};
    if (width != 4)
        return width == 8 ? wide.bits : (uint64_t)number;
    const union {
        float number;
        uint32_t bits;
    } narrow = {(float)number};
    return narrow.bits;
}

/* The width as a digit, then the numbers, little-endian, in base 64 without padding. */
json_t *html_numbers(const double *numbers, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t width = 1;
    for (size_t i = 0; i < count && width < 8; i++) {
        const size_t needed = width_of(numbers[i]);
        width = needed > width ? needed : width;
    }
    char *const text = heap_alloc(count * width / 3 + 2, 4);
    char *end = text;
    *end++ = (char)('0' + width);
    uint32_t pending = 0;
    unsigned held = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = bits_of(numbers[i], width);
        for (size_t byte = 0; byte < width; byte++, bits >>= 8) {
            pending = pending << 8 | (uint32_t)(bits & 0xFF);
            for (held += 8; held >= 6; held -= 6)
                *end++ = digits[pending >> (held - 6) & 63];
        }
    }
    if (held)
        *end++ = digits[pending << (6 - held) & 63];
    json_t *value = json_stringn_nocheck(text, (size_t)(end - text));
    free(text);
    return value;
}

/* JSON has '<' only in strings, and without one nothing can end the script element. */
static int put_json(const char *text, size_t size, void *out)
{
    const char *const end = text + size;
    for (const char *angle; (angle = memchr(text, '<', (size_t)(end - text))); text = angle + 1) {
        buffer_append(out, text, (size_t)(angle - text));
        buffer_puts(out, "\\u003c");
    }
    buffer_append(out, text, (size_t)(end - text));
    return 0;
}

/* Appends the folder's files with that ending, main<ending> last. */
static void put_files(struct buffer *out, struct arena *arena, const char *folder,
                      const char *ending)
{
    const struct embedded_file *last =
        embedded_find(arena_printf(arena, "%smain%s", folder, ending));
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (file != last && text_starts_with(file->path, folder) &&
            text_ends_with(file->path, ending))
            buffer_puts(out, file->data);
    buffer_puts(out, last ? last->data : "");
}

int html_write(const char *path, const char *title, const char *scripts, json_t *data,
               struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) page = {0};
    int rc = 0;
    const char *rest = embedded_find(KIT "page.html")->data;
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        buffer_append(&page, rest, (size_t)(slot - rest));
        if (text_starts_with(slot, "{{title}}")) {
            buffer_puts(&page, escape_xml(&arena, title));
        } else if (text_starts_with(slot, "{{data}}")) {
            if (json_dump_callback(data, put_json, &page, JSON_COMPACT | JSON_REAL_PRECISION(15)))
                rc = error_set(err, ERR_INPUT, "its data is not valid JSON", NULL,
                               "cannot write '%s'", path);
        } else {
            const char *ending = text_starts_with(slot, "{{style}}") ? ".css" : ".js";
            put_files(&page, &arena, KIT, ending);
            put_files(&page, &arena, scripts, ending);
        }
    }
    buffer_puts(&page, rest);
    if (rc == 0)
        rc = fs_write(path, page.data, page.size, 0, err);
    json_decref(data);
    return rc;
}
