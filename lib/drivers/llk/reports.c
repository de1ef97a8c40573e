/* The CSV files that a consumer leaves below <llk>/perf_data. */
#include "base/fs.h"
#include "base/text.h"
#include "drivers/llk/parts.h"

const char *llk_reports_folder(const struct job *job, const struct driver_side *side)
{
    const struct llk *llk = job->recipe.state;
    return arena_printf(side->arena, "%s/%sperf_data", side->tree, llk->pytest.layout.root);
}

/* Newer harnesses write runs/<tag>/<name>/<name>.csv and link `latest` to the run, older ones
 * <name>/<name>.csv. The name is the module's, but a fused test has one for each case. */
static int list_reports(struct strlist *out, struct arena *arena, const char *folder,
                        const char *ending, struct error *err)
{
    const char *latest = fs_join(arena, folder, "latest");
    const char *dir = fs_is_dir(latest) ? fs_resolve(arena, latest) : folder;
    struct strlist files = {0};
    const int rc = fs_is_dir(dir) ? fs_list_tree(&files, arena, dir, err) : 0;
    for (size_t i = 0; rc == 0 && i < files.count; i++) {
        const char *path = fs_join(arena, dir, files.items[i]);
        const char *name = fs_base_name(fs_parent(arena, path));
        if (text_equal(fs_base_name(path), arena_printf(arena, "%s%s", name, ending)))
            strlist_push(out, arena, path);
    }
    return rc;
}

static void append_rows(struct table *table, const struct table *more)
{
    const size_t first = table_rows(table);
    for (size_t row = 0; row < table_rows(more); row++)
        table_add_row(table, 0);
    for (size_t column = 0; column < table_columns(more); column++) {
        const size_t own = table_add_column(table, table_column_name(more, column));
        for (size_t row = 0; row < table_rows(more); row++)
            table_keep_cell(table, first + row, own, table_cell(more, row, column));
    }
    for (size_t metric = 0; metric < table_metrics(more); metric++) {
        const size_t own = table_add_metric(table, table_metric(more, metric));
        for (size_t row = 0; row < table_rows(more); row++)
            table_set_value(table, first + row, own, table_value(more, row, metric));
    }
    for (size_t i = 0; i < table_notes(more)->count; i++)
        table_add_note(table, "%s", table_notes(more)->items[i]);
}

int llk_reports_read(struct table **out, const struct job *job, const struct driver_side *side,
                     enum llk_report kind, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist paths = {0};
    struct table *all = NULL;
    const struct read_options *options = kind == LLK_RAW_COUNTERS ? NULL : &job->test->read;
    int rc = list_reports(&paths, &arena, llk_reports_folder(job, side),
                          kind == LLK_RAW_COUNTERS ? ".counters.csv" : ".csv", err);
    for (size_t i = 0; rc == 0 && i < paths.count; i++) {
        struct table *table = NULL;
        rc = (kind == LLK_TIMES ? read_file : read_file_unreduced)(&table, paths.items[i], options,
                                                                   err);
        if (rc == 0 && all) {
            append_rows(all, table);
            table_free(table);
        } else if (rc == 0) {
            all = table;
        }
    }
    if (rc == 0 && all) {
        *out = all;
        return 0;
    }
    table_free(all);
    if (rc < 0 && rc != ERR_INPUT)
        return rc;
    if (rc == 0 && kind == LLK_RAW_COUNTERS)
        rc = error_set(err, ERR_INPUT, "the harness wrote no .counters.csv",
                       "check that the test's kernel measures counters in its zones",
                       "there are no raw counters");
    if (rc < 0)
        return error_wrap(err, ERR_RUN, "'%s' at %.12s gave no usable result", job->test->name,
                          side->commit);
    rc = error_set(err, ERR_RUN, "pytest passed, but every test was skipped or wrote no report",
                   LLK_DESELECTED_HINT, "no perf CSV from '%s' at %.12s", job->test->name,
                   side->commit);
    error_attach_log(err, side->log);
    return rc;
}
