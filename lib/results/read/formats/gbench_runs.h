/* Google Benchmark's runs, whichever of its formats they came in. */
#ifndef RESULTS_READ_FORMATS_GBENCH_RUNS_H
#define RESULTS_READ_FORMATS_GBENCH_RUNS_H

#include "results/read/csv/sheet.h"

#define GBENCH_NAME "Google Benchmark"

struct gbench_field {
    const char *name;
    struct value value;
};

enum gbench_kind {
    GBENCH_UNSTATED, /* as in CSV and in old JSON, where only the names tell */
    GBENCH_REPETITION,
    GBENCH_AGGREGATE,
};

struct gbench_run {
    size_t line;
    const char *name;
    enum gbench_kind kind;
    const char *aggregate; /* such as "median", which then ends the name too; "" when not stated */
    const char *time_unit;
    double iterations; /* 0 when not given */
    size_t family;     /* runs of one name and family are repetitions; 0 when not stated */
    bool may_repeat;   /* with no family and no aggregates, it repeats the one before of its name */
    const char *error; /* NULL unless the benchmark failed */
    struct gbench_field *fields;
    size_t field_count;
};

/* False for a key or column that describes the run, such as "iterations" or "label". */
bool gbench_is_measurement(const char *key);

/* Adds each benchmark's repetitions to the table or, when it has none, its median or else mean. */
int gbench_put_runs(struct reader *reader, struct gbench_run *runs, size_t count);

/* The runs that are put from now on are those of another executable, which may be "". */
void gbench_start_document(struct reader *reader, const char *executable);

int gbench_read_console(struct reader *reader);
bool gbench_is_header(const struct strlist *cells);
int gbench_read_csv(struct sheet *sheet);

#endif
