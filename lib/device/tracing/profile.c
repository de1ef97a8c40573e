#include "device/tracing/profile.h"

#include <string.h>

#include "base/text.h"
#include "device/state.h"

/* The LLK harness keeps its buffers one place further on, and has two more kinds of entry. */
enum { REAL_PROFILER = 0x16B000, TIMESTAMP = 8, TIMESTAMP_WITH_DATA = 9 };

struct profile_entry profile_entry_at(const struct machine *machine, unsigned core, size_t index)
{
    const uint8_t *at = machine->l1 + (machine->tile ? REAL_PROFILER : TENSIX_MAP_PROFILER) +
                        (size_t)core * TENSIX_MAP_PROFILER_BYTES + index * 8;
    const uint32_t word = bytes_get(at, 4);

    return (struct profile_entry){word >> 28, word >> 12 & 0xFFFF, bytes_get(at + 4, 4)};
}

static int overflowed(unsigned core, struct error *err)
{
    error_set(err, ERR_RUN, NULL, "put the zone around the loop, not inside it",
              "profiler buffer overflow");
    error_cause(err, "the %s core opens more than %d zones", arch_core_name(core), PROFILE_ZONES);
    return ERR_RUN;
}

static int overwritten(unsigned core, size_t index, struct error *err)
{
    error_set(err, ERR_RUN, NULL, "look for a stray pointer, or assembly that changes tp",
              "damaged profiler buffer");
    error_cause(err, "entry %zu of the %s core neither opens a zone nor closes an open one", index,
                arch_core_name(core));
    return ERR_RUN;
}

static int never_closed(unsigned core, const struct zone *zone, struct error *err)
{
    error_set(err, ERR_RUN, NULL, "leave the zone's block by its end, return, break or goto",
              "unclosed zone");
    error_cause(err, "the %s core opens '%s' and never closes it", arch_core_name(core),
                zone->name);
    return ERR_RUN;
}

/* The harness's marker is a hash of its whole text: FNV-1a, folded in half. */
static uint32_t marker_of(const char *text)
{
    uint32_t hash = 2166136261U;

    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 16777619U;
    return (hash ^ hash >> 16) & 0xFFFF;
}

/* NULL when the core's program has no such marker. */
static const char *name_of(const struct machine *machine, unsigned core, uint32_t marker)
{
    const struct program_section *names = &machine->cores[core].program->zone_names;

    if (!machine->tile)
        return marker < names->size ? names->bytes + marker : NULL;
    for (const char *text = names->bytes; text && text < names->bytes + names->size;
         text += strlen(text) + 1)
        if (text_starts_with(text, "LLK_PROFILER:") && marker_of(text) == marker)
            return strrchr(text, ':') + 1;
    return NULL;
}

int profile_read(struct profile *out, const struct machine *machine, unsigned core,
                 struct error *err)
{
    struct zone *open[PROFILE_ENTRIES];
    size_t depth = 0;

    if (profile_entry_at(machine, core, PROFILE_ENTRIES - 1).kind != 0)
        return overflowed(core, err);
    out->count = 0;
    for (size_t i = 0; i < PROFILE_ENTRIES && profile_entry_at(machine, core, i).kind != 0; i++) {
        const struct profile_entry entry = profile_entry_at(machine, core, i);
        const bool opens = entry.kind == PROFILER_ZONE_START;
        const char *name = name_of(machine, core, entry.marker);

        if (machine->tile && (entry.kind == TIMESTAMP || entry.kind == TIMESTAMP_WITH_DATA)) {
            i += entry.kind == TIMESTAMP_WITH_DATA;
            continue;
        }
        if (!name || (!opens && (entry.kind != PROFILER_ZONE_END || depth == 0)))
            return overwritten(core, i, err);
        if (opens) {
            out->zones[out->count] = (struct zone){.name = name, .start = entry.time};
            open[depth++] = &out->zones[out->count++];
        } else if (strcmp(name, open[depth - 1]->name) == 0) {
            open[--depth]->end = entry.time;
            open[depth]->cut_short = machine->cores[core].busy_at_entry[i];
        } else {
            return never_closed(core, open[depth - 1], err);
        }
    }
    return depth > 0 ? never_closed(core, open[depth - 1], err) : 0;
}
