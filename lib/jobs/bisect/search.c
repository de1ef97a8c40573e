#include "jobs/bisect/search.h"

#include <math.h>
#include <string.h>

#include "jobs/bisect/marks.h"
#include "jobs/bisect/tries.h"
#include "stats/rule.h"

/* A step close to the threshold can fall short of it in one comparison. So when neither half of a
 * worse stretch is confirmed, one that holds this much of the change is still followed. */
static const double LEADING_SHARE = 0.75;

/* Each look may find a culprit that was taken back in its turn. */
enum { MOST_SECOND_LOOKS = 16, TRIES_AT_A_REVERT = 4 };

struct search {
    const struct line *line;
    struct arena *arena;
    struct marks found;
    bool careful; /* a question about points that moved is fresh, not just one about neighbours */
    /* When not 0, a half that is wider than this is followed whatever it shows. */
    size_t finest;
    /* A change within the rule is followed too, into the half that holds more of it. */
    bool follows_leftover;
    size_t revert;       /* when not 0, the position to try first */
    struct marks doubts; /* STEP_UNDECIDED, which account for nothing */
    bool *useless;       /* by position: it was tried, and no point had an answer */
    size_t failures;
};

static int ask(struct readings *out, struct search *search, struct readings points,
               struct question question, struct error *err)
{
    *out = readings_copy(search->arena, points);
    for (size_t i = 0; i < out->count; i++)
        out->items[i].shift = SHIFT_UNKNOWN;
    return search->line->compare(search->line->context, *out, question, err);
}

/* The way back from a step just over the threshold is a smaller part of where it begins. */
static bool takes_step_back(const struct reading *reading)
{
    return reading_differs(reading) && rule_exceeds(reading->to, reading->from, reading->limits);
}

static int settle(struct search *search, size_t from, size_t to, struct readings points,
                  struct error *err)
{
    struct readings answers;
    const int rc =
        ask(&answers, search, points, (struct question){from, to, SEARCH_NO_PROBE, true}, err);
    for (size_t i = 0; rc == 0 && i < answers.count; i++) {
        const struct reading *answer = &answers.items[i];
        if (answer->shift == SHIFT_WORSE)
            marks_add(&search->found, search->arena, from, to, STEP_CULPRIT, *answer);
        else if (answer->shift == SHIFT_BETTER ||
                 (search->follows_leftover && takes_step_back(answer)))
            marks_add(&search->found, search->arena, from, to, STEP_RECOVERY, *answer);
        else if (answer->shift == SHIFT_NONE && answer->undecided)
            marks_add(&search->doubts, search->arena, from, to, STEP_UNDECIDED, *answer);
    }
    return rc;
}

static bool exceeds_half(double from, double to, struct limits limits)
{
    return rule_exceeds(from, to, (struct limits){limits.threshold / 2, limits.floor / 2});
}

static bool leads(const struct reading *half, const struct reading *other)
{
    const double change = half->to - half->from;
    return !reading_moved(other) && exceeds_half(half->from, half->to, half->limits) &&
           change >= LEADING_SHARE * (change + other->to - other->from);
}

static bool holds_leftover(const struct search *search, const struct reading *half,
                           const struct reading *other)
{
    return search->follows_leftover && reading_differs(half) &&
           (fabs(half->to - half->from) >= fabs(other->to - other->from) || takes_step_back(half));
}

static bool any_moved(struct readings readings)
{
    for (size_t i = 0; i < readings.count; i++)
        if (reading_moved(&readings.items[i]))
            return true;
    return false;
}

/* An improvement can hide part of a step, or all of it, until a probe falls between the two. */
static bool may_hide_step(const struct search *search, const struct reading *half, size_t width)
{
    return search->finest &&
           (width > search->finest || exceeds_half(half->from, half->to, half->limits));
}

/* Asks about both halves, and moves the points that have an answer from `points` to the halves
 * that they are to be followed into. */
static int probe(struct readings follow[2], struct search *search, const size_t at[3],
                 struct readings *points, struct error *err)
{
    struct readings halves[2];
    const bool fresh = search->follows_leftover || (search->careful && any_moved(*points));
    for (size_t half = 0; half < 2; half++) {
        const struct question question = {at[half], at[half + 1], at[1], fresh};
        const int rc = ask(&halves[half], search, *points, question, err);
        if (rc < 0)
            return rc;
    }
    struct readings left_over = {0};
    for (size_t i = 0; i < points->count; i++) {
        if (halves[0].items[i].shift == SHIFT_UNKNOWN ||
            halves[1].items[i].shift == SHIFT_UNKNOWN) {
            *ARENA_PUSH(search->arena, left_over.items, left_over.count) = points->items[i];
            continue;
        }
        for (size_t half = 0; half < 2; half++) {
            struct reading reading = halves[half].items[i];
            if (!reading_moved(&reading) && points->items[i].shift == SHIFT_WORSE &&
                leads(&reading, &halves[!half].items[i]))
                reading.shift = SHIFT_WORSE;
            if (reading_moved(&reading) ||
                holds_leftover(search, &reading, &halves[!half].items[i]) ||
                may_hide_step(search, &reading, at[half + 1] - at[half]))
                *ARENA_PUSH(search->arena, follow[half].items, follow[half].count) = reading;
        }
    }
    *points = left_over;
    return 0;
}

/* A revert that is of no use leaves the commits just after it, which lack the slowdown too. */
static size_t next_offset(const struct search *search, const bool *tried, size_t from, size_t to)
{
    if (search->revert > from && search->revert <= to) {
        for (size_t at = search->revert; at < to && at < search->revert + TRIES_AT_A_REVERT; at++)
            if (!tried[at - from])
                return at - from;
        if (search->revert == to && to - from > 1 && !tried[to - from - 1])
            return to - from - 1;
    }
    return tries_next(tried, to - from);
}

/* A half that got better is followed too: it may hold the end of one slowdown and the start of
 * another. */
static int split(struct search *search, size_t from, size_t to, struct readings points,
                 struct error *err)
{
    if (!points.count)
        return 0;
    bool *tried = arena_alloc(search->arena, to - from, sizeof *tried);
    if (search->failures >= TRIES_SPREAD)
        memcpy(tried, search->useless + from, (to - from) * sizeof *tried);
    int rc = 0;
    while (rc == 0 && points.count) {
        const size_t offset = next_offset(search, tried, from, to);
        if (!offset)
            return settle(search, from, to, points, err);
        tried[offset] = true;
        const size_t at[3] = {from, from + offset, to};
        struct readings follow[2] = {0};
        const size_t asked = points.count;
        rc = probe(follow, search, at, &points, err);
        search->useless[at[1]] = points.count == asked;
        search->failures += points.count == asked;
        for (size_t half = 0; rc == 0 && half < 2; half++)
            rc = split(search, at[half], at[half + 1], follow[half], err);
    }
    return rc;
}

/* The marks that were added after the first `before`. */
static struct marks marks_since(const struct search *search, size_t before)
{
    const size_t added = search->found.count - before;
    return (struct marks){added ? search->found.items + before : NULL, added};
}

/* The stretches around the steps of each point whose steps do not add up to its change over
 * `stretch`. `found` lie within that, and are sorted by point. */
static struct steps find_gaps(struct search *search, struct marks found, struct step stretch)
{
    struct marks gaps = {0};
    for (size_t i = 0; i < stretch.readings.count; i++) {
        const struct reading *whole = &stretch.readings.items[i];
        const struct marks own = marks_of(found, whole->id);
        double level = whole->from;
        for (size_t j = 0; j < own.count; j++)
            level = reading_apply(&own.items[j].reading, level);
        if (own.count && !rule_exceeds(level, whole->to, whole->limits))
            continue;
        for (size_t j = 0; j <= own.count; j++) {
            const size_t from = j ? own.items[j - 1].to : stretch.from;
            const size_t to = j < own.count ? own.items[j].from : stretch.to;
            if (from < to)
                marks_add(&gaps, search->arena, from, to, STEP_CREEP, *whole);
        }
    }
    return marks_gather(search->arena, gaps);
}

/* Noise in two large steps easily leaves half the threshold between them. */
static bool is_back(const struct reading *whole, double peak, double level)
{
    return !exceeds_half(whole->from, level, whole->limits) ||
           (!rule_exceeds(whole->from, level, whole->limits) &&
            peak - level >= LEADING_SHARE * (peak - whole->from));
}

/* Only a full return clears a commit: of two slowdowns, a partial recovery may undo either. A
 * creep is many commits' work, which no one recovery is taken to undo. */
static void clear_undone(struct marks own, const struct reading *whole)
{
    double level = whole->from;
    for (size_t i = 0; i < own.count; i++) {
        if (own.items[i].kind == STEP_CREEP)
            continue;
        const double peak = level;
        level = reading_apply(&own.items[i].reading, level);
        if (own.items[i].kind != STEP_RECOVERY || !is_back(whole, peak, level))
            continue;
        for (size_t j = 0; j < i; j++)
            if (own.items[j].kind == STEP_CULPRIT)
                own.items[j].kind = STEP_UNDONE;
    }
}

static int find_worse(struct readings *out, struct search *search, const struct step *gap,
                      struct error *err)
{
    struct readings points = gap->readings;
    const struct question question = {gap->from, gap->to, SEARCH_NO_PROBE, true};
    const bool is_whole_line = gap->to - gap->from + 1 == search->line->count;
    const int rc = is_whole_line ? 0 : ask(&points, search, gap->readings, question, err);
    *out = readings_that_got_worse(search->arena, points);
    return rc;
}

/* For gaps that have been searched closely already. */
static int add_creeps(struct search *search, struct steps gaps, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < gaps.count; i++) {
        const struct step *gap = &gaps.items[i];
        struct readings points;
        rc = find_worse(&points, search, gap, err);
        for (size_t j = 0; j < points.count; j++)
            marks_add(&search->found, search->arena, gap->from, gap->to, STEP_CREEP,
                      points.items[j]);
    }
    return rc;
}

/* A change in the machine's speed can hide a step from cached runs, so a stretch that really is
 * worse is searched again before it is called a creep: on fresh runs where it moves, and finely. */
static int review(struct search *search, const struct step *gap, struct error *err)
{
    const size_t before = search->found.count;
    if (search->line->confirms)
        search->finest = (gap->to - gap->from + SEARCH_PIECES - 1) / SEARCH_PIECES;
    struct readings points;
    int rc = find_worse(&points, search, gap, err);
    if (rc == 0)
        rc = split(search, gap->from, gap->to, points, err);
    if (rc < 0)
        return rc;

    const struct marks news = marks_since(search, before);
    marks_sort_by_point(news);
    struct readings creeping = {0};
    struct step blamed = {.from = gap->from, .to = gap->to};
    for (size_t i = 0; i < points.count; i++) {
        const struct marks own = marks_of(news, points.items[i].id);
        clear_undone(own, &points.items[i]);
        struct readings *kind = marks_have(own, STEP_CULPRIT) ? &blamed.readings : &creeping;
        *ARENA_PUSH(search->arena, kind->items, kind->count) = points.items[i];
    }
    const struct steps rest = find_gaps(search, news, blamed);
    for (size_t i = 0; i < creeping.count; i++)
        marks_add(&search->found, search->arena, gap->from, gap->to, STEP_CREEP, creeping.items[i]);
    return add_creeps(search, rest, err);
}

/* The stretch without a step that ends at or after `at`, for one point. Empty within a step. */
static struct mark stretch_at(const struct search *search, struct marks own, size_t at)
{
    struct mark stretch = {.to = search->line->count - 1};
    for (const struct mark *mark = own.items; mark && mark < own.items + own.count; mark++) {
        if (mark->kind == STEP_CREEP)
            continue;
        if (mark->to >= at) {
            stretch.to = mark->from < at ? stretch.from : mark->from;
            break;
        }
        stretch.from = mark->to;
    }
    return stretch;
}

static struct reading unmoved(struct reading reading)
{
    reading.shift = SHIFT_NONE;
    return reading;
}

static int split_each(struct search *search, struct marks stretches, struct error *err)
{
    const struct steps steps = marks_gather(search->arena, stretches);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < steps.count; i++)
        rc = split(search, steps.items[i].from, steps.items[i].to, steps.items[i].readings, err);
    marks_sort_by_point(search->found);
    return rc;
}

/* Git says which slowdown a recovery undid, so it clears that one though others remain. */
static void clear_reverted(struct marks own, const struct step *culprit, size_t revert)
{
    struct mark *blamed = NULL;
    for (size_t i = 0; i < own.count; i++) {
        struct mark *mark = &own.items[i];
        if (mark->kind == STEP_CULPRIT && mark->to == culprit->to)
            blamed = mark;
        if (!blamed || mark->kind != STEP_RECOVERY || mark->from >= revert || mark->to < revert)
            continue;
        const double size = blamed->reading.to - blamed->reading.from;
        if (mark->reading.from - mark->reading.to - mark->spent >= LEADING_SHARE * size) {
            blamed->kind = STEP_UNDONE;
            mark->spent += size;
        }
    }
}

static int look_at_reverts(struct search *search, const struct step *culprit, struct error *err)
{
    const struct line *line = search->line;
    const struct readings points = culprit->readings;
    struct positions reverts = {0};
    int rc = 0;
    for (size_t at = culprit->to;
         rc == 0 && line->find_reverts && at > culprit->from && culprit->to - at < SEARCH_PIECES;
         at--)
        rc = line->find_reverts(line->context, &reverts, at, err);
    for (size_t i = 0; rc == 0 && i < reverts.count; i++) {
        const size_t revert = reverts.items[i];
        struct marks stretches = {0};
        for (size_t j = 0; revert > culprit->to && j < points.count; j++) {
            const struct mark stretch =
                stretch_at(search, marks_of(search->found, points.items[j].id), revert);
            if (stretch.from < stretch.to)
                marks_add(&stretches, search->arena, stretch.from, stretch.to, STEP_CREEP,
                          unmoved(points.items[j]));
        }
        search->revert = revert;
        rc = split_each(search, stretches, err);
        search->revert = 0;
        for (size_t j = 0; j < points.count; j++)
            clear_reverted(marks_of(search->found, points.items[j].id), culprit, revert);
    }
    return rc;
}

/* Whether one point's steps add up to more or less than its whole change. */
static bool has_leftover(const struct search *search, struct marks own, const struct reading *whole)
{
    /* More than the rounding of an interval's bounds. */
    static const double ROUNDING = 1e-6;
    double level = whole->from;
    double doubt = pow(whole->high - whole->low, 2);
    for (size_t i = 0; i < own.count; i++) {
        level = reading_apply(&own.items[i].reading, level);
        doubt += pow(own.items[i].reading.high - own.items[i].reading.low, 2);
    }
    const double left = fabs(whole->to - level);
    if (left <= ROUNDING * fabs(level))
        return false;
    return left > sqrt(doubt) / 2 * fabs(whole->from) ||
           (search->line->confirms &&
            exceeds_half(fmin(level, whole->to), fmax(level, whole->to), whole->limits));
}

static bool has_place(struct marks marks, size_t from, size_t to)
{
    for (size_t i = 0; i < marks.count; i++)
        if (marks.items[i].from == from && marks.items[i].to == to)
            return true;
    return false;
}

/* Follows leftovers through the stretches that come after a culprit, but for those in `done`. */
static int look_at_leftovers(struct search *search, struct marks *done, struct readings worse,
                             struct error *err)
{
    struct marks stretches = {0};
    for (size_t i = 0; i < worse.count; i++) {
        const struct marks own = marks_of(search->found, worse.items[i].id);
        if (!has_leftover(search, own, &worse.items[i]))
            continue;
        bool is_blamed = false;
        for (size_t j = 0; j < own.count; j++) {
            const struct mark stretch = stretch_at(search, own, own.items[j].to + 1);
            is_blamed = is_blamed || own.items[j].kind == STEP_CULPRIT;
            if (is_blamed && own.items[j].kind != STEP_CREEP && stretch.from < stretch.to &&
                !has_place(marks_of(*done, worse.items[i].id), stretch.from, stretch.to))
                marks_add(&stretches, search->arena, stretch.from, stretch.to, STEP_CREEP,
                          unmoved(worse.items[i]));
        }
    }
    for (size_t i = 0; i < stretches.count; i++)
        *ARENA_PUSH(search->arena, done->items, done->count) = stretches.items[i];
    marks_sort_by_point(*done);
    return split_each(search, stretches, err);
}

/* A culprit's slowdown may have gone and another come, between two positions that look alike. Git
 * may show where. Otherwise what is left over of the point's change leads there. */
static int look_again(struct search *search, struct readings worse, struct error *err)
{
    bool *asked = arena_alloc(search->arena, search->line->count, sizeof *asked);
    struct marks done = {0};
    search->finest = 0;
    search->follows_leftover = true;
    int rc = 0;
    for (size_t look = 0, known = 0;
         rc == 0 && known < search->found.count && look < MOST_SECOND_LOOKS; look++) {
        known = search->found.count;
        const struct steps steps = marks_gather(search->arena, search->found);
        marks_sort_by_point(search->found);
        for (size_t i = 0; rc == 0 && i < steps.count; i++) {
            const struct step *step = &steps.items[i];
            if (step->kind == STEP_CULPRIT && !asked[step->to])
                rc = look_at_reverts(search, step, err);
            asked[step->to] = asked[step->to] || step->kind == STEP_CULPRIT;
        }
        if (rc == 0)
            rc = look_at_leftovers(search, &done, worse, err);
    }
    return rc;
}

/* Those that no other question has settled. */
static void add_doubts(struct search *search)
{
    marks_sort_by_point(search->found);
    marks_sort_by_point(search->doubts);
    const size_t sorted = search->found.count;
    for (size_t i = 0; i < search->doubts.count; i++) {
        const struct mark *doubt = &search->doubts.items[i];
        const struct point_id id = doubt->reading.id;
        if (!has_place(marks_of((struct marks){search->found.items, sorted}, id), doubt->from,
                       doubt->to) &&
            !has_place(marks_of((struct marks){search->doubts.items, i}, id), doubt->from,
                       doubt->to))
            *ARENA_PUSH(search->arena, search->found.items, search->found.count) = *doubt;
    }
}

int search_line(struct steps *out, struct arena *arena, const struct line *line,
                struct readings worse, struct error *err)
{
    struct search search = {
        .line = line, .arena = arena, .useless = arena_alloc(arena, line->count, sizeof(bool))};
    int rc = split(&search, 0, line->count - 1, worse, err);
    if (rc < 0)
        return rc;

    search.careful = true;
    marks_sort_by_point(search.found);
    const struct steps gaps =
        find_gaps(&search, search.found, (struct step){.to = line->count - 1, .readings = worse});
    for (size_t i = 0; rc == 0 && i < gaps.count; i++)
        rc = review(&search, &gaps.items[i], err);
    if (rc == 0 && !(line->is_version1 && *line->is_version1))
        rc = look_again(&search, worse, err);
    if (rc < 0)
        return rc;

    marks_sort_by_point(search.found);
    const size_t sorted = search.found.count;
    for (size_t i = 0; i < worse.count; i++) {
        const struct marks own =
            marks_of((struct marks){search.found.items, sorted}, worse.items[i].id);
        clear_undone(own, &worse.items[i]);
        /* What is left of its change came in moves that are too small to be steps. */
        if (marks_have(own, STEP_UNDONE) && !marks_have(own, STEP_CULPRIT) &&
            !marks_have(own, STEP_CREEP))
            marks_add(&search.found, arena, 0, line->count - 1, STEP_CREEP, worse.items[i]);
    }
    add_doubts(&search);
    *out = marks_gather(arena, search.found);
    return 0;
}
