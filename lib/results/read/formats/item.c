#include "results/read/formats/item.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

const char *item_text(const struct item *item, const char *key)
{
    const char *text = json_string_value(json_object_get(item->object, key));
    return text ? text : "";
}

int item_name(const char **out, const struct item *item, const char *key)
{
    *out = text_trim(arena_strdup(&item->reader->arena, item_text(item, key)));
    if (**out)
        return 0;
    return reader_fail(item->reader, item->line, "give the file as the benchmark wrote it",
                       "a benchmark in the JSON document that starts here has no '%s'", key);
}

int item_value(struct value *out, const struct item *item, const char *key)
{
    const json_t *field = json_object_get(item->object, key);
    if (json_is_string(field))
        return reader_number(out, NULL, item->reader, item->line, key, json_string_value(field),
                             MARK_POINT);
    if (field && !json_is_number(field) && !json_is_null(field))
        return reader_fail(item->reader, item->line, "give the file as the benchmark wrote it",
                           "a '%s' in the JSON document that starts here is not a number", key);
    *out = (struct value){.state = !field                ? VALUE_ABSENT
                                   : json_is_null(field) ? VALUE_INVALID
                                                         : VALUE_NUMBER,
                          .number = json_number_value(field)};
    return 0;
}

struct item item_field(const struct item *item, const char *key)
{
    return (struct item){item->reader, json_object_get(item->object, key), item->line};
}

bool item_first_has(const struct item *list, const char *key)
{
    return json_object_get(json_array_get(list->object, 0), key);
}

int item_each(const struct item *list, int (*read_item)(const struct item *))
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(list->object); i++)
        rc = read_item(&(struct item){list->reader, json_array_get(list->object, i), list->line});
    return rc;
}

/* In the base unit; NaN for anything but a duration. */
static double duration_of(const json_t *seconds)
{
    const double duration = json_number_value(seconds) * unit_lookup("s").scale;
    return json_is_number(seconds) && duration >= 0 && isfinite(duration) ? duration : NAN;
}

static struct dispersion listed_spread(const json_t *list)
{
    const double second = unit_lookup("s").scale;
    struct numbers times = {.items = heap_alloc(json_array_size(list) + 1, sizeof(double))};
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_number(json_array_get(list, i)))
            times.items[times.count++] = json_number_value(json_array_get(list, i)) * second;
    sample_sort(times);
    const struct dispersion spread =
        times.count ? dispersion_of_sample(times) : (struct dispersion){0};
    free(times.items);
    return spread;
}

static struct dispersion stated_spread(const json_t *object)
{
    const double rounds = json_number_value(json_object_get(object, "rounds"));
    const size_t count = (size_t)fmin(fmax(rounds, 0), UINT32_MAX);
    return (struct dispersion){count, duration_of(json_object_get(object, "min")),
                               duration_of(json_object_get(object, "max")),
                               dispersion_deviation(count,
                                                    duration_of(json_object_get(object, "stddev")),
                                                    duration_of(json_object_get(object, "iqr")))};
}

static void put_spread(const struct item *item, size_t row)
{
    struct table *table = item->reader->table;
    const json_t *times = json_object_get(item->object, "times");
    struct dispersion spread = listed_spread(times ? times : json_object_get(item->object, "data"));
    if (spread.count < 2)
        spread = stated_spread(item->object);
    static const char *const centres[] = {"median", "mean"};
    for (size_t i = 0; i < COUNT_OF(centres); i++) {
        const size_t metric = table_find_metric(table, centres[i]);
        if (spread.count > 1 && isfinite(spread.deviation) && metric != TABLE_NONE)
            table_set_spread(table, row, metric, spread);
    }
}

int item_put_statistics(const struct item *item, size_t row)
{
    static const char *const keys[] = {"median", "mean", "min",    "max", "stddev",
                                       "iqr",    "user", "system", "ops"};
    struct reader *reader = item->reader;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(keys); i++) {
        const bool is_median = i == 0;
        struct value value = {0};
        rc = item_value(&value, item, keys[i]);
        if (rc == 0 && is_median && value.state == VALUE_ABSENT)
            rc = reader_fail(reader, item->line, "give the file as the benchmark wrote it",
                             "'%s' has no 'median'", table_cell(reader->table, row, TABLE_MARKER));
        if (rc == 0)
            rc = reader_put(reader, row, keys[i],
                            unit_lookup(text_equal(keys[i], "ops") ? "ops/s" : "s"),
                            is_median ? READER_COMPARED : READER_CARRIED, value);
    }
    if (rc == 0 && reader->options->keep_spreads)
        put_spread(item, row);
    return rc;
}
