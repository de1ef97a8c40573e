/* A sample of finite numbers, and its median. */
#ifndef RESULTS_NUMBERS_H
#define RESULTS_NUMBERS_H

#include <stddef.h>

struct numbers {
    double *items;
    size_t count;
};

void sample_sort(struct numbers sample);
/* Of a sample that is not empty. */
double sample_median(struct numbers sorted);

#endif
