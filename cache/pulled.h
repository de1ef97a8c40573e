/* What came from a remote. It lies apart from the home folder's own files, in store/v1/pulled, so
 * it replaces and hides none of them. A file keeps its name there, except that one which each home
 * folder makes for itself also gets its checksum, so that all versions are kept:
 *
 *     comparisons/<key>/record-<checksum>
 *     explanations/<key>/<checksum>
 *     observations/<test>/<key>.seen/<checksum>
 *     marks/<remote>      how far that remote has been pulled
 *
 * A record names its runs without "pulled/", wherever they lie. Names are from store/v1, which is
 * `store_dir`. */
#ifndef CACHE_PULLED_H
#define CACHE_PULLED_H

#include "base/strlist.h"

#define PULLED "pulled/"
#define PULLED_MARKS PULLED "marks"

const char *pulled_name(struct arena *arena, const char *name);
/* The reverse. Any other name stays as it is. */
const char *pulled_strip(const char *name);

/* `name`, unless there is only a pulled file of that name. */
const char *pulled_locate(struct arena *arena, const char *store_dir, const char *name);

/* The name of one version, without "pulled/". `checksum` need not end after its digits. */
const char *pulled_version_name(struct arena *arena, const char *name, const char *checksum);
/* The names of the sound versions, newest first. `kind` is as in cache/sealed.h. */
struct strlist pulled_versions(struct arena *arena, const char *store_dir, const char *name,
                               const char *kind);

/* Makes the next pull look at every file again. Call it when the store loses one. */
void pulled_forget(const char *store_dir);

#endif
