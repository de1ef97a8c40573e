#include "jobs/merge/rule_json.h"

#include "base/json.h"
#include "base/utf8.h"

static json_t *numbers_to_json(const struct named_numbers *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const struct named_number *entry = &list->items[i];
        json_array_append_new(array,
                              json_pack("[ofo]", json_of_text(entry->name, utf8_repair),
                                        entry->number, json_of_text(entry->metric, utf8_repair)));
    }
    return array;
}

static struct named_numbers numbers_from_json(struct arena *arena, const json_t *array)
{
    struct named_numbers list = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *entry = json_array_get(array, i);
        const char *name = json_string_value(json_array_get(entry, 0));
        const char *metric = json_string_value(json_array_get(entry, 2));
        *ARENA_PUSH(arena, list.items, list.count) =
            (struct named_number){.name = arena_strdup(arena, name ? name : ""),
                                  .number = json_number_value(json_array_get(entry, 1)),
                                  .metric = metric ? arena_strdup(arena, metric) : NULL};
    }
    return list;
}

json_t *rule_to_json(const struct rule *rule)
{
    return json_pack(
        "{sf,so,so,so,so,so,so,so,sI}", "threshold", rule->threshold, "archs",
        numbers_to_json(&rule->arch_thresholds), "modules",
        numbers_to_json(&rule->module_thresholds), "metrics",
        numbers_to_json(&rule->metric_thresholds), "floors", numbers_to_json(&rule->floors),
        "run_types", json_of_texts(&rule->run_types, utf8_repair), "companions",
        json_of_texts(&rule->companions, utf8_repair), "ignore",
        json_of_texts(&rule->ignore, utf8_repair), "fail_on", (json_int_t)rule->fail_on);
}

struct rule rule_from_json(struct arena *arena, const json_t *object)
{
    return (struct rule){
        .threshold = json_number_value(json_object_get(object, "threshold")),
        .arch_thresholds = numbers_from_json(arena, json_object_get(object, "archs")),
        .module_thresholds = numbers_from_json(arena, json_object_get(object, "modules")),
        .metric_thresholds = numbers_from_json(arena, json_object_get(object, "metrics")),
        .floors = numbers_from_json(arena, json_object_get(object, "floors")),
        .run_types = json_to_texts(arena, json_object_get(object, "run_types")),
        .companions = json_to_texts(arena, json_object_get(object, "companions")),
        .ignore = json_to_texts(arena, json_object_get(object, "ignore")),
        .fail_on = (unsigned)json_integer_value(json_object_get(object, "fail_on"))};
}
