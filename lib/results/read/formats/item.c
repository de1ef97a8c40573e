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
