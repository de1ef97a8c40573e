#include "cache/pulled.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/sealed.h"

const char *pulled_name(struct arena *arena, const char *name)
{
    return arena_printf(arena, PULLED "%s", name);
}

const char *pulled_strip(const char *name)
{
    return text_starts_with(name, PULLED) ? name + strlen(PULLED) : name;
}

const char *pulled_locate(struct arena *arena, const char *store_dir, const char *name)
{
    SCOPED(arena) scratch = {0};
    return fs_is_gone(fs_join(&scratch, store_dir, name)) &&
                   fs_exists(fs_join(&scratch, store_dir, pulled_name(&scratch, name)))
               ? pulled_name(arena, name)
               : name;
}

const char *pulled_version_name(struct arena *arena, const char *name, const char *checksum)
{
    return arena_printf(arena, "%s%c%.*s", name, text_ends_with(name, "/record") ? '-' : '/',
                        DIGEST_HEX_LENGTH, checksum);
}

struct strlist pulled_versions(struct arena *arena, const char *store_dir, const char *name,
                               const char *kind)
{
    SCOPED(arena) scratch = {0};
    const char *stem = pulled_name(&scratch, pulled_version_name(&scratch, name, ""));
    const char *folder = arena_strndup(&scratch, stem, (size_t)(strrchr(stem, '/') - stem));
    struct strlist names = {0};
    struct strlist dated = {0};
    fs_list(&names, &scratch, fs_join(&scratch, store_dir, folder), ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        const char *version = fs_join(&scratch, folder, names.items[i]);
        if (!text_starts_with(version, stem) || strlen(version) != strlen(stem) + DIGEST_HEX_LENGTH)
            continue;
        struct sealed file;
        const int rc = sealed_read(&file, &scratch, fs_join(&scratch, store_dir, version), kind,
                                   ERROR_IGNORED);
        if (rc == 0)
            strlist_pushf(&dated, &scratch, "%020.3f %s", strtod(sealed_text(&file, "time"), NULL),
                          version);
        else if (rc == ERR_DAMAGED)
            pulled_forget(store_dir);
        buffer_free(&file.bytes);
    }
    strlist_sort(&dated);
    struct strlist versions = {0};
    for (size_t i = dated.count; i-- > 0;)
        strlist_push(&versions, arena, arena_strdup(arena, strchr(dated.items[i], ' ') + 1));
    return versions;
}

void pulled_forget(const char *store_dir)
{
    SCOPED(arena) arena = {0};
    fs_remove(fs_join(&arena, store_dir, PULLED_MARKS), ERROR_IGNORED);
}
