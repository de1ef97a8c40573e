/* The paired effect of changing one parameter from its baseline to another value. */
#ifndef JOBS_IMPACT_ANALYSIS_CONTRAST_H
#define JOBS_IMPACT_ANALYSIS_CONTRAST_H

#include "jobs/impact/analysis/match.h"
#include "jobs/impact/analysis/spread.h"

enum { CONTRAST_MOST_TREATMENTS = 100, CONTRAST_MOST_WANTED = 8 };

struct effect {
    struct ratios speedups; /* of a compared measure */
    struct spread growth;   /* of a size: treatment less baseline */
    uint32_t worst;         /* the pairs with the least and greatest speedup, if there is one */
    uint32_t best;
};

struct contrast {
    struct match match;
    struct effect *effects; /* one for each measure of the study */
    /* When not all possible pairs exist, the values that the pairs are confined to: "a=1|2". */
    struct strlist region;
    struct strlist unpaired; /* and the values of those columns that no pair has */
    /* Of a bundle: how its columns change, "a 8 -> 4"; and combinations that the sweep lacks, any
     * one of which gives pairs without the bundle. */
    struct strlist changes;
    struct strlist wanted;
    size_t wanted_count; /* the list holds the first few */
    bool inseparable;    /* none are wanted: the study's product ties the parameter in any sweep */
    /* An earlier contrast, of another parameter, that is made of the very same pairs. */
    const struct contrast *same_as;
    struct digest identity;
};

struct parameter {
    const struct factor *factor;
    uint32_t baseline;
    struct contrast *contrasts; /* by level */
    size_t count;
    /* A further entry for the factor, of exact pairs with a level that the baseline has none with.
     */
    bool secondary;
    bool held_elsewhere; /* such entries follow */
    bool confounded;     /* it is known that no two of its levels have an exact pair */
};

/* Start from {0}. */
struct parameters {
    struct parameter *items;
    size_t count;
};

/* Adds a factor that varies, with up to CONTRAST_MOST_TREATMENTS levels against the baseline.
 * A level that has no exact pair with it is also held against one that it does pair with. */
void parameters_add(struct parameters *parameters, const struct study *study,
                    const struct factor *factor, uint32_t baseline);
/* Adds every factor that varies and is no restatement, against its first level. */
void parameters_add_all(struct parameters *parameters, const struct study *study);

static inline const struct ratios *contrast_speedups(const struct contrast *contrast,
                                                     const struct study *study,
                                                     const struct measure *measure)
{
    return &contrast->effects[measure - study->measures].speedups;
}

#endif
