#include "jobs/diff/diff.h"

#include "base/text.h"
#include "jobs/diff/shards.h"
#include "jobs/sweep/chip_survey.h"
#include "results/tensix/chips.h"

/* What a side's files say of their machines, each fact once. */
static const char *describe_machines(struct arena *arena, const struct run_list *runs)
{
    enum { MOST_FACTS = 12 };
    struct strlist facts = {0};
    for (size_t run = 0; run < runs->count; run++) {
        const struct strlist *own = table_machine(runs->items[run].table);
        for (size_t i = 0; i < own->count && facts.count < MOST_FACTS; i++)
            strlist_add(&facts, arena, own->items[i]);
    }
    return strlist_join(&facts, arena, ", ");
}

static void note_other_machine(struct comparison *comparison)
{
    struct arena *arena = &comparison->arena;
    const char *before = describe_machines(arena, &comparison->record.runs[SIDE_BASELINE]);
    const char *after = describe_machines(arena, &comparison->record.runs[SIDE_CURRENT]);
    if (*before && *after && !text_equal(before, after))
        strlist_pushf(&comparison->notes, arena,
                      "the machines differ, so a change may not be the code's: the baseline ran "
                      "on '%s', the current side on '%s'",
                      before, after);
}

/* A report that does not name its chip in its rows can be held against another chip's. */
static int check_same_chip(struct comparison *comparison,
                           const struct chip_survey sides[SIDE_COUNT], struct error *err)
{
    const unsigned before = sides[SIDE_BASELINE].chips;
    const unsigned after = sides[SIDE_CURRENT].chips;
    if (!before || !after || before & after)
        return 0;
    struct arena *arena = &comparison->arena;
    const char *cause = arena_printf(arena, "the baseline is from %s, and the current side from %s",
                                     chips_list(arena, before), chips_list(arena, after));
    if (sides[SIDE_BASELINE].by_row || sides[SIDE_CURRENT].by_row)
        return error_set(
            err, ERR_INPUT, cause,
            "give results of one chip, or compare them all the same with --metric arch:ignore",
            "cannot compare the results of different chips");
    strlist_pushf(&comparison->notes, arena,
                  "the chips differ, so a change may not be the code's: %s", cause);
    return 0;
}

static int settle_chips(struct comparison *comparison, struct settings *settings,
                        struct table_list files[SIDE_COUNT], struct error *err)
{
    struct arena *arena = &comparison->arena;
    struct chip_survey sides[SIDE_COUNT] = {0};
    struct chip_survey both = {0};
    int rc = 0;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        rc = chip_survey_files(&sides[side], arena, &files[side], comparison->sides[side].label,
                               settings->arch, err);
        chip_survey_join(&both, &sides[side]);
    }
    if (rc == 0)
        rc = check_same_chip(comparison, sides, err);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++)
        rc = chip_survey_label(&both, &files[side], settings->arch, err);
    const char *note = chip_survey_settle(&settings->rule, arena, &both, settings->arch);
    if (note)
        strlist_push(&comparison->notes, arena, note);
    return rc;
}

int diff_files(struct comparison *out, const struct settings *settings,
               const char *const where[SIDE_COUNT], struct error *err)
{
    *out = (struct comparison){0};
    struct settings *own = arena_alloc(&out->arena, 1, sizeof *own);
    *own = *settings;
    out->settings = own;
    struct read_options options = settings->read;
    options.skip_carried = true;
    options.keep_spreads = true;
    struct table_list files[SIDE_COUNT] = {0};
    int rc = read_check_options(&options, err);
    if (rc == 0)
        rc = chip_survey_check(settings->arch, err);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        out->sides[side].label = where[side];
        rc = read_all(&files[side], where[side], &options, err);
    }
    if (rc == 0)
        rc = settle_chips(out, own, files, err);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct run_list *runs = &out->record.runs[side];
        for (size_t i = 0; i < files[side].count; i++)
            *ARENA_PUSH(&out->arena, runs->items, runs->count) =
                (struct run){.table = files[side].items[i]};
        /* The tables now belong to the record. */
        files[side].count = 0;
        table_list_free(&files[side]);
    }
    if (rc == 0)
        rc = diff_check_shards(out, err);
    note_other_machine(out);
    return rc < 0 ? rc : comparison_judge(out, (struct procedure){.weighs_repeats = true}, err);
}
