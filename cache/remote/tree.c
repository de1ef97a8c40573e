#include "cache/remote/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/text.h"

enum { CLOCK_SLACK_SECONDS = 24 * 60 * 60, LONGEST_HORIZON = 64 };

/* `head` is "<mode> <type> <id>" from ls-tree, or ":<old> <mode> <old id> <id> <status>". */
static void add_entry(struct remote_entries *out, struct arena *arena, const char *head,
                      const char *path)
{
    struct strlist words = {0};
    strlist_split(&words, arena, head, " ");
    const size_t shift = head[0] == ':';
    if (words.count >= 3 + shift)
        *ARENA_PUSH(arena, out->items, out->count) =
            (struct remote_entry){.path = path,
                                  .id = words.items[2 + shift],
                                  .is_plain = text_equal(words.items[shift], "100644")};
}

int remote_tree_list(struct remote_entries *out, struct arena *arena,
                     const struct remote_copy *copy, const char *since, struct error *err)
{
    SCOPED(buffer) text = {0};
    struct strlist fields = {0};
    *out = (struct remote_entries){0};
    if (!copy->tip)
        return 0;
    const int rc = git_run(&text, &copy->location,
                           since ? GIT_ARGS("diff-tree", "-r", "-z", "--no-renames",
                                            "--diff-filter=d", since, copy->tip, "--")
                                 : GIT_ARGS("ls-tree", "-r", "-z", copy->tip),
                           NULL, err);
    git_split(&fields, arena, &text, '\0');
    for (size_t i = 0; rc == 0 && i < fields.count; i++) {
        const char *head = fields.items[i];
        const char *tab = strchr(head, '\t');
        if (tab)
            add_entry(out, arena, arena_strndup(arena, head, (size_t)(tab - head)), tab + 1);
        else if (++i < fields.count)
            add_entry(out, arena, head, fields.items[i]);
    }
    return rc;
}

bool remote_entry_belongs(struct remote_entry *entry, struct arena *arena, struct error *why)
{
    if (!shared_file_at(&entry->file, arena, entry->path))
        error_cause(why, "it has no place in the store, or a later release of sweepdiff wrote it");
    else if (!entry->is_plain)
        error_cause(why, "it is not a plain file");
    else
        return true;
    return false;
}

/* Asks cat-file about entries `first` up to `end` that are not past the limit. */
static int ask(struct buffer *out, const struct remote_copy *copy, const char *option,
               const struct remote_entry *first, const struct remote_entry *end, struct error *err)
{
    SCOPED(buffer) ids = {0};
    for (; first < end; first++)
        if (first->size <= MEBIBYTES(LIMIT_SHARED_MIB))
            buffer_printf(&ids, "%s\n", first->id);
    return ids.size
               ? git_run(out, &copy->location, GIT_ARGS("cat-file", "--buffer", option), &ids, err)
               : 0;
}

static int refuse_answer(struct error *err)
{
    return error_set(err, ERR_IO, "an object is missing",
                     "run 'sweepdiff cache gc', and then the same command",
                     "the copy of the remote is damaged");
}

static int find_sizes(const struct remote_entries *entries, const struct remote_copy *copy,
                      struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) text = {0};
    struct strlist lines = {0};
    const int rc = ask(&text, copy, "--batch-check=%(objectsize)", entries->items,
                       entries->items + entries->count, err);
    git_split(&lines, &arena, &text, '\n');
    for (size_t i = 0; rc == 0 && i < entries->count; i++)
        if (i >= lines.count || !text_to_unsigned(&entries->items[i].size, lines.items[i]))
            return refuse_answer(err);
    return rc;
}

static int read_some(struct remote_entry *first, const struct remote_entry *end,
                     struct arena *arena, const struct remote_copy *copy,
                     struct remote_reader reader, struct error *err)
{
    SCOPED(buffer) text = {0};
    int rc = ask(&text, copy, "--batch=", first, end, err);
    size_t at = 0;
    for (struct remote_entry *entry = first; rc == 0 && entry < end; entry++) {
        struct error why;
        struct buffer bytes = {0};
        bool is_sound = shared_check_size(entry->size, &why) == 0;
        if (is_sound) {
            /* A newline stands before each, and one after. */
            if (!text.data || at + entry->size + 2 > text.size)
                return refuse_answer(err);
            bytes = (struct buffer){.data = text.data + at + 1, .size = entry->size};
            bytes.data[bytes.size] = '\0';
            at += entry->size + 2;
            is_sound = shared_check(&entry->file, arena, &bytes, &why) == 0;
        }
        rc = reader.take(reader.context, entry, is_sound ? &bytes : NULL, is_sound ? NULL : &why,
                         err);
        if (rc == 0)
            rc = process_check_interrupt(err);
    }
    return rc;
}

int remote_tree_read(const struct remote_entries *entries, struct arena *arena,
                     const struct remote_copy *copy, struct remote_reader reader, struct error *err)
{
    int rc = entries->count ? find_sizes(entries, copy, err) : 0;
    for (size_t first = 0, end = 0; rc == 0 && first < entries->count; first = end) {
        for (uint64_t size = 0; end < entries->count && size < MEBIBYTES(LIMIT_SHARED_MIB); end++)
            size += entries->items[end].size;
        rc = read_some(entries->items + first, entries->items + end, arena, copy, reader, err);
    }
    return rc;
}

/* One from a clock that was far ahead would refuse every result. */
int remote_tree_horizon(double *out, struct remote_copy *copy, const struct remote_entries *all,
                        struct error *err)
{
    *out = 0;
    struct remote_entry entry = {0};
    for (size_t i = 0; i < all->count; i++)
        entry = text_equal(all->items[i].path, REMOTE_HORIZON_FILE) ? all->items[i] : entry;
    if (!entry.is_plain)
        return 0;
    SCOPED(buffer) text = {0};
    int rc = find_sizes(&(struct remote_entries){&entry, 1}, copy, err);
    if (rc == 0 && entry.size < LONGEST_HORIZON)
        rc = ask(&text, copy, "--batch=", &entry, &entry + 1, err);
    if (rc == 0 && (!text.size || !text_to_number(out, text_trim(text.data)) ||
                    *out > clock_wall() + CLOCK_SLACK_SECONDS)) {
        *out = 0;
        remote_copy_skip(copy, REMOTE_HORIZON_FILE, "it does not hold a time in the past");
    }
    return rc;
}
