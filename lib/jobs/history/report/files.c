#include "jobs/history/report/files.h"

#include "base/fs.h"
#include "cache/lock.h"
#include "jobs/history/report/text.h"
#include "report/comparison/json.h"

static const char *path_of(struct arena *arena, const char *dir, const char *ending)
{
    return arena_printf(arena, "%s/history_report.%s", dir, ending);
}

const char *history_default_dir(struct arena *arena, const struct history *histories, size_t count)
{
    struct digest tests = {0};
    for (size_t i = 0; i < count; i++) {
        digest_add_text(&tests, histories[i].settings->name);
        digest_add_text(&tests, histories[i].experiment->job.recipe.arch);
        digest_add_digest(&tests, histories[i].experiment->variant);
    }
    return arena_printf(arena, "%s/reports/history/%.12s_to_%.12s_%.8s",
                        histories->experiment->workspace->home.dir, histories->entries[0].commit.id,
                        histories->entries[histories->entry_count - 1].commit.id,
                        digest_hex(tests).text);
}

const char *history_main_file(struct arena *arena, const char *dir)
{
    return path_of(arena, dir, "md");
}

bool history_is_written(struct arena *arena, const char *dir)
{
    return fs_is_file(path_of(arena, dir, "verdict.json"));
}

static int clear_locked(const char *dir, struct error *err)
{
    static const char *const endings[] = {"verdict.json", "md", "html"};
    struct arena arena = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(endings); i++)
        if (fs_is_file(path_of(&arena, dir, endings[i])))
            rc = fs_remove(path_of(&arena, dir, endings[i]), err);
    arena_free(&arena);
    return rc;
}

int history_clear(const char *dir, struct error *err)
{
    struct lock lock = lock_folder(dir);
    const int rc = clear_locked(dir, err);
    lock_release(&lock);
    return rc;
}

int history_write(const char *dir, const struct history *histories, size_t count, struct error *err)
{
    struct arena arena = {0};
    struct buffer markdown = {0};
    struct buffer json = {0};
    const char *report = history_main_file(&arena, dir);
    history_markdown(&markdown, histories, count);
    report_json_dump(&json, history_json(histories, count, report));
    int rc = fs_make_dirs(dir, err);
    struct lock lock = lock_folder(dir);
    if (rc == 0)
        rc = clear_locked(dir, err);
    if (rc == 0)
        rc = fs_write(report, markdown.data, markdown.size, 0, err);
    if (rc == 0)
        rc = history_page_write(path_of(&arena, dir, "html"), histories, count, err);
    if (rc == 0)
        rc = fs_write(path_of(&arena, dir, "verdict.json"), json.data, json.size, 0, err);
    lock_release(&lock);
    buffer_free(&markdown);
    buffer_free(&json);
    arena_free(&arena);
    return rc;
}
