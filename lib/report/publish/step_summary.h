/* The job summary of GitHub Actions. Without $GITHUB_STEP_SUMMARY these calls do nothing. */
#ifndef REPORT_PUBLISH_STEP_SUMMARY_H
#define REPORT_PUBLISH_STEP_SUMMARY_H

#include "base/observer.h"
#include "measure/comparison.h"

/* Appends a report, which should start with its verdict. It is cut at the end of a line where it
 * would take the file past GitHub's limit or leave no room for later verdicts. Trouble is a note.
 */
void step_summary_append(const char *markdown, const struct observer *observer);

/* The same for a comparison's Markdown report. */
void step_summary_comparison(const struct comparison *comparison, const struct observer *observer);
/* And for a test that gave no verdict, lest the summary show only the others' passes. */
void step_summary_error(const char *test, const struct error *err, const struct observer *observer);

#endif
