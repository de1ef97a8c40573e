/* A table's labels: the columns that a reader added to tell results of one name apart. Unlike the
 * benchmark's own configuration, they may differ from run to run. */
#ifndef RESULTS_LABELS_H
#define RESULTS_LABELS_H

#include "results/table.h"

/* The label of last resort: 2 for the second result of a name, and so on. */
#define LABEL_PLACE "place"

const struct strlist *table_labels(const struct table *table);
void table_add_label(struct table *table, const char *column);
void table_copy_labels(struct table *table, const struct table *from);

#endif
