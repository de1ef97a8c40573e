#include "jobs/bisect/report/report.h"

#include <math.h>

#include "base/text.h"
#include "report/comparison/causes.h"
#include "report/comparison/certainty.h"
#include "report/comparison/sections.h"
#include "report/comparison/terminal.h"
#include "report/comparison/wording.h"

/* For each row that a table may have. The JSON lists them all. */
enum { CANDIDATES_PER_ROW = 8 };

enum bisect_outcome bisect_outcome(const struct bisection *bisection)
{
    if (bisection->culprits.count)
        return BISECT_CULPRIT;
    if (bisection->creep_count)
        return BISECT_CREEP;
    return bisection->regressed.count ? BISECT_UNCONFIRMED : BISECT_PASS;
}

struct verdict bisect_as_verdict(struct arena *arena, const struct bisection *bisection,
                                 struct readings readings)
{
    struct verdict verdict = {.pairing = bisection->ends.pairing,
                              .points = arena_alloc(arena, readings.count, sizeof *verdict.points),
                              .count = readings.count};
    const enum point_status status =
        readings.count && readings.items[0].undecided ? POINT_UNDECIDED : POINT_REGRESSION;
    verdict.counts[status] = readings.count;
    for (size_t i = 0; i < readings.count; i++) {
        const struct reading *reading = &readings.items[i];
        const bool negated = pairing_metric(verdict.pairing, reading->id.metric)->higher_is_better;
        verdict.points[i] = (struct point){.id = reading->id,
                                           .values = {negated ? -reading->from : reading->from,
                                                      negated ? -reading->to : reading->to},
                                           .worse = reading_worse(reading),
                                           .low = reading->low,
                                           .high = reading->high,
                                           .status = (uint8_t)status};
    }
    return verdict;
}

void bisect_notes(struct strlist *out, struct arena *arena, const struct bisection *bisection)
{
    strlist_extend(out, arena, &bisection->notes);
    comparison_notes(out, arena, &bisection->ends);
}

static void add_range(struct grid *facts, const struct bisection *bisection)
{
    struct arena *arena = facts->arena;
    const struct route *route = &bisection->route;
    wording_add_fact(facts, "good", wording_side(arena, &bisection->ends, SIDE_BASELINE));
    wording_add_fact(facts, "bad", wording_side(arena, &bisection->ends, SIDE_CURRENT));
    wording_add_fact(facts, "range",
                     arena_printf(arena, "%zu commit%s, with %zu change%s to the test's inputs",
                                  route->commits, text_plural(route->commits), route->count - 1,
                                  text_plural(route->count - 1)));
    wording_add_fact(facts, "rule", wording_rule(arena, &bisection->ends.settings->rule));
}

void bisect_plan_terminal(struct buffer *out, const struct bisection *bisection, bool colour)
{
    struct arena arena = {0};
    const struct comparison *ends = &bisection->ends;
    struct grid facts = outline_facts(&arena);
    add_range(&facts, bisection);
    wording_add_fact(&facts, "runs",
                     ends->same_code ? "0 to measure: both ends run the same code"
                     : ends->identical
                         ? "0 to measure: the inputs are identical at both ends"
                         : arena_printf(&arena,
                                        "at the ends %zu cached, %zu to measure; then about %.0f "
                                        "more commits for each culprit",
                                        ends->reused, ends->planned,
                                        ceil(log2((double)bisection->route.count - 1))));
    terminal_heading(out, "Bisecting", wording_title(&arena, ends), facts, colour);
    arena_free(&arena);
}

static const char *describe(struct arena *arena, const struct commit *commit)
{
    return arena_printf(arena, "%.12s %s", commit->id, commit->subject);
}

/* The size of the step, and its points. */
static void add_points(struct part *part, const struct bisection *bisection,
                       struct readings readings, size_t most)
{
    struct arena *arena = part->facts.arena;
    const struct verdict verdict = bisect_as_verdict(arena, bisection, readings);
    const bool simulated = bisection->experiment->job.driver->simulated;
    wording_add_fact(
        &part->facts, "change",
        arena_printf(arena, "%s%s on %zu point%s%s", readings.count > 1 ? "up to " : "",
                     wording_point_change(arena, verdict.pairing, verdict.points), readings.count,
                     text_plural(readings.count), simulated ? ", in model cycles" : ""));
    struct outline sections = outline_new(arena);
    sections_add(&sections, &verdict,
                 (struct section_style){.most = most, .most_others = most, .simulated = simulated});
    part->table = sections.parts->table;
    part->remark = sections.parts->remark;
}

static void add_list(struct grid *facts, const char *name, const struct strlist *items, size_t most)
{
    for (size_t i = 0; i < items->count && i < most; i++)
        wording_add_fact(facts, i ? "" : name, items->items[i]);
    if (items->count > most)
        wording_add_fact(facts, "",
                         arena_printf(facts->arena, "and %zu more", items->count - most));
}

static void add_culprit(struct outline *outline, const struct bisection *bisection,
                        const struct culprit *culprit, size_t most)
{
    struct arena *arena = outline->arena;
    const bool is_known = culprit->candidate_count == 1;
    struct part *part = outline_add_part(
        outline, is_known ? describe(arena, &culprit->commit)
                          : arena_printf(arena, "One of %zu commits, which cannot be told apart",
                                         culprit->candidate_count));
    struct strlist candidates = {0};
    for (size_t i = 0; !is_known && i < culprit->candidate_count; i++)
        strlist_pushf(&candidates, arena, "%s (%s)", describe(arena, &culprit->candidates[i]),
                      culprit->candidates[i].author);
    add_list(&part->facts, "candidates", &candidates, most * CANDIDATES_PER_ROW);
    if (culprit->untried)
        wording_add_fact(&part->facts, "not tried",
                         arena_printf(arena,
                                      "%zu of them, since so many around them were of no use",
                                      culprit->untried));
    if (is_known)
        wording_add_fact(&part->facts, "author", culprit->commit.author);
    add_points(part, bisection, culprit->readings, most);
    if (culprit->was_profiled)
        causes_add_facts(&part->facts, "cause", &culprit->causes);
    wording_add_fact(&part->facts, "confirmed",
                     arena_printf(arena, "against %s parent %.12s, on %u run%s a side",
                                  is_known ? "its" : "the first one's", culprit->parent,
                                  culprit->readings.items[0].runs,
                                  text_plural(culprit->readings.items[0].runs)));
    if (culprit->merge)
        wording_add_fact(&part->facts, "merged by", arena_printf(arena, "%.12s", culprit->merge));
    if (culprit->is_merge)
        wording_add_fact(&part->facts, "merge",
                         "no single commit of the merged branch was found to account for this");
    add_list(&part->facts, "files", &culprit->files, most);
}

static void add_creep(struct outline *outline, const struct bisection *bisection,
                      const struct stretch *creep, size_t most)
{
    struct arena *arena = outline->arena;
    struct part *part = outline_add_part(
        outline, arena_printf(arena, "A gradual creep over %zu commits", creep->changes));
    wording_add_fact(&part->facts, "after", describe(arena, &creep->from));
    wording_add_fact(&part->facts, "up to", describe(arena, &creep->to));
    add_points(part, bisection, creep->readings, most);
}

static void add_doubts(struct outline *outline, const struct bisection *bisection, size_t most)
{
    struct arena *arena = outline->arena;
    for (size_t i = 0; i < bisection->doubt_count; i++) {
        const struct stretch *doubt = &bisection->doubts[i];
        struct part *part = outline_add_part(
            outline, arena_printf(arena, "Not ruled out: %s", describe(arena, &doubt->to)));
        wording_add_fact(&part->facts, "against", describe(arena, &doubt->from));
        add_points(part, bisection, doubt->readings, most);
    }
    struct verdict ends = bisection->ends.verdict;
    for (enum point_status status = 0; status < POINT_STATUS_COUNT; status++)
        if (status != POINT_NOISY && status != POINT_UNDECIDED)
            ends.counts[status] = 0;
    const size_t first = outline->part_count;
    sections_add(outline, &ends,
                 (struct section_style){.most_others = most,
                                        .simulated = bisection->experiment->job.driver->simulated});
    for (size_t i = first; i < outline->part_count; i++)
        outline->parts[i].title =
            arena_printf(arena, "%s, between the ends", outline->parts[i].title);
}

/* It comes first unless there is a culprit. */
static void add_doubt_to_verdict(struct outline *outline, const struct bisection *bisection)
{
    struct arena *arena = outline->arena;
    const size_t undecided = bisection_undecided(bisection);
    if (!undecided)
        return;
    const char *points =
        arena_printf(arena, "%zu point%s undecided", undecided, text_plural(undecided));
    if (bisection->culprits.count) {
        outline->headline = arena_printf(arena, "%s; %s", outline->headline, points);
        return;
    }
    outline->word = "UNDECIDED";
    outline->tone = bisection_fails(bisection) ? TONE_BAD : TONE_DOUBT;
    outline->headline =
        bisection->regressed.count
            ? arena_printf(
                  arena,
                  "%s: %s; more runs may settle it (--max-iterations, --max-time, --refresh)",
                  points, outline->headline)
            : arena_printf(arena, "between the ends, %s", certainty_doubt(arena, &bisection->ends));
}

static void add_stepped_over(struct outline *outline, const struct bisection *bisection,
                             size_t most)
{
    struct arena *arena = outline->arena;
    struct grid table = {.arena = arena};
    grid_add_column(&table, "commit", false);
    grid_add_column(&table, "why", false);
    size_t count = 0;
    for (size_t i = 0; i < bisection->versions.count; i++) {
        const struct version *version = bisection->versions.items[i];
        if (!version->stepped_over || count++ >= most)
            continue;
        grid_add_row(&table, TONE_PLAIN);
        grid_add_cell(&table, describe(arena, &version->commit));
        grid_add_cell(
            &table, version->log ? arena_printf(arena, "%s; see %s", version->trouble, version->log)
                                 : version->trouble);
    }
    if (!count)
        return;
    struct part *part = outline_add_part(outline, "Stepped over");
    part->table = table;
    part->remark = count > most ? arena_printf(arena, "and %zu more", count - most) : NULL;
}

static void set_verdict(struct outline *outline, const struct bisection *bisection)
{
    struct arena *arena = outline->arena;
    const size_t culprits = bisection->culprits.count;
    const size_t compared = bisection->ends.verdict.compared;
    const char *regressed =
        arena_printf(arena, "%zu of %zu point%s regressed", bisection->regressed.count, compared,
                     text_plural(compared));
    outline->word = "NO CULPRIT";
    outline->tone = TONE_DOUBT;
    switch (bisect_outcome(bisection)) {
    case BISECT_CULPRIT:
        outline->word = culprits > 1 ? "CULPRITS" : "CULPRIT";
        outline->tone = TONE_BAD;
        outline->headline =
            arena_printf(arena, "%s, in %zu step%s%s", regressed, culprits, text_plural(culprits),
                         bisection->creep_count ? " and a gradual creep" : "");
        break;
    case BISECT_CREEP:
        outline->word = "CREEP";
        outline->headline = arena_printf(
            arena, "%s gradually; the search found no commit over the threshold", regressed);
        break;
    case BISECT_UNCONFIRMED:
        outline->headline = arena_printf(
            arena, "%s between the ends, but the search did not bear that out", regressed);
        break;
    case BISECT_PASS:
        outline->tone = TONE_GOOD;
        outline->headline =
            bisection->ends.same_code
                ? "no regression: both ends run the same code, so nothing was timed"
            : bisection->ends.identical
                ? "no regression: the inputs are identical at both ends, so nothing was run"
                : arena_printf(arena, "no regression between the ends (%s)",
                               wording_counts(arena, &bisection->ends.verdict));
        break;
    }
}

struct outline bisect_outline(struct arena *arena, const struct bisection *bisection, size_t most)
{
    struct outline outline = outline_new(arena);
    outline.title = wording_title(arena, &bisection->ends);
    set_verdict(&outline, bisection);
    add_doubt_to_verdict(&outline, bisection);
    for (size_t i = 0; i < bisection->culprits.count; i++)
        add_culprit(&outline, bisection, &bisection->culprits.items[i], most);
    for (size_t i = 0; i < bisection->creep_count; i++)
        add_creep(&outline, bisection, &bisection->creeps[i], most);
    add_doubts(&outline, bisection, most);
    add_stepped_over(&outline, bisection, most);

    add_range(&outline.facts, bisection);
    wording_add_fact(&outline.facts, "runs",
                     arena_printf(arena, "of %zu commits; %zu measured, %zu reused",
                                  bisection_commits_measured(bisection), bisection->measured,
                                  bisection->runs.count - bisection->measured));
    bisect_notes(&outline.notes, arena, bisection);
    return outline;
}
