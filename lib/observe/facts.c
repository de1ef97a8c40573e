#include "observe/facts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "observe/content.h"

enum { STAMP = 1, DIGEST = STAMP + DIGEST_HEX_LENGTH, SUBJECT = DIGEST + DIGEST_HEX_LENGTH };

static struct digest digest_once(struct fact_finder *finder, const char *path, struct digest stamp)
{
    size_t count = finder->stamps.texts.count;
    size_t index = dictionary_find(&finder->stamps, digest_hex(stamp).text);
    if (index == DICTIONARY_NONE) {
        index = dictionary_add(&finder->stamps, finder->arena,
                               arena_strdup(finder->arena, digest_hex(stamp).text));
        *ARENA_PUSH(finder->arena, finder->digests, count) = content_digest(path, NULL, false);
    }
    return finder->digests[index];
}

/* "" when there is none. */
static const char *find_command(struct arena *arena, const char *name)
{
    const char *search = getenv("PATH");
    struct strlist folders = {0};
    strlist_split(&folders, arena, search ? search : "", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = fs_join(arena, folders.items[i], name);
        if (path[0] == '/' && access(path, X_OK) == 0 && fs_is_file(path))
            return fs_resolve(arena, path);
    }
    return "";
}

bool facts_is_command(const char *path)
{
    SCOPED(arena) arena = {0};
    const char *found = find_command(&arena, fs_base_name(path));
    return *found && strcmp(found, fs_resolve(&arena, path)) == 0;
}

/* A file with the stamp that `known` has is not read. */
static const char *take(struct arena *arena, struct fact_finder *finder, enum fact_kind kind,
                        const char *subject, const char *known)
{
    struct digest stamp = {0};
    struct digest digest = {0};
    if (kind == FACT_FILE || kind == FACT_COMMAND) {
        const char *path = kind == FACT_FILE ? subject : find_command(arena, subject);
        stamp = content_stamp(path);
        if (known && memcmp(known + STAMP, digest_hex(stamp).text, DIGEST_HEX_LENGTH) == 0)
            return known;
        digest = digest_once(finder, path, stamp);
    } else if (kind == FACT_LISTING) {
        struct strlist names = {0};
        fs_list(&names, arena, subject, ERROR_IGNORED);
        digest_add_list(&digest, &names);
    } else if (kind == FACT_VARIABLE) {
        digest_add_text(&digest, getenv(subject));
    } else {
        digest_add_number(&digest, content_is_code(subject));
    }
    return arena_printf(arena, "%c%s%s%s", kind, digest_hex(stamp).text, digest_hex(digest).text,
                        subject);
}

const char *fact_take(struct arena *arena, struct fact_finder *finder, enum fact_kind kind,
                      const char *subject)
{
    return take(arena, finder, kind, subject, NULL);
}

struct digest fact_digest(const char *fact)
{
    struct digest digest = digest_of(fact, 1);
    digest_add_text(&digest, fact + DIGEST);
    return digest;
}

const char *facts_first_changed(struct fact_finder *finder, const struct strlist *facts)
{
    SCOPED(arena) arena = {0};
    const char *changed = NULL;
    for (size_t i = 0; !changed && i < facts->count; i++) {
        const char *fact = facts->items[i];
        if (strlen(fact) < SUBJECT)
            changed = fact;
        else if (strcmp(take(&arena, finder, (enum fact_kind)fact[0], fact + SUBJECT, fact) +
                            DIGEST,
                        fact + DIGEST) != 0)
            changed = fact + SUBJECT;
    }
    return changed;
}
