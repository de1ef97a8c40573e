/* The reports of `impact`. docs/tenstorrent/impact.md lists the fields of the object. */
#ifndef JOBS_IMPACT_REPORT_REPORT_H
#define JOBS_IMPACT_REPORT_REPORT_H

#include <jansson.h>

#include "jobs/impact/impact.h"

void impact_terminal(struct buffer *out, const struct impact *impact, bool colour);
/* A new reference. */
json_t *impact_json(const struct impact *impact);
/* The filtered rows, then the page. */
int impact_write(const struct impact *impact, struct error *err);

#endif
