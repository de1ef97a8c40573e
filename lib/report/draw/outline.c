#include "report/draw/outline.h"

#include "base/fs.h"
#include "report/draw/escape.h"
#include "report/draw/files.h"
#include "report/draw/html.h"

struct grid outline_facts(struct arena *arena)
{
    struct grid grid = {.arena = arena};
    grid_add_column(&grid, "", false);
    grid_add_column(&grid, "", false);
    return grid;
}

struct outline outline_new(struct arena *arena)
{
    return (struct outline){.arena = arena, .facts = outline_facts(arena)};
}

struct part *outline_add_part(struct outline *outline, const char *title)
{
    struct arena *arena = outline->arena;
    struct part *part = ARENA_PUSH(arena, outline->parts, outline->part_count);
    *part = (struct part){.title = title, .facts = outline_facts(arena), .table = {.arena = arena}};
    return part;
}

void outline_wrap_remarks(struct outline *outline, const char *before, const char *after)
{
    for (size_t i = 0; i < outline->part_count; i++) {
        struct part *part = &outline->parts[i];
        if (part->remark)
            part->remark = arena_printf(outline->arena, "%s%s%s", before, part->remark, after);
    }
}

void outline_terminal(struct buffer *out, const struct outline *outline, bool colour)
{
    struct arena *arena = outline->arena;
    tone_put(out, outline->tone, colour, outline->word);
    buffer_printf(out, "  %s%s%s\n", outline->title ? escape_plain(arena, outline->title) : "",
                  outline->title ? ": " : "", escape_plain(arena, outline->headline));
    for (size_t i = 0; i < outline->part_count; i++) {
        const struct part *part = &outline->parts[i];
        buffer_putc(out, '\n');
        tone_put(out, TONE_STRONG, colour, escape_plain(arena, part->title));
        buffer_putc(out, '\n');
        if (part->facts.row_count)
            grid_draw_terminal(out, &part->facts, colour);
        if (part->facts.row_count && part->table.row_count)
            buffer_putc(out, '\n');
        if (part->table.row_count)
            grid_draw_terminal(out, &part->table, colour);
        for (size_t row = 0; row < part->reasons.row_count; row++) {
            const char *const *cells = part->reasons.rows[row].cells.items;
            buffer_puts(out, "  ");
            tone_put(out, TONE_FAINT, colour, escape_plain(arena, cells[0]));
            buffer_printf(out, "\n    %s\n", escape_plain(arena, cells[1]));
        }
        if (part->remark)
            buffer_printf(out, "  %s\n", escape_plain(arena, part->remark));
        if (part->code)
            buffer_printf(out, "\n%s", part->code);
    }
    if (outline->part_count)
        buffer_putc(out, '\n');
    grid_draw_terminal(out, &outline->facts, colour);
}

static void put_markdown_facts(struct buffer *out, const struct grid *facts)
{
    for (size_t i = 0; i < facts->row_count; i++) {
        const char *const *cells = facts->rows[i].cells.items;
        buffer_puts(out, i ? "" : "\n");
        const bool goes_on = i + 1 < facts->row_count && !*facts->rows[i + 1].cells.items[0];
        if (*cells[0])
            buffer_printf(out, "- **%s**:%s", escape_markdown(facts->arena, cells[0]),
                          goes_on ? "\n" : " ");
        buffer_printf(out, "%s%s\n", goes_on || !*cells[0] ? "  - " : "",
                      escape_markdown(facts->arena, cells[1]));
    }
}

void outline_markdown(struct buffer *out, const struct outline *outline)
{
    struct arena *arena = outline->arena;
    buffer_printf(out, "# %s: %s\n\n**Verdict: %s.**\n", outline->word,
                  escape_markdown(arena, outline->title),
                  escape_markdown(arena, outline->headline));
    outline_markdown_body(out, outline, "##");
}

void outline_markdown_body(struct buffer *out, const struct outline *outline, const char *heading)
{
    struct arena *arena = outline->arena;
    put_markdown_facts(out, &outline->facts);
    for (size_t i = 0; i < outline->part_count; i++) {
        const struct part *part = &outline->parts[i];
        buffer_printf(out, "\n%s %s\n", heading, escape_markdown(arena, part->title));
        put_markdown_facts(out, &part->facts);
        if (part->table.row_count) {
            buffer_putc(out, '\n');
            grid_draw_markdown(out, &part->table);
        }
        for (size_t row = 0; row < part->reasons.row_count; row++) {
            const char *const *cells = part->reasons.rows[row].cells.items;
            buffer_printf(out, "%s- **%s** (%s)\n", row ? "" : "\n",
                          escape_markdown(arena, cells[1]), escape_markdown(arena, cells[0]));
        }
        if (part->remark)
            buffer_printf(out, "\n%s\n", escape_markdown(arena, part->remark));
        if (part->code)
            buffer_printf(out, "\n```\n%s```\n", part->code);
    }
    if (outline->notes.count)
        buffer_printf(out, "\n%s Notes\n\n", heading);
    for (size_t i = 0; i < outline->notes.count; i++)
        buffer_printf(out, "- %s\n", escape_markdown(arena, outline->notes.items[i]));
}

json_t *outline_page_data(const struct outline *outline)
{
    json_t *parts = json_array();
    for (size_t i = 0; i < outline->part_count; i++) {
        const struct part *part = &outline->parts[i];
        json_array_append_new(parts,
                              json_pack("{so so so so}", "title", html_text(part->title), "facts",
                                        html_facts(&part->facts), "table", html_grid(&part->table),
                                        "remark", html_text(part->remark)));
    }
    return json_pack("{so so so so so so so}", "tone", html_tone(outline->tone), "word",
                     html_text(outline->word), "title", html_text(outline->title), "headline",
                     html_text(outline->headline), "parts", parts, "facts",
                     html_facts(&outline->facts), "notes", html_texts(&outline->notes));
}

int outline_clear(const char *stem, struct error *err)
{
    return files_clear(stem, "json md html", err);
}

int outline_write(const char *stem, const struct outline *outline, json_t *json,
                  struct outline_page page, struct error *err)
{
    struct arena *arena = outline->arena;
    SCOPED(buffer) markdown = {0};
    outline_markdown(&markdown, outline);
    const int lock = files_lock(fs_parent(arena, stem));
    int rc = 0;
    if (page.scripts)
        rc = html_write(
            arena_printf(arena, "%s.html", stem),
            arena_printf(arena, "%s %s: %s", outline->word, outline->title, outline->headline),
            page.scripts, page.data, err);
    if (rc == 0)
        rc = fs_write(arena_printf(arena, "%s.md", stem), markdown.data, markdown.size, 0, err);
    if (rc == 0)
        rc = files_write_json(arena_printf(arena, "%s.json", stem), json_incref(json), err);
    files_unlock(lock);
    return rc;
}
