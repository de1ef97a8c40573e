/* Independent pieces of work spread over threads. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

#include "base/observer.h"

/* The number of processors that we may use; at least 1. */
size_t parallel_cores(void);

/* Calls `work` for each index below `count`, on at most `workers` threads (0 for one a core).
 * After a failure or Ctrl-C no further index starts. The failure returned is that of the lowest
 * index, whatever the number of workers. The calling thread takes part, and ticks `observer`. */
int parallel_for(size_t count, size_t workers,
                 int (*work)(void *context, size_t index, struct error *err), void *context,
                 const struct observer *observer, struct error *err);

/* The same for brief work that Ctrl-C should not leave half done. */
int parallel_finish(size_t count, size_t workers,
                    int (*work)(void *context, size_t index, struct error *err), void *context,
                    struct error *err);

#endif
