/* The inside of a pairing, for the files that build one. */
#ifndef RESULTS_PAIRING_PARTS_H
#define RESULTS_PAIRING_PARTS_H

#include "base/groups.h"
#include "results/keys.h"
#include "results/pairing/pairing.h"

/* A table under the pairing's names. */
struct paired_run {
    const struct table *table;
    size_t *columns;             /* for each of the pairing's, the table's own or TABLE_NONE */
    size_t *metrics;             /* likewise */
    const struct column **cells; /* for each of `columns`; an empty one for TABLE_NONE */
    const char **labels[TABLE_FIRST_AXIS]; /* each module and marker by code, after aliases */
    struct digest *keys; /* of its rows, until they are gathered; NULL unless settled before */
};

struct place {
    uint32_t run;
    uint32_t row;
};

/* A side's own rows are the different ones in its full runs. */
struct paired_side {
    struct paired_run *runs;
    size_t run_count;
    size_t full;
    size_t rows;
    struct key_set keys;  /* of its own rows */
    uint32_t *start;      /* row R stands at places[start[R]] up to places[start[R + 1]] */
    struct place *places; /* in run order */
};

struct paired_row {
    uint32_t own[SIDE_COUNT]; /* KEY_NONE where that side lacks it */
};

struct pairing {
    struct arena arena;
    struct strlist notes;
    struct strlist columns;
    size_t arch_column; /* or TABLE_NONE */
    struct metric *metrics;
    size_t metric_count;
    struct paired_side sides[SIDE_COUNT];
    struct paired_row *rows;
    size_t row_count;
};

/* Settles the columns and metrics, and maps each run onto them. */
int pairing_settle_names(struct pairing *pairing, const struct strlist *aliases, struct error *err);

/* A key for each row, under the pairing's names. Release with free. */
struct digest *pairing_keys_of_run(const struct pairing *pairing, const struct paired_run *run);
/* True when any of its rows has a cell there. */
bool paired_side_uses(const struct paired_side *side, size_t column);
/* The rows of all its runs. */
size_t paired_side_total(const struct paired_side *side);

/* Where a reader told rows of one name apart, settles the runs' `keys` so that those rows match.
 * Fails when it is not clear which is which. */
int pairing_match_namesakes(struct pairing *pairing, struct error *err);
/* After the join: fails where such rows are still both missing and new. */
int pairing_check_namesakes(const struct pairing *pairing, struct error *err);

/* Matches the sides' own rows and fills `rows`. */
void pairing_join(struct pairing *pairing);

/* Each fails for sides that must not be compared: the first before the join, the second after. */
int pairing_check_kinds(const struct pairing *pairing, struct error *err);
int pairing_check_row_units(const struct pairing *pairing, struct error *err);

/* After the join: fails where a guess about a plain CSV's column keeps rows from matching. */
int pairing_check_guesses(const struct pairing *pairing, struct error *err);

static inline const char *paired_side_cell(const struct paired_side *side, size_t own_row,
                                           size_t column)
{
    if (own_row == KEY_NONE)
        return "";
    const struct place place = side->places[side->start[own_row]];
    const struct paired_run *run = &side->runs[place.run];
    const uint32_t code = column_get(run->cells[column], place.row);
    return column < TABLE_FIRST_AXIS ? run->labels[column][code]
                                     : column_text(run->cells[column], code);
}

#endif
