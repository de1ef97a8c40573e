/* Software counters. Each value has an id, a duration in cycles and a number of the counter's own.
 * Unless the build sets PERF_SOFTWARE_COUNTERS to 1, these leave no code, and their values are not
 * evaluated. Kernels include perf.h.
 *
 * PERF_COUNTER_SCOPED("name", value)
 *     The template: times from here to the end of the block.
 * PERF_KERNEL_SCOPED()
 *     From here to the end of the block is this core's part of a kernel. Kernels do not nest.
 *     Gives run_time, kernel_gap and first_unpack_to_last_pack.
 * PERF_INPUT_BEGIN(index, count)
 *     Inside a kernel: input `index` of `count` begins, and the one before it ends. An index of
 *     `count` begins none. Gives input_time and input_unpack_to_pack for the followed inputs.
 * PERF_WAIT_FOR_TILES(statement), PERF_WAIT_FOR_FREE_TILES(statement)
 *     Run the statement, which waits or pushes a wait, and does not jump. Give wait_for_tiles and
 *     wait_for_free_tiles, but not inside an input that is not followed.
 *
 * All but the template drain the core's thread before they read the clock, so that they time the
 * coprocessor's work rather than the pushing of it. */
#ifndef FIRMWARE_SOFTWARE_COUNTERS_H
#define FIRMWARE_SOFTWARE_COUNTERS_H

#include "collect.h"

#ifndef PERF_SOFTWARE_COUNTERS
#define PERF_SOFTWARE_COUNTERS 0
#endif

/* Bits of PERF_FOLLOWED_INPUTS. The middle of `count` inputs is number count / 2, from 0. */
#define PERF_INPUT_FIRST 1
#define PERF_INPUT_MIDDLE 2
#define PERF_INPUT_LAST 4
#define PERF_INPUT_ALL 8

#ifndef PERF_FOLLOWED_INPUTS
#define PERF_FOLLOWED_INPUTS PERF_INPUT_MIDDLE
#endif

#if !PERF_SOFTWARE_COUNTERS

#define PERF_COUNTER_SCOPED(name, value) (void)sizeof("" name), (void)sizeof((uint32_t)(value))
#define PERF_KERNEL_SCOPED() (void)0
#define PERF_INPUT_BEGIN(index, count) (void)sizeof((index) + (count))
#define PERF_WAIT_FOR_TILES(...) __VA_ARGS__
#define PERF_WAIT_FOR_FREE_TILES(...) __VA_ARGS__

#else

#define PERF_COUNTER_SCOPED(name, value)                   \
    const struct perf_scope PERF_UNIQUE(__COUNTER__)       \
        __attribute__((cleanup(perf_scope_end), unused)) = \
            perf_scope_begin(PERF_NEW_COUNTER(), PERF_NAME(name), value)
#define PERF_KERNEL_SCOPED()                                                                    \
    const uint32_t PERF_UNIQUE(__COUNTER__) __attribute__((cleanup(perf_kernel_end), unused)) = \
        perf_kernel_begin()
#define PERF_INPUT_BEGIN(index, count) perf_input_begin(index, count)
#define PERF_WAIT_FOR_TILES(...) PERF_WAIT(perf_waited_for_tiles, __VA_ARGS__)
#define PERF_WAIT_FOR_FREE_TILES(...) PERF_WAIT(perf_waited_for_free_tiles, __VA_ARGS__)

/* The rest is not for kernels to use. */

#define PERF_UNIQUE(serial) PERF_UNIQUE_NUMBERED(serial)
#define PERF_UNIQUE_NUMBERED(serial) perf_scope_##serial

#define PERF_NEW_COUNTER()                                  \
    __extension__({                                         \
        static struct perf_counter perf_states[PERF_CORES]; \
        perf_states;                                        \
    })

#define PERF_RECORD(name, start, end, value) \
    perf_collect(PERF_NEW_COUNTER(), PERF_NAME(name), start, end, value)

#define PERF_WAIT(record, ...)                                             \
    do {                                                                   \
        const bool perf_timed = !perf_stream()->muted;                     \
        const uint32_t perf_since = perf_timed ? perf_drained_clock() : 0; \
        __VA_ARGS__;                                                       \
        if (perf_timed)                                                    \
            record(perf_since, perf_drained_clock());                      \
    } while (0)

enum { PERF_UNPACK_CORE = 0, PERF_PACK_CORE = 2 };

struct perf_scope {
    struct perf_counter *counters;
    uint32_t name, value, start;
};

/* The compiler may move no work across a reading. */
static inline uint32_t perf_fenced_clock(void)
{
    __asm__ volatile("" : : : "memory");
    const uint32_t now = tensix_clock();
    __asm__ volatile("" : : : "memory");
    return now;
}

static inline uint32_t perf_drained_clock(void)
{
    tensix_sync();
    return perf_fenced_clock();
}

static inline struct perf_scope perf_scope_begin(struct perf_counter *counters, uint32_t name,
                                                 uint32_t value)
{
    return (struct perf_scope){counters, name, value, perf_fenced_clock()};
}

static inline void perf_scope_end(const struct perf_scope *scope)
{
    perf_collect(scope->counters, scope->name, scope->start, perf_fenced_clock(), scope->value);
}

PERF_SHARED void perf_waited_for_tiles(uint32_t start, uint32_t end)
{
    PERF_RECORD("wait_for_tiles", start, end, perf_stream()->input.value);
}

PERF_SHARED void perf_waited_for_free_tiles(uint32_t start, uint32_t end)
{
    PERF_RECORD("wait_for_free_tiles", start, end, perf_stream()->input.value);
}

/* Unpack leaves its start in `starts`, for pack. */
PERF_SHARED void perf_span_begin(volatile struct perf_span *span, volatile struct perf_span *starts,
                                 uint32_t value)
{
    const uint32_t serial = span->serial + 1;
    volatile struct perf_span *shared = &starts[serial % PERF_SPANS_AHEAD];

    span->serial = serial;
    span->value = value;

    const uint32_t start = perf_drained_clock();
    span->start = start;
    if (perf_core() != PERF_UNPACK_CORE)
        return;
    shared->serial = 0; /* so that pack never takes half of an entry for a whole one */
    shared->value = value;
    shared->start = start;
    shared->serial = serial;
}

/* Whether this is pack, in a whole pipeline, and unpack began the same span by `end`. */
PERF_SHARED bool perf_span_paired(uint32_t *start, const volatile struct perf_span *span,
                                  const volatile struct perf_span *starts, uint32_t end)
{
    if (PERF_RUN_TYPE != L1_TO_L1 || perf_core() != PERF_PACK_CORE)
        return false;

    const uint32_t serial = span->serial;
    const volatile struct perf_span *shared = &starts[serial % PERF_SPANS_AHEAD];
    const bool present = shared->serial == serial && shared->value == span->value;

    *start = shared->start;
    if (present && shared->serial == serial && (int32_t)(end - *start) >= 0)
        return true;
    perf_stream()->unpaired++;
    return false;
}

PERF_SHARED void perf_input_end(uint32_t end)
{
    volatile struct perf_stream *stream = perf_stream();
    const uint32_t index = stream->input.value;
    uint32_t start;

    stream->following = false;
    PERF_RECORD("input_time", stream->input.start, end, index);
    if (perf_span_paired(&start, &stream->input, PERF_COLLECTION->input_starts, end))
        PERF_RECORD("input_unpack_to_pack", start, end, index);
}

static inline bool perf_input_is_followed(uint32_t index, uint32_t count)
{
    const uint32_t places = PERF_INPUT_ALL | (index == 0 ? PERF_INPUT_FIRST : 0) |
                            (index == count / 2 ? PERF_INPUT_MIDDLE : 0) |
                            (index == count - 1 ? PERF_INPUT_LAST : 0);

    return index < count && (places & (PERF_FOLLOWED_INPUTS));
}

PERF_SHARED void perf_input_change(uint32_t index, bool followed, bool muted)
{
    volatile struct perf_stream *stream = perf_stream();

    if (stream->following)
        perf_input_end(perf_drained_clock());
    stream->muted = muted;
    if (followed) {
        stream->following = true;
        perf_span_begin(&stream->input, PERF_COLLECTION->input_starts, index);
    }
}

/* From one input that is not followed to the next, nothing changes. */
static inline __attribute__((always_inline)) void perf_input_begin(uint32_t index, uint32_t count)
{
    const bool followed = perf_input_is_followed(index, count);
    const bool muted = !followed && index < count;

    if (__builtin_expect(!muted || !perf_stream()->muted, 0))
        perf_input_change(index, followed, muted);
}

/* Gives the kernel's number, from 0. */
PERF_SHARED uint32_t perf_kernel_begin(void)
{
    volatile struct perf_stream *stream = perf_stream();
    const uint32_t number = stream->kernel.serial;

    perf_span_begin(&stream->kernel, PERF_COLLECTION->kernel_starts, number);
    return number;
}

/* The gap before a kernel is recorded after it, so that its run time does not pay for that. */
PERF_SHARED void perf_kernel_end(const uint32_t *number)
{
    const uint32_t end = perf_drained_clock();
    volatile struct perf_stream *stream = perf_stream();
    uint32_t start = stream->kernel.start;

    if (stream->following)
        perf_input_end(end);
    stream->muted = false;
    stream->input.value = 0;
    if (*number > 0)
        PERF_RECORD("kernel_gap", stream->kernel_end, start, *number);
    stream->kernel_end = end;
    PERF_RECORD("run_time", start, end, *number);
    if (perf_span_paired(&start, &stream->kernel, PERF_COLLECTION->kernel_starts, end))
        PERF_RECORD("first_unpack_to_last_pack", start, end, *number);
}

#endif
#endif
