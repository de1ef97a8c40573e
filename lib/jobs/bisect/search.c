#include "jobs/bisect/search.h"

#include <stdlib.h>

#include "stats/rule.h"

/* A step close to the threshold can fall short of it in one comparison. So when neither half of a
 * worse stretch is confirmed, one that holds this much of the change is still followed. */
static const double LEADING_SHARE = 0.75;

/* One point's part in a step. */
struct mark {
    size_t from;
    size_t to;
    enum step_kind kind;
    struct reading reading;
};

struct marks {
    struct mark *items;
    size_t count;
};

struct search {
    const struct line *line;
    struct arena *arena;
    struct marks found;
    bool careful; /* a question about points that moved is fresh, not just one about neighbours */
    /* When not 0, a half that is wider than this is followed whatever it shows. */
    size_t finest;
};

static void add_mark(struct marks *marks, struct arena *arena, size_t from, size_t to,
                     enum step_kind kind, struct reading reading)
{
    *ARENA_PUSH(arena, marks->items, marks->count) = (struct mark){from, to, kind, reading};
}

static int ask(struct readings *out, struct search *search, struct readings points,
               struct question question, struct error *err)
{
    *out = readings_copy(search->arena, points);
    for (size_t i = 0; i < out->count; i++)
        out->items[i].shift = SHIFT_UNKNOWN;
    return search->line->compare(search->line->context, *out, question, err);
}

static bool moved(const struct reading *reading)
{
    return reading->shift == SHIFT_WORSE || reading->shift == SHIFT_BETTER;
}

static int settle(struct search *search, size_t from, size_t to, struct readings points,
                  struct error *err)
{
    struct readings answers;
    const int rc =
        ask(&answers, search, points, (struct question){from, to, SEARCH_NO_PROBE, true}, err);
    for (size_t i = 0; rc == 0 && i < answers.count; i++)
        if (moved(&answers.items[i]))
            add_mark(&search->found, search->arena, from, to,
                     answers.items[i].shift == SHIFT_WORSE ? STEP_CULPRIT : STEP_RECOVERY,
                     answers.items[i]);
    return rc;
}

/* The middle of the widest gap between tried positions, since useless commits come in stretches.
 * 0 when every position has been tried. */
static size_t next_probe(const bool *tried, size_t width)
{
    size_t best = 0;
    size_t widest = 1;
    for (size_t start = 0, end = 1; end <= width; end++) {
        if (end < width && !tried[end])
            continue;
        if (end - start > widest) {
            widest = end - start;
            best = start + widest / 2;
        }
        start = end;
    }
    return best;
}

static bool exceeds_half(double from, double to, struct limits limits)
{
    return rule_exceeds(from, to, (struct limits){limits.threshold / 2, limits.floor / 2});
}

static bool leads(const struct reading *half, const struct reading *other)
{
    const double change = half->to - half->from;
    return !moved(other) && exceeds_half(half->from, half->to, half->limits) &&
           change >= LEADING_SHARE * (change + other->to - other->from);
}

static bool any_moved(struct readings readings)
{
    for (size_t i = 0; i < readings.count; i++)
        if (moved(&readings.items[i]))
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
    const bool fresh = search->careful && any_moved(*points);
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
            if (!moved(&reading) && points->items[i].shift == SHIFT_WORSE &&
                leads(&reading, &halves[!half].items[i]))
                reading.shift = SHIFT_WORSE;
            if (moved(&reading) || may_hide_step(search, &reading, at[half + 1] - at[half]))
                *ARENA_PUSH(search->arena, follow[half].items, follow[half].count) = reading;
        }
    }
    *points = left_over;
    return 0;
}

/* A half that got better is followed too: it may hold the end of one slowdown and the start of
 * another. */
static int split(struct search *search, size_t from, size_t to, struct readings points,
                 struct error *err)
{
    if (!points.count)
        return 0;
    bool *tried = arena_alloc(search->arena, to - from, sizeof *tried);
    int rc = 0;
    while (rc == 0 && points.count) {
        const size_t offset = next_probe(tried, to - from);
        if (!offset)
            return settle(search, from, to, points, err);
        tried[offset] = true;
        const size_t at[3] = {from, from + offset, to};
        struct readings follow[2] = {0};
        rc = probe(follow, search, at, &points, err);
        for (size_t half = 0; rc == 0 && half < 2; half++)
            rc = split(search, at[half], at[half + 1], follow[half], err);
    }
    return rc;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_ids(struct point_id a, struct point_id b)
{
    return a.row != b.row ? compare_sizes(a.row, b.row) : compare_sizes(a.metric, b.metric);
}

static int compare_places(const struct mark *a, const struct mark *b)
{
    if (a->from != b->from)
        return compare_sizes(a->from, b->from);
    return a->to != b->to ? compare_sizes(a->to, b->to) : compare_sizes(a->kind, b->kind);
}

static int by_place(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    return compare_places(a, b) ? compare_places(a, b) : compare_ids(a->reading.id, b->reading.id);
}

static int by_point(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    const int order = compare_ids(a->reading.id, b->reading.id);
    return order ? order : compare_places(a, b);
}

static void sort_marks(struct marks marks, int (*order)(const void *, const void *))
{
    if (marks.count)
        qsort(marks.items, marks.count, sizeof *marks.items, order);
}

/* One point's marks, out of a list that is sorted by point. */
static struct marks marks_of(struct marks sorted, struct point_id id)
{
    size_t first = 0;
    for (size_t end = sorted.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (compare_ids(sorted.items[middle].reading.id, id) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count < sorted.count && !compare_ids(sorted.items[first + count].reading.id, id))
        count++;
    return (struct marks){count ? sorted.items + first : NULL, count};
}

static struct steps gather(struct arena *arena, struct marks marks)
{
    struct steps steps = {0};
    sort_marks(marks, by_place);
    for (size_t i = 0; i < marks.count; i++) {
        const struct mark *mark = &marks.items[i];
        if (i == 0 || compare_places(mark - 1, mark))
            *ARENA_PUSH(arena, steps.items, steps.count) =
                (struct step){.from = mark->from, .to = mark->to, .kind = mark->kind};
        struct readings *readings = &steps.items[steps.count - 1].readings;
        *ARENA_PUSH(arena, readings->items, readings->count) = mark->reading;
    }
    for (size_t i = 0; i < steps.count; i++)
        readings_sort_worst_first(steps.items[i].readings);
    return steps;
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
                add_mark(&gaps, search->arena, from, to, STEP_CREEP, *whole);
        }
    }
    return gather(search->arena, gaps);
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

static bool has_kind(struct marks marks, enum step_kind kind)
{
    for (size_t i = 0; i < marks.count; i++)
        if (marks.items[i].kind == kind)
            return true;
    return false;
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
            add_mark(&search->found, search->arena, gap->from, gap->to, STEP_CREEP,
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
    sort_marks(news, by_point);
    struct readings creeping = {0};
    struct step blamed = {.from = gap->from, .to = gap->to};
    for (size_t i = 0; i < points.count; i++) {
        const struct marks own = marks_of(news, points.items[i].id);
        clear_undone(own, &points.items[i]);
        struct readings *kind = has_kind(own, STEP_CULPRIT) ? &blamed.readings : &creeping;
        *ARENA_PUSH(search->arena, kind->items, kind->count) = points.items[i];
    }
    const struct steps rest = find_gaps(search, news, blamed);
    for (size_t i = 0; i < creeping.count; i++)
        add_mark(&search->found, search->arena, gap->from, gap->to, STEP_CREEP, creeping.items[i]);
    return add_creeps(search, rest, err);
}

int search_line(struct steps *out, struct arena *arena, const struct line *line,
                struct readings worse, struct error *err)
{
    struct search search = {.line = line, .arena = arena};
    int rc = split(&search, 0, line->count - 1, worse, err);
    if (rc < 0)
        return rc;

    search.careful = true;
    sort_marks(search.found, by_point);
    const struct steps gaps =
        find_gaps(&search, search.found, (struct step){.to = line->count - 1, .readings = worse});
    for (size_t i = 0; rc == 0 && i < gaps.count; i++)
        rc = review(&search, &gaps.items[i], err);
    if (rc < 0)
        return rc;

    sort_marks(search.found, by_point);
    const size_t sorted = search.found.count;
    for (size_t i = 0; i < worse.count; i++) {
        const struct marks own =
            marks_of((struct marks){search.found.items, sorted}, worse.items[i].id);
        clear_undone(own, &worse.items[i]);
        /* What is left of its change came in moves that are too small to be steps. */
        if (has_kind(own, STEP_UNDONE) && !has_kind(own, STEP_CULPRIT) &&
            !has_kind(own, STEP_CREEP))
            add_mark(&search.found, arena, 0, line->count - 1, STEP_CREEP, worse.items[i]);
    }
    *out = gather(arena, search.found);
    return 0;
}
