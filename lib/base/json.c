#include "base/json.h"

json_t *json_of_text(const char *text, json_cleaner *clean)
{
    SCOPED(arena) arena = {0};
    return text ? json_string(clean(&arena, text)) : json_null();
}

json_t *json_of_texts(const struct strlist *texts, json_cleaner *clean)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_of_text(texts->items[i], clean));
    return array;
}
