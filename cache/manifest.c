#include "cache/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"

static int compare_entries(const void *a, const void *b)
{
    const struct digest *x = &((const struct manifest_entry *)a)->path;
    const struct digest *y = &((const struct manifest_entry *)b)->path;
    if (x->high != y->high)
        return x->high < y->high ? -1 : 1;
    return (x->low > y->low) - (x->low < y->low);
}

static struct digest state_of(const struct checkout_file *file, const struct stat *info)
{
    const uint64_t fields[] = {file->content.high,
                               file->content.low,
                               info->st_ino,
                               info->st_mode,
                               (uint64_t)info->st_size,
                               (uint64_t)info->st_mtim.tv_sec,
                               (uint64_t)info->st_mtim.tv_nsec,
                               (uint64_t)info->st_ctim.tv_sec,
                               (uint64_t)info->st_ctim.tv_nsec};
    return digest_of(fields, sizeof fields);
}

static struct digest seal(const void *entries, size_t size)
{
    SCOPED(buffer) boot = {0};
    struct digest digest = digest_of(entries, size);
    fs_read(&boot, "/proc/sys/kernel/random/boot_id", ERROR_IGNORED);
    digest_add_text(&digest, buffer_text(&boot));
    return digest;
}

struct manifest manifest_read(struct arena *arena, const char *path)
{
    SCOPED(buffer) bytes = {0};
    struct manifest manifest = {0};
    if (fs_is_file(path) && fs_read(&bytes, path, ERROR_IGNORED) == 0) {
        const size_t count = bytes.size / sizeof *manifest.entries;
        const size_t size = count * sizeof *manifest.entries;
        const struct digest wanted = seal(bytes.data, size);
        if (bytes.size == size + sizeof wanted &&
            memcmp(bytes.data + size, &wanted, sizeof wanted) == 0)
            manifest =
                (struct manifest){memcpy(arena_alloc(arena, size, 1), bytes.data, size), count};
    }
    return manifest;
}

int manifest_write(const char *path, const struct checkout *checkout, struct error *err)
{
    struct manifest_entry *entries = heap_alloc(checkout->file_count + 1, sizeof *entries);
    const size_t size = checkout->file_count * sizeof *entries;
    for (size_t i = 0; i < checkout->file_count; i++) {
        const struct checkout_file *file = checkout->files[i];
        entries[i] = (struct manifest_entry){.path = digest_of(file->path, strlen(file->path)),
                                             .state = state_of(file, file->present)};
    }
    qsort(entries, checkout->file_count, sizeof *entries, compare_entries);
    const struct digest digest = seal(entries, size);
    memcpy(entries + checkout->file_count, &digest, sizeof digest);
    int rc = fs_remove(path, err);
    if (rc == 0)
        rc = fs_write(path, entries, size + sizeof digest, 0, err);
    free(entries);
    return rc;
}

static const struct manifest_entry *find(const struct manifest *manifest, const char *path)
{
    const struct manifest_entry key = {.path = digest_of(path, strlen(path))};
    if (!manifest->count)
        return NULL;
    return bsearch(&key, manifest->entries, manifest->count, sizeof key, compare_entries);
}

bool manifest_lists(const struct manifest *manifest, const char *path)
{
    return find(manifest, path) != NULL;
}

bool manifest_vouches(const struct manifest *manifest, const struct checkout_file *file,
                      const struct stat *info)
{
    const struct manifest_entry *entry = find(manifest, file->path);
    return entry && digest_equal(entry->state, state_of(file, info));
}
