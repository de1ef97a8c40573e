#include "cause/diagnosis.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

const char *method_name(enum method method)
{
    static const char *const names[METHOD_COUNT] = {"sampling", "runtime", "counting", "model"};
    return names[method];
}

static json_t *encode_text(const char *text)
{
    return json_of_text(text, utf8_repair);
}

static json_t *encode_site(const struct site *site)
{
    return json_pack("[ooiobb]", encode_text(site->function), encode_text(site->file),
                     (int)site->line, encode_text(site->source), site->changed, site->is_foreign);
}

const char *diagnosis_encode(struct arena *arena, const struct diagnosis *diagnosis)
{
    json_t *causes = json_array();
    json_t *lines = json_array();
    json_t *stacks = json_array();
    for (size_t i = 0; i < diagnosis->causes.count; i++) {
        const struct cause *cause = &diagnosis->causes.items[i];
        json_array_append_new(causes,
                              json_pack("[ofoo]", encode_site(&cause->site), cause->share,
                                        encode_text(cause->within), encode_site(&cause->via)));
    }
    for (size_t i = 0; i < diagnosis->line_count; i++) {
        const struct hot_line *line = &diagnosis->lines[i];
        json_array_append_new(
            lines, json_pack("[off]", encode_site(&line->site), line->costs[0], line->costs[1]));
    }
    for (size_t i = 0; i < diagnosis->stack_count; i++) {
        const struct folded_stack *stack = &diagnosis->stacks[i];
        json_array_append_new(stacks, json_pack("[off]", encode_text(stack->names), stack->costs[0],
                                                stack->costs[1]));
    }
    json_t *all = json_pack("[ifooobb]", (int)diagnosis->method, diagnosis->baseline_cost, causes,
                            lines, stacks, diagnosis->is_mixed, diagnosis->is_waiting);
    char *text = json_dumps(all, JSON_COMPACT | JSON_REAL_PRECISION(9));
    const char *copy = arena_strdup(arena, text ? text : "");
    free(text);
    json_decref(all);
    return copy;
}

static const char *text_at(struct arena *arena, const json_t *array, size_t index)
{
    const char *text = json_string_value(json_array_get(array, index));
    return text ? arena_strdup(arena, text) : NULL;
}

static double number_at(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

static struct site site_at(struct arena *arena, const json_t *array, size_t index)
{
    const json_t *site = json_array_get(array, index);
    return (struct site){.function = text_at(arena, site, 0),
                         .file = text_at(arena, site, 1),
                         .line = (unsigned)json_integer_value(json_array_get(site, 2)),
                         .source = text_at(arena, site, 3),
                         .changed = json_is_true(json_array_get(site, 4)),
                         .is_foreign = json_is_true(json_array_get(site, 5))};
}

bool diagnosis_decode(struct diagnosis *out, struct arena *arena, const char *text)
{
    json_t *all = json_loads(text, 0, NULL);
    json_t *causes = NULL;
    json_t *lines = NULL;
    json_t *stacks = NULL;
    int method = 0;
    *out = (struct diagnosis){0};
    bool is_sound =
        json_unpack(all, "[iFooo]", &method, &out->baseline_cost, &causes, &lines, &stacks) == 0 &&
        method >= 0 && method < METHOD_COUNT;
    out->is_mixed = json_is_true(json_array_get(all, 5));
    out->is_waiting = json_is_true(json_array_get(all, 6));
    out->method = (enum method)method;
    for (size_t i = 0; is_sound && i < json_array_size(causes); i++) {
        const json_t *item = json_array_get(causes, i);
        const struct cause cause = {site_at(arena, item, 0), number_at(item, 1),
                                    text_at(arena, item, 2), site_at(arena, item, 3)};
        *ARENA_PUSH(arena, out->causes.items, out->causes.count) = cause;
        is_sound = cause.site.function != NULL;
    }
    for (size_t i = 0; is_sound && i < json_array_size(lines); i++) {
        const json_t *item = json_array_get(lines, i);
        *ARENA_PUSH(arena, out->lines, out->line_count) =
            (struct hot_line){site_at(arena, item, 0), {number_at(item, 1), number_at(item, 2)}};
    }
    for (size_t i = 0; is_sound && i < json_array_size(stacks); i++) {
        const json_t *item = json_array_get(stacks, i);
        const struct folded_stack stack = {text_at(arena, item, 0),
                                           {number_at(item, 1), number_at(item, 2)}};
        *ARENA_PUSH(arena, out->stacks, out->stack_count) = stack;
        is_sound = stack.names != NULL;
    }
    json_decref(all);
    return is_sound;
}

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

static struct site copy_site(struct arena *arena, const struct site *site)
{
    return (struct site){copy_text(arena, site->function),
                         copy_text(arena, site->file),
                         site->line,
                         copy_text(arena, site->source),
                         site->changed,
                         site->is_foreign};
}

static bool is_same_site(const struct site *a, const struct site *b)
{
    return text_equal(a->function, b->function) && text_equal(a->file, b->file) &&
           a->line == b->line;
}

void causes_add(struct causes *causes, struct arena *arena, const struct cause *cause,
                double weight)
{
    size_t at = 0;
    while (at < causes->count && !is_same_site(&causes->items[at].site, &cause->site))
        at++;
    if (at == causes->count)
        *ARENA_PUSH(arena, causes->items, causes->count) =
            (struct cause){.site = copy_site(arena, &cause->site),
                           .within = copy_text(arena, cause->within),
                           .via = copy_site(arena, &cause->via)};
    struct cause grown = causes->items[at];
    grown.share += weight * cause->share;
    for (; at > 0 && causes->items[at - 1].share < grown.share; at--)
        causes->items[at] = causes->items[at - 1];
    causes->items[at] = grown;
}
