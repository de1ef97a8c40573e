/* A driver names a test's inputs, builds a worktree, and turns it into one run's table. The
 * measuring loop does the rest: checkout, overlays, warm-up, the device lock and the store. */
#ifndef DRIVERS_DRIVER_H
#define DRIVERS_DRIVER_H

#include "base/observer.h"
#include "cause/stacks.h"
#include "config/settings.h"
#include "observe/footprint.h"
#include "repo/repo.h"
#include "results/pairing/pairing.h"
#include "results/tensix/case_counts.h"

/* What a driver decides about a test before anything is checked out. */
struct recipe {
    const char *arch;
    struct path_set inputs;
    /* The file that defines the test; a commit without it cannot be measured. May be NULL. */
    const char *definition;
    /* Entries of inputs.paths that may match nothing at either commit. Any other is a typo. */
    struct strlist optional;
    /* Paths copied from the user's working tree into both sides, besides the test's own. */
    struct strlist overlay;
    /* All that can change a number, other than the inputs, the overlays, warm-up and the host. */
    struct digest variant;
    /* The same without how results are read, from a driver that can be traced. */
    struct digest work;
    /* The lock file that a timed run holds. NULL for the one that all tests of this host share. */
    const char *device_lock;
    /* The two phases as shell commands, for the record. NULL for one that is not a command. */
    const char *build_line;
    const char *run_line;
    const char *meter;  /* the names of its meters, with commas; NULL for a driver without any */
    void **meter_plans; /* the meters' own */
    bool exact;         /* the same inputs should always give the same numbers */
    bool runs_once;     /* and a run is costly, so one a side is the default */
    bool counts;        /* that holds for its metrics in UNIT_INSTRUCTIONS, if not for the others */
    /* Some numbers follow the speed of a general-purpose machine, which changes from minute to
     * minute. So its runs are compared only with those that were made in pairs with them. */
    bool times_the_host;
    bool at_once; /* a pair is made by the driver's run_pair, and only its ratio is steady */
    bool lacks_wall_times; /* with `at_once`: no other runs give them, nor the peak memory */
    bool has_counters;     /* the driver's explain may be called */
    bool moves_code;       /* the driver's run_moved takes any offset, and not just 0 */
    void *state;           /* the driver's own, in the job's arena */
};

/* One test, ready to be measured at any commit. */
struct job {
    const struct settings *test;
    const struct driver *driver;
    struct repo *repo;
    const char *home; /* the cache folder */
    const struct observer *observer;
    struct arena *arena; /* lives as long as the job */
    struct recipe recipe;
};

/* A driver that `runs_cases` has tests whose cases can run alone. It marks each row with the
 * numbers of the cases that gave it, in carried metrics whose names start with this. */
#define METRIC_CASE "case "
/* Its run_moved may add the metrics "loop of <thread> in <run type>", equal for equal code. */
#define METRIC_CODE "loop of "

/* {0} is the whole test. */
struct cases {
    double *numbers;
    size_t count;
};

/* One side's checkout, from its build to its last run. */
struct driver_side {
    const char *commit;
    const char *tree;    /* the worktree's root */
    const char *scratch; /* a folder private to this side, empty before the build */
    const char *log;     /* where the output of this build or run goes; its folder exists */
    struct arena *arena; /* lives as long as the side */
    void *state;         /* the driver's own */
    /* When not NULL, a driver that can be traced fills this in with its next build or run. */
    struct footprint *footprint;
    /* Left by a run under the setting dump_counters, for its caller to take and free. */
    struct table *raw_counters;
    struct cases cases; /* all that the next run, run_moved or explain is to run */
    /* When not NULL, a driver that `runs_cases` fills this in, and leaves the rows unmarked. */
    struct case_counts *census;
    bool unfiltered;    /* the next confirming run is not to use a harness's filter */
    bool hung;          /* the last run failed, and left the device unusable */
    bool failed;        /* set by a run_pair that fails through this side's fault */
    double cpu_seconds; /* of its last run of a command, or 0 */
};

/* Why a point is slower. */
struct reason {
    const char *stage; /* the part of the program at fault, or "" when no one part is */
    const char *text;
};

/* A test that a driver proposes for a project that defines none. */
struct found_test {
    const char *name;
    const char *description;
    const char *build; /* may be NULL */
    const char *run;
    const char *fingerprint; /* may be NULL */
};

struct found_tests {
    struct found_test *items;
    size_t count;
};

enum { DRIVER_FILTER_FAILED = 1 };

/* Callers test these capabilities, never which driver they have. drivers/registry.c lists all. */
struct driver {
    const char *name;
    bool simulated; /* its numbers come from a model: every report says so, and runs need no lock */
    bool runs_command;      /* it runs the test's `run` in the test's `paths` */
    bool can_be_traced;     /* see `footprint` in struct driver_side */
    bool selects_run_types; /* it measures only the rule's run types */
    bool runs_cases;        /* see METRIC_CASE */
    bool reads_counters;    /* it honours the settings `counters` and `dump_counters` */
    bool checks_work;       /* it honours the setting `check` */
    bool can_be_watched;    /* drivers/model/watch.h and trace.h work on its jobs */
    double max_age; /* seconds for which its runs are reused, unless the test says otherwise */
    const char *const *definitions; /* the folders in which `discover` looks; ends with NULL */

    /* Appends the tests that `commit` holds without any configuration. May be NULL. */
    int (*discover)(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err);

    /* The same for the working tree at `root`, which may hold tests that no commit has. May be
     * NULL. */
    void (*discover_uncommitted)(struct strlist *out, struct arena *arena, const char *root);

    /* Appends the tests that it proposes for `commit`. May be NULL. */
    int (*detect)(struct found_tests *out, struct arena *arena, struct repo *repo,
                  const char *commit, struct error *err);

    /* One line on what the test measures. `root` is NULL in a bare repository. May be NULL. */
    const char *(*describe)(struct arena *arena, const char *root, const struct settings *test);

    /* Fills job->recipe, and refuses settings that it cannot honour. `commits` are those about to
     * be compared, for finding a layout. Called for a fully cached comparison too, so it is quick.
     */
    int (*plan)(struct job *job, const struct strlist *commits, struct error *err);

    /* ERR_BUILD when the commit is at fault. May be NULL. */
    int (*build)(const struct job *job, struct driver_side *side, struct error *err);

    /* ERR_RUN when the commit is at fault. When `only` is not NULL, just its points are needed: the
     * driver may measure those, more, or all. */
    int (*run)(struct table **out, const struct job *job, struct driver_side *side,
               const struct table *only, struct error *err);

    /* As `run`, for a recipe that is `at_once`. The arrays are in the order of starting. */
    int (*run_pair)(struct table *out[SIDE_COUNT], const struct job *job,
                    struct driver_side *const sides[SIDE_COUNT],
                    const struct table *const only[SIDE_COUNT], struct error *err);

    /* One run with all code placed `offset` bytes later, for which it builds and takes the device
     * lock by itself. At offset 0 it adds the metrics of METRIC_CODE. May be NULL. */
    int (*run_moved)(struct table **out, const struct job *job, struct driver_side *side,
                     unsigned offset, struct error *err);

    /* Measures one point again on both sides, to say why it is slower `by` that much. Each of
     * `points` holds the point as its side has it. It takes any lock by itself. May be NULL. */
    int (*explain)(struct reason *out, struct arena *arena, const struct job *job,
                   struct driver_side *const sides[SIDE_COUNT],
                   struct table *const points[SIDE_COUNT], double by, struct error *err);

    /* Adds one untimed run of the points in `only` to the side's profile. A simulated driver gets
     * one point. After DRIVER_FILTER_FAILED, both sides start again `is_unfiltered`. May be NULL.
     */
    int (*profile)(struct stacks *out, const struct job *job, struct driver_side *side,
                   const struct table *only, struct error *err);

    /* Appends to `notes` what one run of each side shows besides its numbers. May be NULL. */
    void (*review)(struct strlist *notes, struct arena *arena, const struct job *job,
                   const struct table *const runs[SIDE_COUNT]);

    /* Frees side->state, even after a failed build. May be NULL. */
    void (*leave)(struct driver_side *side);
    /* For the start of main. It does not return in a process that the driver started for its own
     * use. May be NULL. */
    void (*enter)(char **argv);
};

#endif
