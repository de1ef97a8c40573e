#include "results/read/formats/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/limits.h"
#include "base/text.h"

struct group {
    const char *name;
    size_t number;
};

struct pattern {
    struct arena arena;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    size_t position; /* of the search's last step */
    size_t budget;   /* what is left of its work, in bytes passed over */
    const char *subject;
    struct group *groups; /* alternatives may share a name */
    size_t group_count;
    struct strlist names;
    bool spans_lines;
};

/* A step costs as much as passing over this many bytes, and each byte of a text earns some steps.
 */
enum { BYTES_A_STEP = 10, STEPS_A_BYTE = 10 };
/* Counting slows a search, and up to this size the limit of PCRE2 itself is enough. */
enum { SHORT_TEXT = 1024 };

static const char HINT[] = "capture (?<name>...), (?<value>...) and (?<unit>...), as in "
                           "'(?<name>\\S+): (?<value>\\S+) (?<unit>\\S+)'";

static void add_group(struct pattern *pattern, const char *name, size_t number)
{
    *ARENA_PUSH(&pattern->arena, pattern->groups, pattern->group_count) =
        (struct group){name, number};
    strlist_add(&pattern->names, &pattern->arena, name);
}

static uint32_t count_of(const struct pattern *pattern, uint32_t what)
{
    uint32_t count = 0;
    pcre2_pattern_info(pattern->code, what, &count);
    return count;
}

/* NULL, or what is wrong with the groups. */
static const char *find_groups(struct pattern *pattern, bool needs_value)
{
    static const char *const by_position[] = {"name", "value", "unit"};
    const size_t named = count_of(pattern, PCRE2_INFO_NAMECOUNT);
    const size_t all = count_of(pattern, PCRE2_INFO_CAPTURECOUNT);
    if (!named && all > COUNT_OF(by_position))
        return "it has more than three groups, and none has a name";
    for (size_t i = 0; !named && i < all; i++)
        add_group(pattern, all == 1 ? "value" : by_position[i], i + 1);

    /* An entry is the group's number in two bytes, then its name. */
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    for (size_t i = 0; i < named; i++, entry += count_of(pattern, PCRE2_INFO_NAMEENTRYSIZE))
        add_group(pattern, (const char *)entry + 2, (size_t)entry[0] << 8 | entry[1]);
    return !needs_value || strlist_has(&pattern->names, "value") ? NULL
                                                                 : "no group captures the value";
}

/* PCRE2 limits the work from each starting point, but "(\S+):" tries every one in a long word. */
static int count_step(pcre2_callout_block *step, void *context)
{
    struct pattern *pattern = context;
    const size_t at = step->current_position;
    const size_t cost = BYTES_A_STEP + (at > pattern->position ? at - pattern->position : 0);
    if (cost > pattern->budget)
        return PCRE2_ERROR_CALLOUT;
    pattern->budget -= cost;
    pattern->position = at;
    return 0;
}

static int compile(struct pattern **out, const char *text, bool needs_value, struct error *err)
{
    struct pattern *pattern = heap_alloc(1, sizeof *pattern);
    /* A YAML block ends in a line end that its writer did not mean. */
    const size_t length = strlen(text) - text_ends_with(text, "\n");
    pattern->spans_lines = memchr(text, '\n', length) || strstr(text, "\\n") ||
                           strstr(text, "\\R") || strstr(text, "(?s");
    int code = 0;
    PCRE2_SIZE offset = 0;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)text, length,
                      PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_DUPNAMES | PCRE2_AUTO_CALLOUT,
                      &code, &offset, NULL);
    const char *problem = NULL;
    if (pattern->code) {
        problem = find_groups(pattern, needs_value);
    } else {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(code, message, sizeof message);
        problem =
            arena_printf(&pattern->arena, "%s, at character %zu", (const char *)message, offset);
    }
    if (problem) {
        error_set(err, ERR_INPUT, problem, HINT, "cannot use the parse expression '%s'", text);
        pattern_free(pattern);
        return ERR_INPUT;
    }
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->context)
        abort();
    pcre2_set_callout(pattern->context, count_step, pattern);
    *out = pattern;
    return 0;
}

int pattern_compile(struct pattern **out, const char *text, struct error *err)
{
    return compile(out, text, true, err);
}

int pattern_compile_rule(struct pattern **out, const char *text, struct error *err)
{
    return compile(out, text, false, err);
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->context);
    pcre2_code_free(pattern->code);
    arena_free(&pattern->arena);
    free(pattern);
}

const struct strlist *pattern_groups(const struct pattern *pattern)
{
    return &pattern->names;
}

bool pattern_spans_lines(const struct pattern *pattern)
{
    return pattern->spans_lines;
}

int pattern_search(struct span *out, struct pattern *pattern, const char *text, size_t size,
                   size_t from)
{
    /* With \C, a match can end inside a character. */
    while (from < size && (text[from] & 0xC0) == 0x80)
        from++;
    pattern->position = from;
    pattern->budget =
        (LIMIT_PARSE_MILLION_STEPS * (size_t)1000000 + STEPS_A_BYTE * (size - from)) * BYTES_A_STEP;
    const int rc = pcre2_match(pattern->code, (PCRE2_SPTR)text, size, from,
                               PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, pattern->match,
                               size > SHORT_TEXT ? pattern->context : NULL);
    if (rc < 0)
        return rc == PCRE2_ERROR_NOMATCH ? 0 : ERR_INPUT;
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(pattern->match);
    pattern->subject = text;
    *out = (struct span){offsets[0], offsets[1]};
    return 1;
}

struct span pattern_span(const struct pattern *pattern, const char *name)
{
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(pattern->match);
    for (size_t i = 0; i < pattern->group_count; i++) {
        const PCRE2_SIZE *ends = offsets + 2 * pattern->groups[i].number;
        if (!text_equal(pattern->groups[i].name, name) || ends[0] == PCRE2_UNSET)
            continue;
        struct span span = {ends[0], ends[1]};
        while (span.start < span.end && isspace((unsigned char)pattern->subject[span.start]))
            span.start++;
        while (span.start < span.end && isspace((unsigned char)pattern->subject[span.end - 1]))
            span.end--;
        return span;
    }
    return (struct span){0};
}

const char *pattern_group(const struct pattern *pattern, struct arena *arena, const char *name)
{
    const struct span span = pattern_span(pattern, name);
    return arena_strndup(arena, pattern->subject + span.start, span.end - span.start);
}
