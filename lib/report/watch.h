/* One look of `sweep --watch`. */
#ifndef REPORT_WATCH_H
#define REPORT_WATCH_H

#include "drivers/model_watch.h"

void watch_terminal(struct buffer *out, const struct model_view *view, bool colour);

#endif
