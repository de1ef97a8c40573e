/* What is kept of two profiles for the pictures: the hottest changed lines, and folded stacks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "cause/ledger.h"

enum { MOST_LINES = 12, MOST_STACKS = 2000 };

static int by_growth(const void *left, const void *right)
{
    const struct hot_line *a = left;
    const struct hot_line *b = right;
    const double lead = (a->costs[SIDE_CURRENT] - a->costs[SIDE_BASELINE]) -
                        (b->costs[SIDE_CURRENT] - b->costs[SIDE_BASELINE]);
    return (lead < 0) - (lead > 0);
}

static bool is_a_cause(const struct causes *causes, const struct frame *frame)
{
    for (size_t i = 0; i < causes->count; i++)
        if (causes->items[i].site.line == frame->line && frame->file &&
            strcmp(causes->items[i].site.function, frame->function) == 0)
            return true;
    return false;
}

/* A stack counts for its innermost changed line, and for a cause's line that it is charged to. */
static void add_lines(struct diagnosis *diagnosis, const struct ledger *ledger)
{
    struct sums lines = {0};
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        const struct stack *stack = charge->stack;
        if (!charge->changed && is_a_cause(&diagnosis->causes, &charge->frame))
            sums_add_line(&lines, ledger->arena, &charge->frame, charge->side, stack->cost);
        for (size_t k = charge->depth + 1; charge->side == SIDE_CURRENT && k-- > 0;) {
            if (edits_changed(ledger->edits, SIDE_CURRENT, &stack->frames.items[k])) {
                sums_add_line(&lines, ledger->arena, &stack->frames.items[k], SIDE_CURRENT,
                              stack->cost);
                break;
            }
        }
    }
    diagnosis->lines = arena_alloc(ledger->arena, lines.count, sizeof *diagnosis->lines);
    for (size_t i = 0; i < lines.count; i++) {
        diagnosis->lines[i].site = ledger_site(ledger, &lines.entries[i].frame);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            diagnosis->lines[i].costs[side] = lines.entries[i].costs[side] * ledger->scales[side];
    }
    qsort(diagnosis->lines, lines.count, sizeof *diagnosis->lines, by_growth);
    diagnosis->line_count = lines.count < MOST_LINES ? lines.count : MOST_LINES;
}

static void fold(struct buffer *out, const struct frames *frames)
{
    buffer_clear(out);
    for (size_t i = 0; i < frames->count; i++) {
        if (frames->items[i].is_aside)
            continue;
        buffer_puts(out, out->size ? ";" : "");
        const size_t start = out->size;
        buffer_puts(out, frames->items[i].function);
        for (char *at = out->data + start; (at = strpbrk(at, ";\n"));)
            *at = ',';
    }
}

static int by_cost(const void *left, const void *right)
{
    const struct folded_stack *a = left;
    const struct folded_stack *b = right;
    const double lead = fmax(a->costs[0], a->costs[1]) - fmax(b->costs[0], b->costs[1]);
    return lead != 0 ? (lead < 0) - (lead > 0) : strcmp(a->names, b->names);
}

static void add_stacks(struct diagnosis *diagnosis, const struct ledger *ledger)
{
    SCOPED(buffer) names = {0};
    struct sums sums = {0};
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        fold(&names, &charge->stack->frames);
        sums_add(&sums, ledger->arena, buffer_text(&names), NULL, charge->side,
                 charge->stack->cost * ledger->scales[charge->side]);
    }
    struct folded_stack *stacks = arena_alloc(ledger->arena, sums.count, sizeof *stacks);
    for (size_t i = 0; i < sums.count; i++)
        stacks[i] = (struct folded_stack){sums.names.texts.items[i],
                                          {sums.entries[i].costs[0], sums.entries[i].costs[1]}};
    qsort(stacks, sums.count, sizeof *stacks, by_cost);
    for (size_t i = MOST_STACKS; i < sums.count; i++) {
        stacks[MOST_STACKS - 1].names = "[smaller stacks]";
        for (enum side side = 0; side < SIDE_COUNT; side++)
            stacks[MOST_STACKS - 1].costs[side] += stacks[i].costs[side];
    }
    diagnosis->stacks = stacks;
    diagnosis->stack_count = sums.count < MOST_STACKS ? sums.count : MOST_STACKS;
}

void ledger_summarise(struct diagnosis *diagnosis, const struct ledger *ledger)
{
    add_lines(diagnosis, ledger);
    add_stacks(diagnosis, ledger);
}
