/* remote_pull. Files are not synced, since one that a power cut damages is fetched again. */
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "cache/pulled.h"
#include "cache/remote/tree.h"
#include "cache/sealed.h"

/* A later release may take files that this one skipped. */
#define MARK_START SWEEPDIFF_VERSION " "

/* Whether the store has a file of that name which passes its checksum, or that is not ours to
 * judge. With `version`, it must be that one. */
static bool has_file(const struct store *store, const char *name, const struct shared_file *file,
                     const char *version)
{
    SCOPED(arena) arena = {0};
    struct sealed sealed;
    const int rc = sealed_read(&sealed, &arena, fs_join(&arena, store->dir, name),
                               file->kind->sealed_as, ERROR_IGNORED);
    const bool has =
        version
            ? rc == 0 && text_equal(version, pulled_version_name(&arena, name, sealed.bytes.data))
            : rc != ERR_NOT_FOUND && rc != ERR_DAMAGED;
    buffer_free(&sealed.bytes);
    return has;
}

/* A sound run that was set aside was found wanting, and must not come back. */
static bool is_held(const struct store *store, const struct shared_file *file)
{
    SCOPED(arena) arena = {0};
    const char *pulled = pulled_name(&arena, file->name);
    if (has_file(store, pulled, file, NULL))
        return true;
    if (file->kind->has_versions)
        return has_file(store, file->own_name, file, file->name);
    return has_file(store, file->name, file, NULL) ||
           has_file(store, arena_printf(&arena, "%s.aside", file->name), file, NULL) ||
           has_file(store, arena_printf(&arena, "%s.aside", pulled), file, NULL);
}

static int keep(void *context, struct remote_entry *entry, const struct buffer *bytes,
                const struct error *why, struct error *err)
{
    struct remote_copy *copy = context;
    if (why) {
        remote_copy_skip(copy, entry->file.name, why->cause);
        return 0;
    }
    SCOPED(arena) arena = {0};
    tally_add(&copy->result->files[entry->file.kind->item], &(struct item){.bytes = bytes->size});
    return fs_write(fs_join(&arena, copy->store.dir, pulled_name(&arena, entry->file.name)),
                    bytes->data, bytes->size, 0, err);
}

/* The commit that was last pulled, or NULL. */
static const char *read_mark(struct arena *arena, const char *path)
{
    struct buffer bytes = {0};
    fs_read(&bytes, path, ERROR_IGNORED);
    const char *text = buffer_finish(&bytes, arena);
    const char *commit = text_starts_with(text, MARK_START) ? text + strlen(MARK_START) : "";
    return *commit && !commit[strspn(commit, "0123456789abcdef")] ? commit : NULL;
}

static int pull(struct remote_copy *copy, struct error *err)
{
    SCOPED(arena) arena = {0};
    const char *mark = arena_printf(&arena, "%s/" PULLED_MARKS "/%s", copy->store.dir, copy->id);
    const char *since = read_mark(&arena, mark);
    if (!copy->tip || text_equal(since, copy->tip))
        return 0;
    struct remote_entries entries;
    int rc = remote_tree_list(&entries, &arena, copy, since, err);
    /* That commit is gone if the remote was pruned and our copy made anew. */
    if (rc == ERR_IO && since)
        rc = remote_tree_list(&entries, &arena, copy, NULL, err);
    struct remote_entries wanted = {.items = entries.items};
    for (size_t i = 0; rc == 0 && i < entries.count; i++) {
        struct remote_entry *entry = &entries.items[i];
        struct error why;
        if (text_equal(entry->path, REMOTE_HORIZON_FILE))
            continue;
        if (!remote_entry_belongs(entry, &arena, &why))
            remote_copy_skip(copy, entry->path, why.cause);
        else if (!is_held(&copy->store, &entry->file))
            wanted.items[wanted.count++] = *entry;
    }
    if (rc == 0)
        rc = remote_tree_read(&wanted, &arena, copy, (struct remote_reader){keep, copy}, err);
    const char *text = arena_printf(&arena, MARK_START "%s", copy->tip);
    return rc < 0 ? rc : fs_write(mark, text, strlen(text), 0, err);
}

int remote_pull(struct remote_result *out, struct arena *arena,
                const struct remote_request *request, struct error *err)
{
    return remote_with_copy(out, arena, request, "pull from", pull, err);
}
