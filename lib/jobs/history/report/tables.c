#include "jobs/history/report/tables.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "jobs/history/report/wording.h"
#include "report/comparison/causes.h"
#include "report/comparison/certainty.h"
#include "report/comparison/wording.h"
#include "results/unit.h"
#include "stats/filter.h"

enum { LONGEST_SUBJECT = 50, MOST_NAMED_COLUMNS = 2 };

static const char *cell_of(const struct history_row *row, const char *column)
{
    for (size_t i = 0; i < row->configuration.count; i += 2)
        if (row->configuration.items[i] == column)
            return row->configuration.items[i + 1];
    return NULL;
}

struct namer history_namer(struct arena *arena, const struct history *history)
{
    struct namer namer = {.history = history};
    for (size_t row = 1; row < history->row_count && !namer.modules; row++)
        namer.modules = !text_equal(history->rows[row].module, history->rows[0].module);
    for (size_t i = 0; i < history->column_names.count; i++) {
        const char *column = history->column_names.items[i];
        const char *first = cell_of(&history->rows[0], column);
        size_t row = 1;
        while (row < history->row_count && text_equal(cell_of(&history->rows[row], column), first))
            row++;
        if (row < history->row_count)
            strlist_push(&namer.varying, arena, column);
    }
    return namer;
}

/* "HiFi4" does; "8" and "True" need their column's name. */
static bool speaks_for_itself(const char *cell)
{
    const char *value = filter_short_value(cell);
    return isalpha((unsigned char)*value) && strlen(value) > strlen("Yes") &&
           !text_equal(value, "True") && !text_equal(value, "False");
}

const char *history_point_name(struct arena *arena, const struct namer *namer, uint32_t series)
{
    const struct history *history = namer->history;
    const struct history_row *row = &history->rows[history->series[series].row];
    struct buffer name = {0};
    if (namer->modules && *row->module)
        buffer_printf(&name, "%s ", row->module);
    if (*row->marker)
        buffer_printf(&name, "%s ", row->marker);
    buffer_puts(&name, history->metrics[history->series[series].metric].name);
    for (size_t i = 0; i < namer->varying.count; i++) {
        const char *cell = cell_of(row, namer->varying.items[i]);
        if (cell && namer->varying.count > MOST_NAMED_COLUMNS && speaks_for_itself(cell))
            buffer_printf(&name, " %s", filter_short_value(cell));
        else if (cell)
            buffer_printf(&name, " %s=%s", namer->varying.items[i], filter_short_value(cell));
    }
    return buffer_finish(&name, arena);
}

static const char *short_subject(struct arena *arena, const char *subject)
{
    if (!subject)
        return "";
    size_t end = 0;
    for (size_t letters = 0; subject[end]; end++)
        if ((subject[end] & 0xC0) != 0x80 && ++letters > LONGEST_SUBJECT)
            return arena_printf(arena, "%.*s...", (int)end, subject);
    return subject;
}

static void add_move_columns(struct grid *grid)
{
    grid_add_column(grid, "change", true);
    grid_add_column(grid, "interval", true);
    grid_add_column(grid, "before", true);
    grid_add_column(grid, "after", true);
}

static void add_move(struct grid *grid, const struct history *history, enum change_kind kind,
                     const struct move *move)
{
    const char *unit = history->metrics[history->series[move->series].metric].unit;
    grid_add_row(grid, history_kinds[kind].tone);
    grid_add_cell(grid, history_move_text(grid->arena, history, kind, move));
    grid_add_cell(grid, certainty_range(grid->arena, history_move_percents(history, move)));
    const double values[] = {move->before, move->after};
    double scale = 1;
    unit = unit_for_display(&scale, unit, fmax(values[0], values[1]));
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const char *number = wording_number(grid->arena, values[i] / scale);
        grid_add_cell(grid,
                      *number && *unit ? arena_printf(grid->arena, "%s %s", number, unit) : number);
    }
}

/* A step after a gap, like a creep, cannot be laid on one entry. */
static const char *place_of(struct arena *arena, const struct history *history,
                            const struct change *change)
{
    const char *at = history_short_id(arena, history, history->entries[change->at].commit.id);
    const struct history_entry *before = &history->entries[change->at - 1];
    return change->creep || history->entries[change->at].starts_line ||
                   (before->gap && !before->starts_line)
               ? arena_printf(arena, "%s..%s", history_short_id(arena, history, change->from), at)
               : at;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = *(const struct change *const *)left;
    const struct change *b = *(const struct change *const *)right;
    if (history_move_size(a->moves) != history_move_size(b->moves))
        return history_move_size(a->moves) > history_move_size(b->moves) ? -1 : 1;
    return (a > b) - (a < b);
}

static void fill_changes(struct part *part, const struct namer *namer,
                         const struct change **changes, size_t count, size_t most)
{
    const struct history *history = namer->history;
    struct grid *grid = &part->table;
    struct arena *arena = grid->arena;
    add_move_columns(grid);
    grid_add_column(grid, history->experiment ? "commit" : "night", false);
    grid_add_column(grid, "subject", false);
    grid_add_column(grid, "points", true);
    grid_add_column(grid, history_move_size(changes[0]->moves) > 0 ? "largest at" : "such as",
                    false);
    qsort((void *)changes, count, sizeof *changes, compare_changes);
    part->remark = count > most ? arena_printf(arena, "and %zu more", count - most) : NULL;
    for (size_t i = 0; i < count && i < most; i++) {
        const struct change *change = changes[i];
        const char *subject = change->creep ? "" : history->entries[change->at].commit.subject;
        add_move(grid, history, change->kind, change->moves);
        grid_add_cell(grid, place_of(arena, history, change));
        grid_add_cell(grid, short_subject(arena, subject));
        grid_add_cell(grid, arena_printf(arena, "%zu", change->count));
        grid_add_cell(grid, history_point_name(arena, namer, change->moves->series));
        if (change->causes)
            causes_add_facts(&part->facts, place_of(arena, history, change), change->causes);
    }
}

/* Neighbours that fail alike share a row. */
static void fill_gaps(struct part *part, const struct history *history, size_t most)
{
    struct grid *grid = &part->table;
    struct arena *arena = grid->arena;
    grid_add_column(grid, history->experiment ? "commit" : "night", false);
    grid_add_column(grid, "why", false);
    grid_add_column(grid, "log", false);
    size_t hidden = 0;
    for (size_t i = 0, end = 1; i < history->entry_count; i = end++) {
        const struct history_entry *entry = &history->entries[i];
        while (end < history->entry_count && text_equal(history->entries[end].gap, entry->gap))
            end++;
        if (!entry->gap || grid->row_count == most) {
            hidden += entry->gap ? end - i : 0;
            continue;
        }
        const char *id = history_short_id(arena, history, entry->commit.id);
        grid_add_row(grid, TONE_DOUBT);
        grid_add_cell(
            grid, end - i > 1 ? arena_printf(arena, "%s and the next %zu", id, end - i - 1) : id);
        grid_add_cell(grid, entry->gap);
        grid_add_cell(grid, entry->log ? entry->log : "");
    }
    part->remark = hidden ? arena_printf(arena, "and %zu more", hidden) : NULL;
}

void history_add_changes(struct outline *outline, const struct namer *namer, size_t most)
{
    struct arena *arena = outline->arena;
    const struct history *history = namer->history;
    const struct change **chosen = arena_alloc(arena, history->change_count, sizeof *chosen);
    for (unsigned group = 0; group < 2 * CHANGE_KIND_COUNT; group++) {
        const enum change_kind kind = group / 2;
        const bool creep = group % 2;
        size_t found = 0;
        for (size_t i = 0; i < history->change_count; i++)
            if (history->changes[i].kind == kind && history->changes[i].creep == creep)
                chosen[found++] = &history->changes[i];
        const char *title =
            creep ? history_kinds[kind].creep_title : history_kinds[kind].step_title;
        if (found)
            fill_changes(outline_add_part(outline, title), namer, chosen, found, most);
    }
    struct part *gaps = outline_add_part(outline, "Gaps (no result)");
    fill_gaps(gaps, history, most);
    outline->part_count -= gaps->table.row_count == 0;
}

void history_add_points(struct outline *outline, const struct namer *namer,
                        const struct change *change, size_t most)
{
    struct arena *arena = outline->arena;
    struct part *part = outline_add_part(
        outline, arena_printf(arena, "The points of the %s at %s", history_kinds[change->kind].noun,
                              place_of(arena, namer->history, change)));
    if (change->count > most)
        part->remark = arena_printf(arena, "and %zu more", change->count - most);
    add_move_columns(&part->table);
    grid_add_column(&part->table, "point", false);
    for (size_t i = 0; i < change->count && i < most; i++) {
        add_move(&part->table, namer->history, change->kind, &change->moves[i]);
        grid_add_cell(&part->table, history_point_name(arena, namer, change->moves[i].series));
    }
}
