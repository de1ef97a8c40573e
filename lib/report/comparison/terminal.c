#include "report/comparison/terminal.h"

#include <string.h>

#include "base/decode.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"

void terminal_heading(struct buffer *out, const char *lead, const char *title, struct grid facts,
                      bool colour)
{
    buffer_printf(out, "%s ", lead);
    tone_put(out, TONE_STRONG, colour, escape_plain(facts.arena, title));
    buffer_putc(out, '\n');
    grid_draw_terminal(out, &facts, colour);
}

void terminal_plan(struct buffer *out, const struct comparison *comparison, bool colour)
{
    SCOPED(arena) arena = {0};
    terminal_heading(out, "Comparing", wording_title(&arena, comparison),
                     wording_facts(&arena, comparison, true), colour);
}

/* Tools colour their logs and redraw progress lines; neither helps in a quotation. */
static const char *quote_line(struct arena *arena, const char *line, size_t length)
{
    char *text = arena_alloc(arena, length + 1, 1);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if (line[i] == '\033')
            i = (size_t)(decode_skip_escape(line + i) - line) - 1;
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
    SCOPED(arena) arena = {0};
    tone_put(out, TONE_BAD, colour, "error:");
    buffer_printf(out, " %s\n", escape_plain(&arena, err->what));
    put_lines(out, &arena, "  cause: ", "         ", err->cause);
    put_lines(out, &arena, "    | ", "    | ", err->detail);
    put_lines(out, &arena, "  log:   ", "         ", err->log);
    put_lines(out, &arena, "  next:  ", "         ", err->hint);
}
