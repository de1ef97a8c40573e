/* All printing. Results go to stdout; progress, notes and errors go to stderr. Progress is one line
 * that is redrawn on a terminal, and a plain line for each step in a log. */
#ifndef CMD_CONSOLE_H
#define CMD_CONSOLE_H

#include <jansson.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/observer.h"
#include "base/strlist.h"

struct console {
    struct observer observer;
    bool json; /* stdout is for one JSON object */
    bool colour_out;
    bool colour_err;
    bool live; /* stderr can redraw a line */
    bool line_shown;
    struct buffer step;
    double step_start;
    double seconds_left; /* as of step_start; negative when unknown */
    double drawn_at;
    int write_errno;
    bool untestable; /* for --bisect-run: the current commit is why there is no verdict */
};

/* The console must stay where it is, since its observer points back at it. */
void console_open(struct console *console, bool json);
/* False when stdout could not be written, other than because its reader left. */
bool console_close(struct console *console);

/* These print `text` and free it. A result is dropped under --json. */
void console_result(struct console *console, struct buffer *text);
void console_remark(struct console *console, struct buffer *text);

/* Prints the object under --json, and releases it. */
void console_json(struct console *console, json_t *object);

void console_notes(struct console *console, const struct strlist *notes);
void console_error(struct console *console, const struct error *err);

#endif
