#include "repo/index.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"

enum {
    INDEX_SIGNATURE = 0x44495243, /* "DIRC" */
    INDEX_VERSION = 3,
    LONGEST_NAME = 0xfff,
    FLAG_EXTENDED = 0x4000,
    EXTENDED_SKIP_WORKTREE = 0x4000,
    ENTRY_ALIGNMENT = 8,
    SHA1_SIZE = 20,
    SHA256_SIZE = 32
};

static const char zeros[SHA256_SIZE];

/* The start of the file, and that of an entry. Each field is big-endian. */
struct header {
    uint32_t signature, version, count;
};

struct entry_stat {
    uint32_t ctime, ctime_nsec, mtime, mtime_nsec, device, inode, mode, uid, gid, size;
};

static char *put_short(char *out, size_t value)
{
    const uint16_t word = htons((uint16_t)value);
    return mempcpy(out, &word, sizeof word);
}

/* Without a branch, which random digits would mispredict: only a letter has the bit 0x40. */
static int hex_value(char digit)
{
    return (digit & 0xf) + 9 * (digit >> 6);
}

size_t index_add(struct index *index, const char *path, const char *id, unsigned mode, bool sparse)
{
    const size_t length = strlen(path);
    const size_t id_size = strlen(id) / 2;
    const struct entry_stat unknown = {.mode = htonl(mode)};
    const size_t used = sizeof unknown + id_size + (sparse ? 2 : 1) * sizeof(uint16_t) + length;
    const size_t size = used + ENTRY_ALIGNMENT - used % ENTRY_ALIGNMENT;

    char *at = mempcpy(buffer_reserve(&index->bytes, size), &unknown, sizeof unknown);
    for (size_t i = 0; i < id_size; i++)
        *at++ = (char)(hex_value(id[2 * i]) << 4 | hex_value(id[2 * i + 1]));
    at = put_short(at,
                   (length < LONGEST_NAME ? length : LONGEST_NAME) | (sparse ? FLAG_EXTENDED : 0));
    if (sparse)
        at = put_short(at, EXTENDED_SKIP_WORKTREE);
    memset(mempcpy(at, path, length), 0, size - used + 1);
    index->count++;
    index->bytes.size += size;
    return index->bytes.size - size;
}

void index_set_stat(struct index *index, size_t place, const struct stat *info)
{
    struct entry_stat entry;
    memcpy(&entry, index->bytes.data + place, sizeof entry);
    entry = (struct entry_stat){.ctime = htonl((uint32_t)info->st_ctim.tv_sec),
                                .ctime_nsec = htonl((uint32_t)info->st_ctim.tv_nsec),
                                .mtime = htonl((uint32_t)info->st_mtim.tv_sec),
                                .mtime_nsec = htonl((uint32_t)info->st_mtim.tv_nsec),
                                .device = htonl((uint32_t)info->st_dev),
                                .inode = htonl((uint32_t)info->st_ino),
                                .mode = entry.mode,
                                .uid = htonl(info->st_uid),
                                .gid = htonl(info->st_gid),
                                .size = htonl((uint32_t)info->st_size)};
    memcpy(index->bytes.data + place, &entry, sizeof entry);
}

int index_write(const struct index *index, const char *path, bool sha256, struct error *err)
{
    const struct header header = {htonl(INDEX_SIGNATURE), htonl(INDEX_VERSION),
                                  htonl((uint32_t)index->count)};
    struct fs_pending file;
    int rc = fs_begin(&file, path, err);
    if (rc == 0)
        rc = fs_append(&file, &header, sizeof header, err);
    if (rc == 0)
        rc = fs_append(&file, index->bytes.data, index->bytes.size, err);
    if (rc == 0)
        rc = fs_append(&file, zeros, sha256 ? SHA256_SIZE : SHA1_SIZE, err);
    if (rc == 0) {
        futimens(file.fd, (struct timespec[2]){0});
        rc = fs_commit(&file, 0, err);
    }
    fs_abandon(&file);
    return rc;
}

size_t index_read_count(const char *path)
{
    struct header header = {0};
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const bool whole = read(fd, &header, sizeof header) == sizeof header;
    close(fd);
    return whole && ntohl(header.signature) == INDEX_SIGNATURE ? ntohl(header.count) : 0;
}
