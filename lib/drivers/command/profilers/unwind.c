#include "drivers/command/profilers/unwind.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "cause/binary.h"
#include "drivers/command/profilers/runtimes.h"

/* AT_* is a register's place in a sample. DWARF numbers the frame and stack pointers as perf does.
 */
#if defined(__aarch64__)
enum { FRAME_POINTER = 29, STACK_POINTER = 31, AT_FRAME = 0, AT_LINK = 1, AT_STACK = 2, AT_PC = 3 };
const uint64_t unwind_registers = UINT64_C(0xf) << FRAME_POINTER;
#else
enum { FRAME_POINTER = 6, STACK_POINTER = 7, AT_FRAME = 0, AT_LINK = -1, AT_STACK = 1, AT_PC = 2 };
#if defined(__x86_64__)
const uint64_t unwind_registers = UINT64_C(0x7) << FRAME_POINTER;
#else
const uint64_t unwind_registers = 0;
#endif
#endif

enum { MOST_CALLS = 128, MOST_ANCESTORS = 64, NOT_SAVED = 1 };

/* An address in a binary, and where its caller's registers are: at offsets from the call frame,
 * which is itself at an offset from the frame or the stack pointer. */
struct code_site {
    struct binary *binary;
    uint64_t address;
    uint64_t base, frame_offset;
    uint64_t return_at, pointer_at; /* or NOT_SAVED */
};

static uint64_t saved_at(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    return dwarf_frame_register(frame, number, room, &ops, &count) == 0 && count == 2 &&
                   ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst
               ? ops[1].number
               : NOT_SAVED;
}

static struct code_site site_at(struct binary *binary, uint64_t address)
{
    struct code_site site = {binary, address, FRAME_POINTER, 16, (uint64_t)-8, (uint64_t)-16};
    Dwarf_Frame *frame = binary_call_frame(binary, address);
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (frame && dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 &&
        ops->atom == DW_OP_bregx) {
        site.base = ops->number;
        site.frame_offset = ops->number2;
        site.return_at = saved_at(frame, dwarf_frame_info(frame, NULL, NULL, NULL));
        site.pointer_at = saved_at(frame, FRAME_POINTER);
    }
    free(frame);
    return site;
}

/* A process that has not executed another program still has its parent's code. */
static const struct mapping *find_mapping(const struct unwinder *unwinder,
                                          const struct stack_sample *sample, uint64_t address)
{
    const struct mapping *found = NULL;
    uint32_t process = sample->process;
    for (size_t up = 0; !found && process && up < MOST_ANCESTORS; up++) {
        for (size_t i = 0; i < unwinder->mapping_count; i++) {
            const struct mapping *mapping = &unwinder->mappings[i];
            if (mapping->process == process && address - mapping->start < mapping->size &&
                mapping->time <= sample->time && (!found || mapping->time > found->time))
                found = mapping;
        }
        uint32_t parent = 0;
        for (size_t i = 0; !found && i < unwinder->birth_count; i++)
            parent = unwinder->births[i].process == process ? unwinder->births[i].parent : parent;
        process = parent;
    }
    return found;
}

static size_t find_site(struct unwinder *unwinder, const struct mapping *mapping, uint64_t pc)
{
    struct arena *arena = &unwinder->stacks->arena;
    const uint64_t offset = pc - mapping->start + mapping->offset;
    char name[64];
    snprintf(name, sizeof name, "%p %" PRIx64, (void *)mapping->binary, offset);
    const size_t known = dictionary_find(&unwinder->site_names, name);
    if (known != DICTIONARY_NONE)
        return known;
    *ARENA_PUSH(arena, unwinder->sites, unwinder->site_count) =
        site_at(mapping->binary, binary_address(mapping->binary, offset));
    return dictionary_add(&unwinder->site_names, arena, arena_strdup(arena, name));
}

/* 0 outside the copy. */
static uint64_t read_stack(const struct stack_sample *sample, uint64_t address)
{
    const uint64_t at = address - sample->registers[AT_STACK];
    uint64_t word = 0;
    if (at < sample->stack_size && sample->stack_size - at >= sizeof word)
        memcpy(&word, sample->stack + at, sizeof word);
    return word;
}

static void count_path(struct unwinder *unwinder, const char *path)
{
    struct arena *arena = &unwinder->stacks->arena;
    size_t index = dictionary_find(&unwinder->paths, path);
    if (index == DICTIONARY_NONE) {
        index = dictionary_add(&unwinder->paths, arena, arena_strdup(arena, path));
        *ARENA_PUSH(arena, unwinder->samples, unwinder->path_count) = 0;
    }
    unwinder->samples[index]++;
    unwinder->total++;
}

void unwinder_add_sample(struct unwinder *unwinder, const struct stack_sample *sample)
{
    SCOPED(buffer) path = {0};
    const struct mapping *mapping = NULL;
    uint64_t pc = sample->registers[AT_PC];
    uint64_t stack = sample->registers[AT_STACK];
    uint64_t pointer = sample->registers[AT_FRAME];
    bool is_own = false;
    bool is_in_runtime = false;
    for (size_t depth = 0; depth < MOST_CALLS; depth++) {
        if (!mapping || pc - mapping->start >= mapping->size)
            mapping = find_mapping(unwinder, sample, pc);
        if (!mapping)
            break;
        const size_t index = find_site(unwinder, mapping, pc);
        const struct code_site *site = &unwinder->sites[index];
        const uint64_t frame = (site->base == STACK_POINTER ? stack : pointer) + site->frame_offset;
        buffer_printf(&path, "%zx ", index);
        is_own |= binary_is_own(site->binary);
        is_in_runtime |= runtimes_include(binary_name(site->binary));
        if (site->return_at != NOT_SAVED)
            pc = read_stack(sample, frame + site->return_at);
        else
            pc = AT_LINK > 0 && depth == 0 ? sample->registers[AT_LINK] : 0;
        if (!pc || frame < stack)
            break;
        if (site->pointer_at != NOT_SAVED)
            pointer = read_stack(sample, frame + site->pointer_at);
        stack = frame;
        pc--; /* from after the call to inside it */
    }
    if (path.size)
        count_path(unwinder, path.data);
    unwinder->in_own_binaries += is_own;
    unwinder->in_runtimes += is_in_runtime;
}

void unwinder_finish(const struct unwinder *unwinder, double cost)
{
    for (size_t i = 0; i < unwinder->path_count; i++) {
        const struct code_site *sites[MOST_CALLS];
        size_t depth = 0;
        char *end = NULL;
        for (const char *at = unwinder->paths.texts.items[i]; *at; at = end + 1)
            sites[depth++] = &unwinder->sites[strtoul(at, &end, 16)];
        struct frames frames = {0};
        while (depth-- > 0)
            binary_add_frames(&frames, sites[depth]->binary, sites[depth]->address);
        stacks_add(unwinder->stacks, frames, cost * (double)unwinder->samples[i]);
    }
}
