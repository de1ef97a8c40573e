#include "cache/remote/files.h"

#include <fnmatch.h>
#include <string.h>

#include "base/fs.h"
#include "base/limits.h"
#include "base/text.h"
#include "cache/names.h"
#include "cache/observations.h"
#include "cache/pulled.h"
#include "observe/facts.h"
#include "results/codec.h"

/* All that fs_safe_name leaves. */
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.+_"

enum { LONGEST_PART = 128, RUN_INPUTS_PART = 4, RUN_HOST_PART = 5 };

enum { RUN, CONFIRMING_RUN, RECORD, EXPLANATION, SEEN, SOURCES, TOOLCHAIN };

static const struct shared_kind kinds[] = {
    [RUN] = {NAME_RUN, STORE_RUN, ITEM_RUN, false, false},
    [CONFIRMING_RUN] = {NAME_CONFIRMING_RUN, STORE_RUN, ITEM_CONFIRMING_RUN, false, false},
    [RECORD] = {NAME_RECORD, STORE_RECORD, ITEM_RECORD, true, false},
    [EXPLANATION] = {NAME_EXPLANATION, STORE_EXPLANATION, ITEM_EXPLANATION, true, false},
    [SEEN] = {NAME_SEEN, OBSERVATIONS_KIND, ITEM_OBSERVATION, true, false},
    [SOURCES] = {NAME_SOURCES, OBSERVATIONS_KIND, ITEM_OBSERVATION, false, true},
    [TOOLCHAIN] = {NAME_TOOLCHAIN, OBSERVATIONS_KIND, ITEM_TOOLCHAIN_LIST, false, true},
};

static bool is_plain(const char *name)
{
    for (size_t length = 0;; name += length + 1) {
        length = strspn(name, NAME_LETTERS);
        if (!length || length > LONGEST_PART || name[0] == '.')
            return false;
        if (name[length] != '/')
            return !name[length];
    }
}

const struct shared_kind *shared_kind_of(const char *own_name)
{
    if (!is_plain(own_name))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, own_name, FNM_PATHNAME) == 0)
            return &kinds[i];
    return NULL;
}

static char *replaced(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from));)
        *at = to;
    return text;
}

const char *shared_remote_path(struct arena *arena, const char *name)
{
    const struct digest folder = digest_of(name, (size_t)(fs_base_name(name) - name));
    return arena_printf(arena, "%.2s/%s", digest_hex(folder).text,
                        replaced(arena_strdup(arena, name), '/', ','));
}

bool shared_file_at(struct shared_file *out, struct arena *arena, const char *path)
{
    const char *name = replaced(arena_strdup(arena, fs_base_name(path)), ',', '/');
    *out = (struct shared_file){.kind = shared_kind_of(name), .own_name = name, .name = name};
    if (out->kind && out->kind->has_versions)
        return false;
    if (!out->kind && strlen(name) > DIGEST_HEX_LENGTH) {
        const size_t stem = strlen(name) - DIGEST_HEX_LENGTH;
        out->own_name = arena_strndup(arena, name, stem - 1);
        out->kind = shared_kind_of(out->own_name);
        if (!out->kind || !out->kind->has_versions || !is_plain(name) ||
            !text_equal(name, pulled_version_name(arena, out->own_name, name + stem)))
            return false;
    }
    return out->kind && text_equal(path, shared_remote_path(arena, name));
}

int shared_check_size(uint64_t size, struct error *err)
{
    if (size <= MEBIBYTES(LIMIT_SHARED_MIB))
        return 0;
    error_set(err, ERR_INPUT, NULL, NULL, "a file cannot be shared");
    error_cause(err, "it is too large: the limit is %d MiB", LIMIT_SHARED_MIB);
    return ERR_INPUT;
}

static const char *part_of(struct arena *arena, const char *name, size_t index)
{
    struct strlist parts = {0};
    strlist_split(&parts, arena, name, "/");
    return parts.items[index];
}

static void need_list(struct shared_file *file, struct arena *arena, const char *name)
{
    if (shared_kind_of(name))
        strlist_push(&file->needs, arena, name);
}

static bool fits_run(const struct shared_file *file, const struct sealed *sealed)
{
    SCOPED(arena) arena = {0};
    const struct host host = {sealed_text(sealed, "host"), sealed_text(sealed, "hardware")};
    if (file->kind != &kinds[RUN])
        return !text_equal(sealed_text(sealed, "coverage"), "full");
    return text_equal(sealed_text(sealed, "coverage"), "full") &&
           text_equal(part_of(&arena, file->name, RUN_HOST_PART),
                      digest_hex(host_digest(host)).text);
}

/* Each side has its full runs, of its own inputs, and then runs from the record's own folder. */
static bool fits_record(struct shared_file *file, struct arena *arena, const struct sealed *sealed)
{
    SCOPED(arena) scratch = {0};
    uint64_t full = 0;
    bool fits = text_to_unsigned(&full, sealed_text(sealed, "full-runs")) && full > 0;
    for (enum side side = 0; fits && side < SIDE_COUNT; side++) {
        const char *inputs =
            sealed_text(sealed, arena_printf(&scratch, "%s-inputs", side_name(side)));
        struct strlist names = {0};
        sealed_texts(&names, &scratch, sealed, side_name(side));
        fits = names.count >= full;
        for (size_t i = 0; fits && i < names.count; i++) {
            const char *name = names.items[i];
            fits = i < full ? shared_kind_of(name) == &kinds[RUN] &&
                                  text_equal(part_of(&scratch, name, RUN_INPUTS_PART), inputs)
                            : shared_kind_of(name) == &kinds[CONFIRMING_RUN] &&
                                  fs_same_parent(name, file->own_name);
            strlist_push(&file->needs, arena, arena_strdup(arena, name));
        }
    }
    file->is_unfinished = !text_equal(sealed_text(sealed, "state"), "finished");
    return fits;
}

/* A list is named for what it says. */
static bool fits_list(const struct shared_file *file, const struct sealed *sealed)
{
    SCOPED(arena) arena = {0};
    struct strlist texts = {0};
    struct digest key = {0};
    observations_split(&texts, &arena, sealed);
    if (file->kind == &kinds[SOURCES])
        digest_add_list(&key, &texts);
    for (size_t i = 0; file->kind == &kinds[TOOLCHAIN] && i < texts.count; i++) {
        if (strlen(texts.items[i]) <= (size_t)2 * DIGEST_HEX_LENGTH)
            return false;
        digest_add_unordered(&key, fact_digest(texts.items[i]));
    }
    return text_starts_with(fs_base_name(file->name), digest_hex(key).text);
}

static bool fits_name(struct shared_file *file, struct arena *arena, const struct sealed *sealed)
{
    /* Releases up to 0.2.0 did not write this field. */
    const char *said = sealed_text(sealed, "file");
    if ((*said && !text_equal(said, file->own_name)) ||
        (file->kind->has_versions &&
         !text_equal(file->name, pulled_version_name(arena, file->own_name, sealed->bytes.data))))
        return false;
    if (file->kind->is_list)
        return fits_list(file, sealed);
    if (file->kind == &kinds[RECORD])
        return fits_record(file, arena, sealed);
    return !text_equal(file->kind->sealed_as, STORE_RUN) || fits_run(file, sealed);
}

int shared_check(struct shared_file *file, struct arena *arena, const struct buffer *bytes,
                 struct error *err)
{
    SCOPED(arena) scratch = {0};
    struct sealed sealed = {.bytes = *bytes};
    struct table *table = NULL;
    int rc = sealed_parse(&sealed, &scratch, file->name, file->kind->sealed_as, err);
    if (rc == 0 && text_equal(file->kind->sealed_as, STORE_RUN) &&
        (rc = codec_decode(&table, sealed.body, sealed.body_size, file->name, err)) == 0)
        table_free(table);
    file->is_newer = rc == ERR_INPUT;
    if (rc == ERR_DAMAGED)
        error_cause(err, "it is damaged: %s", arena_strdup(&scratch, err->cause));
    if (rc < 0)
        return rc;
    if (!fits_name(file, arena, &sealed))
        return error_set(err, ERR_DAMAGED, "its content does not match its name", NULL,
                         "'%s' is damaged", file->name);
    if (!text_to_number(&file->time, sealed_text(&sealed, "time")))
        file->time = 0;
    need_list(file, arena, fs_join(arena, "toolchains", sealed_text(&sealed, "toolchain")));
    if (file->kind == &kinds[SEEN])
        need_list(file, arena,
                  arena_printf(arena, "%s/%s.sources", fs_parent(&scratch, file->own_name),
                               sealed_text(&sealed, "sources")));
    return 0;
}
