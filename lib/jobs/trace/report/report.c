#include "jobs/trace/report/report.h"

#include <inttypes.h>

#include "base/text.h"
#include "drivers/model/model.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/json.h"
#include "report/draw/outline.h"

static const char *const kind_words[RECORD_KINDS] = {"zone", "counter value", "DPRINT line"};
static const char *const kind_keys[RECORD_KINDS] = {"zones", "values", "prints"};

void trace_put_print(struct buffer *out, const struct collected *line)
{
    SCOPED(arena) arena = {0};
    buffer_printf(out, "[%s, cycle %" PRIu64 "] %s\n", arch_core_name(line->core), line->start,
                  escape_plain(&arena, line->name));
}

static const char *list_counts(struct arena *arena, const uint64_t counts[RECORD_KINDS])
{
    struct strlist parts = {0};
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        if (counts[kind])
            strlist_pushf(&parts, arena, "%" PRIu64 " %s%s", counts[kind], kind_words[kind],
                          text_plural(counts[kind]));
    return strlist_join(&parts, arena, ", ");
}

void trace_losses(struct strlist *out, struct arena *arena, const struct model_trace *trace)
{
    static const char *const reasons[PLACES] = {
        [PLACE_L1] = "its buffer in L1 was full; try --drain during",
        [PLACE_DRAM] = "its buffer in DRAM was full; try --drain during",
        [PLACE_HOST] = "the host keeps no more; record less, as with --collect or --without",
    };
    const struct collection *collection = &trace->collection;
    for (unsigned core = 0; core < trace->cores; core++) {
        for (size_t place = 0; place < PLACES; place++) {
            const char *counts = list_counts(arena, collection->lost[core][place]);
            if (*counts)
                strlist_pushf(out, arena, "overflow: the %s core lost %s, because %s",
                              arch_core_name(core), counts, reasons[place]);
        }
    }
    if (collection->unpaired)
        strlist_pushf(out, arena,
                      "no time from unpack to pack for %" PRIu64 " of pack's kernels and inputs: "
                      "unpack must mark the same ones, and be less than %u ahead",
                      collection->unpaired, PERF_SPANS_AHEAD);
}

static void count_records(uint64_t kept[RECORD_KINDS], uint64_t lost[RECORD_KINDS],
                          const struct collection *collection)
{
    for (size_t i = 0; i < collection->count; i++)
        kept[collection->records[i].kind]++;
    for (size_t core = 0; core < MAX_CORES; core++)
        for (size_t place = 0; place < PLACES; place++)
            for (size_t kind = 0; kind < RECORD_KINDS; kind++)
                lost[kind] += collection->lost[core][place][kind];
}

static double mean_of(const struct counter_total *total)
{
    return (double)total->cycles / (double)total->kept;
}

static struct grid counters_grid(struct arena *arena, const struct collection *collection)
{
    static const char *const titles[] = {"core", "software counter", "seen", "kept",
                                         "min",  "mean cycles",      "max",  "last value"};
    struct grid grid = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        grid_add_column(&grid, titles[i], i >= 2);
    for (size_t i = 0; i < collection->total_count; i++) {
        const struct counter_total *total = &collection->totals[i];
        grid_add_row(&grid, TONE_PLAIN);
        grid_add_cell(&grid, arch_core_name(total->core));
        grid_add_cell(&grid, total->name);
        grid_add_cell(&grid, arena_printf(arena, "%" PRIu64, total->seen));
        grid_add_cell(&grid, arena_printf(arena, "%" PRIu64, total->kept));
        if (!total->kept)
            continue;
        grid_add_cell(&grid, arena_printf(arena, "%u", total->shortest));
        grid_add_cell(&grid, arena_printf(arena, "%.1f", mean_of(total)));
        grid_add_cell(&grid, arena_printf(arena, "%u", total->longest));
        grid_add_cell(&grid, arena_printf(arena, "%u", total->last_value));
    }
    return grid;
}

static const char *cycles_text(struct arena *arena, const struct model_trace *trace)
{
    if (trace->is_plain)
        return arena_printf(arena, "%" PRIu64, trace->cycles);
    if (!trace->plain_cycles)
        return arena_printf(arena, "%" PRIu64 " with the instruments; it fails without them",
                            trace->cycles);
    return arena_printf(
        arena, "%" PRIu64 " with the instruments, %" PRIu64 " as a sweep builds it (%s)",
        trace->cycles, trace->plain_cycles,
        wording_change(arena, (double)trace->plain_cycles, (double)trace->cycles, "cycles"));
}

void trace_terminal(struct buffer *out, const struct model_trace *trace, const char *path,
                    bool colour)
{
    SCOPED(arena) arena = {0};
    uint64_t kept[RECORD_KINDS] = {0};
    uint64_t lost[RECORD_KINDS] = {0};
    count_records(kept, lost, &trace->collection);
    const char *recorded = list_counts(&arena, kept);
    const char *missed = list_counts(&arena, lost);

    tone_put(out, *missed ? TONE_DOUBT : TONE_GOOD, colour, *missed ? "OVERFLOW" : "DONE");
    buffer_printf(out, "  %s on %s (model): %s\n", escape_plain(&arena, trace->test), trace->arch,
                  trace->run_type);
    struct grid facts = outline_facts(&arena);
    if (*trace->variant)
        wording_add_fact(&facts, "variant", trace->variant);
    wording_add_fact(&facts, "cycles", cycles_text(&arena, trace));
    wording_add_fact(&facts, "recorded", *recorded ? recorded : "nothing from the firmware");
    if (*missed)
        wording_add_fact(&facts, "lost", missed);
    wording_add_fact(&facts, "trace", path);
    grid_draw_terminal(out, &facts, colour);
    if (trace->collection.total_count) {
        const struct grid counters = counters_grid(&arena, &trace->collection);
        buffer_putc(out, '\n');
        grid_draw_terminal(out, &counters, colour);
    }
}

static json_t *counts_json(const uint64_t counts[RECORD_KINDS])
{
    json_t *json = json_object();
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        json_set_count(json, kind_keys[kind], counts[kind]);
    return json;
}

static json_t *total_json(const struct counter_total *total)
{
    json_t *json = json_pack("{s:s,s:o}", "core", arch_core_name(total->core), "name",
                             report_json_text(total->name));
    json_set_count(json, "seen", total->seen);
    json_set_count(json, "kept", total->kept);
    if (total->kept) {
        json_set_count(json, "min", total->shortest);
        json_set_number(json, "mean", mean_of(total));
        json_set_count(json, "max", total->longest);
        json_set_count(json, "last_value", total->last_value);
    }
    return json;
}

json_t *trace_json(const struct model_trace *trace, const char *path)
{
    const struct collection *collection = &trace->collection;
    uint64_t kept[RECORD_KINDS] = {0};
    uint64_t lost[RECORD_KINDS] = {0};
    count_records(kept, lost, collection);
    json_t *counters = json_array();
    for (size_t i = 0; i < collection->total_count; i++)
        json_array_append_new(counters, total_json(&collection->totals[i]));

    json_t *json = report_json_new(NULL);
    json_set_text(json, "test", trace->test);
    json_set_text(json, "arch", trace->arch);
    json_set_text(json, "driver", driver_model.name);
    json_set_text(json, "run_type", trace->run_type);
    json_set_text(json, "variant", trace->variant);
    json_set_count(json, "cycles", trace->cycles);
    if (trace->plain_cycles)
        json_set_count(json, "plain_cycles", trace->plain_cycles);
    if (path)
        json_set_text(json, "report", path);
    json_object_set_new(json, "recorded", counts_json(kept));
    json_object_set_new(json, "lost", counts_json(lost));
    json_set_count(json, "unpaired", collection->unpaired);
    json_object_set_new(json, "counters", counters);
    return json;
}
