#include "jobs/sweep/report/report.h"

#include <inttypes.h>
#include <string.h>

#include "report/draw/escape.h"
#include "report/draw/grid.h"

enum { LINE_WIDTH = 100 };

static void put_cores(struct buffer *out, struct arena *arena, const struct model_view *view,
                      bool colour)
{
    static const char *const titles[] = {"core", "zone", "function", "state", "its thread"};
    struct grid grid = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_add_column(&grid, titles[i], false);
    for (unsigned i = 0; i < view->core_count; i++) {
        const struct core_view *core = &view->cores[i];
        grid_add_row(&grid, TONE_PLAIN);
        grid_add_cell(&grid, arch_core_name(i));
        grid_add_cell(&grid, core->zone);
        grid_add_cell(&grid, core->function);
        grid_add_cell(&grid, core->state);
        grid_add_cell(&grid, core->thread);
    }
    grid_draw_terminal(out, &grid, colour);
}

/* Those that have moved, as many to a line as fit. */
static void put_counters(struct buffer *out, struct arena *arena, const struct tracks *tracks)
{
    size_t column = 0;
    for (size_t i = 0; i < tracks->counter_count; i++) {
        const uint64_t events = tracks_events(tracks, tracks->sample_count - 1, i);
        if (!events)
            continue;
        const char *item = arena_printf(arena, "  %s=%" PRIu64, tracks->counters[i].name, events);
        if (column + strlen(item) > LINE_WIDTH) {
            buffer_putc(out, '\n');
            column = 0;
        }
        buffer_puts(out, item);
        column += strlen(item);
    }
    if (column)
        buffer_putc(out, '\n');
}

void watch_terminal(struct buffer *out, const struct model_view *view, bool colour)
{
    SCOPED(arena) arena = {0};
    tone_put(out, TONE_STRONG, colour, "watch:");
    buffer_printf(out, " model cycle %" PRIu64 " of %s\n", view->cycle,
                  escape_plain(&arena, view->point));
    put_cores(out, &arena, view, colour);
    put_counters(out, &arena, view->hardware);
}
