#include "observe/footprint.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "observe/tracer.h"

/* About the most that one stop costs. */
static const double SECONDS_A_CALL = 1e-4;

void footprint_begin(struct footprint *footprint, struct process *process)
{
    clock_gettime(CLOCK_REALTIME, &footprint->start);
    footprint->journal = memfd_create("journal", MFD_CLOEXEC);
    process->wrap = footprint->journal < 0 ? NULL : tracer_wrap;
    process->wrap_fd = footprint->journal;
}

static bool is_left_out(const char *path)
{
    return fnmatch("/@(proc|sys|dev/@(null|zero|full|?(u)random|tty|pts|ptmx|fd|std*))?(/*)", path,
                   FNM_EXTMATCH) == 0;
}

static void add_touch(struct footprint *footprint, enum journal_action action, enum found found,
                      const char *path)
{
    size_t index = dictionary_find(&footprint->paths, path);
    if (index == DICTIONARY_NONE) {
        if (strchr("psd", path[1]) && is_left_out(path)) {
            footprint->alters_kernel |=
                action >= ACTION_AMEND &&
                (text_starts_with(path, "/sys") || text_starts_with(path, "/proc/sys"));
            return;
        }
        path = arena_strdup(footprint->arena, path);
        index = dictionary_add(&footprint->paths, footprint->arena, path);
        *ARENA_PUSH(footprint->arena, footprint->touches, footprint->count) =
            (struct touch){.path = path, .found = found, .sought = action < ACTION_AMEND};
    }
    struct touch *touch = &footprint->touches[index];
    if (action >= ACTION_AMEND && !touch_writes(touch))
        touch->born = touch->found == FOUND_NOTHING ||
                      (action != ACTION_AMEND && !touch_reads(touch) && found != FOUND_SPECIAL);
    if (found == FOUND_SPECIAL && action != ACTION_EXAMINE && !touch->born)
        footprint->doubt = arena_printf(footprint->arena, "uses '%s', which is no file", path);
    footprint->alters_kernel |=
        found == FOUND_SPECIAL && action >= ACTION_AMEND && text_starts_with(path, "/dev/");
    /* Opening a folder, or what is not there, reads nothing. */
    if (action < ACTION_AMEND &&
        (found == FOUND_NOTHING || (found == FOUND_FOLDER && action == ACTION_READ)))
        action = ACTION_EXAMINE;
    touch->actions |= 1U << action | (action == ACTION_MAP ? 1U << ACTION_LOAD : 0);
}

/* The journal tells what was tried, and a call such as `ln` or `mv -n` fails if the file is there.
 */
static void drop_failed_writes(struct footprint *footprint)
{
    for (struct touch *touch = footprint->touches; touch < footprint->touches + footprint->count;
         touch++) {
        if (touch->found == FOUND_NOTHING || !touch_writes(touch) ||
            footprint_is_newer(footprint, touch->path))
            continue;
        touch->actions &= (1U << ACTION_AMEND) - 1;
        touch->born = false;
        touch->sought = true;
    }
}

void footprint_end(struct footprint *footprint, const struct process_result *result)
{
    struct buffer journal = {0};
    lseek(footprint->journal, 0, SEEK_SET);
    fs_read_fd(&journal, footprint->journal, "the trace", ERROR_IGNORED);
    close(footprint->journal);
    const char *remarks[ACTION_END + 1] = {0};
    for (size_t at = 0; at + 2 < journal.size; at += strlen(journal.data + at) + 1) {
        const char *record = journal.data + at;
        const enum journal_action action = (enum journal_action)(record[0] - 'a');
        if (action < ACTION_DOUBT)
            add_touch(footprint, action, (enum found)(record[1] - 'a'), record + 2);
        else if (action <= ACTION_END)
            remarks[action] = arena_strdup(footprint->arena, record + 2);
    }
    buffer_free(&journal);
    drop_failed_writes(footprint);

    footprint->refused = remarks[ACTION_REFUSED];
    footprint->disturbed = remarks[ACTION_DISTURBED];
    footprint->doubt = remarks[ACTION_DOUBT] ? remarks[ACTION_DOUBT] : footprint->doubt;
    if (!remarks[ACTION_END])
        footprint->doubt = "was not followed to its end";
    else if (result->timed_out &&
             strtod(remarks[ACTION_END], NULL) * SECONDS_A_CALL > result->wall_seconds / 2)
        footprint->disturbed = "uses files so often that tracing took it past its timeout";
    footprint->succeeded = result->status == 0;
    footprint->overran = result->timed_out || result->flooded;
    if (!remarks[ACTION_START] && !footprint->refused && !footprint->overran)
        footprint->disturbed = "could not be started under ptrace";
}

const struct touch *footprint_find(const struct footprint *footprint, const char *path)
{
    const size_t index = dictionary_find(&footprint->paths, path);
    return index == DICTIONARY_NONE ? NULL : &footprint->touches[index];
}

bool footprint_made(const struct footprint *footprint, const char *path)
{
    bool made = touch_has(footprint_find(footprint, path), ACTION_REPLACE);
    struct buffer name = {0};
    buffer_puts(&name, path);
    for (char *end = name.data + name.size; end && !made; end = strrchr(name.data, '/')) {
        *end = '\0';
        made = touch_has(footprint_find(footprint, name.data), ACTION_ARRIVE);
    }
    buffer_free(&name);
    return made;
}

bool footprint_is_newer(const struct footprint *footprint, const char *path)
{
    /* A file's date may lag the clock by a tick, which only a known writer is given. */
    enum { TICK_NANOSECONDS = 10000000 };
    const int64_t slack = touch_writes(footprint_find(footprint, path)) ? TICK_NANOSECONDS : 0;
    struct stat info;
    return lstat(path, &info) < 0 ||
           (info.st_ctim.tv_sec - footprint->start.tv_sec) * INT64_C(1000000000) +
                   info.st_ctim.tv_nsec - footprint->start.tv_nsec + slack >
               0;
}
