#include "jobs/sweep/report/report.h"

#include "base/text.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/grid.h"
#include "report/draw/json.h"
#include "report/draw/outline.h"

const char *validation_tally(struct arena *arena, const struct validation *validation,
                             enum check check)
{
    const size_t errors = validate_count(validation, check, SEVERITY_ERROR);
    const size_t warnings = validate_count(validation, check, SEVERITY_WARNING);
    struct strlist parts = {0};
    if (errors)
        strlist_pushf(&parts, arena, "%zu error%s", errors, text_plural(errors));
    if (warnings)
        strlist_pushf(&parts, arena, "%zu warning%s", warnings, text_plural(warnings));
    return parts.count ? strlist_join(&parts, arena, ", ") : "ok";
}

static void put_findings(struct buffer *out, const struct validation *validation,
                         enum severity severity, bool colour)
{
    SCOPED(arena) arena = {0};
    for (size_t i = 0; i < validation->flaw_count; i++) {
        const struct flaw *flaw = &validation->flaws[i];
        if (flaw->severity != severity)
            continue;
        buffer_putc(out, '\n');
        tone_put(out, severity == SEVERITY_ERROR ? TONE_BAD : TONE_DOUBT, colour,
                 arena_printf(&arena, "%s %s:", validate_check_name(flaw->check),
                              validate_severity_name(severity)));
        if (flaw->module)
            buffer_printf(out, " %s:", escape_plain(&arena, flaw->module));
        buffer_printf(out, " %s\n  likely cause: %s\n  next:         %s\n",
                      escape_plain(&arena, flaw->what), flaw->cause,
                      escape_plain(&arena, flaw->next));
    }
}

void validation_findings(struct buffer *out, const struct validation *validation, bool colour)
{
    put_findings(out, validation, SEVERITY_ERROR, colour);
    put_findings(out, validation, SEVERITY_WARNING, colour);
}

void validation_terminal(struct buffer *out, const struct validation *validation, bool colour)
{
    SCOPED(arena) arena = {0};
    const bool fails = validate_count(validation, CHECK_COUNT, SEVERITY_ERROR);
    tone_put(out, fails ? TONE_BAD : TONE_GOOD, colour, fails ? "FAIL" : "PASS");
    buffer_printf(out, "  %s", escape_plain(&arena, validation->source));
    if (validation->rows)
        buffer_printf(out, ": a %s report of %zu row%s", validate_kind_name(validation->kind),
                      validation->rows, text_plural(validation->rows));
    buffer_putc(out, '\n');

    struct grid checks = outline_facts(&arena);
    for (enum check check = 0; check < CHECK_COUNT; check++) {
        const char *tally = validation_tally(&arena, validation, check);
        const char *limit = validation->limits[check];
        if (limit)
            tally = text_equal(tally, "ok") ? limit : arena_printf(&arena, "%s; %s", tally, limit);
        wording_add_fact(&checks, validate_check_name(check), tally);
    }
    grid_draw_terminal(out, &checks, colour);
    validation_findings(out, validation, colour);
}

static json_t *finding_json(const struct validation *validation, const struct flaw *flaw)
{
    SCOPED(arena) arena = {0};
    json_t *lines = json_array();
    for (size_t i = 0; i < flaw->line_count; i++)
        json_array_append_new(lines, json_integer((json_int_t)flaw->lines[i]));
    json_t *object = json_pack("{s:s,s:s}", "check", validate_check_name(flaw->check), "severity",
                               validate_severity_name(flaw->severity));
    json_set_text(object, "message", validate_message(&arena, flaw));
    json_set_text(object, "file", validation->source);
    json_object_set_new(object, "lines", lines);
    json_set_text(object, "cause", flaw->cause);
    json_set_text(object, "next", flaw->next);
    return object;
}

static json_t *report_json(const struct validation *validation)
{
    json_t *limits = json_object();
    for (enum check check = 0; check < CHECK_COUNT; check++)
        if (validation->limits[check])
            json_object_set_new(limits, validate_check_name(check),
                                report_json_text(validation->limits[check]));
    return json_pack("{s:o,s:s?,s:I,s:o}", "file", report_json_text(validation->source), "kind",
                     validation->rows ? validate_kind_name(validation->kind) : NULL, "rows",
                     (json_int_t)validation->rows, "not_checked", limits);
}

void validation_json(json_t *object, const struct validation *validations, size_t count)
{
    json_t *findings = json_array();
    json_t *reports = json_array();
    for (const struct validation *one = validations; one < validations + count; one++) {
        for (size_t i = 0; i < one->flaw_count; i++)
            json_array_append_new(findings, finding_json(one, &one->flaws[i]));
        json_array_append_new(reports, report_json(one));
    }
    json_object_set_new(object, "findings", findings);
    json_object_set_new(object, "reports", reports);
}
