#include "jobs/sweep/chip_survey.h"

#include "base/text.h"
#include "jobs/sweep/provenance.h"
#include "results/tensix/chips.h"

int chip_survey_check(const char *given, struct error *err)
{
    if (!given || chips_of_label(given) || text_equal(given, CHIP_NONE))
        return 0;
    return error_set(err, ERR_INPUT, "there is no such chip",
                     "choose among " CHIP_NAMES ", or " CHIP_NONE " for none",
                     "cannot use --arch %s", given);
}

static unsigned chip_beside(const struct table *table)
{
    SCOPED(arena) arena = {0};
    struct provenance provenance = {0};
    provenance_read(&provenance, &arena, table_source(table), ERROR_IGNORED);
    return chips_of_label(provenance.arch);
}

int chip_survey_files(struct chip_survey *out, struct arena *arena, struct table_list *files,
                      const char *where, const char *given, struct error *err)
{
    const unsigned wanted = chips_of_label(given);
    unsigned others = 0;
    size_t kept = 0;
    *out = (struct chip_survey){0};
    for (size_t i = 0; i < files->count; i++) {
        struct table *table = files->items[i];
        const unsigned in_rows = chips_of_table(table);
        unsigned own = in_rows ? in_rows : chip_beside(table);
        if (wanted && own & ~wanted) {
            others |= own & ~wanted;
            own &= wanted;
            table = own ? chips_select(table, wanted) : NULL;
            table_free(files->items[i]);
        }
        if (!table)
            continue;
        files->items[kept++] = table;
        out->chips |= own ? own : wanted;
        out->by_row |= in_rows != 0;
        if (in_rows && !out->spelling)
            out->spelling =
                arena_strdup(arena, table_cell(table, 0, table_find_column(table, CHIP_COLUMN)));
        if (!own && !given && !out->unknown)
            out->unknown = arena_strdup(arena, table_source(table));
    }
    files->count = kept;
    out->by_row |= chips_are_several(out->chips);
    if (kept)
        return 0;
    return error_set(
        err, ERR_OTHER_ARCH, arena_printf(arena, "they are all from %s", chips_list(arena, others)),
        "correct --arch, or leave it out", "'%s' has no results from %s", where, given);
}

void chip_survey_join(struct chip_survey *survey, const struct chip_survey *more)
{
    survey->chips |= more->chips;
    survey->by_row |= more->by_row;
    survey->unknown = survey->unknown ? survey->unknown : more->unknown;
    survey->spelling = survey->spelling ? survey->spelling : more->spelling;
}

int chip_survey_label(const struct chip_survey *survey, struct table_list *files, const char *given,
                      struct error *err)
{
    SCOPED(arena) arena = {0};
    for (size_t i = 0; survey->by_row && i < files->count; i++) {
        struct table *table = files->items[i];
        if (chips_of_table(table))
            continue;
        const unsigned own = chips_of_label(given) ? chips_of_label(given) : chip_beside(table);
        const char *chip = chips_name(own ? own : survey->chips);
        if (!chip)
            return error_set(err, ERR_INPUT,
                             arena_printf(&arena, "it does not say, and other results are from %s",
                                          chips_list(&arena, survey->chips)),
                             "name its chip with --arch, which also leaves the others out",
                             "cannot tell which chip '%s' is from", table_source(table));
        const bool is_spelled = chips_of_label(survey->spelling) == chips_of_label(chip);
        chips_label(table, is_spelled ? survey->spelling : chip);
    }
    return 0;
}

const char *chip_survey_settle(struct rule *rule, struct arena *arena,
                               const struct chip_survey *survey, const char *given)
{
    const char *chip = chips_name(survey->chips);
    rule->arch = chip ? chip : survey->by_row ? RULE_ARCH_BY_ROW : survey->chips ? NULL : given;
    if (!chip || !survey->unknown || !rule->arch_thresholds.count)
        return NULL;
    return arena_printf(arena,
                        "'%s' does not name its chip, and gets the threshold of the other "
                        "results' chip, %s",
                        survey->unknown, chip);
}
