/* Everything that can be said about one test. A setting has one name and one syntax, whether it
 * comes from .sweepdiff.yml or from a flag. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "config/node.h"
#include "results/read/read.h"
#include "stats/rule.h"

/* A `max_time` that is the usual one, but lets `compare` set `ends_at_regression`. */
#define MAX_TIME_BRIEF (-2.0)

enum { DEFAULT_MAX_ITERATIONS = 25 };

struct settings {
    const char *name;
    const char *description;
    const char *driver; /* NULL: "command" when there is a `run`, else found in the commits */
    const struct node *driver_entry; /* where it was named, for drivers/registry.h to check */
    const char *arch;                /* NULL: the driver's choice */

    struct rule rule;
    struct strlist accept;   /* each of config/acceptance.h */
    struct strlist aliases;  /* "old=new" */
    unsigned iterations;     /* 0: three runs, and more until each point is decided */
    unsigned max_iterations; /* the most runs that a point gets */
    double max_time; /* seconds of confirming runs; INFINITY for no limit, negative for the usual */
    double max_age;  /* seconds; INFINITY for no limit, negative for the driver's choice */

    struct strlist paths;
    struct strlist keep;
    struct strlist overlay;
    const char *build;
    const char *run;
    struct strlist args;   /* for the benchmark, or for pytest */
    const char *filter;    /* -k */
    struct strlist meters; /* names, which the driver checks; none means "time" */
    struct read_options read;
    double timeout; /* seconds, for each build and run; 0 for none */
    struct strlist env;
    const char *fingerprint;
    unsigned warmup;
    unsigned workers; /* -n: for building and running; 0 for the driver's choice */
    bool states_max_iterations;
    bool speed_of_light;
    bool on_model; /* run an LLK test on the device model, and not on a card */
    bool no_trace; /* do not observe what builds and runs read */
    bool time;     /* measure the command itself */
    bool check;    /* hold each point's work against its operation, over the sweep's `check_axes` */
    bool counters; /* make a counter report in the place of a timing report */
    bool dump_counters; /* with `counters`: keep the raw counts too */
    bool no_explain;    /* do not look for the cause of a regression */

    /* Once a regression has failed the comparison, other suspects get only the usual time. */
    bool ends_at_regression;
};

struct settings settings_default(void);

/* Whether `max_iterations` was raised for the user, so that the runs past its default are made only
 * if time allows. */
bool settings_has_spare_runs(const struct settings *settings);

/* Sets `key` from the text of each use of its flag. Commas separate the items of a list. On failure
 * only the error's cause and hint are useful. */
int settings_set_texts(struct settings *settings, struct arena *arena, const char *key,
                       const struct strlist *texts, struct error *err);

/* Sets what a YAML mapping's entry says. `also_known` is another key that may stand there. */
int settings_set_node(struct settings *settings, struct arena *arena, const struct node *entry,
                      const char *also_known, struct error *err);

#endif
