/* One marker of one report, laid out for the analysis of its parameters: each configuration once,
 * its columns as factors with ordered levels, and its measurements as arrays. */
#ifndef JOBS_IMPACT_ANALYSIS_STUDY_H
#define JOBS_IMPACT_ANALYSIS_STUDY_H

#include "base/digest.h"
#include "base/groups.h"
#include "results/table.h"

#define STUDY_NONE UINT32_MAX

/* What a column's name suggests. It decides order, labels and known restatements; never a match. */
enum role {
    ROLE_MODULE,
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_FIDELITY,
    ROLE_DEST_ACC,
    ROLE_PATH, /* how data reaches the registers: unpack to dest, 2x formats, direct indexing */
    ROLE_OTHER,
    ROLE_GEOMETRY,
    ROLE_REGISTER,
};

struct factor_level {
    const char *text;  /* "MathFidelity.LoFi" */
    const char *label; /* "LoFi" */
    double number;     /* NaN unless the text is one */
    size_t rows;
    struct digest key;
};

/* Start from {0}. */
struct factor_list {
    const struct factor **items;
    size_t count;
};

struct factor {
    const char *name;
    enum role role;
    struct factor_level *levels; /* the first is the default baseline */
    size_t level_count;
    uint32_t *level_of; /* by row */
    size_t empty;       /* rows without a value */

    struct groups rows;          /* by level; this and the rest are only for one that varies */
    const struct factor *twin;   /* the first earlier factor that is one-to-one with it */
    const struct factor *copies; /* the first earlier factor with the same text in every row */
    struct strlist tied_to;      /* every factor that is one-to-one with it */
    struct strlist fixed_by;     /* other factors whose value settles this one's */
    /* It has no effect of its own, and only spells `restates` differently; or, when that is NULL,
     * whichever parameter changes it. */
    bool restatement;
    const struct factor *restates;
    bool *chosen; /* of a register format, by row: the formats and modes do not settle it */
};

enum measure_class {
    MEASURE_COST, /* end to end, or any metric of another harness */
    MEASURE_STAGE,
    MEASURE_CONGESTION,
    MEASURE_SIZE,
    MEASURE_CARRIED,
};

struct measure {
    const struct metric *metric;
    enum measure_class kind;
    double *values;  /* by row; NaN where there is no number. NULL for MEASURE_CARRIED */
    size_t missing;  /* rows without a number */
    size_t unusable; /* rows of a compared metric whose number is not positive */
};

/* A level that the sweep has only together with one level of each of some other factors. */
struct restriction {
    const struct factor *factor;
    const struct factor_level *level;
    struct strlist only_with; /* "column=label" */
};

struct study {
    struct arena *arena;
    struct table *table;
    size_t rows;
    size_t repeated; /* configurations that were there more than once */
    size_t most_repeats;
    struct strlist metadata; /* columns that only number or date a run */
    struct digest *keys;     /* by row: the sum of its levels' keys */

    struct factor *factors; /* those that vary come first, by role */
    size_t varying;
    size_t factor_count;
    struct measure *measures; /* by class; those of the pipeline in its order */
    size_t measure_count;
    const struct measure *primary; /* L1_TO_L1, else the first with a usable value; or NULL */
    struct restriction *restrictions;
    size_t restriction_count;
    /* tile_cnt, when it varies and is the product of several dimensions in every row; or NULL. */
    const struct factor *product;
    struct factor_list dimensions;
};

/* Takes over `table`, whose rows have one marker, and reduces repeats to their median. A column in
 * `parameters` is never taken for metadata. The rest lives in `arena`. */
void study_open(struct study *out, struct arena *arena, struct table *table,
                const struct strlist *parameters);
void study_close(struct study *study);

/* Fills in how the factors depend on each other. study_open calls it. */
void study_find_ties(struct study *study);
/* Declares that `column` restates `parameter`, which may be NULL. Fails when two configurations
 * would then be alike, since a column that varies by itself is no restatement. */
int study_restate(struct study *study, const char *column, const char *parameter,
                  struct error *err);

/* The errors list what there is. A level is named by its text or its label. */
int study_find_factor(struct factor **out, const struct study *study, const char *name,
                      struct error *err);
int study_find_level(uint32_t *out, const struct study *study, const struct factor *factor,
                     const char *text, struct error *err);
/* The first varying factor of that role, or NULL. */
const struct factor *study_role(const struct study *study, enum role role);
const struct measure *study_measure(const struct study *study, const char *name);

void factor_list_push(struct factor_list *list, struct arena *arena, const struct factor *factor);
bool factor_list_has(const struct factor_list *list, const struct factor *factor);
/* The key that a row would have without those factors, and with nothing but them. */
struct digest study_key_without(const struct study *study, size_t row,
                                const struct factor_list *factors);
struct digest study_key_of(const struct study *study, size_t row,
                           const struct factor_list *factors);

static inline const struct factor_level *factor_level(const struct factor *factor, size_t row)
{
    return &factor->levels[factor->level_of[row]];
}

/* Whether it is a cost with a direction, of which speedups can be taken. */
static inline bool measure_is_compared(const struct measure *measure)
{
    return measure->kind < MEASURE_SIZE;
}

#endif
