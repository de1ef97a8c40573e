#include "device/counters/tracks.h"

#include <string.h>

#include "device/watch.h"

void tracks_start(struct tracks *tracks, struct machine *machine, const struct arch *arch)
{
    const struct counter_table *table = counter_table_of(arch);
    struct arena *arena = &tracks->arena;

    if (!table)
        return;
    machine_count(machine);
    for (size_t i = 0; i < table->count; i++)
        if (table->counters[i].signal != SIGNAL_NONE)
            *ARENA_PUSH(arena, tracks->counters, tracks->counter_count) = table->counters[i];
    tracks->cycles = arena_alloc(arena, TRACKS_MOST_SAMPLES, sizeof *tracks->cycles);
    tracks->events =
        arena_alloc(arena, TRACKS_MOST_SAMPLES * tracks->counter_count, sizeof *tracks->events);
    tracks->sample_count = 1;
}

/* The counts are running totals, so this loses detail but no event. */
static void thin_out(struct tracks *tracks)
{
    const size_t width = tracks->counter_count;

    tracks->sample_count /= 2;
    for (size_t i = 1; i < tracks->sample_count; i++) {
        tracks->cycles[i] = tracks->cycles[2 * i];
        memcpy(&tracks->events[i * width], &tracks->events[2 * i * width],
               width * sizeof *tracks->events);
    }
    tracks->interval = tracks->cycles[tracks->sample_count - 1] / (tracks->sample_count - 1);
}

void tracks_take(struct tracks *tracks, const struct machine *machine)
{
    const cycle_t now = watch_cycle(machine);

    if (tracks->counter_count == 0 || now <= tracks->cycles[tracks->sample_count - 1])
        return;
    if (tracks->sample_count == TRACKS_MOST_SAMPLES)
        thin_out(tracks);

    uint64_t *events = &tracks->events[tracks->sample_count * tracks->counter_count];
    for (size_t i = 0; i < tracks->counter_count; i++)
        machine_read_counter(&events[i], machine, &tracks->counters[i]);
    tracks->cycles[tracks->sample_count++] = now;
}

void tracks_poll(struct tracks *tracks, const struct machine *machine)
{
    if (tracks->counter_count > 0 &&
        watch_cycle(machine) >= tracks->cycles[tracks->sample_count - 1] + tracks->interval)
        tracks_take(tracks, machine);
}

void tracks_free(struct tracks *tracks)
{
    arena_free(&tracks->arena);
    *tracks = (struct tracks){0};
}
