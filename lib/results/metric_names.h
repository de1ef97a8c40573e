/* What the names in a harness's results say of the clock that they were read from. */
#ifndef RESULTS_METRIC_NAMES_H
#define RESULTS_METRIC_NAMES_H

#include "results/table.h"

/* "gpu_time", "DeviceCycles". */
bool metric_names_device(const char *name);

/* "cpu_time", "cpu-ns/op" and "task-clock", but not "cpu_wall_time" or "copy_to_cpu". */
bool metric_names_cpu_time(const char *name);

/* Whether a row is one of Google Benchmark's with that option, such as "manual_time". */
bool metric_names_option(const struct table *table, size_t row, const char *option);

#endif
