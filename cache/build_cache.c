#include "cache/build_cache.h"

#include <string.h>

#include "base/fs.h"

enum { HEADER_SIZE = DIGEST_HEX_LENGTH + 1 };

static const char *entry_path(struct arena *arena, const char *home, struct digest key)
{
    const struct digest_hex name = digest_hex(key);

    return arena_printf(arena, "%s/builds/v1/%.2s/%s", home, name.text, name.text);
}

/* The first HEADER_SIZE bytes of an entry; not a string. */
static struct digest_hex header_for(struct digest key, const void *bytes, size_t size)
{
    digest_add(&key, bytes, size);

    struct digest_hex header = digest_hex(key);
    header.text[DIGEST_HEX_LENGTH] = '\n';
    return header;
}

static bool is_intact(const struct buffer *entry, struct digest key)
{
    if (entry->size < HEADER_SIZE)
        return false;

    const struct digest_hex header =
        header_for(key, entry->data + HEADER_SIZE, entry->size - HEADER_SIZE);
    return memcmp(entry->data, header.text, HEADER_SIZE) == 0;
}

bool build_cache_get(struct buffer *out, const char *home, struct digest key)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) entry = {0};
    const bool hit = fs_read(&entry, entry_path(&arena, home, key), ERROR_IGNORED) == 0 &&
                     is_intact(&entry, key);

    if (hit)
        buffer_append(out, entry.data + HEADER_SIZE, entry.size - HEADER_SIZE);
    return hit;
}

int build_cache_check(const char *path, struct error *err)
{
    SCOPED(buffer) entry = {0};
    struct digest key;
    int rc = fs_read(&entry, path, err);

    if (rc == 0 && !(digest_parse(&key, fs_base_name(path)) && is_intact(&entry, key)))
        rc = error_set(err, ERR_DAMAGED, "its checksum does not match", NULL, "'%s' is damaged",
                       path);
    return rc;
}

int build_cache_put(const char *home, struct digest key, const void *bytes, size_t size,
                    struct error *err)
{
    const struct digest_hex header = header_for(key, bytes, size);
    SCOPED(arena) arena = {0};
    SCOPED(buffer) entry = {0};

    buffer_append(&entry, header.text, HEADER_SIZE);
    buffer_append(&entry, bytes, size);

    /* No sync: an entry that a crash cuts short fails its checksum, and is quick to make again. */
    return fs_write(entry_path(&arena, home, key), entry.data, entry.size, 0, err);
}
