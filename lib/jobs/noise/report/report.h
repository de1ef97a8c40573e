/* The reports of `noise`. docs/guide/noise.md lists the JSON fields. */
#ifndef JOBS_NOISE_REPORT_REPORT_H
#define JOBS_NOISE_REPORT_REPORT_H

#include "jobs/noise/noise.h"
#include "report/draw/outline.h"

/* It lists at most `most` points. */
struct outline noise_outline(struct arena *arena, const struct noise *noise, size_t most);

/* A new reference. `report` is the path of the Markdown file, or NULL. */
json_t *noise_json(const struct noise *noise, const char *report);

/* The advice as lines of .sweepdiff.yml. */
const char *noise_config(struct arena *arena, const struct noise *noise);

#endif
