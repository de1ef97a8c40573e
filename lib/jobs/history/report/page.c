/* history_page_write, of jobs/history/report/files.h: the data for web/main.js. */
#include <math.h>
#include <stdlib.h>

#include "jobs/history/report/files.h"
#include "jobs/history/report/tables.h"
#include "jobs/history/report/wording.h"
#include "report/comparison/wording.h"
#include "report/draw/html.h"
#include "report/draw/json.h"

/* Keeps a page at some megabytes: the series past this many values in all get no trend. */
enum { MOST_VALUES = 1000000, MOST_SERIES = 20000, MOST_ROWS = 5000 };

/* A series, with the gravest thing that happened to it. */
struct ranked {
    uint32_t series;
    const struct change *change; /* NULL when nothing did */
    const struct move *move;
    double overall; /* from its first number to its last, as a part of the first */
    json_t *steps;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    const enum change_kind kinds[] = {a->change ? a->change->kind : CHANGE_KIND_COUNT,
                                      b->change ? b->change->kind : CHANGE_KIND_COUNT};
    if (kinds[0] != kinds[1])
        return kinds[0] < kinds[1] ? -1 : 1;
    const double sizes[] = {a->change ? history_move_size(a->move) : fabs(a->overall),
                            b->change ? history_move_size(b->move) : fabs(b->overall)};
    if (sizes[0] != sizes[1])
        return sizes[0] > sizes[1] ? -1 : 1;
    return (a->series > b->series) - (a->series < b->series);
}

/* Of the last line, if there are several. */
static double overall_change(const struct history *history, uint32_t series)
{
    double first = NAN;
    double last = NAN;
    for (size_t entry = history->entry_count; entry-- > 0;) {
        const double value = history_value(history, entry, series);
        first = isnan(value) ? first : value;
        last = isnan(last) ? value : last;
        if (history->entries[entry].starts_line && !isnan(last))
            break;
    }
    return isnan(first) || last == first ? 0 : (last - first) / fabs(first);
}

static struct ranked *rank_series(struct arena *arena, const struct history *history)
{
    struct ranked *all = arena_alloc(arena, history->series_count, sizeof *all);
    for (uint32_t series = 0; series < history->series_count; series++)
        all[series] = (struct ranked){.series = series, .overall = overall_change(history, series)};
    for (size_t i = 0; i < history->change_count; i++) {
        const struct change *change = &history->changes[i];
        for (const struct move *move = change->moves; move < change->moves + change->count;
             move++) {
            const struct ranked candidate = {move->series, change, move, all[move->series].overall,
                                             NULL};
            if (compare_ranked(&candidate, &all[move->series]) < 0)
                all[move->series] = candidate;
        }
    }
    qsort(all, history->series_count, sizeof *all, compare_ranked);
    return all;
}

static const char *step_label(struct arena *arena, const struct history *history,
                              const struct change *change, const struct move *move)
{
    const bool suspected =
        history_kind_is_undecided(change->kind) || change->kind == CHANGE_SUSPECTED_BETTER;
    return arena_printf(arena, "%s%s%s%s", history_move_text(arena, history, change->kind, move),
                        change->creep ? " creep" : "", suspected ? " suspected" : "",
                        change->kind == CHANGE_ACCEPTED ? " accepted" : "");
}

static void mark_steps(struct arena *arena, const struct history *history, struct ranked *shown,
                       size_t count)
{
    json_t **steps = arena_alloc(arena, history->series_count, sizeof *steps);
    for (size_t i = 0; i < count; i++)
        steps[shown[i].series] = shown[i].steps = json_array();
    for (size_t i = 0; i < history->change_count; i++) {
        const struct change *change = &history->changes[i];
        for (const struct move *move = change->moves; move < change->moves + change->count; move++)
            if (steps[move->series])
                json_array_append_new(steps[move->series],
                                      json_pack("{sI,ss,so,so,so,sb}", "at", (json_int_t)change->at,
                                                "label", step_label(arena, history, change, move),
                                                "tone", html_tone(history_kinds[change->kind].tone),
                                                "before", report_json_number(move->before), "after",
                                                report_json_number(move->after), "creep",
                                                change->creep));
    }
}

static json_t *series_json(struct arena *arena, const struct namer *namer, size_t most_values)
{
    const struct history *history = namer->history;
    size_t count = most_values / history->entry_count + 1;
    count = count < MOST_SERIES ? count : MOST_SERIES;
    count = count < history->series_count ? count : history->series_count;
    struct ranked *ranked = rank_series(arena, history);
    mark_steps(arena, history, ranked, count);

    double *values = arena_alloc(arena, history->entry_count, sizeof *values);
    json_t *list = json_array();
    for (const struct ranked *own = ranked; own < ranked + count; own++) {
        const struct metric *metric = &history->metrics[history->series[own->series].metric];
        for (size_t entry = 0; entry < history->entry_count; entry++)
            values[entry] = history_value(history, entry, own->series);
        json_array_append_new(
            list,
            json_pack("{so,so,so,sb,so,so,ss,so}", "name",
                      html_text(history_point_name(arena, namer, own->series)), "metric",
                      html_text(metric->name), "unit", html_text(metric->unit), "higherIsBetter",
                      metric->higher_is_better, "values",
                      html_numbers(values, history->entry_count), "steps", own->steps, "worst",
                      own->change ? step_label(arena, history, own->change, own->move) : "", "tone",
                      html_tone(own->change ? history_kinds[own->change->kind].tone : TONE_PLAIN)));
    }
    return list;
}

static json_t *entries_json(struct arena *arena, const struct history *history)
{
    json_t *list = json_array();
    for (size_t i = 0; i < history->entry_count; i++) {
        const struct commit *commit = &history->entries[i].commit;
        json_array_append_new(
            list, json_pack("{so,so,so,sI,so,so,sb}", "id",
                            html_text(history_short_id(arena, history, commit->id)), "subject",
                            html_text(commit->subject), "author", html_text(commit->author), "time",
                            (json_int_t)commit->time, "gap", html_text(history->entries[i].gap),
                            "host", html_text(history->entries[i].host), "startsLine",
                            history->entries[i].starts_line));
    }
    return list;
}

static json_t *heading_json(const struct history *histories, size_t count, const char *title,
                            const char *headline)
{
    enum tone tone = TONE_PLAIN;
    const char *word = history_banner(&tone, histories, count);
    return json_pack("{ss,so,so,so}", "word", word, "tone", html_tone(tone), "title",
                     html_text(title), "headline", html_text(headline));
}

static json_t *test_json(const struct history *history, size_t most_values)
{
    struct arena arena = {0};
    const struct namer namer = history_namer(&arena, history);
    const struct grid facts = history_facts(&arena, history, false);
    struct outline outline = outline_new(&arena);
    history_add_changes(&outline, &namer, MOST_ROWS);
    json_t *tables = json_array();
    for (size_t i = 0; i < outline.part_count; i++)
        json_array_append_new(tables, json_pack("{ss,so,so,so}", "title", outline.parts[i].title,
                                                "causes", html_facts(&outline.parts[i].facts),
                                                "grid", html_grid(&outline.parts[i].table), "more",
                                                html_text(outline.parts[i].remark)));
    json_t *test = json_pack(
        "{so,so,so,so,so,so,sI,sb,sb}", "heading",
        heading_json(history, 1, history_title(&arena, history), history_headline(&arena, history)),
        "facts", html_facts(&facts), "tables", tables, "notes", html_texts(&history->notes),
        "entries", entries_json(&arena, history), "series",
        series_json(&arena, &namer, most_values), "points", (json_int_t)history->series_count,
        "commits", history->experiment != NULL, "model",
        history->has_model_files || wording_is_simulated(history->experiment));
    json_object_set_new(test, "hosts", json_integer((json_int_t)history->machines.count));
    arena_free(&arena);
    return test;
}

int history_page_write(const char *path, const struct history *histories, size_t count,
                       struct error *err)
{
    struct arena arena = {0};
    json_t *tests = json_array();
    size_t failing = 0;
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(tests, test_json(&histories[i], MOST_VALUES / count));
        failing += histories[i].fails;
    }
    const char *title = arena_printf(&arena, "history of %s",
                                     count > 1 ? arena_printf(&arena, "%zu tests", count)
                                               : history_title(&arena, histories));
    const char *headline = count > 1
                               ? arena_printf(&arena, "%zu of %zu tests regressed", failing, count)
                               : history_headline(&arena, histories);
    enum tone tone = TONE_PLAIN;
    const int rc = html_write(
        path, arena_printf(&arena, "%s: %s", history_banner(&tone, histories, count), title),
        "lib/jobs/history/report/web/",
        json_pack("{so,so}", "heading", heading_json(histories, count, title, headline), "tests",
                  tests),
        err);
    arena_free(&arena);
    return rc;
}
