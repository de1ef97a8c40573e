#include "report/comparison/explanations.h"

#include "base/text.h"
#include "report/comparison/json.h"
#include "report/comparison/point_names.h"
#include "report/comparison/wording.h"

const char *explanations_title(const struct comparison *comparison)
{
    return comparison->experiment && comparison->experiment->job.driver->simulated
               ? "Why, by the model's counters"
               : "Why, by the card's counters";
}

/* How many of the first `count` explanations have this text. */
static size_t count_alike(const struct comparison *comparison, size_t count, const char *text)
{
    size_t alike = 0;
    for (size_t i = 0; i < count; i++)
        alike += text_equal(comparison->explanations[i].text, text);
    return alike;
}

struct grid explanations_facts(struct arena *arena, const struct comparison *comparison)
{
    struct grid facts = {.arena = arena};
    if (!comparison->explanation_count)
        return facts;
    const struct point_names names = point_names_of(arena, comparison->pairing);
    for (size_t i = 0; i < comparison->explanation_count; i++) {
        const struct point *point = comparison->explanations[i].point;
        const char *text = comparison->explanations[i].text;
        if (count_alike(comparison, i, text))
            continue;
        const size_t others = count_alike(comparison, comparison->explanation_count, text) - 1;
        grid_add_row(&facts, TONE_PLAIN);
        grid_add_cell(&facts,
                      arena_printf(arena, "%s %s%s",
                                   wording_point_change(arena, comparison->pairing, point),
                                   point_names_get(&names, point->id),
                                   others ? arena_printf(arena, ", and %zu more", others) : ""));
        grid_add_cell(&facts, text);
    }
    return facts;
}

json_t *explanations_json(const struct comparison *comparison)
{
    json_t *array = json_array();
    for (size_t i = 0; i < comparison->explanation_count; i++) {
        const struct explanation *explanation = &comparison->explanations[i];
        json_t *object = report_json_point(&comparison->verdict, explanation->point);
        json_object_set_new(object, "stage",
                            *explanation->stage ? report_json_text(explanation->stage)
                                                : json_null());
        json_set_text(object, "explanation", explanation->text);
        json_array_append_new(array, object);
    }
    return array;
}
