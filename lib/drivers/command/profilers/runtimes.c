#include "drivers/command/profilers/runtimes.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/text.h"
#include "drivers/command/profilers/variables.h"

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
    variables_prepend(process, arena, "PYTHONPATH", dir, ':');
    variables_prepend(process, arena, "NODE_OPTIONS",
                      arena_printf(arena, "--require \"%s/preload.cjs\"", dir), ' ');
    return rc;
}

bool runtimes_include(const char *binary)
{
    const char *name = binary + (text_starts_with(binary, "[lib") ? strlen("[lib") : 1);
    return text_starts_with(name, "python") || text_equal(name, "node]") ||
           text_equal(name, "nodejs]") || text_starts_with(name, "node.so");
}

static double read_stack(struct stacks *out, char *line)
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
        const char *file = stacks_own_file(out, path);
        *ARENA_PUSH(&out->arena, frames.items, frames.count) =
            (struct frame){function, file, file ? (unsigned)number : 0, .is_own = file != NULL};
        is_own |= file != NULL;
    }
    stacks_add(out, frames, cost);
    return is_own ? cost : 0;
}

double runtimes_read(struct stacks *out, const char *dir)
{
    struct strlist names = {0};
    double own = 0;
    fs_list(&names, &out->arena, dir, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(buffer) text = {0};
        if (!text_ends_with(names.items[i], ".stacks") ||
            fs_read(&text, fs_join(&out->arena, dir, names.items[i]), ERROR_IGNORED) < 0)
            continue;
        for (char *rest = arena_strdup(&out->arena, buffer_text(&text)); rest;)
            own += read_stack(out, strsep(&rest, "\n"));
    }
    return own;
}
