/* How much work a harness chose to do, from what it printed. */
#ifndef DRIVERS_COMMAND_ITERATIONS_H
#define DRIVERS_COMMAND_ITERATIONS_H

/* So much of a command's output is enough to tell. */
enum { ITERATIONS_TEXT_BYTES = 256 * 1024 };

/* A number that is equal for two runs if each benchmark had as many iterations in both, in the form
 * of stats/pace.h. 0 for a text that is no known harness's. */
double iterations_checksum(const char *printed);

/* How long the timed iterations of Go's benchmarks took in all. 0 for any other text, and for one
 * that may have been cut short. */
double iterations_go_seconds(const char *printed);

#endif
