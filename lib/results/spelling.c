#include "results/spelling.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 48, LARGEST_EXPONENT = 48 };

static const char DIGITS[] = "0123456789";

struct decimal {
    bool negative;
    char digits[MOST_DIGITS];
    long count;
    long point; /* how many digits stand before it; may lie outside them */
};

static bool parse_decimal(struct decimal *out, const char *text)
{
    out->negative = *text == '-';
    text += out->negative;
    const size_t whole = strspn(text, DIGITS);
    const bool has_point = text[whole] == '.';
    const char *fraction = text + whole + has_point;
    const size_t places = strspn(fraction, DIGITS);
    if (whole + places == 0 || whole + places > MOST_DIGITS || (whole > 1 && *text == '0'))
        return false;
    memcpy(out->digits, text, whole);
    memcpy(out->digits + whole, fraction, places);
    out->count = (long)(whole + places);
    out->point = (long)whole;

    const char *rest = fraction + places;
    if (!*rest)
        return has_point;
    if (*rest != 'e' && *rest != 'E')
        return false;
    /* With neither a point nor a sign, "12e34" is as likely part of a hash. */
    const bool has_sign = rest[1] == '+' || rest[1] == '-';
    const char *power = rest + 1 + has_sign;
    if (!(has_point || has_sign) || !*power || power[strspn(power, DIGITS)])
        return false;
    const long exponent = strtol(rest + 1, NULL, 10);
    if (exponent < -LARGEST_EXPONENT || exponent > LARGEST_EXPONENT)
        return false;
    out->point += exponent;
    return true;
}

static const char *print_decimal(char *room, const struct decimal *number)
{
    long first = 0;
    long end = number->count;
    while (first < end && number->digits[first] == '0')
        first++;
    while (end > first && number->digits[end - 1] == '0')
        end--;
    if (first == end)
        return "0";

    char *out = room;
    if (number->negative)
        *out++ = '-';
    for (long at = first < number->point ? first : number->point - 1;
         at < end || at < number->point; at++) {
        if (at == number->point)
            *out++ = '.';
        *out++ = (char)(at >= first && at < end ? number->digits[at] : '0');
    }
    *out = '\0';
    return room;
}

const char *spelling_of(char room[SPELLING_ROOM], const char *text)
{
    struct decimal number;
    if (parse_decimal(&number, text))
        return print_decimal(room, &number);
    if (strcasecmp(text, "true") == 0)
        return "True";
    return strcasecmp(text, "false") == 0 ? "False" : text;
}

bool spelling_is_absent(const char *text)
{
    static const char *const words[] = {"",    "None", "nan",  "NaN",  "-nan", "-NaN", "NA",
                                        "N/A", "n/a",  "#N/A", "<NA>", "null", "NULL", NULL};
    for (const char *const *word = words; *word; word++)
        if (**word == *text && strcmp(*word, text) == 0)
            return true;
    return false;
}
