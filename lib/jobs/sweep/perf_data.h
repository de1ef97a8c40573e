/* The reports of `sweep`, laid out as the LLK harness lays out its own:
 *
 *     perf_data/.gitignore
 *     perf_data/latest -> runs/<tag>
 *     perf_data/runs/<tag>/.sweepdiff      "<seconds since 1970> <tag>": this run is ours to prune
 *     perf_data/runs/<tag>/<module>/...
 *
 * A module's folder appears whole or not at all, and is never replaced. Processes may share it. */
#ifndef JOBS_SWEEP_PERF_DATA_H
#define JOBS_SWEEP_PERF_DATA_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/observer.h"

#define PERF_DATA_FOLDER "perf_data"

struct perf_data {
    const char *dir;
    bool ignores_itself; /* gets a .gitignore unless it has one */
    const char *module;  /* a harmless path component */
    const char *tag;     /* $PERF_RUN_TAG; NULL for one from the time of publishing */
    uint64_t keep;       /* $PERF_KEEP_RUNS; 0 keeps all */
};

struct perf_data_file {
    const char *name;
    struct buffer content;
};

/* Reads the environment, and fails for all that can be known before measuring. Writes nothing.
 * `dir` is absolute. Unless `is_default`, it may be a folder with other things in it. */
int perf_data_plan(struct perf_data *out, struct arena *arena, const char *dir, bool is_default,
                   const char *module, struct error *err);

/* Adds the module to its run, points `latest` at the run, then prunes. Sets the tag, and `*folder`
 * to the module's as soon as that is in place. */
int perf_data_publish(const char **folder, struct perf_data *data, struct arena *arena,
                      const struct perf_data_file *files, size_t count,
                      const struct observer *observer, struct error *err);

/* Writes the files into `folder`, and onto the disk. */
int perf_data_write(const char *folder, const struct perf_data_file *files, size_t count,
                    struct error *err);

#endif
