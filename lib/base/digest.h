/* 128-bit XXH3 digests, for cache keys and checksums. They are the same on every host. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/strlist.h"

enum { DIGEST_HEX_LENGTH = 32 };

/* {0} is the digest of nothing, and the start of a chain of digest_add calls. */
struct digest {
    uint64_t high;
    uint64_t low;
};

struct digest_hex {
    char text[DIGEST_HEX_LENGTH + 1];
};

struct digest digest_of(const void *bytes, size_t size);

/* Folds one more field into `digest`. Order and field boundaries count: "ab", "c" is not "a", "bc".
 * NULL differs from "". */
void digest_add(struct digest *digest, const void *bytes, size_t size);
void digest_add_text(struct digest *digest, const char *text);
void digest_add_number(struct digest *digest, double number);
void digest_add_digest(struct digest *digest, struct digest other);
void digest_add_list(struct digest *digest, const struct strlist *list);

/* As digest_add_digest, but the order of the calls does not count. */
static inline void digest_add_unordered(struct digest *digest, struct digest other)
{
    digest->high += other.high;
    digest->low += other.low;
}

static inline bool digest_equal(struct digest a, struct digest b)
{
    return a.high == b.high && a.low == b.low;
}

struct digest_hex digest_hex(struct digest digest);
/* The reverse. False unless `text` is just such digits. */
bool digest_parse(struct digest *out, const char *text);

#endif
