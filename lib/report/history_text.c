#include "report/history_text.h"

#include "report/escape.h"
#include "report/history_wording.h"
#include "report/terminal.h"
#include "report/wording.h"

enum { TERMINAL_ROWS = 15, MARKDOWN_ROWS = 100, DETAILED_CHANGES = 20, DETAILED_POINTS = 10 };

void history_terminal_plan(struct buffer *out, const struct history *history, bool colour)
{
    struct arena arena = {0};
    terminal_heading(out, "History of", history_title(&arena, history),
                     history_facts(&arena, history, true), colour);
    arena_free(&arena);
}

void history_terminal(struct buffer *out, const struct history *history, const char *report,
                      bool colour)
{
    struct arena arena = {0};
    enum tone tone = TONE_PLAIN;
    const char *banner = history_banner(&tone, history, 1);
    tone_put(out, tone, colour, banner);
    buffer_printf(out, "  %s: %s\n", escape_plain(&arena, history_title(&arena, history)),
                  escape_plain(&arena, history_headline(&arena, history)));

    const struct namer namer = history_namer(&arena, history);
    struct section *sections = NULL;
    const size_t count = history_sections(&sections, &arena, &namer, TERMINAL_ROWS);
    for (size_t i = 0; i < count; i++)
        terminal_section(out, &sections[i], history->experiment || report, colour);
    struct grid facts = history_facts(&arena, history, false);
    if (report)
        wording_add_fact(&facts, "report", report);
    buffer_puts(out, count ? "\n" : "");
    grid_draw_terminal(out, &facts, colour);
    arena_free(&arena);
}

static void put_section(struct buffer *out, struct arena *arena, struct section section)
{
    buffer_printf(out, "\n## %s\n\n", escape_markdown(arena, section.title));
    grid_draw_markdown(out, &section.grid);
    if (section.more)
        buffer_printf(out, "\n...%s.\n", section.more);
}

static void put_history(struct buffer *out, struct arena *arena, const struct history *history)
{
    enum tone tone = TONE_PLAIN;
    buffer_printf(out, "# %s: history of %s\n\n**Verdict: %s.**\n\n",
                  history_banner(&tone, history, 1),
                  escape_markdown(arena, history_title(arena, history)),
                  escape_markdown(arena, history_headline(arena, history)));
    const struct grid facts = history_facts(arena, history, false);
    for (size_t i = 0; i < facts.row_count; i++)
        buffer_printf(out, "- **%s**: %s\n", facts.rows[i].cells.items[0],
                      escape_markdown(arena, facts.rows[i].cells.items[1]));

    const struct namer namer = history_namer(arena, history);
    struct section *sections = NULL;
    const size_t count = history_sections(&sections, arena, &namer, MARKDOWN_ROWS);
    for (size_t i = 0; i < count; i++)
        put_section(out, arena, sections[i]);
    for (size_t i = 0, shown = 0; i < history->change_count && shown < DETAILED_CHANGES; i++) {
        if (history->changes[i].kind <= CHANGE_REGRESSION && history->changes[i].count > 1) {
            put_section(out, arena,
                        history_points(arena, &namer, &history->changes[i], DETAILED_POINTS));
            shown++;
        }
    }
    buffer_puts(out, history->notes.count ? "\n## Notes\n\n" : "");
    for (size_t i = 0; i < history->notes.count; i++)
        buffer_printf(out, "- %s\n", escape_markdown(arena, history->notes.items[i]));
}

void history_markdown(struct buffer *out, const struct history *histories, size_t count)
{
    struct arena arena = {0};
    enum tone tone = TONE_PLAIN;
    if (count > 1)
        buffer_printf(out, "# %s: history of %zu tests\n\n",
                      history_banner(&tone, histories, count), count);
    for (size_t i = 0; count > 1 && i < count; i++)
        buffer_printf(out, "- **%s**: %s\n",
                      escape_markdown(&arena, history_title(&arena, &histories[i])),
                      escape_markdown(&arena, history_headline(&arena, &histories[i])));
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, count > 1 ? "\n" : "");
        put_history(out, &arena, &histories[i]);
    }
    arena_free(&arena);
}
