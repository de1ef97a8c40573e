/* From a sample's registers and its copy of the stack to the calls that were under way. It needs no
 * frame pointers, and follows them only through code without call frame information. */
#ifndef DRIVERS_COMMAND_PROFILERS_UNWIND_H
#define DRIVERS_COMMAND_PROFILERS_UNWIND_H

#include <stdint.h>

#include "base/dictionary.h"
#include "cause/stacks.h"

/* The registers to sample, as perf numbers them; 0 on a processor that we cannot unwind. */
extern const uint64_t unwind_registers;

/* Start from {.stacks = ...}. It lives in the stacks' arena. */
struct unwinder {
    struct stacks *stacks;
    struct mapping *mappings;
    size_t mapping_count;
    struct birth *births;
    size_t birth_count;
    struct dictionary site_names;
    struct code_site *sites;
    size_t site_count;
    struct dictionary paths; /* each is the numbers of its sites, innermost first */
    size_t *samples;         /* by path */
    size_t path_count;
    size_t total, in_own_binaries, in_runtimes;
};

struct mapping {
    uint32_t process;
    uint64_t time, start, size, offset;
    struct binary *binary;
};

struct birth {
    uint32_t process, parent;
};

struct stack_sample {
    uint32_t process;
    uint64_t time;
    const uint64_t *registers; /* those of unwind_registers, in order */
    const char *stack;
    size_t stack_size;
};

void unwinder_add_sample(struct unwinder *unwinder, const struct stack_sample *sample);
/* Adds the stacks, each sample at this cost. */
void unwinder_finish(const struct unwinder *unwinder, double cost);

#endif
