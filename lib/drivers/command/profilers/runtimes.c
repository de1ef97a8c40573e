#include "drivers/command/profilers/runtimes.h"

#include <stdlib.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/embedded.h"
#include "base/fs.h"
#include "base/text.h"
#include "drivers/command/profilers/profilers.h"

int runtimes_attach(struct process *process, struct arena *arena, const char *dir,
                    struct error *err)
{
    static const char *const names[] = {"sitecustomize.py", "preload.cjs"};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(names); i++) {
        const struct embedded_file *file =
            embedded_find(fs_join(arena, "lib/drivers/command/profilers", names[i]));
        rc = fs_write(fs_join(arena, dir, names[i]), file->data, file->size, 0, err);
    }
    const char *path = profilers_variable(process, "PYTHONPATH");
    strlist_pushf(&process->env, arena, "PYTHONPATH=%s%s%s", dir, *path ? ":" : "", path);
    strlist_pushf(&process->env, arena, "NODE_OPTIONS=%s --require \"%s/preload.cjs\"",
                  profilers_variable(process, "NODE_OPTIONS"), dir);
    return rc;
}

struct reader {
    struct stacks *stacks;
    struct dictionary paths;
    struct strlist own_files; /* by path; NULL for another's */
};

static const char *own_file(struct reader *reader, const char *path)
{
    struct arena *arena = &reader->stacks->arena;
    const size_t index = dictionary_add(&reader->paths, arena, path);
    if (index == reader->own_files.count)
        strlist_push(&reader->own_files, arena, stacks_own_file(reader->stacks, path));
    return reader->own_files.items[index];
}

static double read_stack(struct reader *reader, char *line)
{
    struct frames frames = {0};
    double cost = 0;
    bool is_own = false;
    if (!text_to_number(&cost, strsep(&line, "\t")) || cost <= 0)
        return 0;
    while (line) {
        const char *function = strsep(&line, "\t");
        const char *path = strsep(&line, "\t");
        uint64_t number = 0;
        if (!line || !text_to_unsigned(&number, strsep(&line, "\t")))
            return 0;
        const char *file = own_file(reader, path);
        *ARENA_PUSH(&reader->stacks->arena, frames.items, frames.count) =
            (struct frame){function, file, file ? (unsigned)number : 0, .is_own = file != NULL};
        is_own |= file != NULL;
    }
    stacks_add(reader->stacks, frames, cost);
    return is_own ? cost : 0;
}

double runtimes_read(struct stacks *out, const char *dir)
{
    struct reader reader = {.stacks = out};
    struct strlist names = {0};
    double own = 0;
    fs_list(&names, &out->arena, dir, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(buffer) text = {0};
        if (!text_ends_with(names.items[i], ".stacks") ||
            fs_read(&text, fs_join(&out->arena, dir, names.items[i]), ERROR_IGNORED) < 0)
            continue;
        for (char *rest = arena_strdup(&out->arena, buffer_text(&text)); rest;)
            own += read_stack(&reader, strsep(&rest, "\n"));
    }
    return own;
}
