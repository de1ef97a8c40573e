#include "results/read/format.h"

#include <string.h>

#include "base/strlist.h"

#define EACH_FORMAT(X)   \
    X(gbench)            \
    X(hyperfine_2)       \
    X(hyperfine)         \
    X(go)                \
    X(go_json)           \
    X(pytest)            \
    X(criterion)         \
    X(libtest)           \
    X(divan)             \
    X(gungraun)          \
    X(catch2)            \
    X(catch2_xml)        \
    X(nanobench)         \
    X(nanobench_bitcoin) \
    X(nvbench)           \
    X(jmh)               \
    X(benchmark_dotnet)  \
    X(vitest)            \
    X(benchmark_js)      \
    X(pyperf)            \
    X(asv)               \
    X(perf_stat)         \
    X(bencher)           \
    X(action_benchmark)

#define DECLARE(name) extern const struct format format_##name;
#define ADDRESS(name) &format_##name,

EACH_FORMAT(DECLARE)
const struct format *const formats[] = {EACH_FORMAT(ADDRESS) NULL};

bool format_has_sign(const char *const *signs, const char *text, size_t size)
{
    for (; *signs; signs++)
        if (memmem(text, size, *signs, strlen(*signs)))
            return true;
    return false;
}

const char *format_summary(struct arena *arena)
{
    enum { WIDTH = 78 };
    struct strlist names = {0};
    for (const struct format *const *format = formats; *format; format++)
        strlist_add(&names, arena, (*format)->name);
    struct strlist lines = {0};
    const char *line = "Reads CSV and the output of";
    for (size_t i = 0; i < names.count; i++) {
        const char *name = arena_printf(arena, "%s%s", names.items[i],
                                        i + 1 == names.count   ? "."
                                        : i + 2 == names.count ? " and"
                                                               : ",");
        const bool fits = strlen(line) + strlen(name) < WIDTH;
        if (!fits)
            strlist_push(&lines, arena, line);
        line = fits ? arena_printf(arena, "%s %s", line, name) : name;
    }
    strlist_push(&lines, arena, line);
    return strlist_join(&lines, arena, "\n");
}

const char *format_hint(const char *text)
{
    for (const struct format *const *format = formats; *format; format++)
        if ((*format)->console_sign && strstr(text, (*format)->console_sign))
            return (*format)->console_hint;
    return NULL;
}
