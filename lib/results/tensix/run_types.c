#include "results/tensix/run_types.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static const char *const run_types[] = {"L1_TO_L1",     "UNPACK_ISOLATE", "MATH_ISOLATE",
                                        "PACK_ISOLATE", "SFPU_ISOLATE",   "L1_CONGESTION"};

const char *heading_run_type_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(run_types); i++)
        if (heading_starts_with(name, run_types[i]))
            return run_types[i];
    return NULL;
}

/* What follows the run type that `name` starts with, or NULL. */
static const char *after_run_type(const char *name)
{
    const char *run_type = heading_run_type_of(name);
    return run_type ? name + strlen(run_type) : NULL;
}

enum sweep_column heading_in_sweep(const char *name)
{
    static const struct {
        const char *prefix;
        enum sweep_column kind;
    } calls[] = {{"mean(", SWEEP_MEAN},  {"std(", SWEEP_SPREAD},    {"min(", SWEEP_SPREAD},
                 {"max(", SWEEP_SPREAD}, {"median(", SWEEP_SPREAD}, {"TEXT_SIZE(", SWEEP_SIZE},
                 {"WORK(", SWEEP_WORK}};
    const bool is_call = text_ends_with(name, ")") && !text_ends_with(name, "()");
    for (size_t i = 0; is_call && i < COUNT_OF(calls); i++)
        if (heading_starts_with(name, calls[i].prefix))
            return calls[i].kind;
    const char *rest = after_run_type(name);
    if ((rest && *rest && strchr(" _[", *rest)) ||
        (is_call && (strcasestr(name, "_mean(") || strcasestr(name, "_std("))))
        return SWEEP_COUNTER;
    return SWEEP_OTHER;
}

const char *heading_run_type(struct arena *arena, const char *name)
{
    const char *open = strchr(name, '(');
    char *run_type = text_trim(arena_strndup(arena, open + 1, strlen(open) - 2));
    const char *rest = after_run_type(run_type);
    for (char *c = run_type; rest && (!*rest || *rest == '[') && *c; c++)
        *c = (char)(*c == ' ' ? '_' : toupper((unsigned char)*c));
    return run_type;
}

bool run_type_is_in_group(const char *group, const char *metric)
{
    const bool isolate = text_equal(metric, "UNPACK_ISOLATE") ||
                         text_equal(metric, "MATH_ISOLATE") || text_equal(metric, "PACK_ISOLATE");
    if (text_equal(group, "ALL_MODES"))
        return isolate || text_equal(metric, "L1_TO_L1");
    return isolate && text_equal(group, "ALL_ISOLATION_MODES");
}
