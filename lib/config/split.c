#include "config/split.h"

#include <limits.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

/* Gives the value of `option` if that is at `*at`, which then moves to the value. */
static bool take(const char **value, const struct strlist *args, size_t *at, const char *option)
{
    const char *arg = args->items[*at];
    if (text_starts_with(arg, option) && arg[strlen(option)] == '=')
        *value = arg + strlen(option) + 1;
    else if (text_equal(arg, option) && *at + 1 < args->count)
        *value = args->items[++*at];
    else
        return false;
    return true;
}

static unsigned number_of(const char *text)
{
    uint64_t number = 0;
    return text_to_unsigned(&number, text) && number <= UINT_MAX ? (unsigned)number : 0;
}

struct split split_of(const struct strlist *args, const char *added)
{
    SCOPED(arena) arena = {0};
    struct strlist all = {0};
    strlist_split(&all, &arena, added ? added : "", " \t\n\"'");
    strlist_extend(&all, &arena, args);
    struct split split = {0};
    const char *count = "";
    const char *group = "";
    const char *durations = NULL;
    for (size_t at = 0; at < all.count; at++)
        if (!take(&count, &all, &at, "--splits") && !take(&group, &all, &at, "--group") &&
            !take(&durations, &all, &at, "--durations-path"))
            digest_add_text(&split.shared, all.items[at]);
    split.count = number_of(count);
    split.group = number_of(group);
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
