#include "cache/observations.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/pulled.h"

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

void observations_split(struct strlist *out, struct arena *arena, const struct sealed *file)
{
    const char *body = arena_strndup(arena, file->body, file->body_size);
    for (size_t at = 0; at < file->body_size; at += strlen(body + at) + 1)
        strlist_push(out, arena, body + at);
}

/* The fields are left in `file`. */
static int read_texts(struct strlist *out, struct sealed *file, struct arena *arena,
                      const char *path, struct error *err)
{
    const int rc = sealed_read(file, arena, path, OBSERVATIONS_KIND, err);
    if (rc == 0)
        observations_split(out, arena, file);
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

int observations_load_toolchain(struct strlist *out, struct arena *arena, const struct store *store,
                                const char *key, struct error *err)
{
    const char *name = fs_join(arena, "toolchains", fs_safe_name(arena, key));
    return observations_load_texts(
        out, arena, fs_join(arena, store->dir, pulled_locate(arena, store->dir, name)), err);
}

static const char *folder_of(struct arena *arena, struct digest test)
{
    return fs_join(arena, "observations", digest_hex(test).text);
}

static const char *name_of(struct arena *arena, struct digest test, struct digest key,
                           const char *suffix)
{
    return arena_printf(arena, "%s/%s.%s", folder_of(arena, test), digest_hex(key).text, suffix);
}

int observations_save(const struct store *store, struct digest test,
                      const struct observation *observation, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct digest list = {0};
    digest_add_list(&list, &observation->sources);
    const int rc =
        observations_save_texts(fs_join(&arena, store->dir, name_of(&arena, test, list, "sources")),
                                &observation->sources, err);
    if (rc < 0)
        return rc;
    struct buffer file = {0};
    const char *name = name_of(&arena, test, observation->name, "seen");
    store_begin_file(&file, OBSERVATIONS_KIND, name, clock_wall());
    sealed_field(&file, "sources", digest_hex(list).text);
    sealed_field(&file, "clone", digest_hex(observation->clone).text);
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
    return sealed_write(&file, fs_join(&arena, store->dir, name), err);
}

static bool load_file(struct observation *out, struct arena *arena, const char *path)
{
    struct sealed file;
    struct strlist texts = {0};
    if (read_texts(&texts, &file, arena, path, ERROR_IGNORED) < 0)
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
    return digest_parse(&out->clone, sealed_text(&file, "clone")) &&
           digest_parse(&out->inputs, sealed_text(&file, "inputs")) &&
           digest_parse(&out->code, sealed_text(&file, "code")) &&
           digest_parse(&out->toolchain, sealed_text(&file, "toolchain"));
}

size_t observations_load(struct observation **out, struct arena *arena, const struct store *store,
                         struct digest test, struct digest name)
{
    const char *own = name_of(arena, test, name, "seen");
    const struct strlist pulled = pulled_versions(arena, store->dir, own, OBSERVATIONS_KIND);
    size_t count = 0;
    *out = arena_alloc(arena, 1 + pulled.count, sizeof **out);
    for (size_t i = 0; i <= pulled.count; i++) {
        (*out)[count] = (struct observation){.name = name};
        count += load_file(&(*out)[count], arena,
                           fs_join(arena, store->dir, i ? pulled.items[i - 1] : own));
    }
    return count;
}

/* Adds to the `count` lists of `*out`, and returns the sum. */
static size_t add_sources(struct strlist **out, size_t count, struct arena *arena,
                          const char *folder, size_t most)
{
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
    for (size_t i = dated.count > most ? dated.count - most : 0; i < dated.count; i++) {
        struct strlist sources = {0};
        if (observations_load_texts(&sources, arena, strchr(dated.items[i], '/'), ERROR_IGNORED) ==
            0)
            *ARENA_PUSH(arena, *out, count) = sources;
    }
    return count;
}

size_t observations_load_sources(struct strlist **out, struct arena *arena,
                                 const struct store *store, struct digest test, size_t most)
{
    const char *own = folder_of(arena, test);
    *out = NULL;
    const size_t pulled =
        add_sources(out, 0, arena, fs_join(arena, store->dir, pulled_name(arena, own)), most);
    return add_sources(out, pulled, arena, fs_join(arena, store->dir, own), most);
}
