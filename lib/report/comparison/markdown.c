#include "report/comparison/markdown.h"

#include "report/comparison/explanations.h"
#include "report/comparison/sections.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"

enum { MOST_FINDINGS = 25 };

static void put_facts(struct buffer *out, struct arena *arena, const struct comparison *comparison)
{
    struct grid facts = wording_facts(arena, comparison, false);
    wording_add_source(&facts, comparison);
    for (size_t i = 0; i < facts.row_count; i++)
        buffer_printf(out, "- **%s**: %s\n", facts.rows[i].cells.items[0],
                      escape_markdown(arena, facts.rows[i].cells.items[1]));
}

void markdown_report(struct buffer *out, const struct comparison *comparison)
{
    struct arena arena = {0};
    enum tone tone = TONE_PLAIN;
    const char *title = wording_title(&arena, comparison);
    buffer_printf(out, "# %s: %s\n\n", wording_banner(&tone, comparison),
                  escape_markdown(&arena, title ? title : "performance comparison"));
    buffer_printf(out, "**Verdict: %s.**\n\n", wording_headline(&arena, comparison));
    put_facts(out, &arena, comparison);

    struct section *sections = NULL;
    const struct section_style style = {.most = MOST_FINDINGS,
                                        .most_others = MOST_FINDINGS,
                                        .simulated = wording_in_model_cycles(comparison),
                                        .list_runs = true};
    const size_t count = sections_build(&sections, &arena, &comparison->verdict, style);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, "\n## %s\n\n", sections[i].title);
        grid_draw_markdown(out, &sections[i].grid);
        if (sections[i].more)
            buffer_printf(out, "\n...%s.\n", sections[i].more);
    }

    explanations_markdown(out, comparison);

    struct strlist notes = {0};
    comparison_notes(&notes, &arena, comparison);
    if (notes.count)
        buffer_puts(out, "\n## Notes\n\n");
    for (size_t i = 0; i < notes.count; i++)
        buffer_printf(out, "- %s\n", escape_markdown(&arena, notes.items[i]));
    if (!comparison->identical)
        buffer_puts(out, "\nEvery point is in `regression_report.points.csv`, and every regression "
                         "in `regression_report.regressions.csv`.\n");
    arena_free(&arena);
}
