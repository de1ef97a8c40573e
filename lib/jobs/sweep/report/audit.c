#include "jobs/sweep/report/report.h"

#include "base/fs.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/json.h"
#include "report/draw/outline.h"

void audit_terminal(struct buffer *out, const struct audit *audit, bool colour)
{
    SCOPED(arena) arena = {0};
    struct grid grid = outline_facts(&arena);
    for (const struct untimed *item = audit->items; item < audit->items + audit->count; item++)
        wording_add_fact(&grid, item->axes,
                         arena_printf(&arena, "%s%s",
                                      item->is_unswept ? "(no such parameter) " : "",
                                      strlist_join(&item->values, &arena, ", ")));
    const char *checker = audit->functional ? fs_base_name(audit->functional) : "check_axes";
    buffer_printf(out, "%s%s%s: ", escape_plain(&arena, audit->file), audit->arch ? " on " : "",
                  audit->arch ? audit->arch : "");
    if (audit->count)
        buffer_printf(out, "these values of %s are checked, but never timed\n",
                      escape_plain(&arena, checker));
    else
        buffer_puts(out, "every value that is checked is timed too\n");
    grid_draw_terminal(out, &grid, colour);
}

json_t *audit_json(const struct audit *audit)
{
    json_t *axes = json_object();
    json_t *unswept = json_object();
    for (const struct untimed *item = audit->items; item < audit->items + audit->count; item++)
        json_object_set_new(item->is_unswept ? unswept : axes, item->axes,
                            report_json_texts(&item->values));
    json_t *json = report_json_new(NULL);
    json_set_text(json, "definition", audit->file);
    json_set_text(json, "arch", audit->arch);
    json_object_set_new(json, "unmeasured", axes);
    json_object_set_new(json, "unswept", unswept);
    json_set_text(json, "functional", audit->functional);
    json_object_set_new(json, "findings", json_array());
    return json;
}
