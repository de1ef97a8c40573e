#include "cache/observations.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "cache/sealed.h"

static const struct {
    const char *name;
    size_t offset;
} flags[] = {
    {"doubtful", offsetof(struct observation, doubtful)},
    {"settled", offsetof(struct observation, settled)},
    {"leaves-files", offsetof(struct observation, leaves_files)},
    {"shares", offsetof(struct observation, shares)},
    {"reads-worktree", offsetof(struct observation, reads_worktree)},
};

static void put_texts(struct buffer *file, const struct strlist *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        buffer_append(file, texts->items[i], strlen(texts->items[i]) + 1);
}

/* The fields are left in `file`. */
static int read_texts(struct strlist *out, struct sealed *file, struct arena *arena,
                      const char *path, struct error *err)
{
    const int rc = sealed_read(file, arena, path, OBSERVATIONS_KIND, err);
    const char *body = rc == 0 ? arena_strndup(arena, file->body, file->body_size) : NULL;
    for (size_t at = 0; rc == 0 && at < file->body_size; at += strlen(body + at) + 1)
        strlist_push(out, arena, body + at);
    buffer_free(&file->bytes);
    return rc;
}

int observations_save_texts(const char *path, const struct strlist *texts, struct error *err)
{
    struct buffer file = {0};
    sealed_begin(&file, OBSERVATIONS_KIND);
    sealed_end_fields(&file);
    put_texts(&file, texts);
    return sealed_write(&file, path, err);
}

int observations_load_texts(struct strlist *out, struct arena *arena, const char *path,
                            struct error *err)
{
    struct sealed file;
    return read_texts(out, &file, arena, path, err);
}

const char *observations_toolchain_path(struct arena *arena, const struct store *store,
                                        const char *key)
{
    return arena_printf(arena, "%s/toolchains/%s", store->dir, fs_safe_name(arena, key));
}

static const char *folder_of(struct arena *arena, const struct store *store, struct digest test)
{
    return arena_printf(arena, "%s/observations/%s", store->dir, digest_hex(test).text);
}

static const char *path_of(struct arena *arena, const struct store *store, struct digest test,
                           struct digest key, const char *suffix)
{
    return arena_printf(arena, "%s/%s.%s", folder_of(arena, store, test), digest_hex(key).text,
                        suffix);
}

int observations_save(const struct store *store, struct digest test,
                      const struct observation *observation, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct digest list = {0};
    digest_add_list(&list, &observation->sources);
    const int rc = observations_save_texts(path_of(&arena, store, test, list, "sources"),
                                           &observation->sources, err);
    if (rc < 0)
        return rc;
    struct buffer file = {0};
    sealed_begin(&file, OBSERVATIONS_KIND);
    sealed_field(&file, "inputs", digest_hex(observation->inputs).text);
    sealed_field(&file, "code", digest_hex(observation->code).text);
    sealed_field(&file, "toolchain", digest_hex(observation->toolchain).text);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (*(const bool *)((const char *)observation + flags[i].offset))
            sealed_field(&file, flags[i].name, "yes");
    sealed_end_fields(&file);
    /* An empty text stands between two lists. */
    put_texts(&file, &observation->checkout);
    buffer_putc(&file, '\0');
    put_texts(&file, &observation->facts);
    buffer_putc(&file, '\0');
    put_texts(&file, &observation->installed);
    return sealed_write(&file, path_of(&arena, store, test, observation->name, "seen"), err);
}

bool observations_load(struct observation *out, struct arena *arena, const struct store *store,
                       struct digest test, struct digest name)
{
    struct sealed file;
    struct strlist texts = {0};
    *out = (struct observation){.name = name};
    if (read_texts(&texts, &file, arena, path_of(arena, store, test, name, "seen"), ERROR_IGNORED) <
        0)
        return false;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *(bool *)((char *)out + flags[i].offset) = *sealed_text(&file, flags[i].name) != '\0';
    struct strlist *list = &out->checkout;
    for (size_t i = 0; i < texts.count; i++) {
        if (texts.items[i][0])
            strlist_push(list, arena, texts.items[i]);
        else
            list = list == &out->checkout ? &out->facts : &out->installed;
    }
    return digest_parse(&out->inputs, sealed_text(&file, "inputs")) &&
           digest_parse(&out->code, sealed_text(&file, "code")) &&
           digest_parse(&out->toolchain, sealed_text(&file, "toolchain"));
}

size_t observations_load_sources(struct strlist **out, struct arena *arena,
                                 const struct store *store, struct digest test, size_t most)
{
    const char *folder = folder_of(arena, store, test);
    struct strlist names = {0};
    struct strlist dated = {0};
    fs_list(&names, arena, folder, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = fs_join(arena, folder, names.items[i]);
        struct stat info;
        if (text_ends_with(path, ".sources") && stat(path, &info) == 0)
            strlist_pushf(&dated, arena, "%020lld%s", (long long)info.st_mtime, path);
    }
    strlist_sort(&dated);
    size_t count = 0;
    *out = NULL;
    for (size_t i = dated.count > most ? dated.count - most : 0; i < dated.count; i++) {
        struct strlist sources = {0};
        if (observations_load_texts(&sources, arena, strchr(dated.items[i], '/'), ERROR_IGNORED) ==
            0)
            *ARENA_PUSH(arena, *out, count) = sources;
    }
    return count;
}
