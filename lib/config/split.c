#include "config/split.h"

#include <limits.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

/* The value of `option` if that is at `*at`, which then moves to the value. */
static const char *take(const struct strlist *args, size_t *at, const char *option)
{
    const char *arg = args->items[*at];
    if (text_starts_with(arg, option) && arg[strlen(option)] == '=')
        return arg + strlen(option) + 1;
    return text_equal(arg, option) && *at + 1 < args->count ? args->items[++*at] : NULL;
}

static unsigned number_of(const char *text)
{
    uint64_t number = 0;
    return text_to_unsigned(&number, text) && number <= UINT_MAX ? (unsigned)number : 0;
}

struct split split_of(const struct strlist *args)
{
    struct split split = {0};
    const char *durations = NULL;
    for (size_t at = 0; at < args->count; at++) {
        const char *count = take(args, &at, "--splits");
        const char *group = count ? NULL : take(args, &at, "--group");
        const char *path = count || group ? NULL : take(args, &at, "--durations-path");
        if (count)
            split.count = number_of(count);
        else if (group)
            split.group = number_of(group);
        else if (path)
            durations = path;
        else
            digest_add_text(&split.shared, args->items[at]);
    }
    if (!split.group || split.group > split.count)
        return (struct split){0};

    /* Each machine may keep it elsewhere. To pytest-split, one that is absent is empty. */
    if (durations && *durations == '/') {
        SCOPED(buffer) bytes = {0};
        if (fs_is_file(durations))
            fs_read(&bytes, durations, ERROR_IGNORED);
        split.durations = digest_of(buffer_text(&bytes), bytes.size);
        durations = NULL;
    }
    digest_add_text(&split.shared, durations);
    digest_add_digest(&split.shared, split.durations);
    return split;
}
