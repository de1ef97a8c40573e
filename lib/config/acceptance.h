/* An intended slowdown, written "<test> [filter] <max%>", or just "<max%>" for every test. */
#ifndef CONFIG_ACCEPTANCE_H
#define CONFIG_ACCEPTANCE_H

#include "base/arena.h"

struct acceptance {
    const char *test;   /* a glob */
    const char *filter; /* of stats/filter.h; NULL for every point */
    double limit;       /* 0.2 for 20% */
};

/* On failure only the error's cause and hint are useful. */
int acceptance_parse(struct acceptance *out, struct arena *arena, const char *text,
                     struct error *err);

#endif
