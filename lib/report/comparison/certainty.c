#include "report/comparison/certainty.h"

#include <math.h>

#include "base/text.h"
#include "results/unit.h"
#include "stats/outlook.h"

struct interval certainty_signed(const struct metric *metric, double low, double high)
{
    return metric->higher_is_better ? (struct interval){0 - 100 * high, 0 - 100 * low}
                                    : (struct interval){100 * low, 100 * high};
}

struct interval certainty_percents(const struct pairing *pairing, const struct point *point)
{
    return isnan(point->high) ? (struct interval){NAN, NAN}
                              : certainty_signed(pairing_metric(pairing, point->id.metric),
                                                 point->low, point->high);
}

/* One place, or two where one would show nothing. */
static const char *percent(struct arena *arena, double value, bool with_sign)
{
    return arena_printf(arena, with_sign ? "%+.*f%%" : "%.*f%%", fabs(value) < 0.095 ? 2 : 1,
                        value);
}

const char *certainty_range(struct arena *arena, struct interval percents)
{
    if (!(percents.high - percents.low >= 0.005))
        return "";
    return arena_printf(arena, "%s to %s", percent(arena, percents.low, true),
                        percent(arena, percents.high, true));
}

const char *certainty_interval(struct arena *arena, const struct pairing *pairing,
                               const struct point *point)
{
    return certainty_range(arena, certainty_percents(pairing, point));
}

/* The flags that allow `runs` a side. */
static const char *flags_for(struct arena *arena, const struct comparison *comparison, size_t runs)
{
    const struct record *record = &comparison->record;
    const size_t made = record->runs[SIDE_CURRENT].count;
    const double seconds = comparison_seconds(record, 0, made) / (double)made * (double)runs;
    struct strlist flags = {0};
    if (runs > comparison->settings->max_iterations)
        strlist_pushf(&flags, arena, "--max-iterations %zu", runs);
    if (seconds > (comparison->settings->max_time < 0 ? 60 : comparison->settings->max_time))
        strlist_pushf(&flags, arena, "--max-time %.0fm", ceil(seconds / 60));
    return flags.count ? strlist_join(&flags, arena, " ") : "--refresh";
}

static const char *remedy(struct arena *arena, const struct comparison *comparison,
                          struct doubt doubt)
{
    if (comparison->needs_whole_runs)
        return "more runs of the whole test may settle it (--iterations 9)";
    if (comparison->shards)
        return "more runs in each shard, or a comparison without --splits, may settle it";
    if (!comparison->experiment)
        return "more files a side, or 'sweepdiff compare', may settle it";
    if (comparison->record.version1)
        return "an earlier release measured this, and --refresh would settle it";
    if (doubt.is_of_waiting && comparison->paces_differ && comparison_doubts_waiting(comparison))
        return "wall times can settle it (--meter cpu,time --ignore blocked_time)";
    if (doubt.runs <= PAIRS_MOST)
        return arena_printf(arena, "about %zu runs a side should settle it (%s)", doubt.runs,
                            flags_for(arena, comparison, doubt.runs));
    if (doubt.is_of_waiting)
        return "more runs are unlikely to settle it: that takes a higher floor (--min-delta "
               "blocked_time=...)";
    if (isnan(doubt.slowdown))
        return "more runs are unlikely to settle it: against a baseline of zero, that takes a "
               "floor (--min-delta, --min-cycles)";
    return arena_printf(arena,
                        "more runs are unlikely to settle it: that takes a quieter machine, a "
                        "steadier metric or --threshold %.0f%%",
                        ceil(100 * doubt.slowdown));
}

/* The meter that is steadier at what is undecided, or NULL. */
static const char *steadier_meter(const struct comparison *comparison)
{
    const struct verdict *verdict = &comparison->verdict;
    const struct recipe *recipe =
        comparison->experiment ? &comparison->experiment->job.recipe : NULL;
    if (!recipe || !recipe->meter || comparison->record.version1)
        return NULL;
    bool doubts_time = false;
    bool doubts_count = false;
    bool has_cpu_time = comparison->settings->time;
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        const struct metric *metric = pairing_metric(verdict->pairing, point->id.metric);
        has_cpu_time |= text_equal(metric->name, "cpu_time");
        if (verdict_is_decided(point) || text_equal(metric->name, METRIC_BLOCKED_TIME))
            continue;
        doubts_time |= unit_follows_time(metric->unit);
        doubts_count |= text_equal(metric->unit, UNIT_INSTRUCTIONS);
    }
    if (doubts_count && !doubts_time && !recipe->at_once)
        return has_cpu_time ? "cpu" : "cpu --time";
    if (!doubts_time)
        return NULL;
    if (has_cpu_time && !recipe->at_once)
        return recipe->counts ? "instructions,cpu" : "cpu";
    return recipe->counts ? NULL : "instructions";
}

const char *certainty_doubt(struct arena *arena, const struct comparison *comparison)
{
    const struct verdict *verdict = &comparison->verdict;
    const struct doubt doubt = outlook_doubt(verdict, &comparison->settings->rule);
    const char *meter = steadier_meter(comparison);
    const bool has_bound =
        doubt.slowdown > 0 && !(comparison->record.version1 && comparison->stale);
    return arena_printf(
        arena, "%zu of %zu point%s undecided: a slowdown%s%s is not ruled out; %s%s",
        verdict_undecided(verdict), verdict->compared, text_plural(verdict->compared),
        has_bound ? " of up to " : "", has_bound ? percent(arena, 100 * doubt.slowdown, false) : "",
        remedy(arena, comparison, doubt),
        meter ? arena_printf(arena, "; --meter %s is steadier, and would probably settle it", meter)
              : "");
}

size_t certainty_unsure_regressions(const struct verdict *verdict)
{
    size_t count = 0;
    for (size_t i = 0; verdict->unsure && i < verdict->count; i++)
        count += verdict->points[i].unsure && verdict->points[i].status == POINT_REGRESSION;
    return count;
}

const char *certainty_sensitivity(struct arena *arena, const struct verdict *verdict)
{
    const struct sensitivity sensitivity = outlook_sensitivity(verdict);
    if (isnan(sensitivity.worst))
        return NULL;
    if (sensitivity.worst < 5e-5)
        return "any slowdown";
    const char *typical = percent(arena, 100 * sensitivity.typical, false);
    const char *worst = percent(arena, 100 * sensitivity.worst, false);
    if (text_equal(typical, worst))
        return arena_printf(arena, "a slowdown of %s", worst);
    return arena_printf(arena, "a slowdown of %s at the noisiest point, and %s at a typical one",
                        worst,
                        sensitivity.typical < 5e-5 ? "any" : arena_printf(arena, "of %s", typical));
}
