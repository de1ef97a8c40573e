/* An LLK report against pytest's account: of the run that made it, and of the module as it is. */
#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "results/heading.h"

static size_t rows_a_variant(const struct exam *exam, size_t variants)
{
    return (table_rows(exam->table) + variants / 2) / variants;
}

static const char *describe_rows(struct exam *exam, size_t expected, size_t variants)
{
    const size_t markers = rows_a_variant(exam, variants);
    return arena_printf(&exam->scratch, "%zu variant%s of %zu marker%s, or %zu row%s", expected,
                        text_plural(expected), markers, text_plural(markers), expected * markers,
                        text_plural(expected * markers));
}

void exam_census(struct exam *exam)
{
    const struct case_counts *census = &exam->expected->census;
    const size_t ran = census->selected - census->skipped;
    if (census->skipped + census->reported + census->silent < census->selected)
        exam_report(exam,
                    exam_error(CHECK_ROW_COUNT,
                               "pytest was stopped early, or a worker's report was lost",
                               "run the sweep again"),
                    "pytest selected %zu cases and skipped %zu, which leaves %s; the rows of %zu "
                    "are missing",
                    census->selected, census->skipped,
                    describe_rows(exam, ran, exam_count_variants(exam->table)),
                    ran - census->reported - census->silent);
    if (census->silent)
        exam_report(exam,
                    (struct flaw){CHECK_ROW_COUNT, SEVERITY_WARNING,
                                  .cause = "a test returns before it measures, or repeats another",
                                  .next = "have it call pytest.skip, with the reason"},
                    "%zu of the %zu cases that passed gave no row", census->silent, ran);
    if (census->shared)
        exam_report(exam,
                    (struct flaw){CHECK_DUPLICATES, SEVERITY_WARNING,
                                  .cause = "a parameter is not a column, or the harness turns two "
                                           "of its values into one",
                                  .next = "record that parameter, or drop the repeated variant"},
                    "%zu key%s came from more than one pytest case", census->shared,
                    text_plural(census->shared));
}

void exam_collection(struct exam *exam)
{
    const struct collection *collection = exam->expected->collection;
    const size_t variants = exam_count_variants(exam->table);
    struct strlist lacking = {0};
    for (size_t i = 0; i < collection->axes.count; i++)
        if (heading_column(exam->table, collection->axes.items[i]) == TABLE_NONE)
            strlist_push(&lacking, &exam->scratch, collection->axes.items[i]);
    if (lacking.count) {
        exam_report(exam, exam_stale(), "the report lacks these axes of %s: %s", collection->file,
                    strlist_join(&lacking, &exam->scratch, ", "));
        exam->validation->limits[CHECK_ROW_COUNT] = "variants are not counted in a stale report";
    } else if (variants > collection->variants) {
        exam_report(exam, exam_stale(), "the report has %zu variants, but %s has only %zu",
                    variants, collection->file, collection->variants);
    } else if (variants < collection->distinct && !exam->expected->narrowed) {
        exam_report(
            exam,
            exam_error(CHECK_ROW_COUNT,
                       "the sweep was aborted or narrowed, is of another arch, or has grown "
                       "since",
                       "run the sweep again rather than analyse this report"),
            "pytest collects %zu cases from %s and skips %zu, which leaves %s; the report "
            "has %zu",
            collection->selected, collection->file, collection->selected - collection->variants,
            describe_rows(exam, collection->distinct, variants), table_rows(exam->table));
    }
}
