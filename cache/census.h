/* What the runs and records of an inventory are of, and which of them belong together. */
#ifndef CACHE_CENSUS_H
#define CACHE_CENSUS_H

#include "cache/inventory.h"

/* A text is "" when a file no longer tells it. */
struct census_run {
    const struct item *item; /* a run of any kind, or an explanation */
    const char *arch;        /* these two as fs_safe_name spells them */
    const char *test;
    const char *commit;
    const char *toolchain;
    struct host host;
    double time;
    unsigned long generation; /* 0 unless it lies among the full runs */
    bool unused;              /* no comparison, new or repeated, would use it */
};

struct census_record {
    const struct item *item;
    struct strlist runs; /* the paths that it names; none when it cannot be read */
};

struct census {
    struct census_run *runs; /* in the inventory's order */
    size_t run_count;
    struct census_record *records;
    size_t record_count;
    bool partial; /* some record could not be read, and it may need any run */
};

void census_take(struct census *out, struct arena *arena, const struct home *home,
                 const struct inventory *inventory);

/* The first run that the record names and that no longer exists, or NULL. */
const char *census_lost_run(const struct census_record *record);

/* A run must meet every condition that is given. {0} selects all. */
struct run_filter {
    struct strlist tests;
    const char *arch;
    const char *host;
    double before; /* in seconds since 1970 */
    bool unused;
};

bool census_selects(const struct run_filter *filter, const struct census_run *run);

/* The runs of one test on one arch and host. */
struct census_group {
    const struct census_run *sample;
    struct tally runs;
    size_t commits;
    size_t unused;
    double oldest;
    double newest;
};

/* Sorted by test, arch and host. Returns how many there are. */
size_t census_group(struct census_group **out, struct arena *arena, const struct census *census,
                    const struct run_filter *filter);

#endif
