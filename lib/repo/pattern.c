#include "repo/pattern.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

bool pattern_has_wildcards(const char *pattern)
{
    return strpbrk(pattern, "*?[\\") != NULL;
}

static bool name_matches(const char *pattern, size_t pattern_size, bool glob, const char *name,
                         size_t name_size)
{
    if (!glob || pattern_size >= PATH_MAX || name_size > NAME_MAX)
        return pattern_size == name_size && memcmp(pattern, name, name_size) == 0;
    char pattern_text[PATH_MAX];
    char name_text[NAME_MAX + 1];
    *(char *)mempcpy(pattern_text, pattern, pattern_size) = '\0';
    *(char *)mempcpy(name_text, name, name_size) = '\0';
    return fnmatch(pattern_text, name_text, 0) == 0;
}

static const char *after_name(const char *path)
{
    const char *end = strchrnul(path, '/');
    return *end ? end + 1 : end;
}

enum match pattern_match(const char *pattern, bool glob, const char *path)
{
    for (; *pattern && *path; pattern = after_name(pattern), path = after_name(path)) {
        const size_t size = strcspn(pattern, "/");
        if (glob && size == 2 && strncmp(pattern, "**", size) == 0) {
            for (; *path; path = after_name(path))
                if (pattern_match(after_name(pattern), true, path) == MATCH_WHOLE)
                    return MATCH_WHOLE;
            return MATCH_BELOW;
        }
        if (!name_matches(pattern, size, glob, path, strcspn(path, "/")))
            return MATCH_NONE;
    }
    return *pattern ? MATCH_BELOW : MATCH_WHOLE;
}
