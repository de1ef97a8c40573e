/* The history of results that were measured elsewhere, one entry of a folder a night. */
#ifndef JOBS_HISTORY_ARCHIVE_H
#define JOBS_HISTORY_ARCHIVE_H

#include "jobs/history/history.h"

/* A night that cannot be read is a gap. Call history_free whatever this returns. */
int history_of_archive(struct history *out, const struct settings *settings, const char *dir,
                       const struct observer *observer, struct error *err);

#endif
