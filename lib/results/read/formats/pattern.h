/* The user's `parse`: a PCRE2 regular expression that finds results in free text. */
#ifndef RESULTS_READ_FORMATS_PATTERN_H
#define RESULTS_READ_FORMATS_PATTERN_H

#include "base/strlist.h"

struct pattern;

/* Fails unless a group captures the value. Without names, the groups are name, value and unit,
 * or a single one the value. */
int pattern_compile(struct pattern **out, const char *text, struct error *err);
/* For an expression of our own, whose groups have names, if it has any. */
int pattern_compile_rule(struct pattern **out, const char *text, struct error *err);
void pattern_free(struct pattern *pattern);

/* The names of the groups, given or implied. */
const struct strlist *pattern_groups(const struct pattern *pattern);
/* True when the expression asks for a line end, and so must see more than one line at a time. */
bool pattern_spans_lines(const struct pattern *pattern);

struct span {
    size_t start;
    size_t end;
};

/* Searches valid UTF-8 from `from`. Returns 1 for a match, which is never empty, 0 for none, and
 * ERR_INPUT when the search would take too long. */
int pattern_search(struct span *out, struct pattern *pattern, const char *text, size_t size,
                   size_t from);
/* Where a group of the last match lies, less spaces; empty when it took no part. */
struct span pattern_span(const struct pattern *pattern, const char *name);
/* What a group of the last match holds, trimmed; "" when it took no part or does not exist. */
const char *pattern_group(const struct pattern *pattern, struct arena *arena, const char *name);

/* Where a number or a unit in free text really ends, whatever part of it an expression took. */

/* A copy in which every number is all digits: "1,234.5e3" becomes "102340503". A separator that
 * `expression` mentions is left, as it may stand between two fields. */
char *capture_flatten(struct arena *arena, const char *text, size_t size, const char *expression);

/* `value` widened to the whole number, in a text from capture_flatten. */
struct span capture_whole_number(const char *flat, struct span value);

/* `unit`, which may be empty, with what continues it in `after`: "MB" and "/s". Where the match
 * goes on, the expression has dealt with that text, and only a rate overrules it. The
 * punctuation that \S+ takes along with a unit is dropped. */
const char *capture_whole_unit(struct arena *arena, const char *unit, const char *after,
                               bool ends_match);

#endif
