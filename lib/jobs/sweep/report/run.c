#include "jobs/sweep/report/report.h"

#include "base/text.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/json.h"
#include "report/draw/outline.h"

static void put_heading(struct buffer *out, const struct sweep_run *run, enum tone tone,
                        bool colour, const char *banner)
{
    const struct job *job = &run->experiment->job;
    tone_put(out, tone, colour, banner);
    buffer_printf(out, "  %s on %s%s: ", escape_plain(job->arena, job->test->name),
                  escape_plain(job->arena, job->recipe.arch),
                  job->driver->simulated ? " (model)" : "");
}

static struct grid facts_of(const struct sweep_run *run)
{
    struct arena *arena = run->experiment->job.arena;
    struct grid facts = outline_facts(arena);
    const char *commit = run->head ? arena_printf(arena, "%.12s", run->head) : "none yet";
    if (run->edits.count)
        commit = arena_printf(arena, "%s, with %zu uncommitted file%s", commit, run->edits.count,
                              text_plural(run->edits.count));
    wording_add_fact(&facts, "commit", commit);
    return facts;
}

void sweep_check_terminal(struct buffer *out, const struct sweep_run *run, bool colour)
{
    put_heading(out, run, TONE_GOOD, colour, "PASS");
    buffer_printf(out, "every variant%s does the work of its operation\n",
                  run->narrowed ? " chosen" : "");
    const struct grid facts = facts_of(run);
    grid_draw_terminal(out, &facts, colour);
}

void sweep_terminal(struct buffer *out, const struct sweep_run *run,
                    const struct validation *validation, bool colour)
{
    struct arena *arena = run->experiment->job.arena;
    const bool fails = validate_count(validation, CHECK_COUNT, SEVERITY_ERROR);
    const struct strlist run_types = validate_run_types(arena, run->result.table);
    put_heading(out, run, fails ? TONE_BAD : TONE_GOOD, colour, fails ? "SUSPECT" : "DONE");
    buffer_printf(out, "%zu row%s\n", validation->rows, text_plural(validation->rows));
    struct grid facts = facts_of(run);
    wording_add_fact(&facts, "measured", strlist_join(&run_types, arena, ", "));
    if (run->census.selected)
        wording_add_fact(&facts, "cases",
                         arena_printf(arena, "%zu selected, %zu skipped, %zu in the report",
                                      run->census.selected, run->census.skipped,
                                      run->census.reported));
    wording_add_fact(&facts, "checks", validation_tally(arena, validation, CHECK_COUNT));
    wording_add_fact(&facts, "report", run->report);
    if (validation->kind == REPORT_TIMING)
        wording_add_fact(&facts, "per tile", run->per_tile_report);
    if (run->counters_report)
        wording_add_fact(&facts, "counters", run->counters_report);
    grid_draw_terminal(out, &facts, colour);
    validation_findings(out, validation, colour);
}

json_t *sweep_brief_json(const struct sweep_run *run, const char *verdict)
{
    const struct job *job = &run->experiment->job;
    json_t *json = report_json_new(verdict);
    json_set_text(json, "test", job->test->name);
    json_set_text(json, "arch", job->recipe.arch);
    json_set_text(json, "driver", job->driver->name);
    json_set_number(json, "rows", (double)table_rows(run->result.table));
    json_set_text(json, "report", run->report);
    return json;
}

json_t *sweep_json(const struct sweep_run *run, const struct validation *validation,
                   const char *tag)
{
    const bool fails = validate_count(validation, CHECK_COUNT, SEVERITY_ERROR);
    json_t *json = sweep_brief_json(run, fails ? "suspect" : "pass");
    json_set_text(json, "per_tile_report", run->per_tile_report);
    if (run->counters_report)
        json_set_text(json, "counters_report", run->counters_report);
    json_set_text(json, "provenance", run->provenance);
    json_set_text(json, "tag", tag);
    validation_json(json, validation, 1);
    return json;
}
