#include "cache/home.h"

#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *default_home(struct arena *arena)
{
    const char *cache = variable("XDG_CACHE_HOME");
    if (cache && cache[0] == '/')
        return fs_join(arena, cache, "sweepdiff");
    const char *user = variable("HOME");
    const struct passwd *entry = user ? NULL : getpwuid(getuid());
    user = entry ? entry->pw_dir : user;
    return user ? fs_join(arena, user, ".cache/sweepdiff") : NULL;
}

int home_find(struct home *out, struct arena *arena, struct error *err)
{
    const char *dir = variable("SWEEPDIFF_HOME");
    dir = dir ? dir : variable("PERF_COMPARE_HOME");
    dir = dir ? dir : default_home(arena);
    if (!dir)
        return error_set(err, ERR_INPUT, "HOME is not set", "set SWEEPDIFF_HOME to a folder",
                         "cannot find a folder for the cache");
    const char *work = variable("WORK_ROOT");
    *out = (struct home){.dir = fs_absolute(arena, dir)};
    out->lock_path = fs_join(arena, out->dir, "locks/in-use");
    out->worktrees = fs_join(arena, work ? fs_absolute(arena, work) : out->dir, "worktrees");
    return 0;
}

void home_enter(struct home *home, bool create, const struct observer *observer)
{
    /* The sync makes a new home folder last, and so the runs that will be put in it. */
    if (create && !fs_exists(home->lock_path))
        fs_write(home->lock_path, "", 0, FS_SYNC | FS_EXCLUSIVE, ERROR_IGNORED);
    if (!home->use.held && fs_exists(home->lock_path))
        lock_wait_shared(&home->use, home->lock_path, "the cache", observer, ERROR_IGNORED);
}

void home_leave(struct home *home)
{
    lock_release(&home->use);
}

/* Reads the first processor's entry only: on a large machine the whole file is slow to make. */
const char *host_processor_facts(struct arena *arena, const char *const *keys)
{
    struct strlist parts = {0};
    FILE *info = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (info && fgets(line, sizeof line, info) && (line[0] != '\n' || !parts.count)) {
        char *colon = strchr(line, ':');
        if (!colon)
            continue;
        *colon = '\0';
        for (size_t i = 0; keys[i]; i++)
            if (text_equal(text_trim(line), keys[i]))
                strlist_push(&parts, arena, arena_strdup(arena, text_trim(colon + 1)));
    }
    if (info)
        fclose(info);
    return strlist_join(&parts, arena, " ");
}

struct host host_identify(struct arena *arena)
{
    static const char *const keys[] = {"model name", "CPU implementer", "CPU part",
                                       "cpu",        "uarch",           NULL};
    struct utsname system = {0};
    uname(&system);
    const char *name = variable("SWEEPDIFF_HOST");
    const double gibibytes =
        (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / (double)(1 << 30);
    const size_t cores = parallel_cores();
    return (struct host){.name = arena_strdup(arena, name ? name : system.nodename),
                         .hardware = arena_printf(arena, "%s %s, %zu core%s, %.0f GiB",
                                                  system.machine, host_processor_facts(arena, keys),
                                                  cores, text_plural(cores), ceil(gibibytes))};
}

struct digest host_digest(struct host host)
{
    struct digest digest = {0};
    digest_add_text(&digest, host.name);
    digest_add_text(&digest, host.hardware);
    return digest;
}

/* Machines that were resumed from one snapshot have one boot id, but not one runner's name. */
const char *host_machine(struct arena *arena)
{
    char boot[64];
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    const bool is_known = file && fgets(boot, sizeof boot, file);
    if (file)
        fclose(file);
    /* Then no other process can tell that it is on this machine. */
    if (!is_known)
        return arena_strdup(arena, clock_unique_id().text);
    struct digest digest = {0};
    digest_add_text(&digest, boot);
    digest_add_text(&digest, variable("RUNNER_NAME"));
    digest_add_text(&digest, variable("CI_RUNNER_ID"));
    return arena_strdup(arena, digest_hex(digest).text);
}

bool host_is_ci_job(void)
{
    return variable("CI") && !text_equal(variable("CI"), "false");
}
