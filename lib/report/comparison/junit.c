#include "report/comparison/junit.h"

#include <math.h>
#include <string.h>

#include "base/digest.h"
#include "report/comparison/certainty.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"

enum { MOST_POINTS = 1000, MOST_CASE_BYTES = 1 << 20, MOST_TEXT_BYTES = 1000, MOST_NOTES = 50 };

enum outcome { FAILURE, ERROR, SKIPPED, PASSED, OUTCOME_COUNT };

struct suite {
    struct arena arena;
    const struct comparison *comparison;
    const char *name;
    struct buffer cases;
    size_t count;
    size_t outcomes[OUTCOME_COUNT];
};

/* Different texts stay different, since GitLab keeps only the first case of a name. */
static const char *bounded_xml(struct arena *arena, const char *text)
{
    if (strlen(text) <= MOST_TEXT_BYTES)
        return escape_xml(arena, text);
    struct digest digest = {0};
    digest_add_text(&digest, text);
    return escape_xml(
        arena, arena_printf(arena, "%.*s... %s", MOST_TEXT_BYTES, text, digest_hex(digest).text));
}

/* `detail` is XML already. */
static void add_case(struct suite *suite, const char *name, enum outcome outcome,
                     const char *message, const char *detail)
{
    static const char *const elements[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    struct buffer *out = &suite->cases;
    suite->count++;
    suite->outcomes[outcome]++;
    buffer_printf(out, "    <testcase classname=\"sweepdiff.%s\" name=\"%s\" time=\"0\">\n",
                  suite->name, bounded_xml(&suite->arena, name));
    if (outcome == PASSED)
        buffer_printf(out, "      <system-out>%s</system-out>\n", detail);
    else
        buffer_printf(out, "      <%s message=\"%s\">%s</%s>\n", elements[outcome],
                      bounded_xml(&suite->arena, message), detail, elements[outcome]);
    buffer_puts(out, "    </testcase>\n");
}

static void add_verdict(struct suite *suite)
{
    struct arena *arena = &suite->arena;
    const struct comparison *comparison = suite->comparison;
    const char *headline = wording_headline(arena, comparison);
    const struct grid facts = wording_facts(arena, comparison, false);
    struct strlist lines = {0};
    strlist_push(&lines, arena, bounded_xml(arena, headline));
    for (size_t i = 0; i < facts.row_count; i++)
        strlist_pushf(&lines, arena, "%s: %s", facts.rows[i].cells.items[0],
                      bounded_xml(arena, facts.rows[i].cells.items[1]));
    struct strlist notes = {0};
    comparison_notes(&notes, arena, comparison);
    for (size_t i = 0; i < notes.count && i < MOST_NOTES; i++)
        strlist_pushf(&lines, arena, "note: %s", bounded_xml(arena, notes.items[i]));
    const enum outcome outcome = comparison->verdict.fails ? FAILURE : PASSED;
    add_case(suite, "verdict", comparison->foreign ? ERROR : outcome, headline,
             strlist_join(&lines, arena, "\n"));
}

static enum outcome outcome_of(enum point_status status, unsigned fail_on)
{
    switch (status) {
    case POINT_FAILED:
    case POINT_REGRESSION:
        return FAILURE;
    case POINT_NOISY:
        return fail_on & (FAIL_ON_NOISY | FAIL_ON_UNDECIDED) ? FAILURE : SKIPPED;
    case POINT_UNDECIDED:
        return fail_on & FAIL_ON_UNDECIDED ? FAILURE : SKIPPED;
    case POINT_MISSING:
        return fail_on & FAIL_ON_MISSING ? FAILURE : SKIPPED;
    case POINT_PLACEMENT:
    case POINT_IGNORED:
    case POINT_INVALID:
        return SKIPPED;
    default:
        return PASSED;
    }
}

/* It holds no measurement, so a server can follow the case from one build to the next. */
static const char *point_name(struct arena *arena, const struct pairing *pairing,
                              struct point_id id)
{
    struct strlist words = {0};
    for (size_t column = 0; column < pairing_columns(pairing); column++) {
        const char *cell = pairing_cell(pairing, id.row, column);
        if (*cell && column < TABLE_FIRST_AXIS)
            strlist_push(&words, arena, cell);
        else if (*cell)
            strlist_pushf(&words, arena, "%s=%s", pairing_column_name(pairing, column), cell);
        if (column == TABLE_MARKER)
            strlist_pushf(&words, arena, "(%s)", pairing_metric(pairing, id.metric)->name);
    }
    return strlist_join(&words, arena, " ");
}

static void add_point(struct suite *suite, const struct point *point, enum outcome outcome)
{
    struct arena *arena = &suite->arena;
    const struct pairing *pairing = suite->comparison->verdict.pairing;
    const char *unit = pairing_metric(pairing, point->id.metric)->unit;
    const double *values = point->values;
    struct strlist parts = {0};
    strlist_push(&parts, arena, verdict_status_name(point->status));
    if (!isnan(point->worse) && point->status != POINT_FAILED)
        strlist_push(&parts, arena, wording_point_change(arena, pairing, point));
    const char *interval = certainty_interval(arena, pairing, point);
    if (*interval)
        strlist_push(&parts, arena, interval);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!isnan(values[side]))
            strlist_pushf(&parts, arena, "%s %s", side_name(side),
                          wording_amount(arena, values[side], unit));
    const char *message = strlist_join(&parts, arena, ", ");
    add_case(suite, point_name(arena, pairing, point->id), outcome, message,
             bounded_xml(arena, message));
}

/* Failures come first, so that the bounds cost the least. */
static void add_points(struct suite *suite)
{
    const struct verdict *verdict = &suite->comparison->verdict;
    const unsigned fail_on = suite->comparison->settings->rule.fail_on;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        for (size_t i = 0; i < verdict->count; i++) {
            if (suite->count > MOST_POINTS || suite->cases.size > MOST_CASE_BYTES)
                return;
            if (outcome_of(verdict->points[i].status, fail_on) == outcome)
                add_point(suite, &verdict->points[i], outcome);
        }
    }
}

void junit_report(struct buffer *out, const struct comparison *comparison)
{
    struct suite suite = {.comparison = comparison};
    const char *title = wording_title(&suite.arena, comparison);
    suite.name = bounded_xml(&suite.arena, title ? title : "diff");
    add_verdict(&suite);
    if (!comparison->foreign)
        add_points(&suite);

    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                  "skipped=\"%zu\" time=\"0\">\n%s",
                  suite.name, suite.count, suite.outcomes[FAILURE], suite.outcomes[ERROR],
                  suite.outcomes[SKIPPED], buffer_text(&suite.cases));
    if (suite.count - 1 < comparison->verdict.count)
        buffer_printf(out,
                      "    <system-out>%zu of %zu points are listed; "
                      "regression_report.points.csv has all.</system-out>\n",
                      suite.count - 1, comparison->verdict.count);
    buffer_puts(out, "  </testsuite>\n</testsuites>\n");
    buffer_free(&suite.cases);
    arena_free(&suite.arena);
}
