#include "results/read/copies.h"

#include <math.h>

#include "base/utf8.h"
#include "results/read/reader.h"

/* A console may round to one digit, or show a mean where the file gives a median. */
static const double MOST_RATIO = 2;

static struct digest key_of(const char *harness, const char *module, const char *marker,
                            const char *metric)
{
    struct digest key = {0};
    digest_add_text(&key, harness);
    digest_add_text(&key, module);
    digest_add_text(&key, marker);
    digest_add_text(&key, metric);
    return key;
}

static void widen(struct reader *reader, struct digest key, double number)
{
    struct copies *copies = &reader->copies;
    size_t count = copies->keys.count;
    const uint32_t at = key_set_add(&copies->keys, key);
    if (at == count)
        *ARENA_PUSH(&reader->arena, copies->extents, count) = (struct extent){number, number};
    copies->extents[at].least = fmin(copies->extents[at].least, number);
    copies->extents[at].most = fmax(copies->extents[at].most, number);
}

static void add_result(struct reader *reader, const struct origin *origin, const char *module)
{
    const struct table *table = reader->table;
    const char *harness = origin_harness(origin->traits);
    const char *marker = table_cell(table, origin->row, TABLE_MARKER);
    widen(reader, key_of(harness, module, marker, NULL), 0);
    for (size_t i = 0; i < table_metrics(table); i++) {
        const struct value value = table_value(table, origin->row, i);
        if (value.state == VALUE_NUMBER && !table_metric(table, i)->carried)
            widen(reader, key_of(harness, module, marker, table_metric(table, i)->name),
                  value.number);
    }
}

void copies_start(struct reader *reader)
{
    for (size_t i = 0; i < reader->origins.count; i++) {
        const struct origin *origin = &reader->origins.items[i];
        const char *module = table_cell(reader->table, origin->row, TABLE_MODULE);
        add_result(reader, origin, "");
        if (*module)
            add_result(reader, origin, module);
    }
}

static uint32_t find(const struct reader *reader, const char *module, const char *marker,
                     const char *metric)
{
    return key_set_find(&reader->copies.keys,
                        key_of(origin_harness(reader->origins.traits), module, marker, metric), 0);
}

bool copies_claim(struct reader *reader, const char *module, const char *marker)
{
    if (find(reader, module, marker, NULL) == KEY_NONE)
        return false;
    if (!reader->copies.noted)
        table_add_note(reader->table,
                       "%s: console lines of results that it also has as JSON or CSV, such as "
                       "'%.*s', are taken for rounded copies",
                       table_source(reader->table), UTF8_CUT(marker, 200));
    reader->copies.noted = true;
    return true;
}

int copies_check(struct reader *reader, size_t line, const char *module, const char *marker,
                 const char *metric, struct value value)
{
    const uint32_t at = find(reader, module, marker, metric);
    if (at == KEY_NONE || value.state != VALUE_NUMBER || value.number <= 0)
        return 0;
    const struct extent exact = reader->copies.extents[at];
    if (value.number * MOST_RATIO >= exact.least && value.number <= exact.most * MOST_RATIO)
        return 0;
    return reader_fail(reader, line,
                       "give each benchmark a name of its own, or have all of them write JSON",
                       "'%.*s' is also there as JSON or CSV, but with quite another '%s', so these "
                       "are two results of one name",
                       UTF8_CUT(marker, 200), metric);
}
