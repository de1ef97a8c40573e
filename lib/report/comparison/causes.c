#include "report/comparison/causes.h"

#include <math.h>
#include <string.h>

#include "report/comparison/point_names.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/html.h"
#include "report/draw/json.h"

enum { MOST_SHOWN = 5, MOST_SOURCE_BYTES = 100 };

static const char NO_CAUSE[] = "no function stands out";

static const char *place_of(struct arena *arena, const struct site *site)
{
    if (!site->file)
        return site->function;
    return arena_printf(arena, "%s at %s:%u", site->function, site->file, site->line);
}

static const char *describe(struct arena *arena, const struct cause *cause)
{
    const char *edit = cause->site.changed ? " (changed)" : " (not changed)";
    return arena_printf(arena, "%s%s%s%s", place_of(arena, &cause->site),
                        cause->site.file ? edit : "", cause->within ? ", in " : "",
                        cause->within ? cause->within : "");
}

void causes_add_facts(struct grid *facts, const char *name, const struct causes *causes)
{
    if (!causes->count)
        wording_add_fact(facts, name, NO_CAUSE);
    for (size_t i = 0; i < causes->count && i < MOST_SHOWN; i++)
        wording_add_fact(facts, i ? "" : name,
                         arena_printf(facts->arena, "%s, %.0f%% of the slowdown",
                                      describe(facts->arena, &causes->items[i]),
                                      100 * causes->items[i].share));
}

static json_t *site_json(const struct site *site)
{
    if (!site->function)
        return json_null();
    return json_pack("{so,so,so,so,so}", "function", report_json_text(site->function), "file",
                     report_json_text(site->file), "line",
                     site->line ? json_integer(site->line) : json_null(), "changed",
                     site->file ? json_boolean(site->changed) : json_null(), "source",
                     report_json_text(site->source));
}

json_t *causes_json(const struct causes *causes)
{
    json_t *array = json_array();
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->items[i];
        json_t *object = site_json(&cause->site);
        json_set_number(object, "share_pct", rint(cause->share * 1e3) / 10);
        json_set_text(object, "within", cause->within);
        json_set_member(object, "via", site_json(&cause->via));
        json_array_append_new(array, object);
    }
    return array;
}

/* Cut between two characters. */
static const char *excerpt(struct arena *arena, const char *source)
{
    size_t length = MOST_SOURCE_BYTES;
    if (!source || strlen(source) <= length)
        return source;
    while (length > 0 && (source[length] & 0xc0) == 0x80)
        length--;
    return arena_printf(arena, "%.*s...", (int)length, source);
}

static const char *remark_on(struct arena *arena, const struct comparison *comparison)
{
    const struct causes *causes = &comparison->causes;
    const struct diagnosis *first = &comparison->profiled[0].diagnosis;
    struct strlist remarks = {0};
    if (!causes->count)
        strlist_push(&remarks, arena,
                     !first->stack_count ? "the runs used too little CPU time to be sampled"
                     : first->is_waiting
                         ? "the current side spends more time waiting, or in the kernel"
                     : first->is_mixed && !first->line_count && first->method == METHOD_COUNTING
                         ? "no changed line was seen to run, which takes debug information (-g)"
                     : method_is_exact(first->method)
                         ? "the slowdown is spread over many"
                         : "the slowdown is spread thinly, or is time spent waiting");
    bool is_mixed = false;
    for (size_t i = 0; i < comparison->profiled_count; i++)
        is_mixed |= comparison->profiled[i].diagnosis.is_mixed;
    if (is_mixed)
        strlist_push(&remarks, arena, "the profile also holds other benchmarks of the same run");
    if (causes->count > MOST_SHOWN)
        strlist_pushf(&remarks, arena, "%zu smaller ones are in the JSON report",
                      causes->count - MOST_SHOWN);
    if (causes->count > 1 && comparison->profiled_count > 1)
        strlist_pushf(&remarks, arena, "shares are means over %zu profiled points",
                      comparison->profiled_count);
    const bool lacks_line = causes->count && !causes->items[0].site.file &&
                            first->method != METHOD_MODEL && first->method != METHOD_RUNTIME;
    if (lacks_line && causes->items[0].site.is_foreign)
        strlist_push(&remarks, arena,
                     "that code is outside the worktree; if it is yours, build it with debug "
                     "information for lines");
    else if (lacks_line)
        strlist_push(&remarks, arena,
                     "for lines, build with debug information: -g for C and C++, debug = true in "
                     "Cargo's profile");
    return remarks.count ? strlist_join(&remarks, arena, "; ") : NULL;
}

void causes_add_part(struct outline *outline, const struct comparison *comparison)
{
    static const char *const means[METHOD_COUNT] = {[METHOD_SAMPLING] = "sampling",
                                                    [METHOD_RUNTIME] = "sampling",
                                                    [METHOD_COUNTING] = "counting instructions",
                                                    [METHOD_MODEL] = "the model's cycles"};
    struct arena *arena = outline->arena;
    const struct causes *causes = &comparison->causes;
    if (!comparison->profiled_count)
        return;
    struct part *part = outline_add_part(
        outline, arena_printf(arena, "Cause%s, by %s", causes->count > 1 ? "s" : "",
                              means[comparison->profiled[0].diagnosis.method]));
    if (!causes->count)
        wording_add_fact(&part->facts, "none", NO_CAUSE);
    for (size_t i = 0; i < causes->count && i < MOST_SHOWN; i++) {
        const struct cause *cause = &causes->items[i];
        wording_add_fact(&part->facts, arena_printf(arena, "%.0f%%", 100 * cause->share),
                         describe(arena, cause));
        if (cause->site.source && *cause->site.source)
            wording_add_fact(&part->facts, "", excerpt(arena, cause->site.source));
        if (cause->via.function)
            wording_add_fact(
                &part->facts, "",
                arena_printf(arena, "%s the changed line in %s: %s",
                             strcmp(cause->via.function, cause->site.function) == 0 ? "near"
                                                                                    : "through",
                             place_of(arena, &cause->via), excerpt(arena, cause->via.source)));
    }
    const char *remark = remark_on(arena, comparison);
    if (remark)
        wording_add_fact(&part->facts, "note", remark);
}

static json_t *profile_data(struct arena *arena, const char *name,
                            const struct diagnosis *diagnosis)
{
    json_t *lines = json_array();
    json_t *stacks = json_array();
    for (size_t i = 0; i < diagnosis->line_count; i++) {
        const struct hot_line *line = &diagnosis->lines[i];
        json_array_append_new(
            lines,
            json_pack("{so,so,so,sb,s[ff]}", "function", html_text(line->site.function), "place",
                      html_text(arena_printf(arena, "%s:%u", line->site.file, line->site.line)),
                      "source", html_text(excerpt(arena, line->site.source)), "changed",
                      line->site.changed, "costs", line->costs[0], line->costs[1]));
    }
    for (size_t i = 0; i < diagnosis->stack_count; i++) {
        const struct folded_stack *stack = &diagnosis->stacks[i];
        json_array_append_new(
            stacks, json_pack("[off]", html_text(stack->names), stack->costs[0], stack->costs[1]));
    }
    return json_pack("{so,ss,sf,so,so}", "name", html_text(name), "method",
                     method_name(diagnosis->method), "whole", diagnosis->baseline_cost, "lines",
                     lines, "stacks", stacks);
}

json_t *causes_page_data(const struct comparison *comparison)
{
    SCOPED(arena) arena = {0};
    struct outline outline = outline_new(&arena);
    causes_add_part(&outline, comparison);
    if (!outline.part_count)
        return json_null();
    const struct point_names names = point_names_of(&arena, comparison->pairing);
    json_t *profiles = json_array();
    for (size_t i = 0; i < comparison->profiled_count; i++) {
        const struct profiled_point *profiled = &comparison->profiled[i];
        if (profiled->diagnosis.stack_count)
            json_array_append_new(profiles,
                                  profile_data(&arena, point_names_get(&names, profiled->point->id),
                                               &profiled->diagnosis));
    }
    return json_pack("{so,so,so}", "title", html_text(outline.parts->title), "facts",
                     html_facts(&outline.parts->facts), "profiles", profiles);
}

void causes_put_folded(struct buffer *out, const struct comparison *comparison, enum side side)
{
    SCOPED(arena) arena = {0};
    for (size_t i = 0; i < comparison->profiled_count; i++) {
        const struct diagnosis *diagnosis = &comparison->profiled[i].diagnosis;
        const struct point_id id = comparison->profiled[i].point->id;
        char *root =
            arena_printf(&arena, "%s %s", pairing_cell(comparison->pairing, id.row, TABLE_MARKER),
                         pairing_metric(comparison->pairing, id.metric)->name);
        for (char *at = root; (at = strchr(at, ';'));)
            *at = ',';
        for (size_t k = 0; k < diagnosis->stack_count; k++) {
            const double cost = rint(diagnosis->stacks[k].costs[side] * diagnosis->baseline_cost);
            if (cost > 0)
                buffer_printf(out, "%s;%s %.0f\n", escape_plain(&arena, root),
                              escape_plain(&arena, diagnosis->stacks[k].names), cost);
        }
    }
}
