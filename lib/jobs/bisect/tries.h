/* Which position of a stretch to try next, where some may be of no use. For search.c alone. */
#ifndef JOBS_BISECT_TRIES_H
#define JOBS_BISECT_TRIES_H

#include <stdbool.h>
#include <stddef.h>

/* So many tries are spread over a stretch. After them, only its two edges are looked for. */
enum { TRIES_SPREAD = 64 };

/* `tried` is by offset from the stretch's start, and both offsets 0 and `width` are of use. Returns
 * the next offset, or 0 to give up. */
size_t tries_next(const bool *tried, size_t width);

#endif
