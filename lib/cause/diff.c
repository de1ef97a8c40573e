#include "cause/diff.h"

#include <math.h>

#include "cause/ledger.h"

/* Of the slowdown: a function with less is not worth naming. */
static const double LEAST_SHARE = 0.1;
/* The same for a changed line, where the counts are exact. */
static const double LEAST_CHANGED_SHARE = 0.02;
/* The same for a function that has only grown with the whole profile. */
static const double LEAST_EVEN_SHARE = 0.3;
/* How often chance alone may make any function stand out. */
static const double FALSE_ALARMS = 0.01;
/* With less of the profile than this, the functions that did not stand out are no yardstick. */
static const double LEAST_YARDSTICK = 0.2;
/* New waiting may be the whole slowdown when it is this much of a function's growth, or this much
 * of the function itself: a busy machine makes a slowdown seem larger than the wait behind it. */
static const double LEAST_WAIT_OF_GROWTH = 0.33;
static const double LEAST_WAIT_OF_WHOLE = 0.1;
/* Standard deviations by which the share of a function's changed lines must rise. */
static const double CHANGED_LINES_MARGIN = 4;
enum { LEAST_SAMPLES = 10 };

static void scale_to(struct ledger *ledger, double worse)
{
    ledger->scales[SIDE_BASELINE] = 1 / ledger->totals[SIDE_BASELINE];
    ledger->scales[SIDE_CURRENT] = (1 + worse) / ledger->totals[SIDE_CURRENT];
}

struct suspects {
    struct suspect *items;
    size_t count;
};

static void add_suspect(struct suspects *suspects, const struct ledger *ledger,
                        struct suspect suspect, double least)
{
    if (suspect.growth > 0 && suspect.growth >= least)
        *ARENA_PUSH(ledger->arena, suspects->items, suspects->count) = suspect;
}

/* Time also moves from one function to another, so together the suspects may have grown by more
 * than the `slowdown`. */
static struct causes name_causes(const struct ledger *ledger, const struct suspects *suspects,
                                 double slowdown)
{
    struct causes causes = {0};
    double grown = 0;
    for (size_t i = 0; i < suspects->count; i++)
        grown += suspects->items[i].growth;
    for (size_t i = 0; i < suspects->count; i++) {
        struct cause cause = ledger_locate(ledger, &suspects->items[i]);
        cause.share = suspects->items[i].growth / fmax(grown, slowdown);
        if (cause.site.changed || suspects->items[i].growth >= LEAST_SHARE * slowdown)
            causes_add(&causes, ledger->arena, &cause, 1);
    }
    return causes;
}

/* Exact counts can tell a function's changed lines from its others. When both grew, they are two
 * causes. */
static struct suspects exact_suspects(const struct ledger *ledger, enum tier tier, double least)
{
    struct suspects suspects = {0};
    double(*growths)[LINES_ALL] =
        arena_alloc(ledger->arena, ledger->functions.count, sizeof *growths);
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        if (charge->stack->tier == tier)
            growths[charge->function][charge->changed ? LINES_CHANGED : LINES_UNCHANGED] +=
                charge->stack->cost * ledger->scales[charge->side] *
                (charge->side == SIDE_CURRENT ? 1 : -1);
    }
    for (size_t i = 0; i < ledger->functions.count; i++) {
        const double changed = growths[i][LINES_CHANGED];
        const double unchanged = growths[i][LINES_UNCHANGED];
        const bool splits = changed >= least && unchanged >= least;
        for (enum lines lines = 0; splits && lines < LINES_ALL; lines++)
            add_suspect(&suspects, ledger, (struct suspect){i, tier, lines, growths[i][lines]},
                        least);
        if (!splits)
            add_suspect(&suspects, ledger,
                        (struct suspect){i, tier, LINES_ALL, changed + unchanged}, least);
    }
    return suspects;
}

static struct causes causes_of_equal_work(struct ledger *ledger, double amount)
{
    ledger->scales[SIDE_BASELINE] = ledger->scales[SIDE_CURRENT] =
        1 / ledger->totals[SIDE_BASELINE];
    const double slowdown = amount / ledger->totals[SIDE_BASELINE];
    struct causes causes = {0};
    for (enum tier tier = 0; !causes.count && tier < TIER_COUNT; tier++) {
        const struct suspects suspects =
            exact_suspects(ledger, tier, LEAST_CHANGED_SHARE * slowdown);
        causes = name_causes(ledger, &suspects, slowdown);
    }
    return causes;
}

/* One side's samples in each run. */
struct runs {
    size_t count;
    double total;
    double *totals;
    double *by_function; /* `count` for each */
};

static struct runs runs_of(const struct ledger *ledger, enum side side)
{
    struct runs runs = {.count = ledger->runs[side], .total = ledger->totals[side]};
    runs.totals = arena_alloc(ledger->arena, runs.count, sizeof(double));
    runs.by_function =
        arena_alloc(ledger->arena, runs.count * ledger->functions.count, sizeof(double));
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        if (charge->side != side)
            continue;
        runs.totals[charge->stack->run] += charge->stack->cost;
        runs.by_function[charge->function * runs.count + charge->stack->run] += charge->stack->cost;
    }
    return runs;
}

static double share_of(const struct ledger *ledger, size_t function, enum side side)
{
    return ledger->functions.entries[function].costs[side] / ledger->totals[side];
}

/* How many times more a function's share differs between the runs of one side than the mere
 * counting of samples explains. */
static double dispersion(const struct ledger *ledger, const struct runs sides[SIDE_COUNT],
                         size_t function)
{
    double seen = 0;
    double expected = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct runs *runs = &sides[side];
        const double share = share_of(ledger, function, side);
        for (size_t run = 0; run < runs->count; run++) {
            const double total = runs->totals[run];
            seen += pow(runs->by_function[function * runs->count + run] - share * total, 2);
            expected += share * (1 - share) * total * (1 - total / runs->total);
        }
    }
    return expected > 0 ? seen / expected : 1;
}

/* By function: the change of its share that one side against itself would hardly ever show. A few
 * runs say little of one function's scatter, so none is taken to be steadier than the profile. */
static double *margins_of(const struct ledger *ledger, const struct runs sides[SIDE_COUNT])
{
    const size_t count = ledger->functions.count;
    double *margins = arena_alloc(ledger->arena, count, sizeof *margins);
    double usual = 0;
    for (size_t i = 0; i < count; i++)
        usual += dispersion(ledger, sides, i) * share_of(ledger, i, SIDE_BASELINE);
    const double deviations = sqrt(2 * log((double)count / FALSE_ALARMS));
    for (size_t i = 0; i < count; i++) {
        double variance = 0;
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            const double share = share_of(ledger, i, side);
            variance += (share * (1 - share) + 1 / sides[side].total) / sides[side].total;
        }
        margins[i] =
            deviations * sqrt(variance * fmax(1, fmax(usual, dispersion(ledger, sides, i))));
    }
    return margins;
}

enum spent { SPENT_UNKNOWN, SPENT_IN_CODE, SPENT_WAITING };

/* Runs of a fixed amount of work take that many more samples when the slowdown is in their code,
 * and no more when it is in waiting. Nor do those of a harness that fills a fixed time. */
static enum spent where_spent(const struct runs sides[SIDE_COUNT],
                              const struct measured_slowdown *slowdown)
{
    double means[SIDE_COUNT];
    double variance = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const double count = (double)sides[side].count;
        means[side] = sides[side].total / count;
        for (size_t run = 0; run < sides[side].count; run++)
            variance += pow(sides[side].totals[run] - means[side], 2) / (count * (count - 1));
    }
    const double more = means[SIDE_CURRENT] - means[SIDE_BASELINE];
    const double expected = means[SIDE_BASELINE] * slowdown->worse;
    const double margin = 3 * sqrt(variance);
    if (more > expected / 2 && more > margin)
        return SPENT_IN_CODE;
    return slowdown->amount > 0 && more + margin < expected / 4 ? SPENT_WAITING : SPENT_UNKNOWN;
}

/* The machine's speed changes from run to run, and a harness fills a fixed time, so only shares are
 * compared. The functions whose share did not rise are taken to cost what they did, as far as the
 * verdict's interval allows. */
static double implied_slowdown(const struct ledger *ledger, const bool *rose,
                               const struct measured_slowdown *slowdown)
{
    double rest[SIDE_COUNT] = {0};
    for (size_t i = 0; i < ledger->functions.count; i++)
        for (enum side side = 0; !rose[i] && side < SIDE_COUNT; side++)
            rest[side] += share_of(ledger, i, side);
    if (rest[SIDE_CURRENT] < LEAST_YARDSTICK)
        return slowdown->worse;
    return fmin(slowdown->high, fmax(slowdown->low, rest[SIDE_BASELINE] / rest[SIDE_CURRENT] - 1));
}

/* What is known of a profile besides its stacks. */
struct context {
    const struct measured_slowdown *slowdown;
    bool is_exact;
    double new_wait;   /* how much more of a run is in no sample, as so many samples */
    size_t others;     /* benchmarks that are in the profile too */
    size_t bystanders; /* those of them that have not regressed */
    /* Shares may have moved for no fault of the code, so only what the commit reaches is named. */
    bool needs_edit;
};

/* Whether the new wait would explain the slowdown of code that has these samples on the current
 * side. */
static bool is_wait(const struct ledger *ledger, const struct context *context, double samples)
{
    const double worse = context->slowdown->worse;
    return context->new_wait >
           samples / (double)ledger->runs[SIDE_CURRENT] *
               fmin(LEAST_WAIT_OF_GROWTH * worse / (1 + worse), LEAST_WAIT_OF_WHOLE);
}

static bool is_edited(const struct ledger *ledger, size_t function)
{
    const struct suspect suspect = {
        function, TIER_TIMED, LINES_ALL,
        ledger_growth(ledger, ledger->functions.entries[function].costs)};
    const struct cause cause = ledger_locate(ledger, &suspect);
    return cause.site.changed || cause.via.function || ledger_is_touched(ledger, function);
}

/* A harness may spend less time on a benchmark that got slower, which raises its neighbours' shares
 * but not their costs. */
static bool costs_more(const struct ledger *ledger, const struct context *context, size_t function)
{
    const double *costs = ledger->functions.entries[function].costs;
    return costs[SIDE_CURRENT] / (double)ledger->runs[SIDE_CURRENT] >
           costs[SIDE_BASELINE] / (double)ledger->runs[SIDE_BASELINE] *
               (1 + LEAST_EVEN_SHARE * context->slowdown->low);
}

/* Against the function's other lines, by enough to be much of the slowdown. */
static bool changed_lines_rose(const struct ledger *ledger, const struct context *context,
                               size_t function)
{
    const double *costs = ledger->functions.entries[function].costs;
    double shares[SIDE_COUNT] = {0};
    double variance = 0;
    if (costs[SIDE_BASELINE] <= 0)
        return false;
    for (size_t i = 0; i < ledger->charge_count; i++) {
        const struct charge *charge = &ledger->charges[i];
        if (charge->function == function && charge->changed)
            shares[charge->side] += charge->stack->cost / costs[charge->side];
    }
    for (enum side side = 0; !context->is_exact && side < SIDE_COUNT; side++)
        variance += (fabs(shares[side] * (1 - shares[side])) + 1 / costs[side]) / costs[side];
    const double low = context->slowdown->low;
    return shares[SIDE_CURRENT] - shares[SIDE_BASELINE] >
           fmax(CHANGED_LINES_MARGIN * sqrt(variance), LEAST_EVEN_SHARE * low / (1 + low));
}

/* A function that is most of a benchmark cannot raise its share, and under a harness that fills a
 * fixed time it takes no more samples either. An edit is then a sign only if the slowdown is of
 * this benchmark's time, and none of it is a wait. */
static bool grew_evenly(const struct ledger *ledger, const struct context *context,
                        enum spent spent, size_t function, bool is_large)
{
    const bool may_wait =
        is_wait(ledger, context, ledger->functions.entries[function].costs[SIDE_CURRENT]);
    if (spent == SPENT_WAITING || (spent == SPENT_UNKNOWN && may_wait))
        return false;
    if (changed_lines_rose(ledger, context, function))
        return true;
    if (!is_large || !ledger_is_touched(ledger, function))
        return false;
    if (spent == SPENT_IN_CODE)
        return !context->bystanders || costs_more(ledger, context, function);
    return !context->bystanders && !context->slowdown->may_be_no_time;
}

/* `margins` is as from margins_of. */
static struct causes causes_by_shares(struct ledger *ledger, const double *margins,
                                      enum spent spent, const struct context *context)
{
    const struct measured_slowdown *slowdown = context->slowdown;
    const size_t count = ledger->functions.count;
    /* Waiting takes a fixed time away from the benchmark, and raises the share of all else. */
    const bool needs_edit =
        context->needs_edit ||
        (spent != SPENT_IN_CODE && is_wait(ledger, context, ledger->totals[SIDE_CURRENT]));
    bool *rose = arena_alloc(ledger->arena, count, sizeof *rose);
    bool any_rose = false;
    for (size_t i = 0; i < count; i++) {
        const double rise = share_of(ledger, i, SIDE_CURRENT) - share_of(ledger, i, SIDE_BASELINE);
        rose[i] = rise > margins[i] && (!context->bystanders || costs_more(ledger, context, i)) &&
                  (!needs_edit || is_edited(ledger, i));
        any_rose |= rose[i] && rise >= LEAST_EVEN_SHARE * slowdown->low;
    }
    const double worse = implied_slowdown(ledger, rose, slowdown);
    scale_to(ledger, worse);

    /* The runs took more samples, and nothing else can have taken them. */
    const bool all_grew = spent == SPENT_IN_CODE && !any_rose && !needs_edit && !context->others;
    struct suspects suspects = {0};
    for (size_t i = 0; i < count; i++) {
        const double growth = ledger_growth(ledger, ledger->functions.entries[i].costs);
        const bool is_large = growth >= LEAST_EVEN_SHARE * worse / (double)(1 + context->others);
        if (rose[i] ||
            (growth > fmax(margins[i], LEAST_SHARE * worse) &&
             ((all_grew && is_large) || grew_evenly(ledger, context, spent, i, is_large))))
            add_suspect(&suspects, ledger, (struct suspect){i, TIER_TIMED, LINES_ALL, growth},
                        LEAST_SHARE * worse);
    }
    return name_causes(ledger, &suspects, worse);
}

static struct causes sampled_causes(struct ledger *ledger, const struct context *context)
{
    if (ledger->runs[SIDE_BASELINE] < 2 || ledger->runs[SIDE_CURRENT] < 2)
        return (struct causes){0};
    const struct runs sides[] = {runs_of(ledger, SIDE_BASELINE), runs_of(ledger, SIDE_CURRENT)};
    return causes_by_shares(ledger, margins_of(ledger, sides),
                            where_spent(sides, context->slowdown), context);
}

/* A harness gives each of its benchmarks a slightly other share of the two runs. */
static struct causes counted_causes(struct ledger *ledger, struct context context)
{
    double *margins = arena_alloc(ledger->arena, ledger->functions.count, sizeof *margins);
    for (size_t i = 0; i < ledger->functions.count; i++)
        margins[i] = LEAST_CHANGED_SHARE * context.slowdown->worse;
    context.needs_edit = context.others > 0;
    return causes_by_shares(ledger, margins, context.bystanders ? SPENT_UNKNOWN : SPENT_IN_CODE,
                            &context);
}

static struct diagnosis diagnose(struct ledger ledger, enum method method, struct context context)
{
    const struct measured_slowdown *slowdown = context.slowdown;
    struct diagnosis diagnosis = {.method = method,
                                  .baseline_cost = ledger.totals[SIDE_BASELINE],
                                  .is_mixed = context.others > 0};
    const double least = context.is_exact ? 0 : LEAST_SAMPLES;
    if (ledger.totals[SIDE_BASELINE] <= least || ledger.totals[SIDE_CURRENT] <= least)
        return diagnosis;
    scale_to(&ledger, slowdown->worse);
    if (!context.is_exact)
        diagnosis.causes = sampled_causes(&ledger, &context);
    else if (slowdown->amount > 0)
        diagnosis.causes = causes_of_equal_work(&ledger, slowdown->amount);
    else
        diagnosis.causes = counted_causes(&ledger, context);
    diagnosis.is_waiting =
        context.new_wait * (double)ledger.runs[SIDE_CURRENT] >
        ledger.totals[SIDE_CURRENT] * fmax(slowdown->worse / 2, LEAST_WAIT_OF_WHOLE);
    ledger_summarise(&diagnosis, &ledger);
    return diagnosis;
}

/* For the stacks whose owner is `least` or a later one. */
static struct context context_of(const struct stacks sides[SIDE_COUNT],
                                 const struct measured_slowdown *slowdown,
                                 const struct owners *owners, enum owner least)
{
    struct context context = {.slowdown = slowdown,
                              .is_exact = method_is_exact(sides[SIDE_CURRENT].method)};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (sides[side].runs && !slowdown->is_count)
            context.new_wait +=
                sides[side].unseen / (double)sides[side].runs * (side == SIDE_CURRENT ? 1 : -1);
    for (size_t i = 0; i < slowdown->benchmark.neighbour_count; i++) {
        if (owners->by_neighbour[i] >= least) {
            context.others++;
            context.bystanders += !slowdown->benchmark.neighbours[i].is_slower;
        }
    }
    return context;
}

struct diagnosis cause_diff(struct arena *arena, const struct stacks sides[SIDE_COUNT],
                            const struct measured_slowdown *slowdown)
{
    const struct edits edits = edits_between(arena, sides);
    const struct owners owners = owners_of(arena, sides, &slowdown->benchmark);
    const enum method method = sides[SIDE_CURRENT].method;
    struct diagnosis own = {0};
    if (slowdown->benchmark.function && !method_is_exact(method))
        own = diagnose(ledger_of(arena, &edits, sides, &owners, OWNER_BENCHMARK), method,
                       context_of(sides, slowdown, &owners, OWNER_BENCHMARK));
    if (own.causes.count)
        return own;
    /* The function of that name may be only a part of the benchmark, or leave work to threads. */
    struct context context = context_of(sides, slowdown, &owners, OWNER_UNKNOWN);
    context.needs_edit = own.stack_count > 0;
    const struct diagnosis all =
        diagnose(ledger_of(arena, &edits, sides, &owners, OWNER_UNKNOWN), method, context);
    return all.causes.count || !own.stack_count ? all : own;
}
