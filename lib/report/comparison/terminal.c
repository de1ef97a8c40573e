#include "report/comparison/terminal.h"

#include <string.h>

#include "report/comparison/explanations.h"
#include "report/comparison/sections.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"

enum { MOST_REGRESSIONS = 10, MOST_OTHERS = 5 };

void terminal_heading(struct buffer *out, const char *lead, const char *title, struct grid facts,
                      bool colour)
{
    buffer_printf(out, "%s ", lead);
    tone_put(out, TONE_STRONG, colour, escape_plain(facts.arena, title));
    buffer_putc(out, '\n');
    grid_draw_terminal(out, &facts, colour);
}

/* Without a report, a table that is cut short says how to get one. */
static void put_section(struct buffer *out, const struct section *section, bool has_report,
                        bool colour)
{
    buffer_putc(out, '\n');
    tone_put(out, TONE_STRONG, colour, section->title);
    buffer_putc(out, '\n');
    grid_draw_terminal(out, &section->grid, colour);
    if (section->more)
        buffer_printf(out, "  %s%s\n", section->more,
                      has_report ? "" : " (--out-dir DIR writes them all)");
}

void terminal_plan(struct buffer *out, const struct comparison *comparison, bool colour)
{
    struct arena arena = {0};
    terminal_heading(out, "Comparing", wording_title(&arena, comparison),
                     wording_facts(&arena, comparison, true), colour);
    arena_free(&arena);
}

void terminal_report(struct buffer *out, const struct comparison *comparison, const char *report,
                     bool colour)
{
    struct arena arena = {0};
    enum tone tone = TONE_PLAIN;
    const char *banner = wording_banner(&tone, comparison);
    const char *title = wording_title(&arena, comparison);
    tone_put(out, tone, colour, banner);
    buffer_printf(out, "  %s%s%s\n", title ? escape_plain(&arena, title) : "", title ? ": " : "",
                  wording_headline(&arena, comparison));

    struct section *sections = NULL;
    const struct section_style style = {.most = MOST_REGRESSIONS,
                                        .most_others = MOST_OTHERS,
                                        .simulated = wording_in_model_cycles(comparison)};
    const size_t count = sections_build(&sections, &arena, &comparison->verdict, style);
    for (size_t i = 0; i < count; i++)
        put_section(out, &sections[i], report != NULL, colour);
    explanations_terminal(out, comparison, colour);

    struct grid facts = wording_facts(&arena, comparison, false);
    if (report)
        wording_add_fact(&facts, "report", report);
    if (count)
        buffer_putc(out, '\n');
    grid_draw_terminal(out, &facts, colour);
    arena_free(&arena);
}

/* Tools colour their logs and redraw progress lines; neither helps in a quotation. */
static const char *quote_line(struct arena *arena, const char *line, size_t length)
{
    char *text = arena_alloc(arena, length + 1, 1);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if (line[i] == '\033' && line[i + 1] == '[')
            i += 2 + strspn(line + i + 2, "0123456789;?");
        else if (line[i] != '\r')
            text[kept++] = line[i];
        else if (i + 1 < length)
            kept = 0;
    }
    text[kept] = '\0';
    return escape_plain(arena, text);
}

static void put_lines(struct buffer *out, struct arena *arena, const char *first, const char *rest,
                      const char *text)
{
    for (const char *prefix = first; *text; prefix = rest) {
        const size_t length = strcspn(text, "\n");
        buffer_printf(out, "%s%s\n", prefix, quote_line(arena, text, length));
        text += length + (text[length] != '\0');
    }
}

void terminal_error(struct buffer *out, const struct error *err, bool colour)
{
    struct arena arena = {0};
    tone_put(out, TONE_BAD, colour, "error:");
    buffer_printf(out, " %s\n", escape_plain(&arena, err->what));
    put_lines(out, &arena, "  cause: ", "         ", err->cause);
    put_lines(out, &arena, "    | ", "    | ", err->detail);
    put_lines(out, &arena, "  log:   ", "         ", err->log);
    put_lines(out, &arena, "  next:  ", "         ", err->hint);
    arena_free(&arena);
}
