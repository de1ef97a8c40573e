#include "jobs/history/report/files.h"

#include "base/fs.h"
#include "jobs/history/report/text.h"
#include "report/draw/files.h"

#define STEM "history_report"
#define ENDINGS "verdict.json md html"

static const char *path_of(struct arena *arena, const char *dir, const char *ending)
{
    return arena_printf(arena, "%s/" STEM ".%s", dir, ending);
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

int history_clear(const char *dir, struct error *err)
{
    struct arena arena = {0};
    const int rc = files_clear(fs_join(&arena, dir, STEM), ENDINGS, err);
    arena_free(&arena);
    return rc;
}

int history_write(const char *dir, const struct history *histories, size_t count, struct error *err)
{
    struct arena arena = {0};
    struct buffer markdown = {0};
    const char *report = history_main_file(&arena, dir);
    history_markdown(&markdown, histories, count);
    int rc = fs_make_dirs(dir, err);
    const int lock = files_lock(dir);
    if (rc == 0)
        rc = files_remove(fs_join(&arena, dir, STEM), ENDINGS, err);
    if (rc == 0)
        rc = fs_write(report, markdown.data, markdown.size, 0, err);
    if (rc == 0)
        rc = history_page_write(path_of(&arena, dir, "html"), histories, count, err);
    if (rc == 0)
        rc = files_write_json(path_of(&arena, dir, "verdict.json"),
                              history_json(histories, count, report), err);
    files_unlock(lock);
    buffer_free(&markdown);
    arena_free(&arena);
    return rc;
}
