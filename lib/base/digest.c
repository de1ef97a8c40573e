#include "base/digest.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct digest digest_of(const void *bytes, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct digest){.high = hash.high64, .low = hash.low64};
}

void digest_add_digest(struct digest *digest, struct digest other)
{
    const uint64_t words[] = {htobe64(digest->high), htobe64(digest->low), htobe64(other.high),
                              htobe64(other.low)};
    *digest = digest_of(words, sizeof words);
}

void digest_add(struct digest *digest, const void *bytes, size_t size)
{
    digest_add_digest(digest, digest_of(bytes, size));
}

void digest_add_text(struct digest *digest, const char *text)
{
    digest_add(digest, text ? text : "", text ? strlen(text) + 1 : 0);
}

void digest_add_number(struct digest *digest, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    digest_add_digest(digest, (struct digest){.low = bits});
}

void digest_add_list(struct digest *digest, const struct strlist *list)
{
    digest_add_number(digest, (double)list->count);
    for (size_t i = 0; i < list->count; i++)
        digest_add_text(digest, list->items[i]);
}

struct digest_hex digest_hex(struct digest digest)
{
    struct digest_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
    return hex;
}

bool digest_parse(struct digest *out, const char *text)
{
    enum { HALF = DIGEST_HEX_LENGTH / 2 };
    if (strspn(text, "0123456789abcdef") != DIGEST_HEX_LENGTH || text[DIGEST_HEX_LENGTH])
        return false;
    char high[HALF + 1] = "";
    memcpy(high, text, HALF);
    *out = (struct digest){strtoull(high, NULL, 16), strtoull(text + HALF, NULL, 16)};
    return true;
}
