#include "config/settings.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "config/values.h"

/* How a setting takes its values. */
enum shape {
    ONE,
    LIST,    /* replaces the earlier list; commas in a flag separate items */
    WORDS,   /* likewise, but commas are part of an item */
    ENTRIES, /* adds "name=value" items, which YAML may also write as a mapping */
    NUMBERS, /* likewise, but to a struct named_numbers */
    FILTERS, /* adds items in which commas are part of the item */
};

struct setting {
    const char *key;
    enum shape shape;
    value_reader *read;
    size_t offset;
    size_t size;
};

#define FIELD(member) offsetof(struct settings, member), sizeof(((struct settings *)0)->member)

static const struct setting all_settings[] = {
    {"threshold", ONE, value_threshold, FIELD(rule.threshold)},
    {"arch_thresholds", NUMBERS, value_arch_threshold, FIELD(rule.arch_thresholds)},
    {"module_threshold", NUMBERS, value_named_threshold, FIELD(rule.module_thresholds)},
    {"metric_threshold", NUMBERS, value_named_threshold, FIELD(rule.metric_thresholds)},
    {"min_cycles", ONE, value_cycles_floor, FIELD(rule.floors)},
    {"min_delta", NUMBERS, value_floor, FIELD(rule.floors)},
    {"run_types", LIST, value_item, FIELD(rule.run_types)},
    {"ignore", FILTERS, value_item, FIELD(rule.ignore)},
    {"fail_on", LIST, value_fail_on, FIELD(rule.fail_on)},
    {"accept", FILTERS, value_acceptance, FIELD(accept)},
    {"aliases", ENTRIES, value_alias, FIELD(aliases)},
    {"iterations", ONE, value_iterations, FIELD(iterations)},
    {"max_iterations", ONE, value_max_iterations, FIELD(max_iterations)},
    {"max_time", ONE, value_max_time, FIELD(max_time)},
    {"max_age", ONE, value_time_limit, FIELD(max_age)},
    {"description", ONE, value_text, FIELD(description)},
    {"driver", ONE, value_text, FIELD(driver)},
    {"arch", ONE, value_text, FIELD(arch)},
    {"paths", LIST, value_path, FIELD(paths)},
    {"keep", LIST, value_inner_path, FIELD(keep)},
    {"overlay", LIST, value_inner_path, FIELD(overlay)},
    {"build", ONE, value_text, FIELD(build)},
    {"run", ONE, value_text, FIELD(run)},
    {"args", WORDS, value_item, FIELD(args)},
    {"filter", ONE, value_text, FIELD(filter)},
    {"speed_of_light", ONE, value_switch, FIELD(speed_of_light)},
    {"on_model", ONE, value_switch, FIELD(on_model)},
    {"time", ONE, value_switch, FIELD(time)},
    {"meter", LIST, value_item, FIELD(meters)},
    {"no_trace", ONE, value_switch, FIELD(no_trace)},
    {"metrics", LIST, value_item, FIELD(read.metrics)},
    {"parse", ONE, value_text, FIELD(read.parse)},
    {"jq", ONE, value_text, FIELD(read.jq)},
    {"lenient", ONE, value_switch, FIELD(read.lenient)},
    {"timeout", ONE, value_duration, FIELD(timeout)},
    {"warmup", ONE, value_warmup, FIELD(warmup)},
    {"env", LIST, value_variable, FIELD(env)},
    {"fingerprint", ONE, value_text, FIELD(fingerprint)},
};

struct settings settings_default(void)
{
    return (struct settings){.rule = {.threshold = 0.05},
                             .max_iterations = DEFAULT_MAX_ITERATIONS,
                             .max_time = -1,
                             .max_age = -1};
}

bool settings_has_spare_runs(const struct settings *settings)
{
    return !settings->states_max_iterations && settings->max_iterations > DEFAULT_MAX_ITERATIONS;
}

static const struct setting *find_setting(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(all_settings); i++)
        if (strcasecmp(all_settings[i].key, key) == 0)
            return &all_settings[i];
    return NULL;
}

static bool takes_entries(const struct setting *setting)
{
    return setting->shape == ENTRIES || setting->shape == NUMBERS;
}

static int apply(struct settings *settings, struct arena *arena, const struct setting *setting,
                 const struct strlist *values, struct error *err)
{
    void *field = (char *)settings + setting->offset;
    if (setting->shape == LIST || setting->shape == WORDS)
        memset(field, 0, setting->size);
    if (setting->shape == ENTRIES || setting->shape == FILTERS) {
        /* A fresh list, since tests share the one that they inherit. */
        struct strlist fresh = {0};
        strlist_extend(&fresh, arena, field);
        *(struct strlist *)field = fresh;
    }
    for (size_t i = 0; i < values->count; i++)
        if (setting->read(field, arena, values->items[i], err) < 0)
            return ERR_INPUT;
    settings->states_max_iterations |= field == &settings->max_iterations;
    return 0;
}

int settings_set_texts(struct settings *settings, struct arena *arena, const char *key,
                       const struct strlist *texts, struct error *err)
{
    const struct setting *setting = find_setting(key);
    if (!setting)
        return error_set(err, ERR_INPUT, "there is no such setting", NULL, "cannot set '%s'", key);
    struct strlist values = {0};
    for (size_t i = 0; i < texts->count; i++) {
        const size_t before = values.count;
        if (setting->shape == LIST || takes_entries(setting))
            strlist_split(&values, arena, texts->items[i], ",");
        else
            strlist_push(&values, arena, texts->items[i]);
        if (values.count == before)
            return error_set(err, ERR_INPUT, "it is empty", "give a value, or leave the flag out",
                             "cannot set '%s'", key);
    }
    return apply(settings, arena, setting, &values, err);
}

static int collect_values(struct strlist *out, struct arena *arena, const struct setting *setting,
                          const struct node *entry, struct error *err)
{
    if (entry->kind == NODE_EMPTY)
        return node_error(err, entry, "give it one, or remove the line", "'%s' has no value",
                          entry->key);
    if (setting->shape == ONE && entry->kind != NODE_TEXT)
        return node_error(err, entry, "quote a value that holds ': ' or starts with [ or {",
                          "'%s' takes a single value", entry->key);
    if (takes_entries(setting) && entry->kind == NODE_MAP) {
        for (size_t i = 0; i < entry->count; i++)
            strlist_pushf(out, arena, "%s=%s", entry->children[i].key, entry->children[i].text);
        return 0;
    }
    if (entry->kind == NODE_TEXT && setting->shape == LIST) {
        strlist_split(out, arena, entry->text, ",");
        return 0;
    }
    if (entry->kind == NODE_TEXT && setting->shape == WORDS && strpbrk(entry->text, " \t"))
        return node_error(err, entry, "write it as a list, such as [--mode, perf]",
                          "'%s' takes one item for each word", entry->key);
    return node_texts(out, arena, entry, err);
}

int settings_set_node(struct settings *settings, struct arena *arena, const struct node *entry,
                      const char *also_known, struct error *err)
{
    const struct setting *setting = find_setting(entry->key);
    if (!setting) {
        struct strlist known = {0};
        if (also_known)
            strlist_push(&known, arena, also_known);
        for (size_t i = 0; i < COUNT_OF(all_settings); i++)
            strlist_push(&known, arena, all_settings[i].key);
        return node_unknown_key(err, entry, &known);
    }
    struct strlist values = {0};
    if (collect_values(&values, arena, setting, entry, err) < 0)
        return ERR_INPUT;
    if (values.count > LIMIT_SETTING_ITEMS)
        return node_error(err, entry, "let a glob or a folder stand for several",
                          "'%s' has more than the limit of %d items", entry->key,
                          LIMIT_SETTING_ITEMS);
    if (apply(settings, arena, setting, &values, err) < 0)
        return node_error(err, entry, err->hint, "%s: %s", entry->key, err->cause);
    if (node_has_key(entry, "driver"))
        settings->driver_entry = entry;
    return 0;
}
