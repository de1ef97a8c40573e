/* Checks the folders in which lib/repo keeps what it may not write into the user's repository. */
#ifndef CACHE_OBJECTS_H
#define CACHE_OBJECTS_H

#include "base/error.h"

/* `path` is <home>/repos/<id>/objects or lfs; any other folder passes. ERR_DAMAGED when git cannot
 * unpack an object, or an LFS file does not have the digest that it is named for. */
int objects_check(const char *path, struct error *err);

#endif
