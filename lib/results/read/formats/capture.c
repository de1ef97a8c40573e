#include "results/read/formats/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "results/unit.h"

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

char *capture_flatten(struct arena *arena, const char *text, size_t size, const char *expression)
{
    char *flat = arena_strndup(arena, text, size);
    for (size_t at = 1; at < size; at++) {
        const char c = flat[at];
        if (!is_digit(flat[at - 1]) || is_digit(c))
            continue;
        const bool is_exponent = c == 'e' || c == 'E';
        const size_t length = is_exponent && (flat[at + 1] == '+' || flat[at + 1] == '-') ? 2 : 1;
        const bool groups = (c == ',' || c == '\'') && !strchr(expression, c);
        if ((is_exponent || groups || c == '.') && is_digit(flat[at + length]))
            memset(flat + at, '0', length);
    }
    return flat;
}

struct span capture_whole_number(const char *flat, struct span value)
{
    if (value.start == value.end)
        return value;
    while (value.start && is_digit(flat[value.start]) && is_digit(flat[value.start - 1]))
        value.start--;
    /* A colon goes on as in "1:30". */
    while (is_digit(flat[value.end - 1]) &&
           (is_digit(flat[value.end]) || (flat[value.end] == ':' && is_digit(flat[value.end + 1]))))
        value.end += flat[value.end] == ':' ? 2 : 1;
    return value;
}

/* A word after a bare number is its unit only at the end of a phrase: not in "avg 5 min 3". */
static const char *unit_after_number(struct arena *arena, const char *after)
{
    after += strspn(after, " \t");
    const size_t length = strcspn(after, " \t\n,;()");
    const char *next = after + length + strspn(after + length, " \t");
    const char *word = arena_strndup(arena, after, length);
    const struct unit unit = unit_lookup(word);
    return (unit.known || unit.higher_is_better) && (!*next || strchr("\n,;()", *next)) ? word : "";
}

const char *capture_whole_unit(struct arena *arena, const char *unit, const char *after,
                               bool ends_match)
{
    static const char *const dividers[] = {"/", " / ", " per "};
    if (!*unit)
        return ends_match ? unit_after_number(arena, after) : unit;
    size_t bare = strlen(unit);
    while (bare > 1 && strchr(",;.)", unit[bare - 1]))
        bare--;
    if (unit[bare]) {
        const char *word = arena_strndup(arena, unit, bare);
        const struct unit found = unit_lookup(word);
        return found.known || found.higher_is_better ? word : unit;
    }
    const size_t rest = ends_match ? strspn(after, LETTERS) : 0;
    unit = arena_printf(arena, "%s%.*s", unit, (int)rest, after);
    after += rest;
    for (size_t i = 0; i < COUNT_OF(dividers); i++) {
        if (!text_starts_with(after, dividers[i]))
            continue;
        const char *below = after + strlen(dividers[i]);
        const int length = (int)strspn(below, LETTERS);
        const char *whole = arena_printf(arena, "%s/%.*s", unit, length, below);
        if (length && ((i == 0 && ends_match) || unit_lookup(whole).higher_is_better))
            return whole;
    }
    return unit;
}
