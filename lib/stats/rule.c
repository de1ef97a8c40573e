#include "stats/rule.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "results/tensix/chips.h"
#include "results/tensix/run_types.h"
#include "results/unit.h"

/* Keeps 100 -> 105 from being "more than 5%". */
static const double ROUNDING = 1e-12;
/* Parallelism is sampled, and follows how the threads happened to share their work. */
static const double LEAST_PARALLELISM_THRESHOLD = 0.2;

bool rule_exceeds(double from, double to, struct limits limits)
{
    const double allowed = fmax(limits.threshold * fabs(from), limits.floor);
    return to - from > allowed + ROUNDING * fmax(fabs(from), fabs(to));
}

bool rule_is_unsteady(double lowest, double highest, struct limits limits)
{
    limits.threshold /= 2;
    return rule_exceeds(lowest, highest, limits);
}

/* Brackets are part of many names, so the name as written wins over its reading as a glob. */
bool rule_name_matches(const char *pattern, const char *name)
{
    return text_equal(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

bool rule_metric_name_matches(const char *pattern, const char *metric)
{
    if (rule_name_matches(pattern, metric))
        return true;
    if (!text_starts_with(metric, METRIC_REPORTED) || !text_ends_with(metric, "]"))
        return false;
    SCOPED(arena) arena = {0};
    const char *name = metric + strlen(METRIC_REPORTED);
    return rule_name_matches(pattern, arena_strndup(&arena, name, strlen(name) - 1));
}

static bool metric_matches(const char *pattern, const char *metric)
{
    return text_equal(pattern, "all") || run_type_is_in_group(pattern, metric) ||
           rule_metric_name_matches(pattern, metric) ||
           (text_starts_with(metric, pattern) && metric[strlen(pattern)] == '[');
}

bool rule_selects(const struct strlist *run_types, const char *metric)
{
    for (size_t i = 0; i < run_types->count; i++)
        if (metric_matches(run_types->items[i], metric))
            return true;
    return run_types->count == 0;
}

/* NaN when none matches. */
static double last_match(const struct named_numbers *list, const char *name,
                         bool (*matches)(const char *pattern, const char *name))
{
    for (size_t i = list->count; i-- > 0;)
        if (matches(list->items[i].name, name))
            return list->items[i].number;
    return NAN;
}

double rule_metric_floor(const struct rule *rule, const char *unit, const char *metric)
{
    for (size_t i = rule->floors.count; i-- > 0;) {
        const struct named_number *floor = &rule->floors.items[i];
        if (!floor->metric == !metric && text_equal(floor->name, unit) &&
            (!metric || rule_name_matches(floor->metric, metric)))
            return floor->number;
    }
    return NAN;
}

double rule_floor(const struct rule *rule, const char *unit)
{
    return rule_metric_floor(rule, unit, NULL);
}

static bool may_be_any_chip(const char *arch)
{
    return !chips_of_label(arch) && !text_equal(arch, CHIP_NONE);
}

double rule_threshold(const struct rule *rule)
{
    double threshold = rule->threshold;
    for (size_t i = 0; i < rule->arch_thresholds.count; i++) {
        const struct named_number *entry = &rule->arch_thresholds.items[i];
        if (may_be_any_chip(rule->arch))
            threshold = fmin(threshold, entry->number);
        else if (text_equal(entry->name, chips_name(chips_of_label(rule->arch))))
            threshold = entry->number;
    }
    return threshold;
}

bool rule_lacks_chip(const struct rule *rule)
{
    return rule->arch_thresholds.count && may_be_any_chip(rule->arch) &&
           !text_equal(rule->arch, RULE_ARCH_BY_ROW);
}

const char *rule_chip_note(struct arena *arena, const struct rule *rule)
{
    if (!rule_lacks_chip(rule))
        return NULL;
    return arena_printf(arena,
                        "%s, so the strictest threshold holds; name the chip with --arch, or "
                        "give --arch " CHIP_NONE " for none",
                        rule->arch
                            ? arena_printf(arena, "the arch '%s' is no known chip", rule->arch)
                            : "the results do not name one chip");
}

/* NaN for a metric that has none of its own. */
static double metric_threshold(const struct rule *rule, const char *metric, const char *unit)
{
    const double own = last_match(&rule->metric_thresholds, metric, metric_matches);
    return isnan(own) && text_equal(metric, METRIC_PARALLELISM) && text_equal(unit, "threads")
               ? fmax(rule_threshold(rule), LEAST_PARALLELISM_THRESHOLD)
               : own;
}

struct limits rule_limits(const struct rule *rule, const char *module, const char *metric,
                          const char *unit)
{
    const double own = fmax(last_match(&rule->module_thresholds, module, rule_name_matches),
                            metric_threshold(rule, metric, unit));
    const double own_floor = rule_metric_floor(rule, unit, metric);
    const double floor = isnan(own_floor) ? rule_floor(rule, unit) : own_floor;
    return (struct limits){.threshold = isnan(own) ? rule_threshold(rule) : own,
                           .floor = isnan(floor) ? 0 : floor};
}

struct limits rule_point_limits(const struct rule *rule, const struct pairing *pairing,
                                struct point_id point)
{
    const struct metric *metric = pairing_metric(pairing, point.metric);
    struct rule own;
    if (rule->arch_thresholds.count && chips_of_label(pairing_arch(pairing, point.row))) {
        own = *rule;
        own.arch = pairing_arch(pairing, point.row);
        rule = &own;
    }
    return rule_limits(rule, pairing_cell(pairing, point.row, TABLE_MODULE), metric->name,
                       metric->unit);
}

void named_numbers_set(struct named_numbers *list, struct arena *arena, const char *name,
                       double number)
{
    named_numbers_put(list, arena, (struct named_number){.name = name, .number = number});
}

void named_numbers_put(struct named_numbers *list, struct arena *arena, struct named_number entry)
{
    /* A fresh array, since copies of a rule share the old one. */
    struct named_numbers fresh = {.items =
                                      arena_alloc(arena, list->count + 1, sizeof *list->items)};
    for (size_t i = 0; i < list->count; i++)
        if (!text_equal(list->items[i].name, entry.name) ||
            !text_equal(list->items[i].metric, entry.metric))
            fresh.items[fresh.count++] = list->items[i];
    fresh.items[fresh.count++] = entry;
    *list = fresh;
}

static void add_named_numbers(struct digest *digest, const struct named_numbers *list)
{
    digest_add_number(digest, (double)list->count);
    for (size_t i = 0; i < list->count; i++) {
        digest_add_text(digest, list->items[i].name);
        digest_add_number(digest, list->items[i].number);
        if (list->items[i].metric)
            digest_add_text(digest, list->items[i].metric);
    }
}

struct digest rule_digest(const struct rule *rule)
{
    struct digest digest = {0};
    digest_add_number(&digest, rule->threshold);
    add_named_numbers(&digest, &rule->module_thresholds);
    add_named_numbers(&digest, &rule->metric_thresholds);
    add_named_numbers(&digest, &rule->floors);
    digest_add_list(&digest, &rule->run_types);
    digest_add_list(&digest, &rule->ignore);
    if (rule->companions.count)
        digest_add_list(&digest, &rule->companions);
    /* Only if there are any, so that earlier releases' comparisons are still found. */
    if (rule->arch_thresholds.count) {
        add_named_numbers(&digest, &rule->arch_thresholds);
        digest_add_text(&digest, rule->arch);
    }
    return digest;
}
