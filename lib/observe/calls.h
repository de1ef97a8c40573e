/* The system calls by which a process reaches files, or something that the tracer cannot see. */
#ifndef OBSERVE_CALLS_H
#define OBSERVE_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Makes this process and all that it starts stop for their tracer at each such call. False, with
 * errno, when the system refuses. */
bool calls_install_filter(void);

/* Writes to the journal what a stopped process is about to do. `index` is the filter's answer. */
void calls_record(pid_t process, size_t index, const uint64_t args[6]);

/* The same for the program and the loader that the kernel has just mapped. */
void calls_record_program(pid_t process);

#endif
