#include "results/read/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const char DIGITS[] = "0123456789";
static const char MINUS_SIGN[] = "\xE2\x88\x92";

static const char *add_digits(uint64_t *number, const char *text)
{
    for (unsigned digit; (digit = (unsigned char)*text - (unsigned)'0') < 10; text++)
        *number = *number * 10 + digit;
    return text;
}

/* Up to DBL_DIG digits and a power of ten are exact, so their quotient is what strtod gives. */
bool number_read_simple(double *out, const char *text, unsigned marks)
{
    static const double powers[DBL_DIG + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t digits = 0;
    const char *point = add_digits(&digits, text);
    const char *fraction = point + (*point == '.' && marks == MARK_POINT);
    const char *end = add_digits(&digits, fraction);
    const ptrdiff_t count = (point - text) + (end - fraction);
    if (*end || count == 0 || count > DBL_DIG)
        return false;
    *out = (double)(int64_t)digits / powers[end - fraction];
    return true;
}

/* No-break, narrow no-break and thin spaces too; the lone byte is Latin-1's. */
static size_t space_length(const char *text)
{
    static const char *const spaces[] = {" ", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xA0"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_starts_with(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

static size_t separator_length(const char *text, unsigned mark)
{
    if (*text == (mark == MARK_POINT ? ',' : '.') || *text == '\'' || *text == '_')
        return 1;
    return text_starts_with(text, "\xE2\x80\x99") ? 3 : space_length(text);
}

/* The end of the whole part. Groups have one separator throughout, and three digits, or two
 * before the last, as in India. */
static const char *skip_whole(const char *text, unsigned mark)
{
    const size_t first = strspn(text, DIGITS);
    const char *end = text + first;
    if (first == 0 || first > 3 || *text == '0')
        return end;
    for (const char *at = end;;) {
        const size_t separator = separator_length(at, mark);
        const size_t group = separator ? strspn(at + separator, DIGITS) : 0;
        if (*at != text[first] || (group != 3 && (group != 2 || *at != ',')))
            return end;
        at += separator + group;
        if (group == 3)
            end = at;
    }
}

static const char *skip_exponent(const char *text)
{
    if (*text != 'e' && *text != 'E')
        return text;
    const char *power = text + 1 + (text[1] == '+' || text[1] == '-');
    return isdigit((unsigned char)*power) ? power + strspn(power, DIGITS) : text;
}

/* Copies the number at `text` as strtod takes it. Returns what follows, or NULL for no number. */
static const char *scan(char out[NUMBER_ROOM], const char *text, unsigned mark)
{
    const size_t sign = text_starts_with(text, MINUS_SIGN) ? 3 : *text == '-' || *text == '+';
    const char *start = text + sign;
    const char *point = skip_whole(start, mark);
    const bool has_point = *point == (mark == MARK_POINT ? '.' : ',');
    const size_t places = has_point ? strspn(point + 1, DIGITS) : 0;
    const char *end = skip_exponent(point + has_point + places);
    if ((point == start && !places) || end - text >= NUMBER_ROOM)
        return NULL;

    if (sign && *text != '+')
        *out++ = '-';
    for (const char *at = start; at < end; at++) {
        if (at == point && has_point)
            *out++ = '.';
        else if (at >= point || isdigit((unsigned char)*at))
            *out++ = *at;
    }
    *out = '\0';
    while (space_length(end))
        end += space_length(end);
    const bool is_rate = text_starts_with(end, "1/");
    return *end && strchr("0123456789.,'_:+-", *end) && !is_rate ? NULL : end;
}

/* The length of the word of `words` that `text` starts with, in any case, or 0. */
static size_t starting_word(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t length = strlen(words[i]);
        if (strncasecmp(text, words[i], length) == 0 && (!text[length] || text[length] == ' '))
            return length;
    }
    return 0;
}

static bool read_word(struct value *out, const char **rest, const char *text)
{
    static const char *const absent[] = {"n/a", "#n/a", "na", "null",         "none",
                                         "-",   "--",   "",   "\xE2\x80\x93", "\xE2\x80\x94"};
    static const char *const invalid[] = {"nan",    "nan(ind)", "inf",     "infinity", "1.#inf",
                                          "1.#ind", "1.#qnan",  "#div/0!", "#num!",    "#value!"};
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        if (strcasecmp(text, absent[i]) == 0) {
            *out = (struct value){.state = VALUE_ABSENT};
            return true;
        }
    }
    text += *text == '-' || *text == '+';
    const size_t length = starting_word(text, invalid, COUNT_OF(invalid));
    if (!length)
        return false;
    *out = (struct value){.state = VALUE_INVALID};
    *rest = text + length + strspn(text + length, " ");
    return true;
}

enum number_result number_read(struct value *out, const char **rest, const char *text,
                               unsigned marks)
{
    *rest = "";
    *out = (struct value){.state = *text ? VALUE_NUMBER : VALUE_ABSENT};
    if (!*text || number_read_simple(&out->number, text, marks) || read_word(out, rest, text))
        return NUMBER_OK;

    char with_point[NUMBER_ROOM];
    char with_comma[NUMBER_ROOM];
    const char *after_point = scan(with_point, text, MARK_POINT);
    const char *after_comma =
        marks == MARK_POINT && after_point ? NULL : scan(with_comma, text, MARK_COMMA);
    if (!after_point && !after_comma)
        return NUMBER_NONE;
    if (after_point && after_comma && marks == MARK_EITHER && strcmp(with_point, with_comma) != 0)
        return NUMBER_AMBIGUOUS;
    *rest = after_comma ? after_comma : after_point;
    out->number = strtod(after_comma ? with_comma : with_point, NULL);
    if (!isfinite(out->number))
        *out = (struct value){.state = VALUE_INVALID};
    return NUMBER_OK;
}

unsigned number_evidence(const char *text)
{
    if (!strpbrk(text, ".,"))
        return 0;
    char room[NUMBER_ROOM];
    const unsigned marks = (scan(room, text, MARK_POINT) ? MARK_POINT : 0U) |
                           (scan(room, text, MARK_COMMA) ? MARK_COMMA : 0U);
    return marks == MARK_EITHER ? 0 : marks;
}

bool number_respell(char out[NUMBER_ROOM], const char *text, unsigned mark)
{
    const char *rest = scan(out, text, mark);
    return rest && !*rest;
}
