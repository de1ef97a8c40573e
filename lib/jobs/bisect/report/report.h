/* The reports of a bisection. docs/guide/bisect.md lists the JSON fields. */
#ifndef JOBS_BISECT_REPORT_REPORT_H
#define JOBS_BISECT_REPORT_REPORT_H

#include "jobs/bisect/bisection.h"
#include "report/draw/outline.h"

enum bisect_outcome { BISECT_PASS, BISECT_CULPRIT, BISECT_CREEP, BISECT_UNCONFIRMED };

enum bisect_outcome bisect_outcome(const struct bisection *bisection);

/* Appends the ends, the size of the range and what will be measured first. */
void bisect_plan_terminal(struct buffer *out, const struct bisection *bisection, bool colour);
/* Each table has at most `most` rows. */
struct outline bisect_outline(struct arena *arena, const struct bisection *bisection, size_t most);
void bisect_notes(struct strlist *out, struct arena *arena, const struct bisection *bisection);

/* New references. `report` is the path of the Markdown file. */
json_t *bisect_json(const struct bisection *bisection, const char *report);
json_t *bisect_json_dry_run(const struct bisection *bisection);

struct outline_page bisect_page(const struct bisection *bisection, const struct outline *outline);

/* The readings as regressions, or all as undecided, among the points of the ends, without their
 * runs. */
struct verdict bisect_as_verdict(struct arena *arena, const struct bisection *bisection,
                                 struct readings readings);

#endif
