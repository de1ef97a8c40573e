#include "drivers/llk/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/lock.h"

#define SFPI "tests/sfpi"

/* "" when the file cannot be read. */
static char *file_text(struct arena *arena, const char *dir, const char *name)
{
    struct buffer text = {0};
    if (fs_read(&text, fs_join(arena, dir, name), ERROR_IGNORED) < 0)
        buffer_clear(&text);
    return buffer_finish(&text, arena);
}

/* The pin is a shell assignment, with or without quotes. NULL when there is none. */
static const char *pinned_version(struct arena *arena, const char *llk)
{
    static const char key[] = "sfpi_version=";
    const char *version = NULL;
    struct strlist lines = {0};
    strlist_split(&lines, arena, file_text(arena, llk, "tests/sfpi-version"), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (!text_starts_with(lines.items[i], key))
            continue;
        const char *value = lines.items[i] + strlen(key);
        value += strspn(value, "'\"");
        version = arena_strndup(arena, value, strcspn(value, "'\" \t"));
    }
    return version && *version ? version : NULL;
}

static bool is_version(struct arena *arena, const char *sfpi, const char *version)
{
    return text_equal(text_trim(file_text(arena, sfpi, "sfpi.version")), version);
}

/* The script runs `pre-commit install`, and installs pre-commit with pip if it finds none. One that
 * does nothing, first in PATH, prevents both. */
static int disarm_hooks(struct strlist *env, struct driver_side *side, struct error *err)
{
    static const char nothing[] = "#!/bin/sh\n";
    const char *folder = fs_join(side->arena, side->scratch, "bin");
    const char *program = fs_join(side->arena, folder, "pre-commit");
    const char *path = getenv("PATH");
    strlist_pushf(env, side->arena, "PATH=%s:%s", folder, path ? path : "/usr/bin:/bin");
    const int rc = fs_write(program, nothing, strlen(nothing), 0, err);
    if (rc == 0 && chmod(program, S_IRWXU) < 0)
        return error_errno(err, "cannot make '%s' executable", program);
    return rc;
}

static int move(const char *from, const char *to, struct error *err)
{
    return rename(from, to) < 0 ? error_errno(err, "cannot move '%s' to '%s'", from, to) : 0;
}

/* The script also downloads the newest headers. They are thrown away, or the side that happened to
 * run it would be built against other headers than the rest. */
static int run_setup_script(const struct job *job, struct driver_side *side, const char *llk,
                            struct error *err)
{
    struct arena *arena = side->arena;
    const char *headers = fs_join(arena, llk, LLK_HEADERS);
    const char *aside = arena_printf(arena, "%s.aside", headers);
    const bool has_headers = fs_exists(headers);
    struct process script = {.argv = (const char *const[]){"bash", "./" LLK_SETUP_SCRIPT, NULL},
                             .dir = llk,
                             .log = side->log,
                             .observer = job->observer};
    strlist_pushf(&script.env, arena, "CHIP_ARCH=%s", job->recipe.arch);
    int rc = disarm_hooks(&script.env, side, err);
    if (rc == 0)
        rc = fs_remove(fs_join(arena, llk, SFPI), err);
    if (rc == 0 && has_headers)
        rc = move(headers, aside, err);
    if (rc == 0)
        rc = process_check(NULL, &script, ERR_IO, LLK_SETUP_SCRIPT " failed", err);
    if (rc == 0)
        rc = fs_remove(headers, err);
    return rc == 0 && has_headers ? move(aside, headers, err) : rc;
}

/* The home folder may be on another disk, so the copy gets its name only when it is whole. */
static int keep(const struct job *job, struct driver_side *side, const char *fetched,
                const char *kept, struct error *err)
{
    const char *partial = arena_printf(side->arena, "%s.partial", kept);
    const struct process mv = {.argv = (const char *const[]){"mv", "--", fetched, partial, NULL},
                               .log = side->log,
                               .observer = job->observer};
    int rc = fs_remove(partial, err);
    if (rc == 0)
        rc = process_check(NULL, &mv, ERR_IO, "cannot move it to the home folder", err);
    if (rc == 0)
        rc = fs_remove(kept, err);
    return rc < 0 ? rc : move(partial, kept, err);
}

static int fetch_once(const struct job *job, struct driver_side *side, const char *llk,
                      const char *version, const char *kept, struct error *err)
{
    struct arena *arena = side->arena;
    const char *fetched = fs_join(arena, llk, SFPI);
    struct lock lock = {0};
    int rc = lock_wait(&lock, arena_printf(arena, "%s.lock", kept), "the sfpi download",
                       job->observer, err);
    if (rc == 0 && !is_version(arena, kept, version)) {
        observer_note(job->observer, "%.12s pins sfpi %s; fetching it into %s", side->commit,
                      version, kept);
        rc = run_setup_script(job, side, llk, err);
        if (rc == 0 && !is_version(arena, fetched, version)) {
            rc = error_set(err, ERR_IO, NULL, NULL, LLK_SETUP_SCRIPT " did not leave it in " SFPI);
            error_attach_log(err, side->log);
        }
        if (rc == 0)
            rc = keep(job, side, fetched, kept, err);
    }
    lock_release(&lock);
    if (rc == 0 || rc == ERR_INTERRUPTED)
        return rc;
    error_hint(err, "check the network, or put that version in %s", kept);
    return error_wrap(err, rc, "cannot install sfpi %s, which %.12s pins", version, side->commit);
}

int llk_sfpi_provide(const struct job *job, const struct llk_layout *layout,
                     struct driver_side *side, struct error *err)
{
    struct arena *arena = side->arena;
    const char *llk = fs_join(arena, side->tree, layout->root);
    const char *place = fs_join(arena, llk, SFPI);
    const char *version = pinned_version(arena, llk);
    /* Without a pin, only the script knows which version is right, so its copy is not shared. */
    if (!version)
        return fs_is_file(fs_join(arena, llk, LLK_SETUP_SCRIPT)) && !fs_exists(place)
                   ? run_setup_script(job, side, llk, err)
                   : 0;
    if (is_version(arena, place, version))
        return 0;

    const char *checkout = repo_root(job->repo);
    const char *source =
        checkout ? arena_printf(arena, "%s/%s" SFPI, checkout, layout->root) : NULL;
    int rc = 0;
    if (!source || !is_version(arena, source, version)) {
        source = arena_printf(arena, "%s/sfpi/%s", fs_absolute(arena, job->home),
                              fs_safe_name(arena, version));
        rc = fetch_once(job, side, llk, version, source, err);
    }
    if (rc == 0)
        rc = fs_remove(place, err);
    if (rc == 0 && symlink(source, place) < 0)
        rc = error_errno(err, "cannot link '%s'", place);
    return rc;
}
