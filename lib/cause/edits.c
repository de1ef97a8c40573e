#include "cause/edits.h"

#include <git2.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

enum { LEAST_MOVED_LINES = 3, MOST_MOVES_TRIED = 50, LONGEST_CALL = 8 };

static struct source_file split_lines(struct arena *arena, const char *name,
                                      const struct buffer *bytes)
{
    struct source_file file = {0};
    for (char *rest = arena_strdup(arena, buffer_text(bytes)); rest && *rest;) {
        const struct source_line line = {.text = text_trim(strsep(&rest, "\n")),
                                         .file = name,
                                         .number = (unsigned)file.count + 1};
        *ARENA_PUSH(arena, file.lines, file.count) = line;
    }
    return file;
}

static void pair(struct source_line *old, struct source_line *new)
{
    old->twin = new;
    new->twin = old;
}

/* Two versions of a file, of which the lines before `next` have been looked at. */
struct walk {
    struct source_file *old, *new;
    size_t next_old, next_new;
};

static void pair_up_to(struct walk *walk, size_t old_end)
{
    while (walk->next_old < old_end && walk->next_old < walk->old->count &&
           walk->next_new < walk->new->count)
        pair(&walk->old->lines[walk->next_old++], &walk->new->lines[walk->next_new++]);
}

/* A hunk that removes nothing starts at the line before it. */
static int skip_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *context)
{
    (void)delta;
    struct walk *walk = context;
    pair_up_to(walk, (size_t)(hunk->old_start - (hunk->old_lines > 0)));
    walk->next_old += (size_t)hunk->old_lines;
    walk->next_new += (size_t)hunk->new_lines;
    return 0;
}

static void read_versions(struct edits *edits, struct arena *arena, size_t index,
                          const struct stacks sides[SIDE_COUNT])
{
    const char *name = edits->names.texts.items[index];
    struct buffer bytes[SIDE_COUNT] = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        fs_read(&bytes[side], fs_join(arena, sides[side].tree, name), ERROR_IGNORED);
        edits->files[side][index] = split_lines(arena, name, &bytes[side]);
    }
    struct walk walk = {&edits->files[SIDE_BASELINE][index], &edits->files[SIDE_CURRENT][index], 0,
                        0};
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_IGNORE_WHITESPACE | GIT_DIFF_FORCE_TEXT |
                                               GIT_DIFF_INDENT_HEURISTIC};
    git_diff_buffers(buffer_text(&bytes[SIDE_BASELINE]), bytes[SIDE_BASELINE].size, name,
                     buffer_text(&bytes[SIDE_CURRENT]), bytes[SIDE_CURRENT].size, name, &options,
                     NULL, NULL, skip_hunk, NULL, &walk);
    pair_up_to(&walk, walk.old->count);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        buffer_free(&bytes[side]);
}

/* A line without a twin, and the end of its file. */
struct loose_line {
    struct source_line *line, *end;
};

struct loose_lines {
    struct loose_line *items;
    size_t count;
};

static size_t shared_length(struct loose_line old, struct loose_line new)
{
    size_t length = 0;
    while (old.line + length < old.end && new.line + length < new.end && !old.line[length].twin &&
           !new.line[length].twin && text_equal(old.line[length].text, new.line[length].text))
        length++;
    return length;
}

static void pair_longest_move(struct loose_line old, const struct loose_lines *added)
{
    size_t longest = 0;
    struct source_line *start = NULL;
    for (size_t i = 0; i < added->count && i < MOST_MOVES_TRIED; i++) {
        const size_t length = shared_length(old, added->items[i]);
        if (length >= LEAST_MOVED_LINES && length > longest) {
            longest = length;
            start = added->items[i].line;
        }
    }
    for (size_t i = 0; i < longest; i++)
        pair(&old.line[i], &start[i]);
}

static struct loose_lines loose_lines_of(struct arena *arena, const struct edits *edits,
                                         enum side side)
{
    struct loose_lines loose = {0};
    for (size_t i = 0; i < edits->names.texts.count; i++) {
        const struct source_file *file = &edits->files[side][i];
        for (size_t k = 0; k < file->count; k++)
            if (!file->lines[k].twin)
                *ARENA_PUSH(arena, loose.items, loose.count) =
                    (struct loose_line){&file->lines[k], file->lines + file->count};
    }
    return loose;
}

static void pair_moves(const struct edits *edits)
{
    SCOPED(arena) arena = {0};
    const struct loose_lines removed = loose_lines_of(&arena, edits, SIDE_BASELINE);
    const struct loose_lines added = loose_lines_of(&arena, edits, SIDE_CURRENT);
    struct dictionary texts = {0};
    struct loose_lines *by_text = arena_alloc(&arena, added.count, sizeof *by_text);
    for (size_t i = 0; i < added.count; i++) {
        struct loose_lines *same =
            &by_text[dictionary_add(&texts, &arena, added.items[i].line->text)];
        *ARENA_PUSH(&arena, same->items, same->count) = added.items[i];
    }
    for (size_t i = 0; i < removed.count; i++) {
        const size_t text = dictionary_find(&texts, removed.items[i].line->text);
        if (text != DICTIONARY_NONE)
            pair_longest_move(removed.items[i], &by_text[text]);
    }
}

struct edits edits_between(struct arena *arena, const struct stacks sides[SIDE_COUNT])
{
    struct edits edits = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const struct frames *frames = &sides[side].items[i].frames;
            for (size_t k = 0; k < frames->count; k++)
                if (frames->items[k].file)
                    dictionary_add(&edits.names, arena, frames->items[k].file);
        }
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        edits.files[side] = arena_alloc(arena, edits.names.texts.count, sizeof **edits.files);
    git_libgit2_init();
    for (size_t i = 0; i < edits.names.texts.count; i++)
        read_versions(&edits, arena, i, sides);
    git_libgit2_shutdown();
    pair_moves(&edits);
    return edits;
}

const struct source_line *edits_line(const struct edits *edits, enum side side,
                                     const struct frame *frame)
{
    const size_t index =
        frame->file ? dictionary_find(&edits->names, frame->file) : DICTIONARY_NONE;
    if (index == DICTIONARY_NONE || !frame->line || frame->line > edits->files[side][index].count)
        return NULL;
    return &edits->files[side][index].lines[frame->line - 1];
}

bool edits_changed(const struct edits *edits, enum side side, const struct frame *frame)
{
    const struct source_line *line = edits_line(edits, side, frame);
    return line && !line->twin;
}

unsigned edits_changed_in_call(const struct edits *edits, enum side side, struct frame frame)
{
    int open = 0;
    for (const unsigned end = frame.line + LONGEST_CALL; frame.line < end; frame.line++) {
        const struct source_line *line = edits_line(edits, side, &frame);
        if (line && !line->twin)
            return frame.line;
        for (const char *at = line ? line->text : ""; *at; at++)
            open += (*at == '(') - (*at == ')');
        if (open <= 0)
            break;
    }
    return 0;
}
