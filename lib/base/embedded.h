/* The files compiled into the binary: those that CMakeLists.txt names in EMBEDDED, each by its path
 * from the source root. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *path; /* "sweeps/firmware/perf.h" */
    const char *data; /* followed by a NUL that `size` does not count */
    size_t size;
};

/* Sorted by path, and closed by an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

/* NULL when there is none. */
const struct embedded_file *embedded_find(const char *path);

#endif
