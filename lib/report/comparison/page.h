/* The page of `compare` and `diff`. Its script is web/main.js. */
#ifndef REPORT_COMPARISON_PAGE_H
#define REPORT_COMPARISON_PAGE_H

#include "measure/comparison.h"

int html_comparison_write(const char *path, const struct comparison *comparison, struct error *err);

#endif
