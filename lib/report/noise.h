/* The reports of `noise`. docs/verdicts.md lists the JSON fields. */
#ifndef REPORT_NOISE_H
#define REPORT_NOISE_H

#include "jobs/noise.h"
#include "report/outline.h"

/* It lists at most `most` points. */
struct outline noise_outline(struct arena *arena, const struct noise *noise, size_t most);

/* A new reference. `report` is the path of the Markdown file, or NULL. */
json_t *noise_json(const struct noise *noise, const char *report);

/* The advice as lines of .sweepdiff.yml. */
const char *noise_config(struct arena *arena, const struct noise *noise);

#endif
