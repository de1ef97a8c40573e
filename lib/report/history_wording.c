#include "report/history_wording.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/wording.h"

enum { LONGEST_SUBJECT = 50, MOST_NAMED_COLUMNS = 2 };

struct kind {
    enum tone tone;
    const char *noun;
    const char *step_title;
    const char *creep_title;
};

static const struct kind kinds[CHANGE_KIND_COUNT] = {
    [CHANGE_FAILED] = {TONE_BAD, "new failure", "Newly failing", "Newly failing"},
    [CHANGE_REGRESSION] = {TONE_BAD, "regression", "Regressions",
                           "Creep (over the threshold only in sum)"},
    [CHANGE_SUSPECTED] = {TONE_DOUBT, "suspected regression",
                          "Suspected (worse, but not confirmed)",
                          "Suspected creep (not confirmed)"},
    [CHANGE_ACCEPTED] = {TONE_PLAIN, "accepted slowdown", "Accepted (intended slowdowns)",
                         "Accepted creep"},
    [CHANGE_IMPROVEMENT] = {TONE_GOOD, "improvement", "Improvements", "Gradual improvements"},
    [CHANGE_HOPED] = {TONE_DOUBT, NULL, "Suspected improvements (not confirmed)",
                      "Suspected gradual improvements (not confirmed)"},
    [CHANGE_VANISHED] = {TONE_DOUBT, NULL, "Vanished", "Vanished"},
    [CHANGE_APPEARED] = {TONE_PLAIN, NULL, "Appeared", "Appeared"},
};

enum tone history_tone(enum change_kind kind)
{
    return kinds[kind].tone;
}

const char *history_verdict(const struct history *histories, size_t count)
{
    bool fails = false;
    for (size_t i = 0; i < count; i++) {
        if (histories[i].no_verdict)
            return "error";
        fails = fails || histories[i].fails;
    }
    return fails ? "regression" : "pass";
}

const char *history_banner(enum tone *tone, const struct history *histories, size_t count)
{
    const char *verdict = history_verdict(histories, count);
    const bool passes = text_equal(verdict, "pass");
    if (text_equal(verdict, "error")) {
        *tone = TONE_DOUBT;
        return "NO VERDICT";
    }
    *tone = passes ? TONE_GOOD : TONE_BAD;
    return passes ? "PASS" : "REGRESSION";
}

const char *history_title(struct arena *arena, const struct history *history)
{
    return history->experiment
               ? wording_title(arena, &(struct comparison){.experiment = history->experiment})
               : history->label;
}

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, text_plural(count));
}

/* A range's first commit is only its baseline. */
static const char *extent(struct arena *arena, const struct history *history)
{
    return history->experiment ? counted(arena, history->entry_count - 1, "commit")
                               : counted(arena, history->entry_count, "night");
}

static const char *unjudged_start(struct arena *arena, const struct history *history)
{
    size_t first = 0;
    while (first < history->entry_count && history->entries[first].gap)
        first++;
    return history->experiment && first && first < history->entry_count
               ? arena_printf(arena, "; %.12s had no baseline and was not judged",
                              history->entries[first].commit.id)
               : "";
}

const char *history_headline(struct arena *arena, const struct history *history)
{
    if (history->no_verdict)
        return history->no_verdict;
    if (history->last_verdict)
        return arena_printf(arena, "no new commits; the last night's verdict was '%s'",
                            history->last_verdict);
    if (history->entry_count == 1)
        return "no new commits";
    size_t counts[CHANGE_KIND_COUNT] = {0};
    size_t gaps = 0;
    for (size_t i = 0; i < history->change_count; i++)
        counts[history->changes[i].kind]++;
    for (size_t i = 0; i < history->entry_count; i++)
        gaps += history->entries[i].gap != NULL;

    struct strlist parts = {0};
    if (!counts[CHANGE_FAILED] && !counts[CHANGE_REGRESSION])
        strlist_push(&parts, arena, "no regression");
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        if (counts[kind] && kinds[kind].noun)
            strlist_push(&parts, arena, counted(arena, counts[kind], kinds[kind].noun));
    if (counts[CHANGE_VANISHED] && history->settings->rule.fail_on & FAIL_ON_MISSING)
        strlist_push(&parts, arena, "vanished points (--fail-on missing)");
    if (gaps)
        strlist_push(&parts, arena, counted(arena, gaps, "gap"));
    const char *remark = "";
    if (history->entries[history->entry_count - 1].gap)
        remark = "; the newest has no result";
    else if (history->experiment && history->distinct == 1)
        remark = "; the inputs never changed, so nothing was run";
    return arena_printf(arena, "%s in %s%s%s", strlist_join(&parts, arena, ", "),
                        extent(arena, history), unjudged_start(arena, history), remark);
}

const char *history_short_id(struct arena *arena, const struct history *history, const char *id)
{
    return history->experiment ? arena_printf(arena, "%.12s", id) : id;
}

const char *history_move_text(struct arena *arena, enum change_kind kind, const struct move *move)
{
    if (kind == CHANGE_FAILED)
        return "failed";
    if (kind == CHANGE_APPEARED || kind == CHANGE_VANISHED)
        return kind == CHANGE_APPEARED ? "new" : "gone";
    return wording_change(arena, move->before, move->after);
}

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

struct grid history_facts(struct arena *arena, const struct history *history, bool planned)
{
    struct grid grid = {.arena = arena};
    grid_add_column(&grid, "", false);
    grid_add_column(&grid, "", false);
    const struct experiment *experiment = history->experiment;
    const char *first = history_short_id(arena, history, history->entries[0].commit.id);
    const char *last =
        history_short_id(arena, history, history->entries[history->entry_count - 1].commit.id);
    wording_add_fact(&grid, experiment ? "range" : "nights",
                     experiment ? arena_printf(arena, "%s..%s: %s, %s", first, last,
                                               extent(arena, history),
                                               counted(arena, history->distinct, "distinct input"))
                                : arena_printf(arena, "%s to %s", first, last));
    if (history->last_report)
        wording_add_fact(&grid, "last night", history->last_report);
    if (history->distinct < 2)
        return grid;
    wording_add_fact(&grid, "rule", wording_rule(arena, &history->settings->rule));
    if (planned) {
        wording_add_fact(
            &grid, "runs",
            arena_printf(arena, "%zu to measure, and more to settle a step", history->planned));
        return grid;
    }
    wording_add_fact(&grid, "points", arena_printf(arena, "%zu", history->series_count));
    if (experiment)
        wording_add_fact(
            &grid, "runs",
            arena_printf(arena, "%zu measured, %zu reused", history->measured, history->reused));
    if (history->has_model_files)
        wording_add_model(&grid);
    else
        wording_add_machine(&grid, experiment, strlist_join(&history->hosts, arena, ", "));
    return grid;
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
    grid_add_column(grid, "before", true);
    grid_add_column(grid, "after", true);
}

static void add_move(struct grid *grid, const struct history *history, enum change_kind kind,
                     const struct move *move)
{
    const char *unit = history->metrics[history->series[move->series].metric].unit;
    grid_add_row(grid, kinds[kind].tone);
    grid_add_cell(grid, history_move_text(grid->arena, kind, move));
    grid_add_cell(grid, isnan(move->before) ? "" : wording_amount(grid->arena, move->before, unit));
    grid_add_cell(grid, isnan(move->after) ? "" : wording_amount(grid->arena, move->after, unit));
}

/* A step after a gap, like a creep, cannot be laid on one entry. */
static const char *place_of(struct arena *arena, const struct history *history,
                            const struct change *change)
{
    const char *at = history_short_id(arena, history, history->entries[change->at].commit.id);
    return change->creep || history->entries[change->at - 1].gap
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

static void fill_changes(struct section *section, const struct namer *namer,
                         const struct change **changes, size_t count, size_t most)
{
    const struct history *history = namer->history;
    struct grid *grid = &section->grid;
    struct arena *arena = grid->arena;
    add_move_columns(grid);
    grid_add_column(grid, history->experiment ? "commit" : "night", false);
    grid_add_column(grid, "subject", false);
    grid_add_column(grid, "points", true);
    grid_add_column(grid, history_move_size(changes[0]->moves) > 0 ? "largest at" : "such as",
                    false);
    qsort((void *)changes, count, sizeof *changes, compare_changes);
    section->more = count > most ? arena_printf(arena, "and %zu more", count - most) : NULL;
    for (size_t i = 0; i < count && i < most; i++) {
        const struct change *change = changes[i];
        const char *subject = change->creep ? "" : history->entries[change->at].commit.subject;
        add_move(grid, history, change->kind, change->moves);
        grid_add_cell(grid, place_of(arena, history, change));
        grid_add_cell(grid, short_subject(arena, subject));
        grid_add_cell(grid, arena_printf(arena, "%zu", change->count));
        grid_add_cell(grid, history_point_name(arena, namer, change->moves->series));
    }
}

/* Neighbours that fail alike share a row. */
static void fill_gaps(struct section *section, const struct history *history, size_t most)
{
    struct grid *grid = &section->grid;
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
    section->more = hidden ? arena_printf(arena, "and %zu more", hidden) : NULL;
}

size_t history_sections(struct section **out, struct arena *arena, const struct namer *namer,
                        size_t most)
{
    const struct history *history = namer->history;
    const struct change **chosen = arena_alloc(arena, history->change_count, sizeof *chosen);
    struct section *sections = arena_alloc(arena, 2 * CHANGE_KIND_COUNT + 1, sizeof *sections);
    size_t count = 0;
    for (unsigned group = 0; group < 2 * CHANGE_KIND_COUNT; group++) {
        const enum change_kind kind = group / 2;
        const bool creep = group % 2;
        size_t found = 0;
        for (size_t i = 0; i < history->change_count; i++)
            if (history->changes[i].kind == kind && history->changes[i].creep == creep)
                chosen[found++] = &history->changes[i];
        if (!found)
            continue;
        sections[count] = (struct section){
            .title = creep ? kinds[kind].creep_title : kinds[kind].step_title, .grid.arena = arena};
        fill_changes(&sections[count++], namer, chosen, found, most);
    }
    sections[count] = (struct section){.title = "Gaps (no result)", .grid.arena = arena};
    fill_gaps(&sections[count], history, most);
    *out = sections;
    return count + (sections[count].grid.row_count > 0);
}

struct section history_points(struct arena *arena, const struct namer *namer,
                              const struct change *change, size_t most)
{
    struct section section = {
        .title = arena_printf(arena, "The points of the %s at %s", kinds[change->kind].noun,
                              place_of(arena, namer->history, change)),
        .more =
            change->count > most ? arena_printf(arena, "and %zu more", change->count - most) : NULL,
        .grid.arena = arena};
    add_move_columns(&section.grid);
    grid_add_column(&section.grid, "point", false);
    for (size_t i = 0; i < change->count && i < most; i++) {
        add_move(&section.grid, namer->history, change->kind, &change->moves[i]);
        grid_add_cell(&section.grid, history_point_name(arena, namer, change->moves[i].series));
    }
    return section;
}
