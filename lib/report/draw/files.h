/* Replacing the files of a report. */
#ifndef REPORT_DRAW_FILES_H
#define REPORT_DRAW_FILES_H

#include <jansson.h>

#include "base/error.h"

/* Waits for the turn to change several files of `dir` together, and leaves no file there. Gives
 * what files_unlock takes. Nothing is held when the folder is absent, cannot be locked or stays so
 * for ten seconds, and on NFS it binds this machine alone. */
int files_lock(const char *dir);
void files_unlock(int lock);

/* Removes each <stem>.<ending> that is a file, in order. `endings` are separated by spaces. */
int files_remove(const char *stem, const char *endings, struct error *err);
/* The same, in the turn of their folder. */
int files_clear(const char *stem, const char *endings, struct error *err);

/* Releases `object`. */
int files_write_json(const char *path, json_t *object, struct error *err);

#endif
