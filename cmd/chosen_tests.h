/* From a command line to the experiments that it asks for. */
#ifndef CMD_CHOSEN_TESTS_H
#define CMD_CHOSEN_TESTS_H

#include "cmd/command.h"
#include "measure/experiment.h"

/* A test that --all passed over. */
struct absent_test {
    const char *name;
    const char *commit; /* one that does not have it */
};

struct chosen_tests {
    struct experiment **experiments; /* at least one, in the workspace's arena */
    size_t count;
    struct absent_test *absent;
    size_t absent_count;
};

/* Reads the configuration, and opens each test that the words, --all or --run name. Tests are
 * looked for in `commits`; --all passes over those that are not in all of them. */
int chosen_tests_open(struct chosen_tests *out, struct workspace *workspace,
                      const struct command *command, struct args *args,
                      const struct strlist *commits, struct error *err);

/* The same, for a command that takes exactly one test. */
int chosen_tests_open_one(struct experiment **out, struct workspace *workspace,
                          const struct command *command, struct args *args,
                          const struct strlist *commits, struct error *err);

/* Ends an experiment's leases as --keep-worktrees and --remove-worktrees ask. */
void chosen_tests_release(struct experiment *experiment, const struct args *args);

#endif
