#include "report/comparison/explanations.h"

#include "report/comparison/json.h"
#include "report/comparison/point_names.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"

struct grid explanations_facts(struct arena *arena, const struct comparison *comparison)
{
    struct grid facts = {.arena = arena};
    if (!comparison->explanation_count)
        return facts;
    const struct point_names names = point_names_of(arena, comparison->pairing);
    for (size_t i = 0; i < comparison->explanation_count; i++) {
        const struct point *point = comparison->explanations[i].point;
        grid_add_row(&facts, TONE_PLAIN);
        grid_add_cell(&facts, arena_printf(arena, "%s %s",
                                           wording_change(arena, point->values[SIDE_BASELINE],
                                                          point->values[SIDE_CURRENT]),
                                           point_names_get(&names, point->id)));
        grid_add_cell(&facts, comparison->explanations[i].text);
    }
    return facts;
}

void explanations_terminal(struct buffer *out, const struct comparison *comparison, bool colour)
{
    struct arena arena = {0};
    const struct grid facts = explanations_facts(&arena, comparison);
    if (facts.row_count) {
        buffer_putc(out, '\n');
        tone_put(out, TONE_STRONG, colour, EXPLANATIONS_TITLE);
        buffer_putc(out, '\n');
    }
    for (size_t i = 0; i < facts.row_count; i++) {
        buffer_puts(out, "  ");
        tone_put(out, TONE_FAINT, colour, escape_plain(&arena, facts.rows[i].cells.items[0]));
        buffer_printf(out, "\n    %s\n", escape_plain(&arena, facts.rows[i].cells.items[1]));
    }
    arena_free(&arena);
}

void explanations_markdown(struct buffer *out, const struct comparison *comparison)
{
    struct arena arena = {0};
    const struct grid facts = explanations_facts(&arena, comparison);
    if (facts.row_count)
        buffer_puts(out, "\n## " EXPLANATIONS_TITLE "\n\n");
    for (size_t i = 0; i < facts.row_count; i++)
        buffer_printf(out, "- **%s** (%s)\n", escape_markdown(&arena, facts.rows[i].cells.items[1]),
                      escape_markdown(&arena, facts.rows[i].cells.items[0]));
    arena_free(&arena);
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
        json_object_set_new(object, "explanation", report_json_text(explanation->text));
        json_array_append_new(array, object);
    }
    return array;
}
