/* Sides that give one benchmark in different kinds of unit. */
#include <stdlib.h>

#include "base/text.h"
#include "results/pairing/parts.h"

/* A unit in which that side has a number for the row, and the other side has no value at all. */
static const char *unit_of_its_own(const struct pairing *pairing, uint32_t row, enum side side,
                                   struct sample *samples)
{
    const enum side other = side == SIDE_BASELINE ? SIDE_CURRENT : SIDE_BASELINE;
    const char *unit = NULL;
    for (uint32_t metric = 0; metric < pairing->metric_count; metric++) {
        if (!pairing_samples(samples, pairing, (struct point_id){row, metric}, side))
            continue;
        if (samples[0].value.state != VALUE_NUMBER ||
            pairing_samples(samples, pairing, (struct point_id){row, metric}, other))
            return NULL;
        unit = pairing->metrics[metric].unit;
    }
    return unit;
}

/* Free text names a metric by its kind of unit, so a change of kind would otherwise pass as one
 * missing point and one new. */
int pairing_check_row_units(const struct pairing *pairing, struct error *err)
{
    bool one_unit = true;
    for (size_t metric = 1; metric < pairing->metric_count; metric++)
        one_unit = one_unit && text_equal(pairing->metrics[metric].unit, pairing->metrics[0].unit);
    if (one_unit)
        return 0;

    struct sample *samples =
        heap_alloc(pairing->sides[SIDE_BASELINE].run_count + pairing->sides[SIDE_CURRENT].run_count,
                   sizeof *samples);
    int rc = 0;
    for (uint32_t row = 0; rc == 0 && row < pairing->row_count; row++) {
        const char *before = unit_of_its_own(pairing, row, SIDE_BASELINE, samples);
        const char *after = before ? unit_of_its_own(pairing, row, SIDE_CURRENT, samples) : NULL;
        if (!after || text_equal(before, after))
            continue;
        rc = error_set(err, ERR_INPUT, NULL, "make both sides report it in the same way",
                       "cannot compare '%s'", pairing_cell(pairing, row, TABLE_MARKER));
        error_cause(err,
                    "its unit is '%s' in the baseline but '%s' in the current results, and these "
                    "cannot be converted",
                    *before ? before : "none", *after ? after : "none");
    }
    free(samples);
    return rc;
}
