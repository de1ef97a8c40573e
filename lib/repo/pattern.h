/* How a path from the top of a repository stands to the entries of `paths` or `keep`.
 * In a glob, `*`, `?` and `[...]` stay within one name, and a name `**` is any number of folders.
 */
#ifndef REPO_PATTERN_H
#define REPO_PATTERN_H

#include <stdbool.h>

/* In rising order. */
enum match {
    MATCH_NONE,
    MATCH_BELOW, /* if it is a folder, something in it might match */
    MATCH_WHOLE, /* it matches, or lies in a folder that does */
};

bool pattern_has_wildcards(const char *pattern);
enum match pattern_match(const char *pattern, bool glob, const char *path);

#endif
