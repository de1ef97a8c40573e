/* Each remedy as an action and its evidence. */
#include <math.h>

#include "base/text.h"
#include "jobs/impact/report/wording.h"
#include "report/comparison/wording.h"

struct writer {
    struct arena *arena;
    const struct impact *impact;
    const struct bottlenecks *bottlenecks;
    const char *primary;
    struct buffer action;
    struct buffer evidence;
};

static void put_ratios(struct writer *writer, const struct spread *ratios)
{
    const char *range = impact_range(writer->arena, ratios);
    buffer_printf(&writer->evidence, "%s (geometric mean%s%s)",
                  impact_times(writer->arena, ratios->geomean), *range ? "; " : "", range);
}

/* Says where the pairs are, when that is not everywhere. */
static void put_region(struct writer *writer, const struct contrast *contrast)
{
    if (contrast->region.count)
        buffer_printf(&writer->action, " Paired only at %s.",
                      impact_first_names(writer->arena, contrast->region));
}

static void put_pairs(struct writer *writer, const struct remedy *remedy)
{
    const struct contrast *contrast = remedy->contrast;
    const struct ratios *speedups = &remedy->speedups;
    buffer_printf(&writer->evidence, "%s speedup ", writer->primary);
    put_ratios(writer, &speedups->spread);
    buffer_printf(&writer->evidence,
                  " over %zu/%zu matched pairs: %zu faster, %zu tied, %zu slower.",
                  speedups->spread.count, contrast->match.possible, speedups->above, speedups->ties,
                  speedups->below);
    if (contrast->region.count)
        buffer_printf(&writer->evidence, " Measured only at %s.",
                      strlist_join(&contrast->region, writer->arena, ", "));
}

static void put_by_stage(struct writer *writer, const struct remedy *remedy)
{
    struct strlist parts = {0};
    for (size_t i = 0; i < writer->bottlenecks->count; i++)
        if (remedy->by_stage[i].count)
            strlist_pushf(&parts, writer->arena, "%s where %s limits (%zu)",
                          impact_times(writer->arena, remedy->by_stage[i].geomean),
                          impact_stage(writer->arena, &writer->bottlenecks->stages[i]),
                          remedy->by_stage[i].count);
    if (parts.count)
        buffer_printf(&writer->evidence, " By the bottleneck at %s: %s.",
                      remedy->contrast->match.arms[!remedy->better].level->label,
                      strlist_join(&parts, writer->arena, ", "));
}

/* When a change gains where some stages limit and not where others do, names the former, and
 * narrows `speedup` to their pairs. */
static const char *stages_that_gain(struct spread *speedup, const struct writer *writer,
                                    const struct remedy *remedy)
{
    struct strlist gaining = {0};
    bool some_do_not = false;
    size_t pairs = 0;
    double logs = 0;
    for (size_t i = 0; i < writer->bottlenecks->count; i++) {
        const struct spread *part = &remedy->by_stage[i];
        if (part->geomean >= REMEDY_USEFUL) {
            strlist_push(&gaining, writer->arena,
                         impact_stage(writer->arena, &writer->bottlenecks->stages[i]));
            pairs += part->count;
            logs += log(part->geomean) * (double)part->count;
        } else if (part->count) {
            some_do_not = true;
        }
    }
    if (!pairs || !some_do_not)
        return NULL;
    *speedup = (struct spread){.count = pairs, .geomean = exp(logs / (double)pairs)};
    return strlist_join(&gaining, writer->arena, " or ");
}

static void say_choose(struct writer *writer, const struct remedy *remedy)
{
    const struct match *match = &remedy->contrast->match;
    struct spread speedup = remedy->speedups.spread;
    const enum role role = match->factor->role;
    const char *stages = stages_that_gain(&speedup, writer, remedy);
    buffer_printf(&writer->action, "Prefer %s=%s to %s", match->factor->name,
                  match->arms[remedy->better].level->label,
                  match->arms[!remedy->better].level->label);
    if (stages)
        buffer_printf(&writer->action, " when %s limits", stages);
    buffer_printf(&writer->action, ", if %s allows (%s over %zu pair%s).",
                  role == ROLE_FIDELITY || role == ROLE_DEST_ACC ? "accuracy" : "the workload",
                  impact_times(writer->arena, speedup.geomean), speedup.count,
                  text_plural(speedup.count));
    put_region(writer, remedy->contrast);
    put_pairs(writer, remedy);
    put_by_stage(writer, remedy);
}

static void say_depends(struct writer *writer, const struct remedy *remedy)
{
    const struct match *match = &remedy->contrast->match;
    buffer_printf(&writer->action, "Choose between %s=%s and %s case by case: each wins somewhere.",
                  match->factor->name, match->arms[ARM_TREATMENT].level->label,
                  match->arms[ARM_BASELINE].level->label);
    put_pairs(writer, remedy);
    put_by_stage(writer, remedy);
}

static void say_optimise(struct writer *writer, const struct remedy *remedy)
{
    const struct bottlenecks *bottlenecks = writer->bottlenecks;
    const struct factor *fidelity = bottlenecks->fidelity;
    const struct stage *stage = remedy->stage;
    struct strlist where = {0};
    struct strlist shares = {0};
    for (size_t i = 0; fidelity && i < fidelity->level_count; i++) {
        if (stage->by_fidelity[i])
            strlist_push(&where, writer->arena, fidelity->levels[i].label);
        if (bottlenecks->complete_by_fidelity[i])
            strlist_pushf(&shares, writer->arena, "%zu/%zu at %s", stage->by_fidelity[i],
                          bottlenecks->complete_by_fidelity[i], fidelity->levels[i].label);
    }
    buffer_printf(&writer->action, "Optimise %s: it limits %s configurations",
                  impact_stage(writer->arena, stage),
                  impact_share(writer->arena, stage->rows, bottlenecks->complete));
    if (where.count < shares.count)
        buffer_printf(&writer->action, ", all at %s", strlist_join(&where, writer->arena, " or "));
    buffer_putc(&writer->action, '.');
    buffer_printf(&writer->evidence, "In those, %s is ", stage->measure->metric->name);
    put_ratios(writer, &stage->lead);
    buffer_puts(
        &writer->evidence,
        " the next isolate, so that is about the most to gain before another stage limits.");
    if (shares.count)
        buffer_printf(&writer->evidence, " It is the largest in %s.",
                      strlist_join(&shares, writer->arena, ", "));
}

static void say_overlap(struct writer *writer, const struct remedy *remedy)
{
    (void)remedy;
    buffer_puts(&writer->action, "Look at how the stages overlap and synchronise.");
    buffer_puts(&writer->evidence, "L1_TO_L1 costs ");
    put_ratios(writer, &writer->bottlenecks->residual);
    buffer_printf(&writer->evidence,
                  " the largest isolate over %zu configurations: no one stage accounts for it.",
                  writer->bottlenecks->residual.count);
}

static void say_congestion(struct writer *writer, const struct remedy *remedy)
{
    const struct congestion *congestion = remedy->congestion;
    buffer_printf(&writer->action,
                  "Where %s is on or near the critical path, reduce the L1 traffic beside it.",
                  congestion->isolate->metric->name);
    buffer_printf(&writer->evidence, "%s costs ", congestion->measure->metric->name);
    put_ratios(writer, &congestion->ratios.spread);
    buffer_printf(
        &writer->evidence, " its isolate, and is slower in %s configurations.",
        impact_share(writer->arena, congestion->ratios.above, congestion->ratios.spread.count));
}

static void say_headroom(struct writer *writer, const struct remedy *remedy)
{
    const struct match *match = &remedy->contrast->match;
    const char *baseline = match->arms[ARM_BASELINE].level->label;
    const char *treatment = match->arms[ARM_TREATMENT].level->label;
    const char *stage = impact_stage(writer->arena, remedy->stage);
    if (remedy->better == ARM_TREATMENT)
        buffer_printf(&writer->action,
                      "Count %s=%s over %s as latent headroom in %s, not as a gain today.",
                      match->factor->name, treatment, baseline, stage);
    else
        buffer_printf(&writer->action,
                      "Use %s=%s where you need it: it slows %s, but hardly the whole.",
                      match->factor->name, treatment, stage);
    put_region(writer, remedy->contrast);
    buffer_printf(&writer->evidence, "From %s to %s: %s speedup %s, but ",
                  match->arms[!remedy->better].level->label,
                  match->arms[remedy->better].level->label, remedy->stage->measure->metric->name,
                  impact_times(writer->arena, exp(remedy->gain)));
    put_pairs(writer, remedy);
    put_by_stage(writer, remedy);
}

static void say_leave(struct writer *writer, const struct remedy *remedy)
{
    buffer_printf(&writer->action, "Leave %s alone until the other stages are faster.",
                  impact_stage(writer->arena, remedy->stage));
    buffer_printf(&writer->evidence,
                  "%s is within %s of the largest isolate in none of %zu configurations.",
                  remedy->stage->measure->metric->name,
                  wording_percent(writer->arena, BOTTLENECK_NEAR), writer->bottlenecks->complete);
}

/* A null result holds only where there are pairs. */
static void put_null_scope(struct writer *writer, const struct parameter *parameter,
                           size_t unmatched, size_t possible)
{
    struct arena *arena = writer->arena;
    const struct contrast *first = parameter->contrasts;
    const char *region = strlist_join(&first->region, arena, ", ");
    struct strlist unpaired = {0};
    bool one_region = *region;
    for (size_t i = 0; i < parameter->count; i++) {
        const struct contrast *contrast = &parameter->contrasts[i];
        one_region = one_region && text_equal(strlist_join(&contrast->region, arena, ", "), region);
        for (size_t j = 0; j < contrast->unpaired.count; j++)
            strlist_add(&unpaired, arena, contrast->unpaired.items[j]);
    }
    buffer_printf(&writer->action, " %s%s; that leaves out %zu of %zu settings, which have no pair",
                  one_region ? "at " : "where it is paired", one_region ? region : "", unmatched,
                  possible);
    if (unpaired.count)
        buffer_printf(&writer->action, " (%s)", impact_first_names(arena, unpaired));
}

static void say_ignore(struct writer *writer, const struct remedy *remedy)
{
    const struct study *study = &writer->impact->study;
    const struct parameter *parameter = remedy->parameter;
    size_t pairs = 0;
    size_t possible = 0;
    double furthest = 1;
    for (size_t i = 0; i < parameter->count; i++) {
        const struct spread *speedup =
            &contrast_speedups(&parameter->contrasts[i], study, study->primary)->spread;
        pairs += speedup->count;
        possible += parameter->contrasts[i].match.possible;
        furthest = fmax(furthest, fmax(spread_fold(speedup->min), spread_fold(speedup->max)));
    }
    buffer_printf(&writer->action, "Do not choose %s for speed", parameter->factor->name);
    if (pairs < possible)
        put_null_scope(writer, parameter, possible - pairs, possible);
    buffer_putc(&writer->action, '.');
    buffer_printf(&writer->evidence, "In %zu/%zu matched pairs against %s, %s ", pairs, possible,
                  parameter->factor->levels[parameter->baseline].label, writer->primary);
    if (furthest == 1)
        buffer_puts(&writer->evidence, "is exactly equal.");
    else
        buffer_printf(&writer->evidence, "differs by at most %.2g%%.", 100 * (furthest - 1));
}

static void say_separate(struct writer *writer, const struct remedy *remedy)
{
    const struct contrast *contrast = remedy->contrast;
    const struct match *match = &contrast->match;
    const struct study *study = &writer->impact->study;
    if (contrast->inseparable) {
        buffer_printf(&writer->action,
                      "To pair each dimension with the %s that it implies, give --restates %s.",
                      study->product->name, study->product->name);
        buffer_printf(&writer->evidence, "%s.", impact_product(writer->arena, study));
        return;
    }
    buffer_printf(&writer->action, "To separate the effect of %s, add to the sweep: %s.",
                  match->factor->name, contrast->wanted.items[0]);
    buffer_printf(&writer->evidence,
                  "Going from %s to %s also changes %s, so the independent effect cannot be "
                  "identified. If a column only spells the same setting, name it with --restates.",
                  match->arms[ARM_BASELINE].level->label, match->arms[ARM_TREATMENT].level->label,
                  strlist_join(&contrast->changes, writer->arena, ", "));
}

static void say_isolate(struct writer *writer, const struct remedy *remedy)
{
    (void)remedy;
    buffer_puts(&writer->action, "Measure UNPACK_ISOLATE, MATH_ISOLATE and PACK_ISOLATE before you "
                                 "choose a stage to optimise.");
    buffer_printf(
        &writer->evidence,
        "The report has %zu isolate%s, and no configuration whose stages can be compared.",
        writer->bottlenecks->count, text_plural(writer->bottlenecks->count));
}

static void say_vary(struct writer *writer, const struct remedy *remedy)
{
    (void)remedy;
    buffer_puts(&writer->action, "Sweep at least two values of a parameter.");
    buffer_puts(&writer->evidence,
                "The report has one configuration, so there is nothing to pair.");
}

size_t impact_recommendations(struct recommendation **out, struct arena *arena,
                              const struct impact *impact)
{
    static const struct {
        const char *name;
        void (*say)(struct writer *, const struct remedy *);
    } kinds[] = {
        [REMEDY_CHOOSE] = {"choose", say_choose},
        [REMEDY_OPTIMISE] = {"optimise", say_optimise},
        [REMEDY_OVERLAP] = {"overlap", say_overlap},
        [REMEDY_DEPENDS] = {"depends", say_depends},
        [REMEDY_CONGESTION] = {"congestion", say_congestion},
        [REMEDY_HEADROOM] = {"headroom", say_headroom},
        [REMEDY_LEAVE] = {"leave", say_leave},
        [REMEDY_IGNORE] = {"ignore", say_ignore},
        [REMEDY_SEPARATE] = {"separate", say_separate},
        [REMEDY_ISOLATE] = {"isolate", say_isolate},
        [REMEDY_VARY] = {"vary", say_vary},
    };
    struct writer writer = {.arena = arena,
                            .impact = impact,
                            .bottlenecks = &impact->evidence.bottlenecks,
                            .primary = impact->study.primary->metric->name};
    size_t count = 0;
    *out = NULL;
    if (impact->origin.absent_axes.count)
        *ARENA_PUSH(arena, *out, count) = (struct recommendation){
            "stale", "Run the sweep again before you act on this report.",
            arena_printf(arena, "It lacks %s, which %s now has.",
                         strlist_join(&impact->origin.absent_axes, arena, ", "),
                         impact->origin.definition)};
    for (size_t i = 0; i < impact->remedy_count; i++) {
        const struct remedy *remedy = &impact->remedies[i];
        kinds[remedy->kind].say(&writer, remedy);
        *ARENA_PUSH(arena, *out, count) =
            (struct recommendation){kinds[remedy->kind].name, buffer_finish(&writer.action, arena),
                                    buffer_finish(&writer.evidence, arena)};
    }
    return count;
}
