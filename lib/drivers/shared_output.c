#include "drivers/shared_output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"

struct watched {
    const char *path;
    /* An empty file in the home folder, there once a build was seen to write `path`. Without it,
     * the next invocation's make would find nothing to do on either side and pass unnoticed. */
    const char *marker;
    struct digest before;
};

struct shared_output {
    const struct job *job;
    struct watched *files;
    size_t count;
    const char *owner; /* the tree whose build wrote them last; NULL while none is shared */
};

/* Expands a leading "~" or variable. NULL unless that gives an absolute path. */
static const char *absolute_path(struct arena *arena, const char *word)
{
    const char *slash = strchr(word, '/');
    if (!slash || slash == word)
        return slash;
    char *name = arena_strndup(arena, word, (size_t)(slash - word));
    name[strcspn(name, "}")] = '\0';
    const char *value = NULL;
    if (text_equal(name, "~"))
        value = getenv("HOME");
    else if (name[0] == '$')
        value = getenv(name + strspn(name, "${"));
    return value && value[0] == '/' ? arena_printf(arena, "%s%s", value, slash) : NULL;
}

/* A file that the run only writes, such as a log that the build adds to as well, is no input. */
static char *without_redirections(struct arena *arena, const char *script)
{
    char *text = arena_strdup(arena, script);
    for (char *c = text; (c = strchr(c, '>'));) {
        const size_t gap = strspn(c, "> \t");
        memset(c, ' ', gap + strcspn(c + gap, " \t\n;|&)"));
    }
    return text;
}

struct shared_output *shared_output_new(const struct job *job)
{
    struct arena *arena = job->arena;
    struct shared_output *watch = arena_alloc(arena, 1, sizeof *watch);
    watch->job = job;
    struct strlist words = {0};
    if (job->test->build)
        strlist_split(&words, arena, without_redirections(arena, job->test->run),
                      " \t\n;|&()<='\"");
    for (size_t i = 0; i < words.count; i++) {
        const char *path = absolute_path(arena, words.items[i]);
        if (!path || text_starts_with(path, "/dev/") || text_starts_with(path, "/proc/"))
            continue;
        struct digest key = {0};
        digest_add_text(&key, job->test->build);
        digest_add_text(&key, path);
        *ARENA_PUSH(arena, watch->files, watch->count) = (struct watched){
            .path = path,
            .marker = arena_printf(arena, "%s/shared-outputs/%s", job->home, digest_hex(key).text)};
    }
    return watch;
}

/* {0} for anything but a program: data may rightly be made once and read by both sides. */
static struct digest stamp_of(const char *path)
{
    struct stat info;
    struct digest stamp = {0};
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_mode & S_IXUSR) {
        digest_add(&stamp, &info.st_ino, sizeof info.st_ino);
        digest_add(&stamp, &info.st_ctim, sizeof info.st_ctim);
    }
    return stamp;
}

void shared_output_before_build(struct shared_output *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        watch->files[i].before = stamp_of(watch->files[i].path);
}

int shared_output_after_build(struct shared_output *watch, const struct site *site,
                              struct error *err)
{
    const struct job *job = watch->job;
    for (size_t i = 0; i < watch->count; i++) {
        const struct watched *file = &watch->files[i];
        if (digest_equal(stamp_of(file->path), file->before)) {
            if (!fs_exists(file->marker) || !fs_exists(file->path))
                continue;
            return error_set(err, ERR_INPUT,
                             arena_printf(site->arena,
                                          "both sides build '%s', and the build of %.12s left "
                                          "another build's copy there",
                                          file->path, site->commit),
                             "build inside the worktree, or in $SWEEPDIFF_BUILD_DIR",
                             "cannot measure '%s'", job->test->name);
        }
        if (!watch->owner)
            observer_note(job->observer,
                          "both sides build '%s', so each is built again before it runs; build in "
                          "$SWEEPDIFF_BUILD_DIR to avoid that",
                          file->path);
        watch->owner = arena_strdup(job->arena, site->tree);
        if (fs_write(file->marker, "", 0, 0, err) < 0)
            return ERR_IO;
    }
    return 0;
}

bool shared_output_is_ours(const struct shared_output *watch, const struct site *site)
{
    return !watch->owner || text_equal(watch->owner, site->tree);
}
