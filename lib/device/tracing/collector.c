#include "device/tracing/collector.h"

#include <stdlib.h>
#include <string.h>

#include "device/state.h"
#include "device/tracing/profile.h"
#include "device/watch.h"

#define STREAM(field) offsetof(struct perf_stream, field)
#define COUNTER(field) offsetof(struct perf_counter, field)

_Static_assert(PERF_CORES == MAX_CORES, "each core has a stream");
_Static_assert(sizeof(struct perf_collection) <= 0x1000, "it fits its place in the memory map");

struct raw_record {
    enum record_kind kind;
    uint32_t name, start, count;
    uint32_t words[PERF_RECORD_MOST_WORDS];
};

/* One core's way to the host. */
struct channel {
    uint64_t entries_read;
    uint64_t zones; /* whose start and end it both read */
    struct profile_entry open[PROFILE_ENTRIES];
    size_t depth;
    struct raw_record *dram;
    size_t in_dram, at_host;
    bool damaged;
};

struct collector {
    struct collection *collection;
    struct machine *machine;
    struct collector_options options;
    const char *names; /* a copy that outlives the program */
    size_t names_size;
    size_t capacity; /* of collection->records */
    struct channel channels[MAX_CORES];
};

static uint8_t *stream_word(const struct collector *collector, unsigned core, size_t offset)
{
    return l1_to_write(collector->machine, (uint32_t)(TENSIX_MAP_COLLECTION +
                                                      core * sizeof(struct perf_stream) + offset));
}

static uint32_t stream_get(const struct collector *collector, unsigned core, size_t offset)
{
    return bytes_get(stream_word(collector, core, offset), 4);
}

static void write_dram(struct collector *collector, unsigned core, const struct raw_record *record)
{
    struct channel *channel = &collector->channels[core];

    if (record->name >= collector->names_size)
        channel->damaged = true;
    else if (channel->in_dram == COLLECTOR_DRAM_RECORDS)
        collector->collection->lost[core][PLACE_DRAM][record->kind]++;
    else
        channel->dram[channel->in_dram++] = *record;
}

/* A full buffer overwrites its oldest entries, so an end may arrive without its start. */
static void drain_zones(struct collector *collector, unsigned core)
{
    struct channel *channel = &collector->channels[core];
    const uint64_t written = collector->machine->cores[core].entries_written;

    /* The core may be halfway through the entry after its last. */
    if (written - channel->entries_read >= PROFILE_ENTRIES) {
        channel->entries_read = written - (PROFILE_ENTRIES - 1);
        channel->depth = 0;
    }
    for (; channel->entries_read < written && !channel->damaged; channel->entries_read++) {
        const struct profile_entry entry =
            profile_entry_at(collector->machine, core, channel->entries_read % PROFILE_ENTRIES);

        if (entry.kind == PROFILER_ZONE_START && channel->depth < PROFILE_ENTRIES) {
            channel->open[channel->depth++] = entry;
        } else if (entry.kind != PROFILER_ZONE_END) {
            channel->damaged = true;
        } else if (channel->depth > 0) {
            const struct profile_entry start = channel->open[--channel->depth];
            const struct raw_record zone = {
                RECORD_ZONE, start.marker, start.time, 1, {entry.time - start.time}};

            channel->damaged = start.marker != entry.marker;
            channel->zones++;
            write_dram(collector, core, &zone);
        }
    }
}

static uint32_t ring_word(const struct collector *collector, unsigned core, uint32_t index)
{
    const uint8_t *ring =
        collector->machine->l1 + TENSIX_MAP_RINGS + (size_t)core * TENSIX_MAP_RING_BYTES;

    return bytes_get(ring + 4 * (size_t)(index % PERF_RING_WORDS), 4);
}

static void drain_ring(struct collector *collector, unsigned core)
{
    struct channel *channel = &collector->channels[core];
    const uint32_t head = stream_get(collector, core, STREAM(head));
    uint32_t tail = stream_get(collector, core, STREAM(tail));

    while (tail != head && !channel->damaged) {
        const uint32_t header = ring_word(collector, core, tail);
        const bool prints = header >> 28 == PERF_RECORD_PRINT;
        struct raw_record record = {prints ? RECORD_PRINT : RECORD_SAMPLE,
                                    header & 0xFFFF,
                                    ring_word(collector, core, tail + 1),
                                    header >> 16 & 0xFFF,
                                    {0}};

        channel->damaged = (!prints && header >> 28 != PERF_RECORD_SAMPLE) ||
                           record.count > PERF_RECORD_MOST_WORDS || head - tail > PERF_RING_WORDS ||
                           head - tail < 2 + record.count;
        if (channel->damaged)
            return;
        for (uint32_t i = 0; i < record.count; i++)
            record.words[i] = ring_word(collector, core, tail + 2 + i);
        write_dram(collector, core, &record);
        tail += 2 + record.count;
    }
    bytes_put(stream_word(collector, core, STREAM(tail)), 4, tail);
}

static void drain_l1(struct collector *collector)
{
    for (unsigned core = 0; core < collector->machine->arch->cores; core++) {
        drain_zones(collector, core);
        drain_ring(collector, core);
    }
}

static void receive(struct collector *collector, unsigned core, const struct raw_record *raw)
{
    struct collection *collection = collector->collection;
    const char *name = collector->names + raw->name;
    const cycle_t now = watch_cycle(collector->machine); /* has the clock's high word */

    if (collector->channels[core].at_host == COLLECTOR_HOST_RECORDS) {
        collection->lost[core][PLACE_HOST][raw->kind]++;
        return;
    }
    collector->channels[core].at_host++;
    if (collection->count == collector->capacity) {
        collector->capacity = 2 * collector->capacity + PROFILE_ENTRIES;
        collection->records =
            heap_resize(collection->records, collector->capacity, sizeof *collection->records);
    }

    struct collected *record = &collection->records[collection->count++];
    *record = (struct collected){
        .kind = raw->kind, .core = core, .name = name, .start = now - (uint32_t)(now - raw->start)};
    if (raw->kind == RECORD_PRINT) {
        record->name = dprint_format(&collection->arena, name, raw->words, raw->count);
    } else {
        record->duration = raw->words[0];
        record->value = raw->words[1];
    }
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Of two that start together, the one that holds the other comes first. */
static int compare_records(const void *left, const void *right)
{
    const struct collected *a = left;
    const struct collected *b = right;

    if (a->start != b->start)
        return compare_numbers(a->start, b->start);
    if (a->core != b->core)
        return compare_numbers(a->core, b->core);
    if (a->duration != b->duration)
        return compare_numbers(b->duration, a->duration);
    return strcmp(a->name, b->name);
}

static void sort_from(struct collection *collection, size_t first)
{
    if (collection->count > first)
        qsort(collection->records + first, collection->count - first, sizeof *collection->records,
              compare_records);
}

static void drain_dram(struct collector *collector)
{
    struct collection *collection = collector->collection;
    const size_t first = collection->count;

    for (unsigned core = 0; core < MAX_CORES; core++) {
        struct channel *channel = &collector->channels[core];

        for (size_t i = 0; i < channel->in_dram; i++)
            receive(collector, core, &channel->dram[i]);
        channel->in_dram = 0;
    }
    sort_from(collection, first);
    for (size_t i = first; collector->options.print && i < collection->count; i++)
        if (collection->records[i].kind == RECORD_PRINT)
            collector->options.print(collector->options.context, &collection->records[i]);
}

struct collector *collector_new(struct collection *out, struct machine *machine,
                                const struct collector_options *options)
{
    const struct program_section *names = &machine->cores[0].program->zone_names;
    struct collector *collector = heap_alloc(1, sizeof *collector);

    collector->collection = out;
    collector->machine = machine;
    collector->options = *options;
    collector->names = names->size ? arena_strndup(&out->arena, names->bytes, names->size) : "";
    collector->names_size = names->size;
    for (unsigned core = 0; core < machine->arch->cores; core++)
        collector->channels[core].dram =
            heap_alloc(COLLECTOR_DRAM_RECORDS, sizeof(struct raw_record));
    return collector;
}

void collector_poll(struct collector *collector)
{
    if (collector->options.drain != DRAIN_AFTER)
        drain_l1(collector);
    if (collector->options.drain == DRAIN_DURING)
        drain_dram(collector);
}

/* Counters of one name, from several places in the code, are one. */
static struct counter_total *total_of(struct collection *collection, unsigned core,
                                      const char *name)
{
    for (size_t i = 0; i < collection->total_count; i++)
        if (collection->totals[i].core == core && strcmp(collection->totals[i].name, name) == 0)
            return &collection->totals[i];

    struct counter_total *total =
        ARENA_PUSH(&collection->arena, collection->totals, collection->total_count);
    *total = (struct counter_total){.core = core, .name = name};
    return total;
}

static void add_to_total(struct counter_total *total, struct counter_total part)
{
    if (total->kept == 0 || part.shortest < total->shortest)
        total->shortest = part.shortest;
    if (part.longest > total->longest)
        total->longest = part.longest;
    if (part.last_start >= total->last_start) {
        total->last_start = part.last_start;
        total->last_value = part.last_value;
    }
    total->kept += part.kept;
    total->cycles += part.cycles;
}

static struct counter_total summary_at(const uint8_t *counter, cycle_t now)
{
    return (struct counter_total){
        .kept = bytes_get(counter + COUNTER(seen), 4),
        .cycles = (uint64_t)bytes_get(counter + COUNTER(total_high), 4) << 32 |
                  bytes_get(counter + COUNTER(total_low), 4),
        .shortest = bytes_get(counter + COUNTER(shortest), 4),
        .longest = bytes_get(counter + COUNTER(longest), 4),
        .last_value = bytes_get(counter + COUNTER(last_value), 4),
        .last_start = now - (uint32_t)(now - bytes_get(counter + COUNTER(last_start), 4)),
    };
}

/* Follows the core's list of counters, which are static variables. False when it goes astray. */
static bool read_counters(struct collector *collector, unsigned core)
{
    uint32_t address = stream_get(collector, core, STREAM(counters));

    for (size_t left = TENSIX_MAP_BUFFERS / sizeof(struct perf_counter); address != 0; left--) {
        if (left == 0 || address < TENSIX_MAP_PROGRAM || address >= TENSIX_MAP_BUFFERS)
            return false;

        const uint8_t *counter = collector->machine->l1 + address;
        const uint32_t name = bytes_get(counter + COUNTER(name), 4);
        if (name >= collector->names_size)
            return false;

        struct counter_total *total =
            total_of(collector->collection, core, collector->names + name);
        total->seen += bytes_get(counter + COUNTER(seen), 4);
        if (collector->options.summary)
            add_to_total(total, summary_at(counter, watch_cycle(collector->machine)));
        address = bytes_get(counter + COUNTER(next), 4);
    }
    return true;
}

static int compare_totals(const void *left, const void *right)
{
    const struct counter_total *a = left;
    const struct counter_total *b = right;

    return a->core != b->core ? compare_numbers(a->core, b->core) : strcmp(a->name, b->name);
}

static void total_samples(struct collection *collection)
{
    for (size_t i = 0; i < collection->count; i++) {
        const struct collected *sample = &collection->records[i];

        if (sample->kind == RECORD_SAMPLE)
            add_to_total(total_of(collection, sample->core, sample->name),
                         (struct counter_total){.kept = 1,
                                                .cycles = sample->duration,
                                                .shortest = sample->duration,
                                                .longest = sample->duration,
                                                .last_value = sample->value,
                                                .last_start = sample->start});
    }
    if (collection->total_count > 0)
        qsort(collection->totals, collection->total_count, sizeof *collection->totals,
              compare_totals);
}

static void count_l1_losses(struct collector *collector, unsigned core)
{
    const struct channel *channel = &collector->channels[core];
    uint64_t *lost = collector->collection->lost[core][PLACE_L1];

    /* The zones that a failed run leaves open were not lost for want of room. */
    lost[RECORD_ZONE] =
        (collector->machine->cores[core].entries_written - channel->depth) / 2 - channel->zones;
    lost[RECORD_SAMPLE] = stream_get(collector, core, STREAM(lost_samples));
    lost[RECORD_PRINT] = stream_get(collector, core, STREAM(lost_prints));
    collector->collection->unpaired += stream_get(collector, core, STREAM(unpaired));
}

int collector_finish(struct collector *collector, struct error *err)
{
    int rc = 0;

    drain_l1(collector);
    drain_dram(collector);
    sort_from(collector->collection, 0);
    for (unsigned core = 0; core < collector->machine->arch->cores; core++) {
        count_l1_losses(collector, core);
        if (rc == 0 && (collector->channels[core].damaged || !read_counters(collector, core))) {
            rc = error_set(err, ERR_RUN, NULL,
                           "look for a stray pointer, or assembly that changes tp",
                           "damaged trace buffer");
            error_cause(err, "what the %s core recorded was overwritten", arch_core_name(core));
        }
        free(collector->channels[core].dram);
    }
    total_samples(collector->collection);
    free(collector);
    return rc;
}

void collection_free(struct collection *collection)
{
    free(collection->records);
    arena_free(&collection->arena);
    *collection = (struct collection){0};
}
