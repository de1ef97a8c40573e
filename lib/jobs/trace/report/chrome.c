/* Tracy's importer shapes this file as much as Perfetto does. It cuts times down to whole
 * nanoseconds, so they are whole numbers here. It names a plot by its key in `args`, and ignores a
 * process's name, so each key and each thread says "model". And it needs a thread's slices to nest,
 * which software counters do not, so each of those has threads of its own. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "jobs/trace/report/report.h"
#include "report/draw/json.h"

/* A core's lanes follow its own thread. */
enum { THREADS_PER_CORE = 1 << 20 };

/* A thread for values of one software counter that do not overlap. */
struct counter_lane {
    unsigned core;
    const char *name;
    uint64_t free_at;
};

struct writer {
    struct buffer *out;
    struct arena arena;
    struct counter_lane *lanes;
    size_t lane_count;
};

static void put_json(struct buffer *out, json_t *json)
{
    char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT);
    buffer_puts(out, text);
    free(text);
    json_decref(json);
}

/* Leaves the event open. Every one follows the first, which names the process. */
static void begin_event(struct buffer *out, char phase, const char *name, size_t thread)
{
    buffer_printf(out, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%zu,\"name\":", phase, thread);
    put_json(out, report_json_text(name));
}

static size_t core_thread(unsigned core)
{
    return ((size_t)core + 1) * THREADS_PER_CORE;
}

static void name_thread(struct writer *writer, size_t thread, const char *name)
{
    begin_event(writer->out, 'M', "thread_name", thread);
    buffer_puts(writer->out, ",\"args\":{\"name\":");
    put_json(writer->out, report_json_text(arena_printf(&writer->arena, "%s (model)", name)));
    buffer_puts(writer->out, "}}");
    begin_event(writer->out, 'M', "thread_sort_index", thread);
    buffer_printf(writer->out, ",\"args\":{\"sort_index\":%zu}}", thread);
}

static size_t lane_thread(struct writer *writer, const struct collected *sample)
{
    size_t i = 0;
    while (i < writer->lane_count &&
           (writer->lanes[i].core != sample->core || writer->lanes[i].free_at > sample->start ||
            !text_equal(writer->lanes[i].name, sample->name)))
        i++;
    const size_t thread = core_thread(sample->core) + 1 + i;
    if (i == writer->lane_count) {
        *ARENA_PUSH(&writer->arena, writer->lanes, writer->lane_count) =
            (struct counter_lane){sample->core, sample->name, 0};
        name_thread(
            writer, thread,
            arena_printf(&writer->arena, "%s: %s", arch_core_name(sample->core), sample->name));
    }
    writer->lanes[i].free_at = sample->start + sample->duration;
    return thread;
}

static void put_point(struct buffer *out, const char *track, uint64_t cycle, double value)
{
    SCOPED(buffer) key = {0};
    buffer_printf(&key, "%s (model)", track);
    begin_event(out, 'C', "counter", 0);
    buffer_printf(out, ",\"ts\":%" PRIu64 ",\"args\":{", cycle);
    put_json(out, report_json_text(buffer_text(&key)));
    buffer_printf(out, ":%.10g}}", value);
}

static void put_record(struct writer *writer, const struct collected *record)
{
    static const char *const categories[RECORD_KINDS] = {"zone", "software counter", "DPRINT"};
    struct buffer *out = writer->out;
    const size_t thread =
        record->kind == RECORD_SAMPLE ? lane_thread(writer, record) : core_thread(record->core);

    begin_event(out, record->kind == RECORD_PRINT ? 'i' : 'X', record->name, thread);
    buffer_printf(out, ",\"cat\":\"%s\",\"ts\":%" PRIu64, categories[record->kind], record->start);
    if (record->kind == RECORD_PRINT) {
        buffer_puts(out, ",\"s\":\"t\"}");
    } else if (record->kind == RECORD_ZONE) {
        buffer_printf(out, ",\"dur\":%u}", record->duration);
    } else {
        SCOPED(buffer) track = {0};
        buffer_printf(out, ",\"dur\":%u,\"args\":{\"value\":%u}}", record->duration, record->value);
        buffer_printf(&track, "%s: %s, cycles", arch_core_name(record->core), record->name);
        put_point(out, buffer_text(&track), record->start + record->duration, record->duration);
    }
}

/* A counter that never moved gets no track. */
static void put_hardware(struct writer *writer, const struct tracks *tracks, size_t counter)
{
    const char *track =
        arena_printf(&writer->arena, "%s, %% of cycles", tracks->counters[counter].name);
    const size_t last = tracks->sample_count - 1;
    if (tracks_events(tracks, last, counter) == 0)
        return;
    for (size_t i = 0; i < last; i++) {
        const uint64_t events =
            tracks_events(tracks, i + 1, counter) - tracks_events(tracks, i, counter);
        const cycle_t cycles = tracks->cycles[i + 1] - tracks->cycles[i];
        put_point(writer->out, track, tracks->cycles[i],
                  round(1000 * (double)events / (double)cycles) / 10);
    }
    put_point(writer->out, track, tracks->cycles[last], 0);
}

/* In the timeline too, for those who are sent only the file. */
static void put_losses(struct writer *writer, const struct model_trace *trace)
{
    struct strlist losses = {0};
    trace_losses(&losses, &writer->arena, trace);
    for (size_t i = 0; i < losses.count; i++) {
        begin_event(writer->out, 'i', losses.items[i], core_thread(0));
        buffer_puts(writer->out, ",\"cat\":\"loss\",\"ts\":0,\"s\":\"g\"}");
    }
}

void trace_chrome(struct buffer *out, const struct model_trace *trace)
{
    struct writer writer = {.out = out};
    buffer_puts(out, "{\"otherData\":");
    put_json(out, trace_json(trace, NULL));
    buffer_puts(out, ",\n\"traceEvents\":[\n"
                     "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":");
    put_json(out, report_json_text(arena_printf(&writer.arena,
                                                "%s on %s (model), %s: 1 us is 1 model cycle",
                                                trace->test, trace->arch, trace->run_type)));
    buffer_puts(out, "}}");
    for (unsigned core = 0; core < trace->cores; core++)
        name_thread(&writer, core_thread(core), arch_core_name(core));
    put_losses(&writer, trace);
    for (size_t i = 0; i < trace->collection.count; i++)
        put_record(&writer, &trace->collection.records[i]);
    for (size_t i = 0; i < trace->hardware.counter_count; i++)
        put_hardware(&writer, &trace->hardware, i);
    buffer_puts(out, "\n]}\n");
    arena_free(&writer.arena);
}
