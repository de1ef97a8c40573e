#include "jobs/sweep/perf_data.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/lock.h"
#include "jobs/sweep/provenance.h"

#define STAMP ".sweepdiff"
/* Whatever is on its way in or out. Only the holder of the lock uses it. */
#define PENDING ".sweepdiff-pending"
#define LOCK ".sweepdiff-lock"

enum { DEFAULT_KEEP = 10, LONGEST_TAG = 200 };

struct own_run {
    const char *tag;
    double time;
};

static const char *run_folder(struct arena *arena, const struct perf_data *data, const char *tag)
{
    return arena_printf(arena, "%s/runs/%s", data->dir, tag);
}

static int read_environment(struct perf_data *data, struct error *err)
{
    const char *tag = getenv("PERF_RUN_TAG");
    const char *keep = getenv("PERF_KEEP_RUNS");
    data->tag = tag && *tag ? tag : NULL;
    data->keep = DEFAULT_KEEP;
    if (data->tag && (*tag == '.' || strpbrk(tag, "/\n") || strlen(tag) > LONGEST_TAG))
        return error_set(err, ERR_INPUT, "a tag is the name of one folder",
                         "choose a short one with no slash and no leading dot",
                         "cannot use PERF_RUN_TAG=%s", tag);
    if (keep && *keep && !text_to_unsigned(&data->keep, keep))
        return error_set(err, ERR_INPUT, "it is not a number of runs",
                         "give a whole number; 0 keeps every run", "cannot use PERF_KEEP_RUNS=%s",
                         keep);
    return 0;
}

static int check_room(const struct perf_data *data, struct arena *arena, struct error *err)
{
    const char *latest = fs_join(arena, data->dir, "latest");
    struct stat info;
    if (lstat(latest, &info) == 0 && !S_ISLNK(info.st_mode))
        return error_set(err, ERR_INPUT, "it is not a symbolic link", "move it away",
                         "cannot point '%s' at a new run", latest);

    const char *place = run_folder(arena, data, data->tag ? data->tag : PENDING);
    const char *module = fs_join(arena, place, data->module);
    if (fs_exists(module))
        return error_set(err, ERR_INPUT, "a report is never replaced",
                         "choose another PERF_RUN_TAG, or remove that folder",
                         "'%s' exists already", module);
    while (!fs_exists(place))
        place = fs_parent(arena, place);
    if (access(fs_join(arena, place, "."), W_OK) == 0)
        return 0;
    const int rc = error_errno(err, "cannot write in '%s'", place);
    error_hint(err, "name another folder with --out-dir");
    return rc;
}

int perf_data_plan(struct perf_data *out, struct arena *arena, const char *dir, bool is_default,
                   const char *module, struct error *err)
{
    struct strlist names = {0};
    const bool is_empty = fs_list(&names, arena, dir, err) < 0 || !names.count;
    *out =
        (struct perf_data){.dir = dir, .ignores_itself = is_default || is_empty, .module = module};
    const int rc = read_environment(out, err);
    return rc < 0 ? rc : check_room(out, arena, err);
}

int perf_data_write(const char *folder, const struct perf_data_file *files, size_t count,
                    struct error *err)
{
    SCOPED(arena) arena = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = fs_write(fs_join(&arena, folder, files[i].name), buffer_text(&files[i].content),
                      files[i].content.size, FS_SYNC, err);
    return rc;
}

static const char *free_tag(struct arena *arena, const struct perf_data *data)
{
    char stem[64];
    struct tm utc;
    const time_t now = time(NULL);
    strftime(stem, sizeof stem, "local-%Y%m%dT%H%M%SZ", gmtime_r(&now, &utc));
    const char *tag = arena_strdup(arena, stem);
    for (unsigned serial = 2; fs_exists(run_folder(arena, data, tag)); serial++)
        tag = arena_printf(arena, "%s-%u", stem, serial);
    return tag;
}

/* False for another tool's run, and for one of ours that was renamed or copied to be kept. */
static bool read_stamp(double *time, struct arena *arena, const struct perf_data *data,
                       const char *tag)
{
    const char *folder = run_folder(arena, data, tag);
    struct buffer text = {0};
    struct stat info;
    const bool stamped = lstat(folder, &info) == 0 && S_ISDIR(info.st_mode) &&
                         fs_read(&text, fs_join(arena, folder, STAMP), ERROR_IGNORED) == 0;
    char *rest = NULL;
    *time = strtod(buffer_finish(&text, arena), &rest);
    return stamped && text_equal(rest, arena_printf(arena, " %s\n", tag));
}

static int write_stamp(struct arena *arena, const char *folder, const char *tag, struct error *err)
{
    const char *text = arena_printf(arena, "%.6f %s\n", clock_wall(), tag);
    return fs_write(fs_join(arena, folder, STAMP), text, strlen(text), 0, err);
}

static int move(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 ? 0 : error_errno(err, "cannot write '%s'", to);
}

static int place_module(const struct perf_data *data, struct arena *arena, const char *pending,
                        struct error *err)
{
    const char *run = run_folder(arena, data, data->tag);
    double time = 0;
    if (!fs_exists(run)) {
        int rc = write_stamp(arena, pending, data->tag, err);
        if (rc == 0)
            rc = fs_make_dirs(fs_parent(arena, run), err);
        return rc < 0 ? rc : move(pending, run, err);
    }
    const int rc =
        read_stamp(&time, arena, data, data->tag) ? write_stamp(arena, run, data->tag, err) : 0;
    return rc < 0 ? rc
                  : move(fs_join(arena, pending, data->module), fs_join(arena, run, data->module),
                         err);
}

static int move_latest(const struct perf_data *data, struct arena *arena, const char *pending,
                       struct error *err)
{
    const char *latest = fs_join(arena, data->dir, "latest");
    const int rc = fs_remove(pending, err);
    if (rc == 0 && symlink(fs_join(arena, "runs", data->tag), pending) < 0)
        return error_errno(err, "cannot write '%s'", latest);
    return rc < 0 ? rc : move(pending, latest, err);
}

static int newest_first(const void *a, const void *b)
{
    const double x = ((const struct own_run *)a)->time;
    const double y = ((const struct own_run *)b)->time;
    return (x < y) - (x > y);
}

/* Sets `*added` to the first file of a run that no sweep wrote, or to NULL. */
static int find_added(const char **added, struct arena *arena, const char *folder,
                      struct error *err)
{
    struct strlist names = {0};
    const int rc = fs_list_tree(&names, arena, folder, err);
    *added = NULL;
    for (size_t i = 0; rc == 0 && !*added && i < names.count; i++) {
        const char *name = names.items[i];
        struct provenance provenance;
        if (!text_equal(name, STAMP) && !text_ends_with(name, "/" PROVENANCE_FILE) &&
            provenance_read(&provenance, arena, fs_join(arena, folder, name), ERROR_IGNORED) < 0)
            *added = name;
    }
    return rc;
}

/* A run that the user added to is theirs from then on, and so loses its stamp. */
static int retire(const struct perf_data *data, struct arena *arena, const char *tag,
                  const struct observer *observer, struct error *err)
{
    const char *folder = run_folder(arena, data, tag);
    const char *pending = fs_join(arena, data->dir, PENDING);
    const char *added = NULL;
    const int rc = find_added(&added, arena, folder, err);
    if (rc < 0)
        return rc;
    if (added) {
        observer_note(observer,
                      "the old run '%s' is kept for good: it holds '%s', which no sweep wrote", tag,
                      added);
        return fs_remove(fs_join(arena, folder, STAMP), err);
    }
    if (rename(folder, pending) < 0)
        return error_errno(err, "cannot remove '%s'", folder);
    observer_note(observer,
                  "pruned the old run '%s'; PERF_KEEP_RUNS is %" PRIu64 ", and 0 keeps all", tag,
                  data->keep);
    return fs_remove(pending, err);
}

static int prune(const struct perf_data *data, struct arena *arena, const struct observer *observer,
                 struct error *err)
{
    struct strlist tags = {0};
    int rc = fs_list(&tags, arena, fs_join(arena, data->dir, "runs"), err);
    struct own_run *older = arena_alloc(arena, tags.count, sizeof *older);
    size_t count = 0;
    for (size_t i = 0; rc == 0 && i < tags.count; i++) {
        older[count].tag = tags.items[i];
        count += !text_equal(tags.items[i], data->tag) &&
                 read_stamp(&older[count].time, arena, data, tags.items[i]);
    }
    qsort(older, count, sizeof *older, newest_first);
    for (uint64_t i = data->keep - 1; rc == 0 && i < count; i++)
        rc = retire(data, arena, older[i].tag, observer, err);
    return rc;
}

static int ignore_folder(const struct perf_data *data, struct arena *arena, struct error *err)
{
    const char *path = fs_join(arena, data->dir, ".gitignore");
    return !data->ignores_itself || fs_exists(path) ? 0 : fs_write(path, "*\n", 2, 0, err);
}

int perf_data_publish(const char **folder, struct perf_data *data, struct arena *arena,
                      const struct perf_data_file *files, size_t count,
                      const struct observer *observer, struct error *err)
{
    const char *pending = fs_join(arena, data->dir, PENDING);
    struct lock lock = {0};
    int rc = ignore_folder(data, arena, err);
    if (rc == 0)
        rc = lock_wait(&lock, fs_join(arena, data->dir, LOCK), data->dir, observer, err);
    if (rc < 0)
        return rc;

    data->tag = data->tag ? data->tag : free_tag(arena, data);
    rc = check_room(data, arena, err);
    if (rc == 0)
        rc = fs_remove(pending, err);
    if (rc == 0)
        rc = perf_data_write(fs_join(arena, pending, data->module), files, count, err);
    if (rc == 0)
        rc = place_module(data, arena, pending, err);
    if (rc == 0) {
        *folder = fs_join(arena, run_folder(arena, data, data->tag), data->module);
        rc = move_latest(data, arena, pending, err);
    }
    struct error minor;
    if (rc == 0 && data->keep && prune(data, arena, observer, &minor) < 0)
        observer_note(observer, "old runs were not pruned: %s: %s", minor.what, minor.cause);
    fs_remove(pending, &minor);
    lock_release(&lock);
    return rc;
}
