/* From a function that grew to the line that a reader should open. */
#include <limits.h>

#include "base/text.h"
#include "cause/ledger.h"

/* A loop's bound is often set just above the first line that takes any time. */
enum { LINES_ABOVE = 3 };

/* A sample lands a little after the instruction that took the time, so the changed lines of a
 * function need to show only this much of its growth. */
static const double LEAST_IN_CHANGED_LINES = 0.2;

struct breakdown {
    struct sums lines, changed_lines, changed_callers;
    double changed[SIDE_COUNT];
    double through_changed[SIDE_COUNT];
};

static bool is_of(const struct charge *charge, const struct suspect *suspect)
{
    return charge->function == suspect->function && charge->stack->tier == suspect->tier &&
           (suspect->lines == LINES_ALL || charge->changed == (suspect->lines == LINES_CHANGED));
}

/* Its line is 0 when there is none. */
static struct frame changed_caller(const struct ledger *ledger, const struct charge *charge)
{
    struct frame caller = {0};
    for (size_t i = charge->depth; !caller.line && i-- > 0;) {
        caller = charge->stack->frames.items[i];
        caller.line = edits_changed_in_call(ledger->edits, charge->side, caller);
    }
    return caller;
}

static struct breakdown break_down(const struct ledger *ledger, const struct suspect *suspect)
{
    struct breakdown parts = {0};
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        if (!is_of(charge, suspect))
            continue;
        const double cost = charge->stack->cost;
        const struct frame caller = changed_caller(ledger, charge);
        if (charge->frame.line || !charge->frame.file)
            sums_add_line(&parts.lines, ledger->arena, &charge->frame, charge->side, cost);
        parts.changed[charge->side] += charge->changed ? cost : 0;
        parts.through_changed[charge->side] += caller.line ? cost : 0;
        if (charge->side == SIDE_CURRENT && charge->changed)
            sums_add_line(&parts.changed_lines, ledger->arena, &charge->frame, SIDE_CURRENT, cost);
        if (charge->side == SIDE_CURRENT && caller.line)
            sums_add_line(&parts.changed_callers, ledger->arena, &caller, SIDE_CURRENT, cost);
    }
    return parts;
}

/* NULL for no sums. */
static const struct named_sum *most_grown(const struct ledger *ledger, const struct sums *sums)
{
    const struct named_sum *best = NULL;
    for (size_t i = 0; i < sums->count; i++)
        if (!best ||
            ledger_growth(ledger, sums->entries[i].costs) > ledger_growth(ledger, best->costs))
            best = &sums->entries[i];
    return best;
}

/* What the line calls outside the project, or the instruction that it stands for, when that is most
 * of its growth. */
static const char *callee_of(const struct ledger *ledger, const struct suspect *suspect,
                             const struct frame *line)
{
    struct sums callees = {0};
    double all[SIDE_COUNT] = {0};
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        const struct frames *frames = &charge->stack->frames;
        if (!is_of(charge, suspect) || charge->frame.line != line->line)
            continue;
        all[charge->side] += charge->stack->cost;
        if (charge->depth + 1 < frames->count) {
            const struct frame *callee = &frames->items[charge->depth + 1];
            sums_add(&callees, ledger->arena, callee->function, callee, charge->side,
                     charge->stack->cost);
        }
    }
    const struct named_sum *best = most_grown(ledger, &callees);
    return best && ledger_growth(ledger, best->costs) >= ledger_growth(ledger, all) / 2
               ? best->frame.function
               : NULL;
}

/* The last changed line up to `line`, or else the first, among or just before those that the
 * function spends time in. Its line is 0 when there is none. */
static struct frame nearest_edit(const struct ledger *ledger, size_t function, unsigned line)
{
    struct frame frame = ledger->functions.entries[function].frame;
    unsigned first = UINT_MAX;
    unsigned last = 0;
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        if (charge->function != function || charge->side != SIDE_CURRENT || !charge->frame.line ||
            !text_equal(charge->frame.file, frame.file))
            continue;
        first = charge->frame.line < first ? charge->frame.line : first;
        last = charge->frame.line > last ? charge->frame.line : last;
    }
    struct frame nearest = {0};
    for (frame.line = first > LINES_ABOVE ? first - LINES_ABOVE : 1; frame.line <= last;
         frame.line++)
        if ((!nearest.line || frame.line <= line) &&
            edits_changed(ledger->edits, SIDE_CURRENT, &frame))
            nearest = frame;
    return nearest;
}

struct cause ledger_locate(const struct ledger *ledger, const struct suspect *suspect)
{
    const struct breakdown parts = break_down(ledger, suspect);
    const bool is_in_changed =
        parts.changed_lines.count &&
        ledger_growth(ledger, parts.changed) >= LEAST_IN_CHANGED_LINES * suspect->growth;
    const struct named_sum *line =
        most_grown(ledger, is_in_changed ? &parts.changed_lines : &parts.lines);
    const struct frame *frame =
        &(line ? line : &ledger->functions.entries[suspect->function])->frame;
    struct cause cause = {.site = ledger_site(ledger, frame),
                          .within = callee_of(ledger, suspect, frame)};
    const struct named_sum *caller = most_grown(ledger, &parts.changed_callers);
    const double through = ledger_growth(ledger, parts.through_changed);
    if (cause.site.changed)
        return cause;
    if (!caller || through < suspect->growth / 2) {
        const struct frame edit = nearest_edit(ledger, suspect->function, frame->line);
        if (edit.line && suspect->lines == LINES_ALL)
            cause.via = ledger_site(ledger, &edit);
        return cause;
    }
    cause.via = ledger_site(ledger, &caller->frame);
    /* Under a call that the baseline did not make, the call is the cause. */
    if (caller->frame.is_aside || parts.through_changed[SIDE_BASELINE] > 0 ||
        ledger_is_touched(ledger, suspect->function))
        return cause;
    return (struct cause){.site = cause.via,
                          .within = cause.within ? arena_printf(ledger->arena, "%s: %s",
                                                                frame->function, cause.within)
                                                 : frame->function};
}

bool ledger_is_touched(const struct ledger *ledger, size_t function)
{
    return nearest_edit(ledger, function, 0).line > 0;
}
