#include "jobs/history_steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "stats/changepoint.h"

/* What one thread takes at a time. */
enum { SERIES_A_BATCH = 64 };

struct search {
    const struct history *history;
    struct changepoints *shifts; /* by series, with entries for positions */
    struct arena *arenas;        /* by batch */
};

static int search_batch(void *context, size_t batch, struct error *err)
{
    (void)err;
    const struct search *search = context;
    const struct history *history = search->history;
    const size_t start = batch * SERIES_A_BATCH;
    for (size_t id = start; id < start + SERIES_A_BATCH && id < history->series_count; id++) {
        if (history->series[id].ignored)
            continue;
        struct arena scratch = {0};
        struct numbers values = {arena_alloc(&scratch, history->entry_count, sizeof(double)), 0};
        size_t *entries = arena_alloc(&scratch, history->entry_count, sizeof *entries);
        for (size_t entry = 0; entry < history->entry_count; entry++) {
            entries[values.count] = entry;
            values.items[values.count] = history_value(history, entry, id);
            values.count += isnan(values.items[values.count]) ? 0 : 1;
        }
        const struct changepoints found =
            changepoint_find(&scratch, values, history->series[id].limits);
        struct changepoints *kept = &search->shifts[id];
        for (size_t i = 0; i < found.count; i++) {
            struct changepoint *shift =
                ARENA_PUSH(&search->arenas[batch], kept->items, kept->count);
            *shift = found.items[i];
            shift->from = entries[shift->from];
            shift->at = entries[shift->at];
        }
        arena_free(&scratch);
    }
    return 0;
}

static void add_shift(struct history *history, uint32_t series, const struct changepoint *shift)
{
    const struct move move = {series, shift->before, shift->after};
    const bool worse = history_is_worse(history, &move);
    enum change_kind kind = worse ? CHANGE_REGRESSION : CHANGE_IMPROVEMENT;
    if (shift->kind == CHANGEPOINT_SUSPECTED)
        kind = worse ? CHANGE_SUSPECTED : CHANGE_HOPED;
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
