#include "jobs/history/steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "jobs/history/series/changepoint.h"

/* What one thread takes at a time. */
enum { SERIES_A_BATCH = 16 };

struct search {
    const struct history *history;
    struct changepoints *shifts; /* by series, with entries for positions */
    struct arena *arenas;        /* by batch */
};

/* `values` has one for each entry, and loses its NaNs. */
static void search_series(struct changepoints *out, struct arena *arena, struct numbers values,
                          struct limits limits)
{
    struct arena scratch = {0};
    size_t *entries = arena_alloc(&scratch, values.count, sizeof *entries);
    struct numbers known = {.items = values.items};
    for (size_t entry = 0; entry < values.count; entry++) {
        entries[known.count] = entry;
        known.items[known.count] = values.items[entry];
        known.count += isnan(values.items[entry]) ? 0 : 1;
    }
    const struct changepoints found = changepoint_find(&scratch, known, limits);
    for (size_t i = 0; i < found.count; i++) {
        struct changepoint *shift = ARENA_PUSH(arena, out->items, out->count);
        *shift = found.items[i];
        shift->from = entries[shift->from];
        shift->at = entries[shift->at];
    }
    arena_free(&scratch);
}

static int search_batch(void *context, size_t batch, struct error *err)
{
    (void)err;
    const struct search *search = context;
    const struct history *history = search->history;
    const size_t start = batch * SERIES_A_BATCH;
    const size_t left = history->series_count - start;
    const size_t count = left < SERIES_A_BATCH ? left : SERIES_A_BATCH;
    const size_t length = history->entry_count;
    /* A history lies in memory by entry, so it is read that way. */
    double *values = heap_alloc(count * length, sizeof *values);
    for (size_t entry = 0; entry < length; entry++)
        for (size_t i = 0; i < count; i++)
            values[i * length + entry] = history_value(history, entry, start + i);
    for (size_t i = 0; i < count; i++)
        if (!history->series[start + i].ignored)
            search_series(&search->shifts[start + i], &search->arenas[batch],
                          (struct numbers){values + i * length, length},
                          history->series[start + i].limits);
    free(values);
    return 0;
}

static void add_shift(struct history *history, uint32_t series, const struct changepoint *shift)
{
    const struct move move = {.series = series, .before = shift->before, .after = shift->after};
    const bool worse = history_is_worse(history, &move);
    enum change_kind kind = worse ? CHANGE_REGRESSION : CHANGE_IMPROVEMENT;
    if (shift->kind == CHANGEPOINT_SUSPECTED)
        kind = worse ? CHANGE_SUSPECTED : CHANGE_SUSPECTED_BETTER;
    history_add_move(history,
                     (struct change){.kind = kind,
                                     .creep = shift->kind == CHANGEPOINT_CREEP,
                                     .at = shift->at,
                                     .from = history->entries[shift->from].commit.id},
                     move);
}

int history_find_steps(struct history *history, const struct observer *observer, struct error *err)
{
    const size_t batches = (history->series_count + SERIES_A_BATCH - 1) / SERIES_A_BATCH;
    struct search search = {.history = history,
                            .shifts = heap_alloc(history->series_count, sizeof *search.shifts),
                            .arenas = heap_alloc(batches, sizeof *search.arenas)};
    const int rc = parallel_for(batches, 0, search_batch, &search, observer, err);
    for (uint32_t series = 0; series < history->series_count; series++)
        for (size_t i = 0; i < search.shifts[series].count; i++)
            add_shift(history, series, &search.shifts[series].items[i]);
    for (size_t i = 0; i < batches; i++)
        arena_free(&search.arenas[i]);
    free(search.arenas);
    free(search.shifts);
    return rc;
}
