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

struct strlist json_to_texts(struct arena *arena, const json_t *array)
{
    struct strlist texts = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            strlist_push(&texts, arena,
                         arena_strdup(arena, json_string_value(json_array_get(array, i))));
    return texts;
}
