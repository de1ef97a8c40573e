#include "cause/stacks.h"

#include <string.h>

#include "base/dictionary.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cause/binary.h"

struct stack *stacks_add(struct stacks *stacks, struct frames frames, double cost)
{
    struct stack *stack = ARENA_PUSH(&stacks->arena, stacks->items, stacks->count);
    *stack = (struct stack){.frames = frames, .cost = cost, .run = stacks->runs};
    return stack;
}

/* Without parameters or Rust's hashes, which differ between two builds of one function. */
static struct strlist demangle(struct arena *arena, const struct strlist *names)
{
    SCOPED(buffer) output = {0};
    const char *input = strlist_join(names, arena, "\n");
    const struct process process = {.argv = (const char *const[]){"c++filt", "-p", "-i", NULL},
                                    .input = input,
                                    .input_size = strlen(input),
                                    .output = &output};
    struct strlist plain = {0};
    if (names->count && process_check(NULL, &process, ERR_IO, "c++filt", ERROR_IGNORED) == 0)
        strlist_split(&plain, arena, buffer_text(&output), "\n");
    return plain.count == names->count ? plain : *names;
}

void stacks_end_run(struct stacks *stacks)
{
    SCOPED(arena) scratch = {0};
    struct dictionary mangled = {0};
    struct frame **found = NULL;
    size_t count = 0;
    for (size_t i = stacks->count; i-- > 0 && stacks->items[i].run == stacks->runs;) {
        const struct frames *frames = &stacks->items[i].frames;
        for (struct frame *frame = frames->items; frame < frames->items + frames->count; frame++) {
            if (text_starts_with(frame->function, "_Z") ||
                text_starts_with(frame->function, "_R")) {
                dictionary_add(&mangled, &scratch, frame->function);
                *ARENA_PUSH(&scratch, found, count) = frame;
            }
        }
    }
    const struct strlist plain = demangle(&stacks->arena, &mangled.texts);
    for (size_t i = 0; plain.items && i < count; i++)
        found[i]->function = plain.items[dictionary_find(&mangled, found[i]->function)];
    stacks->runs++;
}

void stacks_free(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->binary_count; i++)
        binary_close(stacks->binaries[i]);
    arena_free(&stacks->arena);
}

static const char *find_own_file(struct stacks *stacks, const char *path)
{
    SCOPED(arena) scratch = {0};
    const char *whole = *path == '/' ? path : fs_join(&scratch, stacks->tree, path);
    const char *below = fs_is_file(whole) ? fs_below(&scratch, fs_resolve(&scratch, stacks->tree),
                                                     fs_resolve(&scratch, whole))
                                          : NULL;
    return below && !strstr(below, "site-packages/") && !strstr(below, "node_modules/")
               ? arena_strdup(&stacks->arena, below)
               : NULL;
}

const char *stacks_own_file(struct stacks *stacks, const char *path)
{
    size_t index = dictionary_find(&stacks->paths, path);
    if (index == DICTIONARY_NONE) {
        index = dictionary_add(&stacks->paths, &stacks->arena, arena_strdup(&stacks->arena, path));
        strlist_push(&stacks->own_files, &stacks->arena, find_own_file(stacks, path));
    }
    return stacks->own_files.items[index];
}
