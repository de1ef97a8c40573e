#include "report/comparison/text.h"

#include "base/text.h"
#include "report/comparison/causes.h"
#include "report/comparison/explanations.h"
#include "report/comparison/pattern.h"
#include "report/comparison/placement.h"
#include "report/comparison/sections.h"
#include "report/comparison/wording.h"

static const struct section_style FOR_TERMINAL = {.most = 10, .most_others = 5};
static const struct section_style FOR_MARKDOWN = {.most = 25, .most_others = 25, .list_runs = true};

static struct outline outline_of(struct arena *arena, const struct comparison *comparison,
                                 struct section_style style)
{
    struct outline outline = outline_new(arena);
    outline.word = wording_banner(&outline.tone, comparison);
    outline.title = wording_title(arena, comparison);
    outline.headline = wording_headline(arena, comparison);
    outline.facts = wording_facts(arena, comparison, false);
    style.simulated = wording_in_model_cycles(comparison);
    pattern_add(&outline, comparison);
    causes_add_part(&outline, comparison);
    sections_add(&outline, &comparison->verdict, style);
    if (comparison->explanation_count)
        outline_add_part(&outline, explanations_title(comparison))->reasons =
            explanations_facts(arena, comparison);
    const struct grid placed = placement_facts(arena, comparison);
    if (placed.row_count)
        outline_add_part(&outline, PLACEMENT_TITLE)->reasons = placed;
    return outline;
}

void terminal_report(struct buffer *out, const struct comparison *comparison, const char *report,
                     bool colour)
{
    SCOPED(arena) arena = {0};
    struct outline outline = outline_of(&arena, comparison, FOR_TERMINAL);
    outline_wrap_remarks(&outline, "", report ? "" : " (--out-dir DIR writes them all)");
    if (report)
        wording_add_fact(&outline.facts, "report", report);
    outline_terminal(out, &outline, colour);
}

void markdown_report(struct buffer *out, const struct comparison *comparison)
{
    SCOPED(arena) arena = {0};
    struct outline outline = outline_of(&arena, comparison, FOR_MARKDOWN);
    outline_wrap_remarks(&outline, "...", ".");
    outline.title = outline.title ? outline.title : "performance comparison";
    wording_add_source(&outline.facts, comparison);
    /* A pattern comes first, where the facts would otherwise stand. */
    if (pattern_leads(&comparison->verdict)) {
        outline_add_part(&outline, "What was compared")->facts = outline.facts;
        outline.facts = outline_facts(&arena);
    }
    comparison_notes(&outline.notes, &arena, comparison);
    outline_markdown(out, &outline);
    if (!comparison->identical)
        buffer_puts(out, "\nEvery point is in `regression_report.points.csv`, and every regression "
                         "in `regression_report.regressions.csv`.\n");
}

void markdown_findings(struct buffer *out, const struct comparison *comparison)
{
    SCOPED(arena) arena = {0};
    struct outline outline = outline_of(&arena, comparison, FOR_TERMINAL);
    outline_wrap_remarks(&outline, "...", ".");
    const struct grid all = outline.facts;
    outline.facts = outline_facts(&arena);
    for (size_t i = 0; i < all.row_count; i++) {
        const char *const *cells = all.rows[i].cells.items;
        if (!text_equal(cells[0], "baseline") && !text_equal(cells[0], "current"))
            wording_add_fact(&outline.facts, cells[0], cells[1]);
    }
    wording_add_source(&outline.facts, comparison);
    outline_add_part(&outline, "How it was judged")->facts = outline.facts;
    outline.facts = outline_facts(&arena);
    comparison_notes(&outline.notes, &arena, comparison);
    outline_markdown_body(out, &outline, "####");
}
