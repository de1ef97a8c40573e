/* What counts as a regression. */
#ifndef STATS_RULE_H
#define STATS_RULE_H

#include <stdbool.h>

#include "base/digest.h"
#include "base/strlist.h"
#include "results/pairing/pairing.h"

enum fail_on { FAIL_ON_NOISY = 1, FAIL_ON_MISSING = 2, FAIL_ON_UNDECIDED = 4 };

/* A threshold for a name (a glob), or a floor in a base unit. */
struct named_number {
    const char *name;
    double number;
    const char *metric; /* a glob that a floor is only for, or NULL */
};

/* Where several match, the last one wins. */
struct named_numbers {
    struct named_number *items;
    size_t count;
};

/* Adds an entry at the end, in place of any of the same name. */
void named_numbers_set(struct named_numbers *list, struct arena *arena, const char *name,
                       double number);

/* Likewise, of the same name and metric. */
void named_numbers_put(struct named_numbers *list, struct arena *arena, struct named_number entry);

/* The arch of results in which each row names its chip. */
#define RULE_ARCH_BY_ROW "each row's"

struct rule {
    double threshold;                     /* 0.05 for 5% */
    struct named_numbers arch_thresholds; /* by chip, in its place */
    const char *arch; /* what the results were measured on; NULL when nobody knows */
    struct named_numbers module_thresholds;
    struct named_numbers metric_thresholds;
    struct named_numbers floors; /* by unit: a change must also be larger than this */
    struct strlist run_types;    /* the metrics to compare; none means all */
    struct strlist companions;   /* metrics that are compared beside any that `run_types` finds */
    struct strlist ignore;       /* filters for points that are shown but never fail the gate */
    unsigned fail_on;
};

struct limits {
    double threshold;
    double floor;
};

/* The plain rule: `to` is above `from` by more than the threshold and by more than the floor. */
bool rule_exceeds(double from, double to, struct limits limits);

/* Whether runs from `lowest` to `highest` differ by enough to make a false suspect. */
bool rule_is_unsteady(double lowest, double highest, struct limits limits);

/* That of the rule's arch. An arch that may be any chip gets the strictest of them all. */
double rule_threshold(const struct rule *rule);
/* Whether it does. */
bool rule_lacks_chip(const struct rule *rule);
/* What to tell the user of that, or NULL. */
const char *rule_chip_note(struct arena *arena, const struct rule *rule);

/* A point with both a module's and a metric's threshold gets the larger. A metric's floor
 * takes the place of its unit's. */
struct limits rule_limits(const struct rule *rule, const char *module, const char *metric,
                          const char *unit);
/* A chip that the point's row names takes the place of the rule's. */
struct limits rule_point_limits(const struct rule *rule, const struct pairing *pairing,
                                struct point_id point);

/* NaN when the rule has no floor for all of that unit. */
double rule_floor(const struct rule *rule, const char *unit);
/* NaN when that metric has none of its own. Without a `metric`, the same as rule_floor. */
double rule_metric_floor(const struct rule *rule, const char *unit, const char *metric);

/* Whether `name` is `pattern`, or matches it as a glob. */
bool rule_name_matches(const char *pattern, const char *name);
/* The same, but "reported[X]" also answers to X, the name that the user knows. */
bool rule_metric_name_matches(const char *pattern, const char *metric);

/* Whether `run_types` asks for `metric`. "X" selects each "X[...]" too, and "all" or an empty list
 * everything. The groups of results/tensix/run_types.h are known. */
bool rule_selects(const struct strlist *run_types, const char *metric);

/* Equal for rules that judge every point alike. */
struct digest rule_digest(const struct rule *rule);

#endif
