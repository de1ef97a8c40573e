#include "results/read/csv/published.h"

#include "base/text.h"
#include "base/utf8.h"
#include "results/tensix/chips.h"

/* More than there are chips. Rows of any further ones are not checked. */
enum { MOST_ARCHS = 16 };

/* TABLE_NONE too when the user has said what to do with it. */
static size_t skip_column(struct layout *layout, const struct sheet *sheet, const char *name)
{
    const size_t column = sheet_column(&sheet->header, name);
    if (column == TABLE_NONE || layout->fields[column].settled)
        return TABLE_NONE;
    layout->fields[column].role = FIELD_SKIPPED;
    return column;
}

struct published published_plan(struct layout *layout, const struct sheet *sheet)
{
    static const char *const unused[] = {"run_id", "timestamp", "pipeline", "pr_number",
                                         "platform_version"};
    const struct strlist *header = &sheet->header;
    const size_t test = sheet_column(header, "test_name");
    if (!layout->is_sweep || test == TABLE_NONE ||
        (sheet_column(header, "commit_sha") == TABLE_NONE &&
         sheet_column(header, "run_id") == TABLE_NONE))
        return (struct published){0};
    if (sheet_column(header, "test_module") == TABLE_NONE)
        layout->fields[test].name = "test_module";
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        skip_column(layout, sheet, unused[i]);
    sheet->reader->repeats_expected = true;
    return (struct published){.reader = sheet->reader,
                              .commit = skip_column(layout, sheet, "commit_sha"),
                              .arch = sheet_column(header, CHIP_COLUMN),
                              .platform = skip_column(layout, sheet, "platform")};
}

static const char *cell_of(const struct sheet_row *row, size_t column)
{
    return column == TABLE_NONE ? "" : row->cells[column];
}

int published_take_row(struct published *published, const struct sheet_row *row)
{
    struct reader *reader = published->reader;
    if (!reader)
        return 0;
    const char *arch = cell_of(row, published->arch);
    const char *commit = cell_of(row, published->commit);
    if (*cell_of(row, published->platform))
        table_add_machine(reader->table, cell_of(row, published->platform));
    size_t at = 0;
    while (at < published->archs.count && !text_equal(published->archs.items[at], arch))
        at++;
    if (at == MOST_ARCHS)
        return 0;
    if (at == published->archs.count) {
        strlist_push(&published->archs, &reader->arena, arena_strdup(&reader->arena, arch));
        strlist_push(&published->commits, &reader->arena, arena_strdup(&reader->arena, commit));
    }
    if (text_equal(published->commits.items[at], commit))
        return 0;
    return reader_fail(reader, 0,
                       "give each commit a file of its own, or take the median of them all with "
                       "--metric commit_sha:ignore",
                       "it holds the runs of several commits, such as '%.*s' and '%.*s'",
                       UTF8_CUT(published->commits.items[at], 40), UTF8_CUT(commit, 40));
}
