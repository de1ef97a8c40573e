#include "cache/nights.h"

#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/sealed.h"

/* How far back a force-push may reach and still be followed. */
enum { MOST_SEEN = 5000 };

static void read_drifts(struct night_end *end, struct arena *arena, const struct sealed *file)
{
    struct strlist words = {0};
    strlist_split(&words, arena, arena_strndup(arena, file->body, file->body_size), " \n");
    for (size_t i = 0; i + 3 < words.count; i += 4) {
        struct night_drift drift = {.since = words.items[i + 1]};
        if (digest_parse(&drift.series, words.items[i]) &&
            text_to_number(&drift.ratio, words.items[i + 2]) &&
            text_to_number(&drift.excused, words.items[i + 3]))
            *ARENA_PUSH(arena, end->drifts, end->drift_count) = drift;
    }
}

static int load_end(struct nights *nights, struct arena *arena, const char *path, struct error *err)
{
    struct sealed file;
    const int rc = sealed_read(&file, arena, path, NIGHTS_KIND, err);
    if (rc == 0) {
        struct night_end *end = ARENA_PUSH(arena, nights->ends, nights->count);
        *end = (struct night_end){.path = path,
                                  .branch = sealed_text(&file, "branch"),
                                  .stop = sealed_text(&file, "stop"),
                                  .verdict = sealed_text(&file, "verdict"),
                                  .report = sealed_text(&file, "report")};
        sealed_texts(&end->seen, arena, &file, "seen");
        read_drifts(end, arena, &file);
        strlist_extend(&nights->seen, arena, &end->seen);
    }
    buffer_free(&file.bytes);
    return rc;
}

int nights_load(struct nights *out, struct arena *arena, const char *folder,
                const struct observer *observer, struct error *err)
{
    *out = (struct nights){.folder = folder};
    struct strlist names = {0};
    int rc = fs_list(&names, arena, folder, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *path = fs_join(arena, folder, names.items[i]);
        if (strlen(names.items[i]) == DIGEST_HEX_LENGTH)
            rc = load_end(out, arena, path, err);
        if (rc == ERR_DAMAGED) {
            observer_note(observer, "%s, so the nights that it records are forgotten", err->what);
            rc = fs_remove(path, err);
        }
        /* Another process has just removed it, which says nothing of the rest. */
        rc = rc == ERR_NOT_FOUND ? 0 : rc;
    }
    strlist_sort(&out->seen);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

int nights_save(const struct nights *nights, const struct night_end *continued,
                const struct night_end *end, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist seen = {0};
    if (continued)
        strlist_extend(&seen, &arena, &continued->seen);
    for (size_t i = 0; i < end->seen.count; i++)
        if (!continued || !text_equal(end->seen.items[i], continued->stop))
            strlist_push(&seen, &arena, end->seen.items[i]);

    struct buffer file = {0};
    sealed_begin(&file, NIGHTS_KIND);
    sealed_field(&file, "branch", end->branch);
    sealed_field(&file, "verdict", end->verdict);
    sealed_field(&file, "report", end->report);
    sealed_field(&file, "stop", end->stop);
    for (size_t i = seen.count > MOST_SEEN ? seen.count - MOST_SEEN : 0; i < seen.count; i++)
        sealed_field(&file, "seen", seen.items[i]);
    sealed_end_fields(&file);
    for (const struct night_drift *d = end->drifts; d && d < end->drifts + end->drift_count; d++)
        buffer_printf(&file, "%s %s %.17g %.17g\n", digest_hex(d->series).text, d->since, d->ratio,
                      d->excused);

    struct digest name = {0};
    digest_add_text(&name, clock_unique_id().text);
    const char *path =
        continued ? continued->path : fs_join(&arena, nights->folder, digest_hex(name).text);
    return sealed_write(&file, path, err);
}
