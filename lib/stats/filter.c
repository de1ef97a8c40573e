#include "stats/filter.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "stats/rule.h"

static const size_t ANY_NAME = SIZE_MAX;
static const size_t RUN_TYPE = SIZE_MAX - 1;

struct term {
    size_t column; /* or one of the two above */
    const char *glob;
};

struct filter {
    const struct pairing *pairing;
    struct term whole; /* a benchmark's name may itself hold commas and equals signs */
    struct term *terms;
    size_t count;
};

static size_t find_column(const struct pairing *pairing, const char *name)
{
    if (text_equal(name, "run_type"))
        return RUN_TYPE;
    if (text_equal(name, "module"))
        return TABLE_MODULE;
    for (size_t column = 0; column < pairing_columns(pairing); column++)
        if (text_equal(name, pairing_column_name(pairing, column)))
            return column;
    return ANY_NAME;
}

const struct filter *filter_compile(struct arena *arena, const struct pairing *pairing,
                                    const char *text)
{
    struct filter *filter = arena_alloc(arena, 1, sizeof *filter);
    *filter = (struct filter){.pairing = pairing, .whole = {ANY_NAME, text}};
    struct strlist pieces = {0};
    strlist_split(&pieces, arena, text, ",");
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i];
        const size_t length = strcspn(piece, "=");
        const char *name = text_trim(arena_strndup(arena, piece, length));
        struct term term = {piece[length] ? find_column(pairing, name) : ANY_NAME, piece};
        if (term.column != ANY_NAME)
            term.glob = text_trim(arena_strdup(arena, piece + length + 1));
        *ARENA_PUSH(arena, filter->terms, filter->count) = term;
    }
    return filter;
}

static bool term_matches(const struct pairing *pairing, struct term term, struct point_id point)
{
    const char *run_type = pairing_metric(pairing, point.metric)->name;
    if (term.column == RUN_TYPE)
        return rule_selects(&(struct strlist){.items = &term.glob, .count = 1}, run_type);
    if (term.column == ANY_NAME)
        return rule_name_matches(term.glob, pairing_cell(pairing, point.row, TABLE_MARKER)) ||
               rule_name_matches(term.glob, pairing_cell(pairing, point.row, TABLE_MODULE)) ||
               rule_metric_name_matches(term.glob, run_type);
    const char *cell = pairing_cell(pairing, point.row, term.column);
    return rule_name_matches(term.glob, cell) ||
           (term.column >= TABLE_FIRST_AXIS &&
            rule_name_matches(term.glob, filter_short_value(cell)));
}

bool filter_matches(const struct filter *filter, struct point_id point)
{
    size_t held = 0;
    while (held < filter->count && term_matches(filter->pairing, filter->terms[held], point))
        held++;
    return (held && held == filter->count) || term_matches(filter->pairing, filter->whole, point);
}

const char *filter_short_value(const char *cell)
{
    const char *dot = cell;
    while (isalnum((unsigned char)*dot))
        dot++;
    const bool is_enum = isupper((unsigned char)cell[0]) && *dot == '.' &&
                         isupper((unsigned char)dot[1]) && !strchr(dot + 1, '.');
    return is_enum ? dot + 1 : cell;
}
