/* history_json, of jobs/history/report/files.h. */
#include <math.h>

#include "jobs/history/report/files.h"
#include "jobs/history/report/wording.h"
#include "report/comparison/causes.h"
#include "report/draw/escape.h"
#include "report/draw/json.h"
#include "results/pairing/stable_id.h"

enum { MOST_LISTED_POINTS = 20 };

/* The list that a step of each kind goes into, and its `kind` there. */
static const struct {
    const char *list;
    const char *kind;
} places[CHANGE_KIND_COUNT] = {
    [CHANGE_FAILED] = {"failed", "failed"},
    [CHANGE_REGRESSION] = {"changes", "regression"},
    [CHANGE_SUSPECTED] = {"suspected", "regression"},
    [CHANGE_UNDECIDED] = {"undecided", "undecided"},
    [CHANGE_ACCEPTED] = {"changes", "accepted"},
    [CHANGE_IMPROVEMENT] = {"changes", "improvement"},
    [CHANGE_SUSPECTED_BETTER] = {"suspected", "improvement"},
    [CHANGE_VANISHED] = {"vanished", "vanished"},
    [CHANGE_APPEARED] = {"appeared", "appeared"},
};

static json_t *count_json(size_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *percent_json(enum change_kind kind, const struct move *move)
{
    const double percent = 100 * (move->after - move->before) / fabs(move->before);
    return report_json_number(kind == CHANGE_FAILED ? NAN : rint(percent * 100) / 100);
}

static json_t *move_json(const struct history *history, enum change_kind kind,
                         const struct move *move)
{
    const struct history_row *row = &history->rows[history->series[move->series].row];
    const struct metric *metric = &history->metrics[history->series[move->series].metric];
    SCOPED(arena) arena = {0};
    json_t *configuration = json_object();
    for (size_t i = 0; i < row->configuration.count; i += 2)
        json_object_set_new(configuration, escape_utf8(&arena, row->configuration.items[i]),
                            report_json_text(row->configuration.items[i + 1]));
    const struct stable_id id =
        stable_id_of(row->module, row->marker, metric->name, &row->configuration);
    const struct interval interval = history_move_percents(history, move);
    return json_pack("{ss,so,so,so,so,so,so,so,so,so,so}", "point_id", stable_id_text(&arena, id),
                     "test_module", report_json_text(row->module), "marker",
                     report_json_text(row->marker), "run_type", report_json_text(metric->name),
                     "configuration", configuration, "unit", report_json_text(metric->unit),
                     "baseline", report_json_number(move->before), "current",
                     report_json_number(move->after), "delta_pct", percent_json(kind, move),
                     "low_pct", report_json_number(rint(interval.low * 100) / 100), "high_pct",
                     report_json_number(rint(interval.high * 100) / 100));
}

static json_t *entry_json(const struct history *history, size_t entry)
{
    const struct commit *commit = &history->entries[entry].commit;
    json_t *object = json_pack("{so}", "at", report_json_text(commit->id));
    if (history->experiment)
        json_object_update_new(object, json_pack("{so,so,so}", "test",
                                                 report_json_text(history->settings->name),
                                                 "subject", report_json_text(commit->subject),
                                                 "author", report_json_text(commit->author)));
    return object;
}

static json_t *change_json(const struct history *history, const struct change *change)
{
    json_t *largest = json_array();
    for (size_t i = 0; i < change->count && i < MOST_LISTED_POINTS; i++)
        json_array_append_new(largest, move_json(history, change->kind, &change->moves[i]));
    json_t *object = entry_json(history, change->at);
    json_object_update_new(object, json_pack("{ss,so,so,so}", "kind", places[change->kind].kind,
                                             "points", count_json(change->count), "delta_pct",
                                             percent_json(change->kind, change->moves), "from",
                                             report_json_text(change->from)));
    if (change->host)
        json_set_text(object, "host", change->host);
    json_object_set_new(object, "largest", largest);
    if (history->experiment && change->kind == CHANGE_REGRESSION && !change->creep)
        json_object_set_new(object, "causes",
                            change->causes ? causes_json(change->causes) : json_array());
    return object;
}

static void add_findings(json_t *root, const struct history *history)
{
    for (size_t i = 0; i < history->change_count; i++) {
        const struct change *change = &history->changes[i];
        const bool suspected =
            history_kind_is_undecided(change->kind) || change->kind == CHANGE_SUSPECTED_BETTER;
        const char *list = change->creep && !suspected ? "creep" : places[change->kind].list;
        json_array_append_new(json_object_get(root, list), change_json(history, change));
    }
    for (size_t i = 0; i < history->entry_count; i++) {
        if (!history->entries[i].gap)
            continue;
        json_t *gap = entry_json(history, i);
        json_set_text(gap, "reason", history->entries[i].gap);
        json_set_text(gap, "log", history->entries[i].log);
        json_array_append_new(json_object_get(root, "gaps"), gap);
    }
}

static json_t *sweeps_json(const struct history *histories, size_t count)
{
    struct history sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum.planned += histories[i].planned;
        sum.measured += histories[i].measured;
        sum.reused += histories[i].reused;
    }
    return json_pack("{so,so,so}", "planned", count_json(sum.planned), "measured",
                     count_json(sum.measured), "reused", count_json(sum.reused));
}

static void set_certainty(json_t *object, const struct history *histories, size_t count)
{
    size_t undecided = 0;
    bool has_verdicts = true;
    for (size_t i = 0; i < count; i++) {
        undecided += histories[i].undecided;
        has_verdicts =
            has_verdicts && !histories[i].no_verdict && !history_is_incomplete(&histories[i]);
    }
    json_object_set_new(object, "conclusive", json_boolean(has_verdicts && !undecided));
    json_set_count(json_set_member(object, "counts", json_object()), "undecided", undecided);
}

static json_t *test_json(const struct history *history, const char *verdict)
{
    const struct experiment *experiment = history->experiment;
    const char *last = history->entries[history->entry_count - 1].commit.id;
    json_t *object = json_pack("{ss,so,so,so,so}", "verdict", verdict, "from",
                               report_json_text(history->entries[0].commit.id), "to",
                               report_json_text(last), "points", count_json(history->series_count),
                               "notes", report_json_texts(&history->notes));
    json_object_update_new(
        object,
        experiment
            ? json_pack("{so,so,ss,so,so,so,so}", "test", report_json_text(history->settings->name),
                        "arch", report_json_text(experiment->job.recipe.arch), "driver",
                        experiment->job.driver->name, "commits",
                        count_json(history->entry_count - 1), "inputs",
                        count_json(history->distinct), "hosts", report_json_texts(&history->hosts),
                        "sweeps", sweeps_json(history, 1))
            : json_pack("{so,so}", "results", report_json_text(history->label), "nights",
                        count_json(history->entry_count)));
    if (history->last_verdict)
        json_set_text(object, "last_verdict", history->last_verdict);
    if (history->no_verdict)
        json_set_text(object, "error", history->no_verdict);
    return object;
}

json_t *history_json_dry_run(const struct history *histories, size_t count)
{
    json_t *root = report_json_new("dry-run");
    json_t *tests = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(tests, test_json(&histories[i], "dry-run"));
    json_object_set_new(root, "tests", tests);
    json_object_set_new(root, "sweeps", sweeps_json(histories, count));
    return root;
}

json_t *history_json(const struct history *histories, size_t count, const char *report)
{
    static const char *const lists[] = {"changes",  "creep", "suspected", "failed", "appeared",
                                        "vanished", "gaps",  "undecided", "tests"};
    json_t *root = report_json_new(history_verdict(histories, count));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_object_set_new(root, lists[i], json_array());
    for (size_t i = 0; i < count; i++) {
        const struct history *history = &histories[i];
        add_findings(root, history);
        json_t *test = test_json(history, history_verdict(history, 1));
        set_certainty(test, history, 1);
        json_array_append_new(json_object_get(root, "tests"), test);
        if (history->no_verdict && !json_object_get(root, "error"))
            json_set_text(root, "error", history->no_verdict);
    }
    set_certainty(root, histories, count);
    if (histories->experiment)
        json_object_set_new(root, "sweeps", sweeps_json(histories, count));
    json_set_text(root, "report", report);
    return root;
}
