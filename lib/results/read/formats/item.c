#include "results/read/formats/item.h"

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
    return rc;
}
