#include "report/publish/step_summary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/comparison/text.h"
#include "report/draw/escape.h"

enum {
    LIMIT = 1024 * 1024,  /* GitHub drops the whole of a step's summary that is larger */
    RESERVE = 256 * 1024, /* the last part, handed out only in least shares */
    LEAST_SHARE = 1024,   /* enough for a heading and a verdict */
};

static const char CUT[] = "\n*Cut to fit GitHub's size limit; the report files have the rest.*\n";

/* How much one report may add to a file of `used` bytes. */
static size_t share_of(size_t used)
{
    const size_t room = used < LIMIT ? LIMIT - used : 0;
    const size_t half = room > RESERVE ? (room - RESERVE) / 2 : 0;
    const size_t share = half > LEAST_SHARE ? half : LEAST_SHARE;
    return share < room ? share : room;
}

/* False when not even a line fits. */
static bool fit(struct buffer *out, const char *markdown, size_t used)
{
    /* What another program wrote may lack its last newline, or end in a table. */
    buffer_puts(out, used ? "\n\n" : "");
    const size_t share = share_of(used);
    if (out->size + strlen(markdown) <= share) {
        buffer_puts(out, markdown);
        return true;
    }
    const size_t overhead = out->size + strlen(CUT);
    const char *last = share > overhead ? memrchr(markdown, '\n', share - overhead) : NULL;
    if (last) {
        buffer_append(out, markdown, (size_t)(last + 1 - markdown));
        buffer_puts(out, CUT);
    }
    return last != NULL;
}

/* Gives the cause of a failure, or NULL. */
static const char *append_to(int fd, const char *markdown)
{
    /* Commands that run side by side must not share out the same room. Not every file system has
     * locks, and the summary is worth writing without one. */
    (void)flock(fd, LOCK_EX);
    struct stat status;
    if (fstat(fd, &status) < 0)
        return strerror(errno);
    SCOPED(buffer) text = {0};
    const char *cause =
        fit(&text, markdown, (size_t)status.st_size) ? NULL : "it is at GitHub's limit of 1 MiB";
    for (size_t done = 0; !cause && done < text.size;) {
        const ssize_t written = write(fd, text.data + done, text.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            cause = strerror(errno);
    }
    return cause;
}

static const char *summary_path(void)
{
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    return path && *path ? path : NULL;
}

void step_summary_append(const char *markdown, const struct observer *observer)
{
    const char *path = summary_path();
    if (!path)
        return;
    /* A pipe that nobody reads must not hold up the verdict. */
    const int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    const char *cause = fd < 0 ? strerror(errno) : append_to(fd, markdown);
    if (cause)
        observer_note(observer, "cannot add the report to $GITHUB_STEP_SUMMARY ('%s'): %s", path,
                      cause);
    if (fd >= 0)
        close(fd);
}

void step_summary_comparison(const struct comparison *comparison, const struct observer *observer)
{
    if (!summary_path())
        return;
    SCOPED(buffer) markdown = {0};
    markdown_report(&markdown, comparison);
    step_summary_append(buffer_text(&markdown), observer);
}

void step_summary_error(const char *test, const struct error *err, const struct observer *observer)
{
    SCOPED(arena) arena = {0};
    step_summary_append(arena_printf(&arena, "# ERROR: %s\n\n**No verdict: %s.**\n\n%s\n",
                                     escape_markdown(&arena, test),
                                     escape_markdown(&arena, err->what),
                                     escape_markdown(&arena, err->cause)),
                        observer);
}
