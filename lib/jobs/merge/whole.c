#include "jobs/merge/whole.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "measure/accept.h"
#include "results/keys.h"
#include "results/labels.h"
#include "results/unit.h"

static void add_texts(struct table *to, const struct strlist *texts,
                      void (*add)(struct table *table, const char *text))
{
    for (size_t i = 0; i < texts->count; i++)
        add(to, texts->items[i]);
}

static void add_note(struct table *table, const char *text)
{
    table_add_note(table, "%s", text);
}

/* A full run adds its rows to `own`. A confirming run may repeat only those. */
static void append_run(struct table *to, const struct table *from, struct key_set *own,
                       bool is_full)
{
    SCOPED(arena) arena = {0};
    size_t *columns = arena_alloc(&arena, table_columns(from), sizeof *columns);
    size_t *metrics = arena_alloc(&arena, table_metrics(from), sizeof *metrics);
    for (size_t i = 0; i < table_columns(from); i++)
        columns[i] = table_add_column(to, table_column_name(from, i));
    for (size_t i = 0; i < table_metrics(from); i++)
        metrics[i] = table_add_metric(to, table_metric(from, i));
    add_texts(to, table_notes(from), add_note);
    add_texts(to, table_guesses(from), table_add_guess);
    add_texts(to, table_labels(from), table_add_label);

    struct digest *keys = keys_of_rows(from);
    for (size_t row = 0; row < table_rows(from); row++) {
        if ((is_full ? key_set_add(own, keys[row]) : key_set_find(own, keys[row], row)) == KEY_NONE)
            continue;
        const size_t added = table_add_row(to, table_line(from, row));
        for (size_t i = 0; i < table_columns(from); i++)
            table_keep_cell(to, added, columns[i], table_cell(from, row, i));
        for (size_t i = 0; i < table_metrics(from); i++)
            table_set_value(to, added, metrics[i], table_value(from, row, i));
    }
    free(keys);
}

/* Run N of the whole is run N of each shard that has one, so a point's runs keep their numbers. */
static void add_runs(struct comparison *whole, const struct shard *shard, enum side side)
{
    SCOPED(key_set) own = {0};
    struct run_list *runs = &whole->record.runs[side];
    for (size_t i = 0; i < shard->record.runs[side].count; i++) {
        if (i == runs->count)
            *ARENA_PUSH(&whole->arena, runs->items, runs->count) =
                (struct run){.table = table_new(
                                 arena_printf(&whole->arena, "the shards of %s", side_name(side)))};
        append_run(runs->items[i].table, shard->record.runs[side].items[i].table, &own,
                   i < shard->record.full);
    }
}

/* The same in any pairing that matches the same two rows; {0} for a row of one side. */
static struct digest key_of_point(const struct pairing *pairing, struct point_id id)
{
    struct digest key = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct digest *row = pairing_row_key(pairing, id.row, side);
        if (!row)
            return (struct digest){0};
        digest_add_digest(&key, *row);
    }
    digest_add_text(&key, pairing_metric(pairing, id.metric)->name);
    return key;
}

/* The points of the whole that both sides have. */
struct adoption {
    struct key_set keys;
    struct point **points; /* by key; NULL once a shard has judged it */
    size_t count;
    size_t unmatched; /* findings of a shard that are no point of the whole */
};

static int pair_shard(struct pairing **out, struct arena *arena, const struct shard *shard,
                      struct error *err)
{
    struct run_set sets[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *runs = &shard->record.runs[side];
        const struct table **tables = arena_alloc(arena, runs->count, sizeof *tables);
        for (size_t i = 0; i < runs->count; i++)
            tables[i] = runs->items[i].table;
        sets[side] =
            (struct run_set){tables, runs->count,
                             shard->record.full < runs->count ? shard->record.full : runs->count};
    }
    return pairing_build(out, sets, &shard->settings.aliases, err);
}

static int adopt_points(struct adoption *adoption, const struct shard *shard, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct pairing *pairing = NULL;
    int rc = shard->point_count ? pair_shard(&pairing, &arena, shard, err) : 0;
    for (size_t i = 0; rc == 0 && i < shard->point_count; i++) {
        struct point judged = shard->points[i];
        if (judged.id.row >= pairing_rows(pairing) ||
            judged.id.metric >= pairing_metrics(pairing) || judged.status >= POINT_STATUS_COUNT) {
            rc = error_set(err, ERR_DAMAGED, "its points are not those of its runs",
                           "run that shard again", "the shard '%s' is damaged",
                           shard->member.source);
            break;
        }
        const uint32_t found = key_set_find(&adoption->keys, key_of_point(pairing, judged.id), i);
        struct point *point = found < adoption->count ? adoption->points[found] : NULL;
        adoption->unmatched += !point && judged.status <= POINT_REGRESSION;
        if (!point)
            continue;
        judged.id = point->id;
        *point = judged;
        adoption->points[found] = NULL;
    }
    pairing_free(pairing);
    return rc;
}

/* A host's speed differs between two jobs, however well the runs within each agree. */
static bool needs_interleaving(const struct comparison *whole, const struct shard *shard,
                               const struct point *point)
{
    const char *unit = pairing_metric(whole->pairing, point->id.metric)->unit;
    return shard->times_the_host && !whole->settings->iterations && !point->ignored &&
           !text_equal(unit, UNIT_INSTRUCTIONS);
}

static void leave_undecided(struct point *point)
{
    point->low = NAN;
    point->high = NAN;
    point->unsure = point->status == POINT_REGRESSION || point->status == POINT_IMPROVEMENT;
    if (point->status == POINT_UNCHANGED)
        point->status = POINT_UNDECIDED;
}

/* Of the points that no shard had on both sides. */
static void finish_moved(struct comparison *whole, const struct shard *shard,
                         const struct adoption *adoption)
{
    size_t moved = 0;
    size_t regressed = 0;
    for (size_t i = 0; i < adoption->count; i++) {
        struct point *point = adoption->points[i];
        if (!point || isnan(point->worse))
            continue;
        moved++;
        regressed += point->status == POINT_REGRESSION;
        if (needs_interleaving(whole, shard, point))
            leave_undecided(point);
    }
    if (moved)
        strlist_pushf(&whole->notes, &whole->arena,
                      "the commits put %zu point%s in different shards, and %zu of them regressed; "
                      "such a point is judged by its medians, on runs that were not interleaved "
                      "and may be from two machines",
                      moved, text_plural(moved), regressed);
    for (size_t i = 0; regressed && i < whole->settings->accept.count; i++)
        accept_apply_one(whole, whole->settings->accept.items[i], "across shards, the acceptance");
}

static int judge(struct comparison *whole, const struct merged_test *test, struct error *err)
{
    const struct procedure procedure = {.weighs_repeats = !whole->settings->iterations};
    int rc = comparison_judge(whole, procedure, err);
    if (rc < 0)
        return rc;
    SCOPED(arena) arena = {0};
    struct verdict *verdict = &whole->verdict;
    struct adoption adoption = {0};
    for (struct point *point = verdict->points; point < verdict->points + verdict->count; point++) {
        const struct digest key = key_of_point(whole->pairing, point->id);
        if (!digest_equal(key, (struct digest){0}) &&
            key_set_add(&adoption.keys, key) == adoption.count)
            *ARENA_PUSH(&arena, adoption.points, adoption.count) = point;
    }
    for (size_t i = 0; rc == 0 && i < test->count; i++) {
        rc = adopt_points(&adoption, &test->shards[i], err);
        verdict->at_once |= test->shards[i].at_once;
    }
    if (rc == 0 && adoption.unmatched)
        rc = error_set(
            err, ERR_INPUT,
            arena_printf(&arena,
                         "%zu of the points that failed in a shard cannot be matched in the "
                         "whole test, as when only one commit has some column",
                         adoption.unmatched),
            "see the shards' own reports, or compare without --splits",
            "cannot merge the shards of '%s'", test->name);
    if (rc == 0) {
        finish_moved(whole, test->shards, &adoption);
        verdict_conclude(verdict, &whole->settings->rule);
    }
    key_set_free(&adoption.keys);
    return rc;
}

static void add_notes(struct comparison *whole, const struct merged_test *test)
{
    for (const struct shard *shard = test->shards; shard < test->shards + test->count; shard++) {
        for (size_t i = 0; i < shard->notes.count; i++) {
            const char *note = shard->notes.items[i];
            bool in_all = true;
            for (size_t other = 0; other < test->count; other++)
                in_all = in_all && strlist_has(&test->shards[other].notes, note);
            strlist_add(&whole->notes, &whole->arena,
                        in_all ? note
                               : arena_printf(&whole->arena, "shard %u: %s",
                                              shard->member.split.group, note));
        }
    }
}

int merge_whole(struct comparison *out, const struct merged_test *test, struct error *err)
{
    const struct shard *first = test->shards;
    *out = (struct comparison){
        .settings = &first->settings,
        .sides = {first->sides[SIDE_BASELINE], first->sides[SIDE_CURRENT]},
        .record.inputs = {first->record.inputs[SIDE_BASELINE], first->record.inputs[SIDE_CURRENT]},
        .identical = true,
        .shards = test->count};
    for (const struct shard *shard = first; shard < first + test->count; shard++) {
        out->identical &= shard->identical;
        out->same_code |= shard->same_code;
        strlist_add(&out->shard_hosts, &out->arena, shard->host);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            add_runs(out, shard, side);
    }
    out->same_code &= out->identical;
    add_notes(out, test);
    return out->identical ? 0 : judge(out, test, err);
}
