#include "drivers/model/run.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define PREFIX "WORK("

/* A row for each variant, with its digests as compared metrics: a pairing leaves carried ones out.
 */
static struct table *digests_of(const struct table *run)
{
    struct table *digests = table_new_like(run);

    for (size_t i = 0; i < table_metrics(run); i++)
        table_set_role(digests, i, !text_starts_with(table_metric(run, i)->name, PREFIX), false);
    for (size_t row = 0; row < table_rows(run); row++) {
        /* Every run has this marker, and all rows of a variant have the same digests. */
        if (!text_equal(table_cell(run, row, TABLE_MARKER), "KERNEL"))
            continue;

        const size_t added = table_add_row_like(digests, run, row);
        for (size_t i = 0; i < table_metrics(run); i++)
            table_set_value(digests, added, i, table_value(run, row, i));
    }
    return digests;
}

static bool differs(const struct pairing *pairing, struct point_id point)
{
    struct sample before;
    struct sample after;

    return pairing_samples(&before, pairing, point, SIDE_BASELINE) > 0 &&
           pairing_samples(&after, pairing, point, SIDE_CURRENT) > 0 &&
           before.value.number != after.value.number;
}

/* An odd digest is that of a run with work outside TILE_LOOP. */
static bool is_partly_untimed(const struct pairing *pairing, struct point_id point, enum side side)
{
    struct sample digest;

    return pairing_samples(&digest, pairing, point, side) > 0 && fmod(digest.value.number, 2) == 1;
}

/* As -k takes it. */
static const char *variant_words(struct arena *arena, const struct pairing *pairing, size_t row)
{
    struct strlist terms = {0};

    for (size_t i = TABLE_FIRST_AXIS; i < pairing_columns(pairing); i++) {
        const char *name = pairing_column_name(pairing, i);

        if (!text_equal(name, "loop_factor") && !text_equal(name, "speed_of_light"))
            strlist_pushf(&terms, arena, "%s=%s", name, pairing_cell(pairing, row, i));
    }
    return strlist_join(&terms, arena, ",");
}

static void add_note(struct strlist *notes, struct arena *arena, const char *test,
                     const struct pairing *pairing)
{
    static const char *const untimed_words[] = {"", "; the baseline does some outside TILE_LOOP",
                                                "; the current commit does some outside TILE_LOOP",
                                                "; both do some outside TILE_LOOP"};
    struct strlist run_types = {0};
    const char *example = "";
    size_t variants = 0;
    unsigned untimed = 0; /* a bit for each side */

    for (uint32_t row = 0; row < pairing_rows(pairing); row++) {
        bool found = false;

        for (uint32_t metric = 0; metric < pairing_metrics(pairing); metric++) {
            if (!differs(pairing, (struct point_id){row, metric}))
                continue;

            const char *run_type = pairing_metric(pairing, metric)->name + strlen(PREFIX);
            strlist_add(&run_types, arena, arena_strndup(arena, run_type, strcspn(run_type, ")")));
            found = true;
            for (enum side side = 0; side < SIDE_COUNT; side++)
                if (is_partly_untimed(pairing, (struct point_id){row, metric}, side))
                    untimed |= 1U << side;
        }
        if (found && variants++ == 0)
            example = variant_words(arena, pairing, row);
    }
    if (variants > 0)
        strlist_pushf(notes, arena,
                      "the work differs between the commits in %zu variant%s (%s)%s%s, so those "
                      "times are of different work%s; 'sweepdiff sweep %s --check' says what a "
                      "kernel drops or repeats",
                      variants, text_plural(variants), strlist_join(&run_types, arena, ", "),
                      *example ? ", such as " : "", example, untimed_words[untimed], test);
}

static bool has_digests(const struct table *run)
{
    for (size_t i = 0; i < table_metrics(run); i++)
        if (text_starts_with(table_metric(run, i)->name, PREFIX))
            return true;
    return false;
}

void model_note_work_differences(struct strlist *notes, struct arena *arena, const struct job *job,
                                 const struct table *const runs[SIDE_COUNT])
{
    struct table *digests[SIDE_COUNT];
    struct run_set sets[SIDE_COUNT];
    struct pairing *pairing = NULL;

    if (!has_digests(runs[SIDE_BASELINE]) || !has_digests(runs[SIDE_CURRENT]))
        return;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        digests[side] = digests_of(runs[side]);
        sets[side] = (struct run_set){(const struct table *const *)&digests[side], 1, 1};
    }
    /* Sides that cannot be paired have failed the comparison already. */
    if (pairing_build(&pairing, sets, &job->test->aliases, ERROR_IGNORED) == 0) {
        add_note(notes, arena, job->test->name, pairing);
        pairing_free(pairing);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        table_free(digests[side]);
}
