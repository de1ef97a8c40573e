#include "jobs/sweep/report/report.h"

#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/json.h"
#include "report/draw/outline.h"

void audit_terminal(struct buffer *out, const struct audit *audit, bool colour)
{
    SCOPED(arena) arena = {0};
    struct grid grid = outline_facts(&arena);
    for (size_t i = 0; i < audit->count; i++)
        wording_add_fact(&grid, audit->items[i].axes,
                         strlist_join(&audit->items[i].values, &arena, ", "));
    buffer_printf(out, "%s%s%s: %s\n", escape_plain(&arena, audit->file), audit->arch ? " on " : "",
                  audit->arch ? audit->arch : "",
                  audit->count ? "these values of check_axes are checked, but never timed"
                               : "every value that is checked is timed too");
    grid_draw_terminal(out, &grid, colour);
}

json_t *audit_json(const struct audit *audit)
{
    json_t *axes = json_object();
    for (size_t i = 0; i < audit->count; i++)
        json_object_set_new(axes, audit->items[i].axes, report_json_texts(&audit->items[i].values));
    json_t *json = report_json_new(NULL);
    json_set_text(json, "definition", audit->file);
    json_set_text(json, "arch", audit->arch);
    json_object_set_new(json, "unmeasured", axes);
    json_object_set_new(json, "findings", json_array());
    return json;
}
