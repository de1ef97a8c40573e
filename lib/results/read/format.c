#include "results/read/format.h"

#include <string.h>

#include "base/strlist.h"

#define EACH_FORMAT(X) \
    X(csv)             \
    X(gbench)          \
    X(hyperfine)       \
    X(go)              \
    X(pytest)

#define DECLARE(name) extern const struct format format_##name;
#define ADDRESS(name) &format_##name,

EACH_FORMAT(DECLARE)
const struct format *const formats[] = {EACH_FORMAT(ADDRESS) NULL};

const char *format_names(struct arena *arena)
{
    struct strlist names = {0};
    const char *last = NULL;
    for (const struct format *const *format = formats; *format; format++) {
        if ((*format)->name && last)
            strlist_push(&names, arena, last);
        last = (*format)->name ? (*format)->name : last;
    }
    return arena_printf(arena, "%s or %s", strlist_join(&names, arena, ", "), last);
}

const char *format_hint(const char *text)
{
    for (const struct format *const *format = formats; *format; format++)
        if ((*format)->console_sign && strstr(text, (*format)->console_sign))
            return (*format)->console_hint;
    return NULL;
}
