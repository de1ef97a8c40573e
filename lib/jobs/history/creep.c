#include "jobs/history/creep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "jobs/history/link.h"
#include "measure/accept.h"

/* Comparisons spent on suspects, besides one for each level. Further suspects stay just that. */
enum { SPARE_COMPARISONS = 20 };

/* Suspects with the same two ends. */
struct stretch {
    struct drift *suspects; /* by series */
    size_t count;
    struct commit from; /* its id is NULL when the two ends are not to be compared */
};

static struct digest series_key(const struct history *history, struct digest row, uint32_t series)
{
    digest_add_text(&row, history->metrics[history->series[series].metric].name);
    return row;
}

void creep_start(struct range *range)
{
    for (size_t i = 0; range->earlier && i < range->earlier->drift_count; i++)
        key_set_add(&range->carried, range->earlier->drifts[i].series);
}

static struct drift *drift_of(struct range *range, const struct digest *row, uint32_t series)
{
    while (range->drift_count <= series)
        *ARENA_PUSH(&range->history->arena, range->drifts, range->drift_count) = (struct drift){0};
    struct drift *drift = &range->drifts[series];
    if (drift->ratio != 0)
        return drift;
    *drift = (struct drift){.series = series, .ratio = 1, .excused = 1};
    const uint32_t found =
        row ? key_set_find(&range->carried, series_key(range->history, *row, series), 0) : KEY_NONE;
    if (found != KEY_NONE) {
        drift->since = range->earlier->drifts[found].since;
        drift->ratio = range->earlier->drifts[found].ratio;
        drift->excused = range->earlier->drifts[found].excused;
        drift->moves = 1;
    }
    return drift;
}

static struct move whole_move(const struct history *history, const struct drift *drift)
{
    const double value = history_value(history, drift->until, drift->series);
    return (struct move){.series = drift->series, .before = value / drift->ratio, .after = value};
}

static void consider(struct range *range, const struct drift *drift)
{
    if (drift->moves >= 2 && history_is_over(range->history, whole_move(range->history, drift)))
        *ARENA_PUSH(&range->history->arena, range->suspects, range->suspect_count) = *drift;
}

static void restart(struct drift *drift)
{
    *drift = (struct drift){.series = drift->series, .ratio = 1, .excused = 1};
}

void creep_follow(struct range *range, const struct digest *row, const struct change *step,
                  struct move move, bool excused)
{
    struct drift *drift = drift_of(range, row, move.series);
    const double ratio = move.after == move.before ? 1 : move.after / move.before;
    const bool stepped = step->kind != CHANGE_KIND_COUNT && !history_kind_is_undecided(step->kind);
    if (stepped || !isfinite(ratio) || ratio <= 0) {
        consider(range, drift);
        restart(drift);
    } else if (ratio != 1) {
        drift->since = drift->since ? drift->since : step->from;
        drift->until = step->at;
        drift->ratio *= ratio;
        drift->excused *= excused ? ratio : 1;
        drift->moves++;
    }
}

void creep_break(struct range *range)
{
    for (size_t i = 0; i < range->drift_count; i++) {
        consider(range, &range->drifts[i]);
        range->drifts[i] = (struct drift){0};
    }
}

static int compare_ends(const struct drift *a, const struct drift *b)
{
    return a->until != b->until ? (a->until > b->until) - (a->until < b->until)
                                : strcmp(a->since, b->since);
}

static int compare_series(const void *left, const void *right)
{
    const struct drift *a = left;
    const struct drift *b = right;
    return (a->series > b->series) - (a->series < b->series);
}

static int compare_suspects(const void *left, const void *right)
{
    const int order = compare_ends(left, right);
    return order ? order : compare_series(left, right);
}

static size_t find_stretches(struct stretch **out, struct range *range)
{
    struct arena *arena = &range->history->arena;
    size_t count = 0;
    qsort(range->suspects, range->suspect_count, sizeof *range->suspects, compare_suspects);
    for (size_t i = 0; i < range->suspect_count; i++) {
        struct drift *suspect = &range->suspects[i];
        if (!i || compare_ends(suspect - 1, suspect)) {
            struct stretch *stretch = ARENA_PUSH(arena, *out, count);
            struct error gone;
            *stretch = (struct stretch){.suspects = suspect};
            if (count > range->level_count + SPARE_COMPARISONS ||
                repo_resolve(&stretch->from, arena, range->experiment->job.repo, suspect->since,
                             &gone) < 0)
                stretch->from.id = NULL;
        }
        (*out)[count - 1].count++;
    }
    return count;
}

/* Whether the commits without a trailer stay within the threshold by themselves. */
static bool is_excused(const struct history *history, const struct drift *drift, struct move move)
{
    move.before *= drift->excused;
    return drift->excused != 1 &&
           !(history_is_worse(history, &move) && history_is_over(history, move));
}

/* A drift that is still open goes on from what the comparison showed, or afresh once reported. */
static void conclude(struct range *range, const struct drift *suspect, struct change change,
                     struct move move)
{
    change.creep = true;
    change.at = suspect->until;
    change.from = suspect->since;
    if (change.kind == CHANGE_REGRESSION && is_excused(range->history, suspect, move))
        change.kind = CHANGE_ACCEPTED;
    if (change.kind != CHANGE_KIND_COUNT)
        history_add_move(range->history, change, move);
    struct drift *open = &range->drifts[suspect->series];
    if (open->since != suspect->since)
        return;
    open->ratio = move.after / move.before;
    if ((change.kind != CHANGE_KIND_COUNT && change.kind != CHANGE_UNDECIDED) ||
        !isnormal(open->ratio))
        restart(open);
}

static void leave_suspected(struct range *range, const struct stretch *stretch)
{
    for (size_t i = 0; i < stretch->count; i++) {
        const struct move move = whole_move(range->history, &stretch->suspects[i]);
        const bool worse = history_is_worse(range->history, &move);
        conclude(range, &stretch->suspects[i],
                 (struct change){.kind = worse ? CHANGE_SUSPECTED : CHANGE_SUSPECTED_BETTER}, move);
    }
}

static void take_verdict(struct range *range, const struct stretch *stretch,
                         const struct comparison *ends)
{
    struct history_link link;
    history_link_open(&link, range->history, ends->pairing);
    struct change change = {.host = history_host_of(range->history, ends)};
    for (size_t i = 0; i < ends->verdict.count; i++) {
        const struct point *point = &ends->verdict.points[i];
        if (isnan(point->worse))
            continue;
        const struct drift key = {.series = history_link_series(&link, point->id)};
        const struct drift *suspect =
            bsearch(&key, stretch->suspects, stretch->count, sizeof key, compare_series);
        change.kind = history_kind_of(point->status);
        if (suspect)
            conclude(range, suspect, change, history_move_of(key.series, point));
    }
    history_link_close(&link);
}

static int settle_stretch(struct range *range, const struct stretch *stretch, struct error *err)
{
    struct comparison ends = {0};
    const int rc = stretch->from.id
                       ? range_compare(&ends, range, &stretch->from, stretch->suspects->until, err)
                       : ERR_NOT_FOUND;
    if (rc == 0 && ends.pairing) {
        accept_apply_settings(&ends);
        history_add_notes_of(range->history, &ends);
        take_verdict(range, stretch, &ends);
    }
    comparison_free(&ends);
    if (rc == ERR_IO || rc == ERR_INTERRUPTED)
        return rc;
    if (rc < 0)
        leave_suspected(range, stretch);
    return 0;
}

int creep_settle(struct range *range, struct error *err)
{
    for (size_t i = 0; i < range->drift_count; i++)
        consider(range, &range->drifts[i]);
    if (!range->suspect_count)
        return 0;
    struct stretch *stretches = NULL;
    const size_t count = find_stretches(&stretches, range);
    /* Planned first, they go to a cluster together. A failure here comes again below. */
    for (size_t i = 0; range->executor->remote && i < count; i++) {
        struct comparison ends = {0};
        if (stretches[i].from.id)
            range_plan(&ends, range, &stretches[i].from, stretches[i].suspects->until, err);
        comparison_free(&ends);
    }
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = settle_stretch(range, &stretches[i], err);
    return rc;
}

void creep_hand_over(struct night_end *end, const struct range *range)
{
    struct history *history = range->history;
    /* A night without a pair has changed nothing. */
    if (!history->series_count && range->earlier) {
        end->drifts = range->earlier->drifts;
        end->drift_count = range->earlier->drift_count;
    }
    for (uint32_t series = 0; series < range->drift_count; series++) {
        const struct drift *drift = &range->drifts[series];
        if (drift->since)
            *ARENA_PUSH(&history->arena, end->drifts, end->drift_count) = (struct night_drift){
                series_key(history, history->rows[history->series[series].row].key, series),
                drift->since, drift->ratio, drift->excused};
    }
}
