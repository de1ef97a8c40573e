/* Text from users (names, subjects, paths, logs) stays text wherever a report puts it. */
#ifndef REPORT_DRAW_ESCAPE_H
#define REPORT_DRAW_ESCAPE_H

#include "base/buffer.h"

/* Valid UTF-8 on one line: a stray byte, a control character or a change of writing direction is
 * spelled out, as in "\x1b". Returns `text` itself when it is that already. */
const char *escape_plain(struct arena *arena, const char *text);
/* Valid UTF-8, and otherwise unchanged. */
const char *escape_utf8(struct arena *arena, const char *text);
/* As escape_plain, with nothing that Markdown would take for markup, HTML or a mention. */
const char *escape_markdown(struct arena *arena, const char *text);
/* As escape_plain, for the text or a quoted attribute of an XML or HTML element. */
const char *escape_xml(struct arena *arena, const char *text);
/* Appends a CSV cell that a spreadsheet will not run as a formula. */
void escape_csv_cell(struct buffer *out, const char *text);

#endif
