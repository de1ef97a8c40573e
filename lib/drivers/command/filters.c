#include "drivers/command/filters.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "results/keys.h"
#include "results/unit.h"

/* Well within what the kernel allows one argument or variable, and a harness's regex library. */
enum { MOST_ROWS = 500, MOST_BYTES = 32 * 1024 };

#define DIGITS "0123456789"
#define REGEX_SIGNS ".[\\()*+?{|^$"
#define KEYWORD_SIGNS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "_-.[]"

struct request {
    struct arena *arena;
    const struct settings *test;
    const struct table *only;
};

struct harness {
    bool (*is_used)(const struct request *request);
    /* What selects one row. Rows that share a name stay together, and so keep their keys. */
    const char *(*select)(struct arena *arena, const char *module, const char *marker);
    void (*apply)(struct filter *filter, const struct request *request,
                  const struct strlist *selectors);
};

static const char *escape(struct arena *arena, const char *text, const char *signs)
{
    struct buffer out = {0};
    for (; *text; text++) {
        if (strchr(signs, *text))
            buffer_putc(&out, '\\');
        buffer_putc(&out, *text);
    }
    return buffer_finish(&out, arena);
}

static bool has_metric(const struct request *request, const char *name)
{
    return table_find_metric(request->only, name) != TABLE_NONE;
}

/* Whether words that are added to the script become arguments of `command`. */
static bool ends_in_command(const struct request *request, const char *command)
{
    const char *script = text_trim(arena_strdup(request->arena, request->test->run));
    const char *at = strstr(script, command);
    if (!at || (at > script && !strchr(" \t\n;&", at[-1])) || strstr(script, "$@") ||
        strstr(script, "${@"))
        return false;
    char quote = 0;
    for (; *at; at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (!quote && strchr("|;&#()\n", *at) && at[-1] != '>')
            return false;
    }
    return true;
}

static bool passes(const struct request *request, const char *word)
{
    struct strlist words = {0};
    strlist_split(&words, request->arena, request->test->run, " \t\n");
    return strlist_has(&words, word) || strlist_has(&request->test->args, word);
}

static const char *select_name(struct arena *arena, const char *module, const char *marker)
{
    (void)arena;
    (void)module;
    return marker;
}

static const char *select_regex(struct arena *arena, const char *module, const char *marker)
{
    (void)module;
    return arena_printf(arena, "^%s$", escape(arena, marker, REGEX_SIGNS));
}

static bool is_go(const struct request *request)
{
    return ends_in_command(request, "go test ") && !passes(request, "-args");
}

/* Each level of a name has its own expression. A closing "-8" may be GOMAXPROCS or the name's. */
static const char *select_go(struct arena *arena, const char *module, const char *marker)
{
    (void)module;
    const char *dash = strrchr(marker, '-');
    const bool numbered = dash && dash[1] && !dash[1 + strspn(dash + 1, DIGITS)];
    const char *name = numbered ? arena_strndup(arena, marker, (size_t)(dash - marker)) : marker;
    struct strlist levels = {0};
    strlist_split(&levels, arena, escape(arena, name, REGEX_SIGNS), "/");
    return arena_printf(arena, "^%s%s$", strlist_join(&levels, arena, "$/^"),
                        numbered ? arena_printf(arena, "(%s)?", dash) : "");
}

static void apply_go(struct filter *filter, const struct request *request,
                     const struct strlist *selectors)
{
    strlist_pushf(&filter->args, request->arena, "-bench=%s",
                  strlist_join(selectors, request->arena, "|"));
}

static bool is_cargo(const struct request *request)
{
    return ends_in_command(request, "cargo bench") ||
           ends_in_command(request, "cargo +nightly bench");
}

/* Counts have lost their harness's name, but Rust's own needs an unstable compiler. */
static bool is_libtest(const struct request *request)
{
    const bool is_unstable = passes(request, "RUSTC_BOOTSTRAP=1") || passes(request, "+nightly");
    return is_cargo(request) && (has_metric(request, "ns/iter") ||
                                 (is_unstable && has_metric(request, UNIT_INSTRUCTIONS)));
}

static void apply_libtest(struct filter *filter, const struct request *request,
                          const struct strlist *selectors)
{
    if (!passes(request, "--"))
        strlist_push(&filter->args, request->arena, "--");
    strlist_push(&filter->args, request->arena, "--exact");
    strlist_extend(&filter->args, request->arena, selectors);
}

static void apply_criterion(struct filter *filter, const struct request *request,
                            const struct strlist *selectors)
{
    strlist_push(&filter->args, request->arena, strlist_join(selectors, request->arena, "|"));
}

/* Counting takes the harness's own names from its metrics, but a variable harms no other. */
static bool is_gbench(const struct request *request)
{
    return has_metric(request, "real_time") || has_metric(request, "cpu_time") ||
           has_metric(request, UNIT_INSTRUCTIONS);
}

static void apply_gbench(struct filter *filter, const struct request *request,
                         const struct strlist *selectors)
{
    strlist_pushf(&filter->env, request->arena, "BENCHMARK_FILTER=%s",
                  strlist_join(selectors, request->arena, "|"));
}

static bool is_catch2(const struct request *request)
{
    return strstr(request->test->run, FILTER_CATCH2_VARIABLE);
}

static const char *select_catch2(struct arena *arena, const char *module, const char *marker)
{
    (void)marker;
    return escape(arena, module, "\\,[]~\"");
}

static void apply_catch2(struct filter *filter, const struct request *request,
                         const struct strlist *selectors)
{
    strlist_pushf(&filter->env, request->arena, FILTER_CATCH2_VARIABLE "=%s",
                  strlist_join(selectors, request->arena, ","));
}

static bool is_pytest(const struct request *request)
{
    return (has_metric(request, "median") || has_metric(request, UNIT_INSTRUCTIONS)) &&
           text_ends_with(table_cell(request->only, 0, TABLE_MODULE), ".py");
}

/* -k finds a part of a name, so one is cut where its grammar would not take it. */
static const char *select_pytest(struct arena *arena, const char *module, const char *marker)
{
    (void)module;
    const char *colon = memrchr(marker, ':', strcspn(marker, "["));
    const char *name = colon ? colon + 1 : marker;
    return arena_strndup(arena, name, strspn(name, KEYWORD_SIGNS));
}

static void apply_pytest(struct filter *filter, const struct request *request,
                         const struct strlist *selectors)
{
    const char *theirs = getenv("PYTEST_ADDOPTS");
    strlist_pushf(&filter->env, request->arena, "PYTEST_ADDOPTS=%s -k '%s'", theirs ? theirs : "",
                  strlist_join(selectors, request->arena, " or "));
}

static bool is_vitest(const struct request *request)
{
    return fnmatch("*.?([cm])[jt]s?(x)", table_cell(request->only, 0, TABLE_MODULE),
                   FNM_EXTMATCH) == 0 &&
           (ends_in_command(request, "vitest ") || ends_in_command(request, "yarn run ") ||
            (ends_in_command(request, "npm run ") && passes(request, "--")));
}

/* It is tried on the suites and the name together, which versions join in different ways. */
static const char *select_vitest(struct arena *arena, const char *module, const char *marker)
{
    (void)module;
    for (const char *join; (join = strstr(marker, " > "));)
        marker = join + strlen(" > ");
    return arena_printf(arena, "%s$", escape(arena, marker, REGEX_SIGNS));
}

static void apply_vitest(struct filter *filter, const struct request *request,
                         const struct strlist *selectors)
{
    strlist_pushf(&filter->args, request->arena, "--testNamePattern=(%s)",
                  strlist_join(selectors, request->arena, "|"));
}

static const struct harness harnesses[] = {
    {is_go, select_go, apply_go},
    {is_libtest, select_name, apply_libtest},
    {is_cargo, select_regex, apply_criterion},
    {is_catch2, select_catch2, apply_catch2},
    {is_vitest, select_vitest, apply_vitest},
    {is_pytest, select_pytest, apply_pytest},
    {is_gbench, select_regex, apply_gbench},
};

bool filter_choose(struct filter *out, struct arena *arena, const struct settings *test,
                   const struct table *only)
{
    *out = (struct filter){0};
    if (!table_rows(only) || table_rows(only) > MOST_ROWS || test->read.parse)
        return false;
    const struct request request = {arena, test, only};
    const struct harness *harness = harnesses;
    while (!harness->is_used(&request))
        if (++harness == harnesses + COUNT_OF(harnesses))
            return false;

    struct strlist selectors = {0};
    for (size_t row = 0; row < table_rows(only); row++)
        strlist_add(&selectors, arena,
                    harness->select(arena, table_cell(only, row, TABLE_MODULE),
                                    table_cell(only, row, TABLE_MARKER)));
    if (strlen(strlist_join(&selectors, arena, " ")) > MOST_BYTES)
        return false;
    harness->apply(out, &request, &selectors);
    return true;
}

bool filter_kept_all(const struct table *result, const struct table *only)
{
    struct digest *measured = keys_of_rows(result);
    struct digest *wanted = keys_of_rows(only);
    SCOPED(key_set) keys = {0};
    for (size_t row = 0; row < table_rows(result); row++)
        key_set_add(&keys, measured[row]);
    const size_t count = keys.count;
    for (size_t row = 0; row < table_rows(only); row++)
        key_set_add(&keys, wanted[row]);
    free(measured);
    free(wanted);
    return keys.count == count;
}
