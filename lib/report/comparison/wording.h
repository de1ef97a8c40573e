/* The phrases and numbers that every report shares. All are plain text, not yet escaped. */
#ifndef REPORT_COMPARISON_WORDING_H
#define REPORT_COMPARISON_WORDING_H

#include "measure/comparison.h"
#include "report/draw/grid.h"

/* "pass" or "regression"; "error" when another host's runs make the verdict void. */
const char *wording_verdict(const struct comparison *comparison);
/* The same as a heading, "PASS", and its tone. */
const char *wording_banner(enum tone *tone, const struct comparison *comparison);

/* "perf_matmul on wormhole (model)"; NULL for results read from files. */
const char *wording_title(struct arena *arena, const struct comparison *comparison);
/* "12 of 432 points regressed". */
const char *wording_headline(struct arena *arena, const struct comparison *comparison);
/* "432 compared, 12 regressions, 3 new". */
const char *wording_counts(struct arena *arena, const struct verdict *verdict);

/* "1a2b3c4d5e6f Unroll the loop (HEAD)", or the path and its number of files. */
const char *wording_side(struct arena *arena, const struct comparison *comparison, enum side side);
/* "worse by more than 5% and more than 30 cycles, ...". */
const char *wording_rule(struct arena *arena, const struct rule *rule);

/* "2.5%", with as many places as it takes. */
const char *wording_percent(struct arena *arena, double fraction);
/* A measured number, to a precision that is useful to read. "" for NaN. */
const char *wording_number(struct arena *arena, double number);
/* "1.5 ms". */
const char *wording_amount(struct arena *arena, double amount, const char *base_unit);
/* "+12.34%"; "+3 ms" from a zero baseline; "" without two numbers. */
const char *wording_change(struct arena *arena, double baseline, double current,
                           const char *base_unit);
const char *wording_point_change(struct arena *arena, const struct pairing *pairing,
                                 const struct point *point);

/* The rows "baseline", "current", "rule" and "runs"; before measuring if `planned`. */
struct grid wording_facts(struct arena *arena, const struct comparison *comparison, bool planned);
void wording_add_fact(struct grid *grid, const char *name, const char *text);
/* The row "device", which says that the cycles are not a card's. */
void wording_add_model(struct grid *grid);
/* Adds the row "device" for the model, else "host" with `hosts` or, if that is NULL, this one. */
void wording_add_machine(struct grid *grid, const struct experiment *experiment, const char *hosts);

/* Whether its cycles are a model's. `experiment` is NULL for results read from files. */
bool wording_is_simulated(const struct experiment *experiment);
/* The same two for a comparison, whose files may be the model's too. */
bool wording_in_model_cycles(const struct comparison *comparison);
void wording_add_source(struct grid *grid, const struct comparison *comparison);

#endif
