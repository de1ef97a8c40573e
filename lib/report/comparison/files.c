#include "report/comparison/files.h"

#include "base/fs.h"
#include "base/parallel.h"
#include "report/comparison/causes.h"
#include "report/comparison/json.h"
#include "report/comparison/junit.h"
#include "report/comparison/page.h"
#include "report/comparison/pattern.h"
#include "report/comparison/points_csv.h"
#include "report/comparison/text.h"
#include "report/draw/files.h"

enum file {
    VERDICT_JSON,
    MARKDOWN,
    POINTS_CSV,
    REGRESSIONS_CSV,
    HTML,
    JUNIT,
    BASELINE_STACKS,
    CURRENT_STACKS,
    SHARD, /* only removed here */
    FILE_COUNT
};

/* With fewer points, a thread costs more than it saves. */
enum { POINTS_FOR_THREADS = 10000 };

static const char *path_of(struct arena *arena, const char *dir, enum file file)
{
    static const char *const names[FILE_COUNT] = {
        [VERDICT_JSON] = "regression_report.verdict.json",
        [MARKDOWN] = "regression_report.md",
        [POINTS_CSV] = "regression_report.points.csv",
        [REGRESSIONS_CSV] = "regression_report.regressions.csv",
        [HTML] = "regression_report.html",
        [JUNIT] = "regression_report.junit.xml",
        [BASELINE_STACKS] = "regression_report.baseline.folded",
        [CURRENT_STACKS] = "regression_report.current.folded",
        [SHARD] = SPLIT_FILE,
    };
    return fs_join(arena, dir, names[file]);
}

const char *report_default_dir(struct arena *arena, const struct comparison *comparison)
{
    const struct experiment *experiment = comparison->experiment;
    return arena_printf(
        arena, "%s/reports/%s/%s/%.12s_vs_%.12s_%s", experiment->workspace->home.dir,
        fs_safe_name(arena, experiment->job.recipe.arch),
        fs_safe_name(arena, experiment->settings.name), comparison->sides[SIDE_BASELINE].commit.id,
        comparison->sides[SIDE_CURRENT].commit.id, experiment->variant_label);
}

const char *report_main_file(struct arena *arena, const char *dir)
{
    return path_of(arena, dir, MARKDOWN);
}

static int remove_files(const char *dir, struct error *err)
{
    SCOPED(arena) arena = {0};
    int rc = 0;
    for (enum file file = 0; rc == 0 && file < FILE_COUNT; file++)
        if (fs_is_file(path_of(&arena, dir, file)))
            rc = fs_remove(path_of(&arena, dir, file), err);
    return rc;
}

const char *report_test_dir(struct arena *arena, const char *dir, const char *test)
{
    return fs_join(arena, dir, fs_safe_name(arena, test));
}

static int clear_locked(const char *dir, struct error *err)
{
    SCOPED(arena) arena = {0};
    const char *path = path_of(&arena, dir, VERDICT_JSON);
    json_t *earlier = fs_is_file(path) ? json_load_file(path, 0, NULL) : NULL;
    const json_t *tests = json_object_get(earlier, "tests");
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(tests); i++) {
        const char *test = json_string_value(json_object_get(json_array_get(tests, i), "test"));
        rc = test ? remove_files(report_test_dir(&arena, dir, test), err) : 0;
    }
    json_decref(earlier);
    return rc < 0 ? rc : remove_files(dir, err);
}

int report_clear(const char *dir, struct error *err)
{
    const int lock = files_lock(dir);
    const int rc = clear_locked(dir, err);
    files_unlock(lock);
    return rc;
}

int report_check_dir(const char *dir, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct fs_pending probe;
    const int rc = fs_begin(&probe, path_of(&arena, dir, VERDICT_JSON), err);
    fs_abandon(&probe);
    return rc;
}

int report_write_summary(const char *dir, json_t *summary, struct error *err)
{
    SCOPED(arena) arena = {0};
    return files_write_json(path_of(&arena, dir, VERDICT_JSON), json_incref(summary), err);
}

struct writing {
    const char *dir;
    const struct comparison *comparison;
};

static int write_file(const struct writing *writing, enum file file, struct error *err)
{
    const struct comparison *comparison = writing->comparison;
    SCOPED(arena) arena = {0};
    SCOPED(buffer) text = {0};
    const char *path = path_of(&arena, writing->dir, file);
    int rc = 0;
    if (file == POINTS_CSV || file == REGRESSIONS_CSV)
        rc = points_csv_write(path, &comparison->verdict, file == REGRESSIONS_CSV, err);
    else if (file == HTML)
        rc = html_comparison_write(path, comparison, err);
    else if (file == MARKDOWN)
        markdown_report(&text, comparison);
    else if (file == JUNIT)
        junit_report(&text, comparison);
    else if (file == BASELINE_STACKS || file == CURRENT_STACKS)
        causes_put_folded(&text, comparison, file == CURRENT_STACKS ? SIDE_CURRENT : SIDE_BASELINE);
    else
        report_json_dump(
            &text, report_json_comparison(comparison, report_main_file(&arena, writing->dir)));
    if (text.data)
        rc = fs_write(path, text.data, text.size, 0, err);
    return rc;
}

/* The files that may be written at the same time, the slowest first. */
static const enum file details[] = {
    POINTS_CSV, HTML, REGRESSIONS_CSV, MARKDOWN, JUNIT, BASELINE_STACKS, CURRENT_STACKS};

static int write_detail(void *writing, size_t index, struct error *err)
{
    return write_file(writing, details[index], err);
}

int report_write(const char *dir, struct comparison *comparison, struct error *err)
{
    struct writing writing = {dir, comparison};
    const size_t workers = comparison->verdict.count < POINTS_FOR_THREADS ? 1 : 0;
    int rc = fs_make_dirs(dir, err);
    if (rc < 0)
        return rc;
    pattern_keep(comparison);
    const int lock = files_lock(dir);
    rc = clear_locked(dir, err);
    if (rc == 0)
        rc = parallel_finish(COUNT_OF(details), workers, write_detail, &writing, err);
    if (rc == 0)
        rc = write_file(&writing, VERDICT_JSON, err);
    files_unlock(lock);
    return rc;
}
