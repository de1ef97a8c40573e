/* The host's half of DPRINT. */
#ifndef DEVICE_TRACING_DPRINT_H
#define DEVICE_TRACING_DPRINT_H

#include <stdint.h>

#include "base/arena.h"

/* As printf, for integers, and without a final newline. Any format at all will do: a conversion
 * that is unknown or lacks a value stays as it is, and values left over follow in brackets. */
const char *dprint_format(struct arena *arena, const char *format, const uint32_t *values,
                          size_t count);

#endif
