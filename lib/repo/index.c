#include "repo/index.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/fs.h"

enum {
    INDEX_VERSION = 3,
    LONGEST_NAME = 0xfff,
    FLAG_EXTENDED = 0x4000,
    EXTENDED_SKIP_WORKTREE = 0x4000,
    ENTRY_ALIGNMENT = 8,
    SHA1_SIZE = 20,
    SHA256_SIZE = 32
};

static const char zeros[SHA256_SIZE];

static void put_short(struct buffer *out, size_t value)
{
    const uint16_t word = htons((uint16_t)value);
    buffer_append(out, &word, sizeof word);
}

static unsigned hex_value(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

static void put_entry(struct buffer *out, const struct index_entry *entry)
{
    static const struct stat absent;
    const struct stat *info = entry->file && entry->file->present ? entry->file->present : &absent;
    const uint32_t words[] = {htonl((uint32_t)info->st_ctim.tv_sec),
                              htonl((uint32_t)info->st_ctim.tv_nsec),
                              htonl((uint32_t)info->st_mtim.tv_sec),
                              htonl((uint32_t)info->st_mtim.tv_nsec),
                              htonl((uint32_t)info->st_dev),
                              htonl((uint32_t)info->st_ino),
                              htonl(entry->mode),
                              htonl(info->st_uid),
                              htonl(info->st_gid),
                              htonl((uint32_t)info->st_size)};
    const size_t start = out->size;
    buffer_append(out, words, sizeof words);

    unsigned char id[SHA256_SIZE];
    size_t id_size = 0;
    for (const char *digit = entry->id; *digit && id_size < sizeof id; digit += 2)
        id[id_size++] = (unsigned char)(hex_value(digit[0]) << 4 | hex_value(digit[1]));
    buffer_append(out, id, id_size);

    const size_t length = strlen(entry->path);
    put_short(out, (length < LONGEST_NAME ? length : LONGEST_NAME) |
                       (entry->sparse ? FLAG_EXTENDED : 0));
    if (entry->sparse)
        put_short(out, EXTENDED_SKIP_WORKTREE);
    buffer_append(out, entry->path, length);
    buffer_append(out, zeros, ENTRY_ALIGNMENT - (out->size - start) % ENTRY_ALIGNMENT);
}

int index_write(const char *path, const struct index_entry *entries, size_t count, bool sha256,
                struct error *err)
{
    struct buffer bytes = {0};
    const uint32_t header[] = {htonl(INDEX_VERSION), htonl((uint32_t)count)};
    buffer_puts(&bytes, "DIRC");
    buffer_append(&bytes, header, sizeof header);
    for (size_t i = 0; i < count; i++)
        put_entry(&bytes, &entries[i]);
    buffer_append(&bytes, zeros, sha256 ? SHA256_SIZE : SHA1_SIZE);
    const int rc = fs_write(path, bytes.data, bytes.size, 0, err);
    buffer_free(&bytes);
    return rc;
}
