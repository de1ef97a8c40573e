#include "cause/ledger.h"

#include "base/buffer.h"

size_t sums_add(struct sums *sums, struct arena *arena, const char *name, const struct frame *frame,
                enum side side, double cost)
{
    size_t index = dictionary_find(&sums->names, name);
    if (!sums->entries || index == DICTIONARY_NONE) {
        index = dictionary_add(&sums->names, arena, arena_strdup(arena, name));
        *ARENA_PUSH(arena, sums->entries, sums->count) =
            (struct named_sum){.frame = frame ? *frame : (struct frame){0}};
    }
    sums->entries[index].costs[side] += cost;
    return index;
}

static const char *line_key(struct buffer *key, const char *function, const struct frame *frame)
{
    buffer_clear(key);
    buffer_printf(key, "%s\n%s\n%u", function, frame->file ? frame->file : "", frame->line);
    return buffer_text(key);
}

size_t sums_add_line(struct sums *sums, struct arena *arena, const struct frame *frame,
                     enum side side, double cost)
{
    SCOPED(buffer) key = {0};
    return sums_add(sums, arena, line_key(&key, frame->function, frame), frame, side, cost);
}

static size_t charged_depth(const struct frames *frames)
{
    for (size_t i = frames->count; i-- > 0;)
        if (frames->items[i].is_own && !frames->items[i].is_aside)
            return i;
    return frames->count - 1;
}

static void add_charges(struct ledger *ledger, const struct stacks *stacks, enum side side,
                        const enum owner *owners, enum owner least)
{
    for (size_t i = 0; i < stacks->count; i++) {
        const struct stack *stack = &stacks->items[i];
        if (!stack->frames.count || owners[i] < least)
            continue;
        struct charge charge = {stack, side, .depth = charged_depth(&stack->frames)};
        charge.frame = stack->frames.items[charge.depth];
        const struct source_line *line = edits_line(ledger->edits, side, &charge.frame);
        charge.changed = line && !line->twin;
        if (line && side == SIDE_BASELINE) {
            charge.frame.file = line->twin ? line->twin->file : line->file;
            charge.frame.line = line->twin ? line->twin->number : 0;
        }
        *ARENA_PUSH(ledger->arena, ledger->charges, ledger->charge_count) = charge;
        ledger->totals[side] += stack->cost;
    }
    ledger->runs[side] = stacks->runs;
}

/* A line that has moved to another function takes its cost along. So do all the lines of a function
 * that is gone, when one of them is found under a new name. */
static void follow_renames(struct ledger *ledger)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) key = {0};
    struct dictionary current = {0};
    struct sums owners = {0};
    struct sums renames = {0};
    struct charge *end = ledger->charges + ledger->charge_count;
    for (struct charge *charge = ledger->charges; charge < end; charge++) {
        struct frame *frame = &charge->frame;
        if (charge->side == SIDE_CURRENT) {
            dictionary_add(&current, &arena, frame->function);
            sums_add(&owners, &arena, line_key(&key, "", frame), frame, SIDE_CURRENT, 0);
            sums_add_line(&owners, &arena, frame, SIDE_CURRENT, 0);
            continue;
        }
        const size_t owner = dictionary_find(&owners.names, line_key(&key, "", frame));
        if (!frame->line || !owners.entries || owner == DICTIONARY_NONE ||
            dictionary_has(&owners.names, line_key(&key, frame->function, frame)))
            continue;
        if (!dictionary_has(&current, frame->function))
            sums_add(&renames, &arena, frame->function, &owners.entries[owner].frame, 0, 0);
        frame->function = owners.entries[owner].frame.function;
    }
    for (struct charge *charge = ledger->charges; renames.count && charge < end; charge++) {
        const size_t rename = dictionary_find(&renames.names, charge->frame.function);
        if (rename != DICTIONARY_NONE)
            charge->frame.function = renames.entries[rename].frame.function;
    }
}

struct ledger ledger_of(struct arena *arena, const struct edits *edits,
                        const struct stacks sides[SIDE_COUNT], const struct owners *owners,
                        enum owner least)
{
    struct ledger ledger = {.arena = arena, .edits = edits};
    add_charges(&ledger, &sides[SIDE_CURRENT], SIDE_CURRENT, owners->by_stack[SIDE_CURRENT], least);
    add_charges(&ledger, &sides[SIDE_BASELINE], SIDE_BASELINE, owners->by_stack[SIDE_BASELINE],
                least);
    follow_renames(&ledger);
    for (size_t i = 0; i < ledger.charge_count; i++) {
        struct charge *charge = &ledger.charges[i];
        charge->function = sums_add(&ledger.functions, arena, charge->frame.function,
                                    &charge->frame, charge->side, charge->stack->cost);
    }
    return ledger;
}

double ledger_growth(const struct ledger *ledger, const double costs[SIDE_COUNT])
{
    return costs[SIDE_CURRENT] * ledger->scales[SIDE_CURRENT] -
           costs[SIDE_BASELINE] * ledger->scales[SIDE_BASELINE];
}

struct site ledger_site(const struct ledger *ledger, const struct frame *frame)
{
    const struct source_line *line = edits_line(ledger->edits, SIDE_CURRENT, frame);
    return (struct site){.function = frame->function,
                         .file = frame->file,
                         .line = frame->line,
                         .source = line ? line->text : NULL,
                         .changed = line && !line->twin,
                         .is_foreign = !frame->is_own};
}
