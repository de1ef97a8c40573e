/* The tests that can be measured: those in the configuration, and those that drivers find. Only
 * when there is none of either are the project's benchmarks detected. */
#ifndef MEASURE_CATALOG_H
#define MEASURE_CATALOG_H

#include "drivers/registry.h"
#include "measure/workspace.h"

/* The name of the test that a `run` outside any test defines. */
#define UNNAMED_TEST "command"
/* For a repository in which no test is defined or detected. */
#define NO_TEST_HINT \
    "say how to build and run yours: sweepdiff compare --build make --run ./bench --time"

struct catalog_entry {
    struct settings settings;
    const struct driver *driver; /* NULL for an entry with no `run` whose files are nowhere */
    const char *absent_at;       /* a commit in which its driver did not find it, or NULL */
    bool detected;               /* nobody defined it: its commands are a driver's proposal */
};

struct catalog {
    struct catalog_entry *entries; /* the configuration's first, then the rest by name */
    size_t count;
    const struct config *config;
    struct workspace *workspace;
};

/* Lives in the workspace's arena. */
int catalog_build(struct catalog *out, struct workspace *workspace, const struct config *config,
                  const struct strlist *commits, struct error *err);

/* Appends what the drivers propose for the last of `commits` in which they find anything. */
int catalog_detect(struct found_tests *out, struct workspace *workspace,
                   const struct strlist *commits, struct error *err);

/* Sets `absent_at` for the tests of the command driver too, which takes a look at their inputs. */
int catalog_mark_absent(struct catalog *catalog, const struct strlist *commits, struct error *err);

/* `name` may be typed as a path, with a folder or ".py". The error lists the tests that there are.
 */
int catalog_find(struct catalog_entry *out, const struct catalog *catalog, const char *name,
                 struct error *err);

/* "the tests are a, b", for an error's cause. */
const char *catalog_summary(const struct catalog *catalog);

/* The configuration's settings for `name`, or its shared ones, for the command driver. */
struct catalog_entry catalog_command(const struct config *config, const char *name);

#endif
