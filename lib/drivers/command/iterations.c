#include "drivers/command/iterations.h"

#include <string.h>

#include "base/digest.h"
#include "base/utf8.h"
#include "results/read/formats/pattern.h"
#include "stats/pace.h"

/* The last three always choose their iterations and do not print them, so their result stands in.
 */
static const struct {
    const char *sign;
    const char *expression;
} counts[] = {
    {" ns/op", "\\b(?<n>\\d+)(?:[ \\t]|\\\\t)+[\\d.]+ ns/op"},         /* Go */
    {"Iterations", "s +[\\d.]+ [num]?s +(?<n>\\d+)"},                  /* Google Benchmark */
    {"\"real_time\"", "\"iterations\": (?<n>\\d+),\\s+\"real_time\""}, /* its JSON */
    {"name,iterations,real_time", "^\".*\",(?<n>\\d+),"},              /* its CSV */
    {"Rounds  Iterations", " \\d+;\\d+ .* (?<n>\\d+ +\\d+)$"},         /* pytest-benchmark */
    {"time:   [", "time:   \\[(?<n>.+)\\]"},                           /* criterion */
    {" ns/iter (+/- ", "bench: +(?<n>.+)"},                            /* libtest */
    {" sampled)", " x (?<n>[\\d,.]+) ops/sec"},                        /* benchmark.js */
};

static double sum_matches(struct arena *arena, const char *expression, const char *text)
{
    struct pattern *pattern = NULL;
    if (pattern_compile_rule(&pattern, expression, ERROR_IGNORED) < 0)
        return 0;
    const size_t size = strlen(text);
    double sum = 0;
    for (struct span match = {0}; pattern_search(&match, pattern, text, size, match.end) > 0;) {
        struct strlist words = {0};
        struct digest digest = {0};
        strlist_split(&words, arena, pattern_group(pattern, arena, "n"), " ");
        digest_add_list(&digest, &words);
        sum += PACE_BENCHMARK + (double)(digest.low % 100000);
    }
    pattern_free(pattern);
    return sum;
}

double iterations_checksum(const char *printed)
{
    SCOPED(arena) arena = {0};
    const char *end = memrchr(printed, '\n', strnlen(printed, ITERATIONS_TEXT_BYTES));
    const char *text =
        utf8_repair(&arena, arena_strndup(&arena, printed, end ? (size_t)(end - printed) : 0));
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (strstr(text, counts[i].sign))
            sum += sum_matches(&arena, counts[i].expression, text);
    return sum;
}
