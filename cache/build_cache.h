/* Build products, kept under a digest of everything that went into them.
 *
 *     <home>/builds/v1/<first two digits of the key>/<key>  =  <checksum> "\n" <bytes>
 *
 * Key and checksum are 32 hexadecimal digits, and the checksum covers the key and the bytes. An
 * entry appears whole or not at all, so threads and processes need no lock. Any of them may be
 * deleted at any time. */
#ifndef CACHE_BUILD_CACHE_H
#define CACHE_BUILD_CACHE_H

#include "base/buffer.h"
#include "base/digest.h"

/* Appends the entry's bytes. False when it is absent, unreadable or damaged. */
bool build_cache_get(struct buffer *out, const char *home, struct digest key);

/* ERR_DAMAGED when the entry at `path` fails its checksum. */
int build_cache_check(const char *path, struct error *err);

/* Replaces any entry with that key. */
int build_cache_put(const char *home, struct digest key, const void *bytes, size_t size,
                    struct error *err);

#endif
