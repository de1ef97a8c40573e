#include "drivers/model/llk/records.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

enum { RECORD_TEXTS = 6 + LAUNCH_CORES };

static const char **text_at(struct record *record, size_t index)
{
    const char **const texts[RECORD_TEXTS] = {&record->number,  &record->node,    &record->run_type,
                                              &record->elfs[0], &record->elfs[1], &record->elfs[2],
                                              &record->what,    &record->cause,   &record->hint};

    return texts[index];
}

void record_encode(struct buffer *out, const struct record *record)
{
    struct record copy = *record;

    for (size_t i = 0; i < RECORD_TEXTS; i++) {
        const char *text = *text_at(&copy, i) ? *text_at(&copy, i) : "";

        buffer_append(out, text, strlen(text) + 1);
    }
    buffer_append(out, &record->word_count, sizeof record->word_count);
    if (record->word_count > 0)
        buffer_append(out, record->words, record->word_count * sizeof *record->words);
}

/* Returns where the record ends, or NULL when it is cut off. */
static const char *decode(struct record *out, struct arena *arena, const char *at, const char *end)
{
    for (size_t i = 0; i < RECORD_TEXTS; i++) {
        if (!memchr(at, '\0', (size_t)(end - at)))
            return NULL;
        *text_at(out, i) = arena_strdup(arena, at);
        at += strlen(at) + 1;
    }
    if ((size_t)(end - at) < sizeof out->word_count)
        return NULL;
    memcpy(&out->word_count, at, sizeof out->word_count);
    at += sizeof out->word_count;
    if (out->word_count > (size_t)(end - at) / sizeof *out->words)
        return NULL;
    out->words = arena_alloc(arena, out->word_count + 1, sizeof *out->words);
    memcpy(out->words, at, out->word_count * sizeof *out->words);
    return at + out->word_count * sizeof *out->words;
}

/* A worker that was killed may have left half a record, and its run has failed already. */
static int read_card(struct records *out, struct arena *arena, const char *path, struct error *err)
{
    SCOPED(buffer) bytes = {0};
    const int rc = fs_read_any_size(&bytes, path, err);
    const char *at = buffer_text(&bytes);
    struct record record;

    while (rc == 0 && (at = decode(&record, arena, at, buffer_text(&bytes) + bytes.size))) {
        record.order = out->count;
        *ARENA_PUSH(arena, out->items, out->count) = record;
    }
    return rc;
}

static int by_case(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    const int order = strcmp(a->number, b->number);

    return order ? order : (a->order > b->order) - (a->order < b->order);
}

int records_read(struct records *out, struct arena *arena, const char *folder, struct error *err)
{
    struct strlist names = {0};
    int rc = fs_is_dir(folder) ? fs_list(&names, arena, folder, err) : 0;

    *out = (struct records){0};
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = read_card(out, arena, fs_join(arena, folder, names.items[i]), err);
    if (out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, by_case);
    return rc;
}

struct records records_of_case(const struct records *records, double number)
{
    SCOPED(arena) arena = {0};
    const char *text = arena_printf(&arena, "%.0f", number);
    size_t first = 0;
    size_t count = 0;

    for (size_t end = records->count; first < end;) {
        const size_t middle = (first + end) / 2;

        if (strcmp(records->items[middle].number, text) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < records->count && text_equal(records->items[first + count].number, text))
        count++;
    return (struct records){count > 0 ? &records->items[first] : NULL, count};
}

int record_open(struct launch *out, const struct record *record, struct error *err)
{
    int rc = 0;

    *out = (struct launch){.words = record->words, .word_count = record->word_count};
    for (unsigned core = 0; rc == 0 && core < LAUNCH_CORES; core++) {
        SCOPED(buffer) elf = {0};

        rc = fs_read(&elf, record->elfs[core], err);
        if (rc == 0)
            rc = program_load_real(&out->programs[core], buffer_text(&elf), elf.size,
                                   arch_find("wormhole")->l1_bytes, err);
    }
    return rc;
}

void record_close(struct launch *launch)
{
    for (unsigned core = 0; core < LAUNCH_CORES; core++)
        program_free(launch->programs[core]);
    *launch = (struct launch){0};
}
