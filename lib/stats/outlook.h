/* What a verdict's intervals say of the whole: how much it could see, and what is left open. */
#ifndef STATS_OUTLOOK_H
#define STATS_OUTLOOK_H

#include "stats/verdict.h"

/* The smallest change that a point's runs could have shown: half its interval, as a fraction. */
struct sensitivity {
    double typical; /* the median over the points that gate; NaN when none has an interval */
    double worst;
};

struct sensitivity outlook_sensitivity(const struct verdict *verdict);

/* Over the undecided points. Blocked time and parallelism count only where there is no other. */
struct doubt {
    double slowdown;    /* the largest that is not ruled out; NaN when none has an interval */
    size_t runs;        /* a side, that would probably decide them all; SIZE_MAX for no number */
    bool is_of_waiting; /* blocked time is among them */
};

struct doubt outlook_doubt(const struct verdict *verdict, const struct rule *rule);

#endif
