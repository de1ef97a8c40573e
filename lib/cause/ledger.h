/* The stacks of both sides, charged to functions and lines that are named as the current side names
 * them. A stack is charged to its innermost frame in the project's own code, so that the time in
 * memcpy or in an inlined iterator goes to the line that asked for it. */
#ifndef CAUSE_LEDGER_H
#define CAUSE_LEDGER_H

#include "cause/diagnosis.h"
#include "cause/edits.h"
#include "cause/owners.h"

/* Sums by name. Start from {0}. */
struct sums {
    struct dictionary names;
    struct named_sum {
        double costs[SIDE_COUNT];
        struct frame frame; /* of the first that came with one */
    } * entries;
    size_t count;
};

/* Copies `name`, and returns its index. `frame` may be NULL. */
size_t sums_add(struct sums *sums, struct arena *arena, const char *name, const struct frame *frame,
                enum side side, double cost);
/* The same, by the frame's function, file and line. */
size_t sums_add_line(struct sums *sums, struct arena *arena, const struct frame *frame,
                     enum side side, double cost);

struct charge {
    const struct stack *stack;
    enum side side;
    size_t depth;       /* of the frame that is charged */
    struct frame frame; /* that frame on the current side; a removed line is line 0 */
    bool changed;
    size_t function;
};

struct ledger {
    struct arena *arena;
    const struct edits *edits;
    struct charge *charges;
    size_t charge_count;
    struct sums functions;
    double totals[SIDE_COUNT];
    size_t runs[SIDE_COUNT];
    /* What a side's costs are multiplied by, for fractions of one iteration of the baseline. */
    double scales[SIDE_COUNT];
};

/* Of the stacks whose owner is `least` or a later one. The scales are left to the caller. */
struct ledger ledger_of(struct arena *arena, const struct edits *edits,
                        const struct stacks sides[SIDE_COUNT], const struct owners *owners,
                        enum owner least);

double ledger_growth(const struct ledger *ledger, const double costs[SIDE_COUNT]);
struct site ledger_site(const struct ledger *ledger, const struct frame *frame);

enum lines { LINES_UNCHANGED, LINES_CHANGED, LINES_ALL };

/* Some of a function's charges, and by how much they grew. */
struct suspect {
    size_t function;
    enum tier tier;
    enum lines lines;
    double growth;
};

/* The line to open. The share is left to the caller. */
struct cause ledger_locate(const struct ledger *ledger, const struct suspect *suspect);
/* Whether the commit changed a line among or just before those that the function spends time in. */
bool ledger_is_touched(const struct ledger *ledger, size_t function);

/* Fills in the lines and the stacks of a diagnosis that has its causes. */
void ledger_summarise(struct diagnosis *diagnosis, const struct ledger *ledger);

#endif
