/* provenance.json, which stands beside a sweep's reports and says how to make them again.
 * docs/tenstorrent/perf-data.md lists its fields. */
#ifndef JOBS_SWEEP_PROVENANCE_H
#define JOBS_SWEEP_PROVENANCE_H

#include <jansson.h>

#include "jobs/sweep/perf_data.h"
#include "jobs/sweep/run.h"

#define PROVENANCE_FILE "provenance.json"

/* Of a measured run, and the reports written from it. A new reference. */
json_t *provenance_of(const struct sweep_run *run, const struct perf_data_file *files,
                      size_t count);

/* What validation uses of it. */
struct provenance {
    const char *test;
    const char *arch;
    const char *driver;
    bool simulated;
    struct strlist notes; /* the driver's */
    struct strlist run_types;
    size_t rows;
    struct case_counts census;
    bool narrowed;
    struct split split;
    const char *filter;              /* NULL for none */
    struct strlist chosen_run_types; /* none for all */
    struct path_set inputs;
    const char *inputs_digest;
    const char *checksum; /* of the report asked about */
};

/* ERR_NOT_FOUND unless a provenance beside `report` lists it; ERR_DAMAGED if it cannot be read. */
int provenance_read(struct provenance *out, struct arena *arena, const char *report,
                    struct error *err);

#endif
