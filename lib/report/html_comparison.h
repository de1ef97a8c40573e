/* The page of `compare` and `diff`. Its script is web/comparison.js. */
#ifndef REPORT_HTML_COMPARISON_H
#define REPORT_HTML_COMPARISON_H

#include "jobs/comparison.h"

int html_comparison_write(const char *path, const struct comparison *comparison, struct error *err);

#endif
