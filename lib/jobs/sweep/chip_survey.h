/* Which chips result files are from: by their rows, else by the provenance beside them. `given` is
 * always the user's --arch, or NULL. */
#ifndef JOBS_SWEEP_CHIP_SURVEY_H
#define JOBS_SWEEP_CHIP_SURVEY_H

#include "results/read/read.h"
#include "stats/rule.h"

/* Start from {0}. */
struct chip_survey {
    unsigned chips; /* a set of results/tensix/chips.h */
    /* Some rows name their chip, or must do so to be told apart. */
    bool by_row;
    const char *unknown;  /* a file that does not say, or NULL */
    const char *spelling; /* the first arch that a row names, such as "wormhole_b0", or NULL */
};

/* Fails unless `given` is a chip, or says that there is none. */
int chip_survey_check(const char *given, struct error *err);

/* Of the files of one side or night, which `where` names. Takes what is not of the `given` chip out
 * of them; ERR_OTHER_ARCH when that is everything. */
int chip_survey_files(struct chip_survey *out, struct arena *arena, struct table_list *files,
                      const char *where, const char *given, struct error *err);
void chip_survey_join(struct chip_survey *survey, const struct chip_survey *more);

/* With `by_row`, has every row name its chip, so that it pairs with those that do. */
int chip_survey_label(const struct chip_survey *survey, struct table_list *files, const char *given,
                      struct error *err);

/* Sets the rule's arch. Returns a note on what was assumed for that, or NULL. */
const char *chip_survey_settle(struct rule *rule, struct arena *arena,
                               const struct chip_survey *survey, const char *given);

#endif
