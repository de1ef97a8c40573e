/* host_conditions: what changes a machine's speed without changing its name. */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "cache/home.h"

static const char *read_text(struct arena *arena, const char *folder, const char *name)
{
    struct buffer text = {0};
    fs_read(&text, fs_join(arena, folder, name), ERROR_IGNORED);
    return buffer_finish(&text, arena);
}

static const char *allowed_processors(struct arena *arena)
{
    cpu_set_t set;
    struct strlist ranges = {0};
    CPU_ZERO(&set);
    sched_getaffinity(0, sizeof set, &set);
    for (size_t first = 0, end = 0; first < CPU_SETSIZE; first = end + 1) {
        for (end = first; end < CPU_SETSIZE && CPU_ISSET(end, &set);)
            end++;
        if (end > first + 1)
            strlist_pushf(&ranges, arena, "%zu-%zu", first, end - 1);
        else if (end > first)
            strlist_pushf(&ranges, arena, "%zu", first);
    }
    return strlist_join(&ranges, arena, ",");
}

/* In processors, by either version of control groups; INFINITY for none. */
static double quota_of(struct arena *arena, const char *group)
{
    const char *limit = read_text(arena, group, "cpu.max");
    const char *period = strchr(limit, ' ');
    if (!period) {
        limit = read_text(arena, group, "cpu.cfs_quota_us");
        period = read_text(arena, group, "cpu.cfs_period_us");
    }
    const double quota = strtod(limit, NULL) / strtod(period, NULL);
    return quota > 0 ? quota : INFINITY;
}

/* The least of our groups and their ancestors. A container sees its own group as the root. */
static double quota(struct arena *arena)
{
    struct strlist lines = {0};
    strlist_split(&lines, arena, read_text(arena, "/proc/self", "cgroup"), "\n");
    double least = INFINITY;
    for (size_t i = 0; i < lines.count; i++) {
        const char *path = strstr(lines.items[i], ":/");
        const bool is_unified = text_starts_with(lines.items[i], "0::");
        if (!path ||
            !(is_unified || strstr(lines.items[i], "cpu,") || strstr(lines.items[i], "cpu:")))
            continue;
        const char *root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
        for (const char *end = path + 1; end; end = strchr(end + 1, '/'))
            least = fmin(least, quota_of(arena, arena_printf(arena, "%s%.*s", root,
                                                             (int)(end - path - 1), path + 1)));
        least = fmin(least, quota_of(arena, arena_printf(arena, "%s%s", root, path + 1)));
    }
    return least;
}

const char *host_conditions(struct arena *arena)
{
    static const char *const keys[] = {"cpu family",  "model",        "stepping",
                                       "CPU variant", "CPU revision", NULL};
    SCOPED(arena) scratch = {0};
    const double share = quota(&scratch);
    return arena_printf(arena, "processor model '%s', CPUs %s, %s",
                        host_processor_facts(&scratch, keys), allowed_processors(&scratch),
                        isinf(share) ? "no quota" : arena_printf(&scratch, "a quota of %g", share));
}
