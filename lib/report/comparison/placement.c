#include "report/comparison/placement.h"

#include <math.h>

#include "base/text.h"
#include "measure/placement.h"
#include "report/comparison/json.h"
#include "report/comparison/point_names.h"
#include "report/comparison/wording.h"

enum { MOST_SHOWN = 3 /* of each status */, MOST_LISTED = 1000 };

static bool has_pair(const struct placed_point *placed, size_t offset)
{
    const double *values = placed->runs.values[offset];
    return !isnan(values[SIDE_BASELINE] + values[SIDE_CURRENT]);
}

/* "" when there is nothing to say. */
static const char *describe(struct arena *arena, const struct placed_point *placed)
{
    struct strlist parts = {0};
    struct strlist changes = {0};
    struct strlist offsets = {0};
    for (size_t i = 0; i < PLACEMENT_OFFSETS; i++) {
        const double *values = placed->runs.values[i];
        if (!has_pair(placed, i))
            continue;
        strlist_push(&changes, arena,
                     wording_change(arena, values[SIDE_BASELINE], values[SIDE_CURRENT], "cycles"));
        strlist_pushf(&offsets, arena, "%u", placement_offsets[i]);
    }
    if (changes.count > 1)
        strlist_pushf(&parts, arena, "%s%s with the code moved by %s bytes",
                      placed->point->status == POINT_PLACEMENT ? "placement: " : "",
                      strlist_join(&changes, arena, ", "), strlist_join(&offsets, arena, ", "));
    const struct strlist *threads = &placed->same_loops;
    if (threads->count)
        strlist_pushf(
            &parts, arena, "the loop code is identical on both sides in %s%s%s",
            strlist_join(&(struct strlist){threads->items, threads->count - 1}, arena, ", "),
            threads->count > 1 ? " and " : "", threads->items[threads->count - 1]);
    return strlist_join(&parts, arena, "; ");
}

/* Points that differ only in marker or run type are one finding. */
static const char *finding_of(struct arena *arena, const struct pairing *pairing, size_t row)
{
    struct strlist cells = {0};
    for (size_t column = 0; column < pairing_columns(pairing); column++)
        if (column != TABLE_MARKER)
            strlist_push(&cells, arena, pairing_cell(pairing, row, column));
    return strlist_join(&cells, arena, "\n");
}

struct grid placement_facts(struct arena *arena, const struct comparison *comparison)
{
    struct grid facts = {.arena = arena};
    if (!comparison->placed_count)
        return facts;
    const struct point_names names = point_names_of(arena, comparison->pairing);
    struct {
        struct strlist findings, texts;
    } shown[2] = {0};
    for (size_t i = 0; i < comparison->placed_count && i < MOST_LISTED; i++) {
        const struct point *point = comparison->placed[i].point;
        const size_t kind = point->status == POINT_PLACEMENT;
        const char *text = describe(arena, &comparison->placed[i]);
        const char *finding = finding_of(arena, comparison->pairing, point->id.row);
        if (!*text || shown[kind].texts.count == MOST_SHOWN ||
            strlist_has(&shown[kind].texts, text) || strlist_has(&shown[kind].findings, finding))
            continue;
        strlist_push(&shown[kind].texts, arena, text);
        strlist_push(&shown[kind].findings, arena, finding);
        grid_add_row(&facts, TONE_PLAIN);
        grid_add_cell(&facts, arena_printf(arena, "%s %s",
                                           wording_point_change(arena, comparison->pairing, point),
                                           point_names_get(&names, point->id)));
        grid_add_cell(&facts, text);
    }
    return facts;
}

json_t *placement_json(const struct comparison *comparison)
{
    json_t *array = json_array();
    for (size_t i = 0; i < comparison->placed_count && i < MOST_LISTED; i++) {
        const struct placed_point *placed = &comparison->placed[i];
        json_t *object = report_json_point(&comparison->verdict, placed->point);
        json_t *offsets = json_set_member(object, "offsets", json_array());
        for (size_t k = 0; k < PLACEMENT_OFFSETS; k++)
            if (has_pair(placed, k))
                json_array_append_new(
                    offsets,
                    json_pack("{si,so,so}", "bytes", (int)placement_offsets[k], "baseline",
                              report_json_number(placed->runs.values[k][SIDE_BASELINE]), "current",
                              report_json_number(placed->runs.values[k][SIDE_CURRENT])));
        json_set_texts(object, "same_loop_code", placed->same_loops);
        json_array_append_new(array, object);
    }
    return array;
}
