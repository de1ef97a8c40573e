#include "cmd/console.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/comparison/json.h"
#include "report/comparison/terminal.h"
#include "report/draw/escape.h"
#include "report/draw/grid.h"

/* A redraw takes processor time from the benchmark, so the clock moves only once a second. */
static const double REDRAW_SECONDS = 1;
enum { DEFAULT_COLUMNS = 80 };

static void end_progress(struct console *console)
{
    if (console->line_shown)
        fputs("\r\033[K", stderr);
    console->line_shown = false;
}

static const char *time_left(struct arena *arena, double seconds)
{
    return seconds < 1
               ? ""
               : arena_printf(arena, ", about %s left", text_from_seconds(arena, round(seconds)));
}

static void draw_progress(struct console *console)
{
    SCOPED(arena) arena = {0};
    console->drawn_at = clock_steady();
    const double elapsed = console->drawn_at - console->step_start;
    char *line = arena_printf(
        &arena, "%s%s%s", buffer_text(&console->step),
        elapsed < 1 ? "" : arena_printf(&arena, " (%s)", text_from_seconds(&arena, floor(elapsed))),
        time_left(&arena, console->seconds_left - elapsed));

    /* A line that wrapped could not be taken back. */
    struct winsize size = {0};
    const size_t columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
    for (size_t end = strlen(line); end && utf8_width(line) >= columns;) {
        while (--end && (line[end] & 0xC0) == 0x80)
            ;
        line[end] = '\0';
    }
    fprintf(stderr, "\r\033[K%s", line);
    console->line_shown = true;
}

/* A CI runner takes "##[" and "##vso[" anywhere, and "::" at a line's start, for a command. The
 * escape that breaks them up also leaves JSON's meaning as it is. */
static void disarm_commands(struct buffer *text)
{
    struct buffer safe = {0};
    const char *copied = buffer_text(text);
    bool starts_line = true;
    for (const char *at = copied; *at; at++) {
        const bool is_command = *at == '#'
                                    ? text_starts_with(at, "##[") || text_starts_with(at, "##vso[")
                                    : starts_line && text_starts_with(at, "::");
        starts_line = *at == '\n' || (starts_line && *at == ' ');
        if (is_command) {
            buffer_printf(&safe, "%.*s\\u%04x", (int)(at - copied), copied, (unsigned)*at);
            copied = at + 1;
        }
    }
    if (!safe.size)
        return;
    buffer_puts(&safe, copied);
    buffer_free(text);
    *text = safe;
}

static void on_step(void *context, const char *text, double seconds_left)
{
    struct console *console = context;
    SCOPED(arena) arena = {0};
    buffer_clear(&console->step);
    buffer_puts(&console->step, escape_plain(&arena, text));
    disarm_commands(&console->step);
    console->step_start = clock_steady();
    console->seconds_left = seconds_left;
    if (console->live)
        draw_progress(console);
    else
        fprintf(stderr, "%s%s\n", console->step.data, time_left(&arena, seconds_left));
}

static void on_tick(void *context)
{
    struct console *console = context;
    if (console->line_shown && clock_steady() - console->drawn_at >= REDRAW_SECONDS)
        draw_progress(console);
}

static void on_note(void *context, const char *text)
{
    struct console *console = context;
    SCOPED(arena) arena = {0};
    struct buffer line = {0};
    const bool resume = console->line_shown;
    tone_put(&line, TONE_DOUBT, console->colour_err, "note:");
    buffer_printf(&line, " %s\n", escape_plain(&arena, text));
    console_remark(console, &line);
    if (resume)
        draw_progress(console);
}

static bool is_capable_terminal(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

void console_open(struct console *console, bool json)
{
    const char *no_color = getenv("NO_COLOR");
    const bool colour = !no_color || !*no_color;
    *console = (struct console){
        .observer = {.note = on_note, .step = on_step, .tick = on_tick, .context = console},
        .json = json,
        .colour_out = colour && is_capable_terminal(STDOUT_FILENO),
        .colour_err = colour && is_capable_terminal(STDERR_FILENO),
        .live = is_capable_terminal(STDERR_FILENO)};
}

bool console_close(struct console *console)
{
    end_progress(console);
    buffer_free(&console->step);
    if (console->write_errno)
        fprintf(stderr, "error: cannot write to stdout: %s\n", strerror(console->write_errno));
    return !console->write_errno;
}

static void print(struct console *console, FILE *stream, struct buffer *text)
{
    disarm_commands(text);
    end_progress(console);
    const bool failed = stream && (fwrite(buffer_text(text), 1, text->size, stream) != text->size ||
                                   fflush(stream) != 0);
    if (failed && stream == stdout && errno != EPIPE)
        console->write_errno = errno;
    buffer_free(text);
}

void console_result(struct console *console, struct buffer *text)
{
    print(console, console->json ? NULL : stdout, text);
}

void console_remark(struct console *console, struct buffer *text)
{
    print(console, stderr, text);
}

void console_json(struct console *console, json_t *object)
{
    struct buffer text = {0};
    report_json_dump(&text, object);
    print(console, console->json ? stdout : NULL, &text);
}

void console_notes(struct console *console, const struct strlist *notes)
{
    end_progress(console);
    for (size_t i = 0; i < notes->count; i++)
        on_note(console, notes->items[i]);
}

void console_error(struct console *console, const struct error *err)
{
    struct buffer text = {0};
    terminal_error(&text, err, console->colour_err);
    console_remark(console, &text);
}
