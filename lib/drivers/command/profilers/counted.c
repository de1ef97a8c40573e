#include "drivers/command/profilers/counted.h"

#include <stdlib.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/fs.h"
#include "cause/binary.h"
#include "drivers/command/meters/icount.h"
#include "drivers/command/profilers/variables.h"

/* Most addresses are of a program's start, and looking them all up would take longer than the run.
 * Those below this part of the whole are left out, unless they are the project's. */
static const double LEAST_FOREIGN_SHARE = 1e-7;

struct address {
    struct binary *binary;
    uint64_t offset;
    double count;
};

/* Each line is "COUNT OFFSET FILE". */
static void add_stacks(struct stacks *out, char *text)
{
    SCOPED(arena) arena = {0};
    struct dictionary paths = {0};
    struct binary **binaries = NULL;
    struct address *addresses = NULL;
    size_t binary_count = 0;
    size_t count = 0;
    double total = 0;
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        const double instructions = strtod(line, &line);
        const uint64_t offset = strtoull(line, &line, 16);
        const char *path = line + (*line == ' ');
        const size_t file = dictionary_add(&paths, &arena, path);
        if (file >= binary_count)
            *ARENA_PUSH(&arena, binaries, binary_count) = binary_open(out, path);
        *ARENA_PUSH(&arena, addresses, count) =
            (struct address){binaries[file], offset, instructions};
        total += instructions;
    }
    for (const struct address *at = addresses; at < addresses + count; at++) {
        if (at->count < LEAST_FOREIGN_SHARE * total && !binary_is_own(at->binary))
            continue;
        struct frames frames = {0};
        binary_add_frames(&frames, at->binary, binary_address(at->binary, at->offset));
        stacks_add(out, frames, at->count);
    }
}

int counted_run(struct stacks *out, struct process *process, const char *dir, bool skips_compilers,
                struct error *err)
{
    struct arena *arena = &out->arena;
    const struct icount_options options = {.report = fs_join(arena, dir, "counts"),
                                           .skips_compilers = skips_compilers,
                                           .by_address = true};
    struct icount icount;
    SCOPED(buffer) text = {0};
    /* The binaries are read after the run, by when `go test` would have deleted its own. */
    variables_add_go_flag(process, arena, "-work");
    strlist_pushf(&process->env, arena, "GOTMPDIR=%s", dir);
    int rc = icount_find(&icount, arena, err);
    if (rc == 0)
        rc = icount_wrap(process, arena, &icount, options, err);
    if (rc == 0)
        rc = process_check(NULL, process, ERR_RUN, "the profiled run failed", err);
    if (rc == 0)
        rc = fs_read_any_size(&text, fs_join(arena, options.report, "addresses"), err);
    if (rc == 0)
        add_stacks(out, text.data);
    return rc;
}
