/* What the profiles of two sides say about one slower point. It is stored, so that a replay needs
 * neither the profiles nor the worktrees. */
#ifndef CAUSE_DIAGNOSIS_H
#define CAUSE_DIAGNOSIS_H

#include "cause/stacks.h"
#include "results/pairing/pairing.h"

/* A line of the current side. */
struct site {
    const char *function; /* NULL for no site */
    const char *file;     /* NULL, with a line of 0, when there is no debug information */
    unsigned line;
    const char *source; /* its text, or NULL */
    bool changed;       /* by the commit */
    bool is_foreign;    /* in a library or a program from elsewhere */
};

struct cause {
    struct site site;
    double share;       /* of the slowdown, from 0 to 1 */
    const char *within; /* the callee or the instruction that takes the time, or NULL */
    struct site via;    /* for an unchanged line: the changed one that leads to it */
};

struct causes {
    struct cause *items; /* the largest first */
    size_t count;
};

/* Costs are for one iteration, as fractions of the baseline's whole. */
struct hot_line {
    struct site site;
    double costs[SIDE_COUNT]; /* with what it calls, for a changed line */
};

struct folded_stack {
    const char *names; /* "main;sort;compare" */
    double costs[SIDE_COUNT];
};

struct diagnosis {
    enum method method;
    double baseline_cost; /* the whole, in samples, instructions or cycles */
    bool is_mixed;        /* the profile also holds other benchmarks */
    bool is_waiting;      /* new time outside the samples is much of the slowdown */
    struct causes causes;
    struct hot_line *lines; /* the changed lines and the causes, by how much they grew */
    size_t line_count;
    struct folded_stack *stacks;
    size_t stack_count;
};

/* "sampling", "runtime", "counting" or "model". */
const char *method_name(enum method method);

/* One line of text. */
const char *diagnosis_encode(struct arena *arena, const struct diagnosis *diagnosis);
/* False when `text` is not such a line. */
bool diagnosis_decode(struct diagnosis *out, struct arena *arena, const char *text);

/* Adds `weight` times the cause's share to the one at its site, or adds a copy. Keeps the order. */
void causes_add(struct causes *causes, struct arena *arena, const struct cause *cause,
                double weight);

#endif
