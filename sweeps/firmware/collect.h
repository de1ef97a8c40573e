/* How software counters and DPRINT reach the host: each core writes records to its own ring in L1,
 * and never waits. A record that does not fit is dropped and counted. Kernels include perf.h, and
 * use none of this but the values of the switches. */
#ifndef FIRMWARE_COLLECT_H
#define FIRMWARE_COLLECT_H

#include <stdbool.h>

#include "collect_layout.h"
#include "tensix.h"

/* Values of PERF_COLLECT. */
#define PERF_COLLECT_ALL 1
#define PERF_COLLECT_NTH 2 /* a counter's first value, and each PERF_COLLECT_EVERY after it */
#define PERF_COLLECT_SUMMARY 3

#ifndef PERF_COLLECT
#define PERF_COLLECT PERF_COLLECT_ALL
#endif
#ifndef PERF_COLLECT_EVERY
#define PERF_COLLECT_EVERY 1
#endif

#define PERF_COLLECTION ((volatile struct perf_collection *)TENSIX_MAP_COLLECTION)

/* For code that is shared by its callers, and absent when it has none. */
#define PERF_SHARED static __attribute__((noinline, unused))

/* The id of a string literal, which takes no room in L1. */
#define PERF_NAME(text)                                                               \
    __extension__({                                                                   \
        static const char perf_name[] __attribute__((section(".zone_names"))) = text; \
        (uint32_t) perf_name;                                                         \
    })

/* Start-up points tp into the core's own profiler buffer, and it stays there. */
static inline uint32_t perf_core(void)
{
    uint32_t entry;

    __asm__("mv %0, tp" : "=r"(entry));
    return (entry - TENSIX_MAP_PROFILER) / TENSIX_MAP_PROFILER_BYTES;
}

static inline volatile struct perf_stream *perf_stream(void)
{
    return &PERF_COLLECTION->streams[perf_core()];
}

/* `head` moves last, so the drain never sees part of a record. Returns whether there was room. */
static inline __attribute__((always_inline)) bool perf_write_record(uint32_t kind, uint32_t name,
                                                                    uint32_t time,
                                                                    const uint32_t *words,
                                                                    uint32_t count)
{
    volatile struct perf_stream *stream = perf_stream();
    volatile uint32_t *ring =
        (volatile uint32_t *)(TENSIX_MAP_RINGS + perf_core() * TENSIX_MAP_RING_BYTES);
    uint32_t head = stream->head;

    if (head - stream->tail + 2 + count > PERF_RING_WORDS)
        return false;
    ring[head++ % PERF_RING_WORDS] = kind << 28 | count << 16 | name;
    ring[head++ % PERF_RING_WORDS] = time;
    for (uint32_t i = 0; i < count; i++)
        ring[head++ % PERF_RING_WORDS] = words[i];
    stream->head = head;
    return true;
}

static inline void perf_summarize(volatile struct perf_counter *counter, bool first, uint32_t start,
                                  uint32_t duration, uint32_t value)
{
    const uint32_t shortest = counter->shortest, longest = counter->longest;
    const uint32_t total = counter->total_low + duration;

    if (first || duration < shortest)
        counter->shortest = duration;
    if (duration > longest)
        counter->longest = duration;
    if (total < duration)
        counter->total_high++;
    counter->total_low = total;
    counter->last_value = value;
    counter->last_start = start;
}

/* The one way in for every software counter. `counters` has an element for each core. */
PERF_SHARED void perf_collect(volatile struct perf_counter *counters, uint32_t name, uint32_t start,
                              uint32_t end, uint32_t value)
{
    volatile struct perf_counter *counter = &counters[perf_core()];
    const uint32_t seen = counter->seen;

    if (__builtin_expect(seen == 0, 0)) {
        counter->name = name;
        counter->next = perf_stream()->counters;
        perf_stream()->counters = (uint32_t)counter;
    }
    counter->seen = seen + 1;
    if (PERF_COLLECT == PERF_COLLECT_SUMMARY) {
        perf_summarize(counter, seen == 0, start, end - start, value);
        return;
    }
    if (PERF_COLLECT == PERF_COLLECT_NTH) {
        const uint32_t to_skip = counter->to_skip;

        counter->to_skip = (to_skip > 0 ? to_skip : PERF_COLLECT_EVERY) - 1;
        if (to_skip > 0)
            return;
    }
    if (!perf_write_record(PERF_RECORD_SAMPLE, name, start, (uint32_t[]){end - start, value}, 2))
        perf_stream()->lost_samples++;
}

#endif
