/* One look of `sweep --watch`. */
#ifndef JOBS_SWEEP_REPORT_WATCH_H
#define JOBS_SWEEP_REPORT_WATCH_H

#include "drivers/model/watch.h"

void watch_terminal(struct buffer *out, const struct model_view *view, bool colour);

#endif
