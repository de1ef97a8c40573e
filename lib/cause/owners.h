/* Which of a harness's benchmarks each stack belongs to, by the names of its functions. */
#ifndef CAUSE_OWNERS_H
#define CAUSE_OWNERS_H

#include "cause/stacks.h"
#include "results/pairing/pairing.h"

/* Another benchmark that was in the profiled runs. */
struct neighbour {
    const char *function; /* the one that may be named after it, or NULL */
    bool is_slower;       /* it has regressed too */
};

struct benchmark {
    const char *function; /* likewise */
    struct neighbour *neighbours;
    size_t neighbour_count;
};

enum owner { OWNER_NEIGHBOUR, OWNER_UNKNOWN, OWNER_BENCHMARK };

struct owners {
    enum owner *by_stack[SIDE_COUNT];
    /* By neighbour: the owner that its stacks got. Only OWNER_NEIGHBOUR sets it apart. */
    enum owner *by_neighbour;
};

struct owners owners_of(struct arena *arena, const struct stacks sides[SIDE_COUNT],
                        const struct benchmark *benchmark);

#endif
