#include "jobs/comparison.h"

#include "results/read.h"

static void forget_verdict(struct comparison *comparison)
{
    verdict_free(&comparison->verdict);
    if (comparison->pairing)
        pairing_free(comparison->pairing);
    comparison->pairing = NULL;
}

int comparison_judge(struct comparison *comparison, struct procedure procedure, struct error *err)
{
    forget_verdict(comparison);
    struct run_set sets[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *runs = &comparison->record.runs[side];
        const struct table **tables = arena_alloc(&comparison->arena, runs->count, sizeof *tables);
        for (size_t i = 0; i < runs->count; i++)
            tables[i] = runs->items[i].table;
        sets[side] =
            (struct run_set){.tables = tables,
                             .count = runs->count,
                             .full = procedure.max_runs ? comparison->record.full : runs->count};
    }
    const struct settings *settings = comparison->settings;
    const int rc = pairing_build(&comparison->pairing, sets, &settings->aliases, err);
    if (rc < 0)
        return rc;
    return verdict_judge(&comparison->verdict, comparison->pairing, &settings->rule, procedure,
                         err);
}

int comparison_of_files(struct comparison *out, const struct settings *settings,
                        const char *const where[SIDE_COUNT], struct error *err)
{
    *out = (struct comparison){.settings = settings};
    struct read_options options = settings->read;
    options.skip_carried = true;
    int rc = read_check_options(&options, err);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        struct table_list files = {0};
        struct run_list *runs = &out->record.runs[side];
        out->sides[side].label = where[side];
        rc = read_all(&files, where[side], &options, err);
        for (size_t i = 0; rc == 0 && i < files.count; i++)
            *ARENA_PUSH(&out->arena, runs->items, runs->count) =
                (struct run){.table = files.items[i]};
        if (rc == 0) {
            /* The tables now belong to the record. */
            files.count = 0;
            table_list_free(&files);
        }
    }
    return rc < 0 ? rc : comparison_judge(out, (struct procedure){0}, err);
}

void comparison_notes(struct strlist *out, struct arena *arena, const struct comparison *comparison)
{
    strlist_extend(out, arena, &comparison->notes);
    if (comparison->pairing)
        strlist_extend(out, arena, pairing_notes(comparison->pairing));
    strlist_extend(out, arena, &comparison->verdict.notes);
}

void comparison_free(struct comparison *comparison)
{
    forget_verdict(comparison);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&comparison->record.runs[side]);
    arena_free(&comparison->arena);
}
