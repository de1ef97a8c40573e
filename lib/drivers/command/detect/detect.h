/* The benchmarks of a project that defines no test, and the commands that build and run them.
 * kinds.c has the table of what is looked for. */
#ifndef DRIVERS_COMMAND_DETECT_DETECT_H
#define DRIVERS_COMMAND_DETECT_DETECT_H

#include "drivers/driver.h"

/* Appends a test for each kind of project that `commit` holds. */
int detect_tests(struct found_tests *out, struct arena *arena, struct repo *repo,
                 const char *commit, struct error *err);

#endif
