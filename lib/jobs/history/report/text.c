#include "jobs/history/report/text.h"

#include "jobs/history/report/tables.h"
#include "jobs/history/report/wording.h"
#include "report/comparison/terminal.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/outline.h"

enum { TERMINAL_ROWS = 15, MARKDOWN_ROWS = 100, DETAILED_CHANGES = 20, DETAILED_POINTS = 10 };

void history_terminal_plan(struct buffer *out, const struct history *history, bool colour)
{
    struct arena arena = {0};
    terminal_heading(out, "History of", history_title(&arena, history),
                     history_facts(&arena, history, true), colour);
    arena_free(&arena);
}

static struct outline outline_of(struct arena *arena, const struct namer *namer, size_t most)
{
    const struct history *history = namer->history;
    struct outline outline = {.arena = arena,
                              .title = history_title(arena, history),
                              .headline = history_headline(arena, history),
                              .facts = history_facts(arena, history, false),
                              .notes = history->notes};
    outline.word = history_banner(&outline.tone, history, 1);
    history_add_changes(&outline, namer, most);
    return outline;
}

void history_terminal(struct buffer *out, const struct history *history, const char *report,
                      bool colour)
{
    struct arena arena = {0};
    const struct namer namer = history_namer(&arena, history);
    struct outline outline = outline_of(&arena, &namer, TERMINAL_ROWS);
    outline_wrap_remarks(&outline, "",
                         history->experiment || report ? "" : " (--out-dir DIR writes them all)");
    if (report)
        wording_add_fact(&outline.facts, "report", report);
    outline_terminal(out, &outline, colour);
    arena_free(&arena);
}

static void put_history(struct buffer *out, struct arena *arena, const struct history *history)
{
    const struct namer namer = history_namer(arena, history);
    struct outline outline = outline_of(arena, &namer, MARKDOWN_ROWS);
    outline.title = arena_printf(arena, "history of %s", outline.title);
    for (size_t i = 0, shown = 0; i < history->change_count && shown < DETAILED_CHANGES; i++) {
        const struct change *change = &history->changes[i];
        if (change->kind <= CHANGE_REGRESSION && change->count > 1) {
            history_add_points(&outline, &namer, change, DETAILED_POINTS);
            shown++;
        }
    }
    outline_markdown(out, &outline);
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
