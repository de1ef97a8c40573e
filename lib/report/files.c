#include "report/files.h"

#include "base/fs.h"
#include "report/html_comparison.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/points_csv.h"

enum file { VERDICT_JSON, MARKDOWN, POINTS_CSV, REGRESSIONS_CSV, HTML, JUNIT, FILE_COUNT };

static const char *path_of(struct arena *arena, const char *dir, enum file file)
{
    static const char *const names[FILE_COUNT] = {
        [VERDICT_JSON] = "regression_report.verdict.json",
        [MARKDOWN] = "regression_report.md",
        [POINTS_CSV] = "regression_report.points.csv",
        [REGRESSIONS_CSV] = "regression_report.regressions.csv",
        [HTML] = "regression_report.html",
        [JUNIT] = "regression_report.junit.xml",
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
    struct arena arena = {0};
    int rc = 0;
    for (enum file file = 0; rc == 0 && file < FILE_COUNT; file++)
        if (fs_is_file(path_of(&arena, dir, file)))
            rc = fs_remove(path_of(&arena, dir, file), err);
    arena_free(&arena);
    return rc;
}

const char *report_test_dir(struct arena *arena, const char *dir, const char *test)
{
    return fs_join(arena, dir, fs_safe_name(arena, test));
}

int report_clear(const char *dir, struct error *err)
{
    struct arena arena = {0};
    const char *path = path_of(&arena, dir, VERDICT_JSON);
    json_t *earlier = fs_is_file(path) ? json_load_file(path, 0, NULL) : NULL;
    const json_t *tests = json_object_get(earlier, "tests");
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(tests); i++) {
        const char *test = json_string_value(json_object_get(json_array_get(tests, i), "test"));
        rc = test ? remove_files(report_test_dir(&arena, dir, test), err) : 0;
    }
    json_decref(earlier);
    arena_free(&arena);
    return rc < 0 ? rc : remove_files(dir, err);
}

int report_check_dir(const char *dir, struct error *err)
{
    struct arena arena = {0};
    struct fs_pending probe;
    const int rc = fs_begin(&probe, path_of(&arena, dir, VERDICT_JSON), err);
    fs_abandon(&probe);
    arena_free(&arena);
    return rc;
}

int report_write_summary(const char *dir, json_t *summary, struct error *err)
{
    struct arena arena = {0};
    struct buffer json = {0};
    report_json_dump(&json, json_incref(summary));
    const int rc = fs_write(path_of(&arena, dir, VERDICT_JSON), json.data, json.size, 0, err);
    buffer_free(&json);
    arena_free(&arena);
    return rc;
}

int report_write(const char *dir, const struct comparison *comparison, struct error *err)
{
    struct arena arena = {0};
    struct buffer markdown = {0};
    struct buffer json = {0};
    struct buffer junit = {0};
    markdown_report(&markdown, comparison);
    junit_report(&junit, comparison);
    report_json_dump(&json, report_json_comparison(comparison, path_of(&arena, dir, MARKDOWN)));

    int rc = report_clear(dir, err);
    if (rc == 0)
        rc = fs_write(path_of(&arena, dir, MARKDOWN), markdown.data, markdown.size, 0, err);
    if (rc == 0)
        rc = points_csv_write(path_of(&arena, dir, POINTS_CSV), &comparison->verdict, false, err);
    if (rc == 0)
        rc = points_csv_write(path_of(&arena, dir, REGRESSIONS_CSV), &comparison->verdict, true,
                              err);
    if (rc == 0)
        rc = html_comparison_write(path_of(&arena, dir, HTML), comparison, err);
    if (rc == 0)
        rc = fs_write(path_of(&arena, dir, JUNIT), junit.data, junit.size, 0, err);
    if (rc == 0)
        rc = fs_write(path_of(&arena, dir, VERDICT_JSON), json.data, json.size, 0, err);
    buffer_free(&markdown);
    buffer_free(&json);
    buffer_free(&junit);
    arena_free(&arena);
    return rc;
}
