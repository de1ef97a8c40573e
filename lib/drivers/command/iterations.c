#include "drivers/command/iterations.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/utf8.h"
#include "results/read/formats/pattern.h"
#include "stats/pace.h"

enum { GO };

/* The last three always choose their iterations and do not print them, so their result stands in.
 */
static const struct {
    const char *sign;
    const char *expression;
} counts[] = {
    [GO] = {" ns/op", "\\b(?<n>\\d+)(?:[ \\t]|\\\\t)+(?<ns>[\\d.]+) ns/op"},
    {"Iterations", "s +[\\d.]+ [num]?s +(?<n>\\d+)"},                  /* Google Benchmark */
    {"\"real_time\"", "\"iterations\": (?<n>\\d+),\\s+\"real_time\""}, /* its JSON */
    {"name,iterations,real_time", "^\".*\",(?<n>\\d+),"},              /* its CSV */
    {"Rounds  Iterations", " \\d+;\\d+ .* (?<n>\\d+ +\\d+)$"},         /* pytest-benchmark */
    {"time:   [", "time:   \\[(?<n>.+)\\]"},                           /* criterion */
    {" ns/iter (+/- ", "bench: +(?<n>.+)"},                            /* libtest */
    {" sampled)", " x (?<n>[\\d,.]+) ops/sec"},                        /* benchmark.js */
};

static double checksum_of_match(struct arena *arena, const struct pattern *pattern)
{
    struct strlist words = {0};
    struct digest digest = {0};
    strlist_split(&words, arena, pattern_group(pattern, arena, "n"), " ");
    digest_add_list(&digest, &words);
    return PACE_BENCHMARK + (double)(digest.low % 100000);
}

static double seconds_of_match(struct arena *arena, const struct pattern *pattern)
{
    return strtod(pattern_group(pattern, arena, "n"), NULL) *
           strtod(pattern_group(pattern, arena, "ns"), NULL) / 1e9;
}

static double sum_matches(const char *printed, size_t harness,
                          double (*value)(struct arena *arena, const struct pattern *pattern))
{
    const char *end = memrchr(printed, '\n', strnlen(printed, ITERATIONS_TEXT_BYTES));
    const size_t length = end ? (size_t)(end - printed) : 0;
    struct pattern *pattern = NULL;
    if (!memmem(printed, length, counts[harness].sign, strlen(counts[harness].sign)) ||
        pattern_compile_rule(&pattern, counts[harness].expression, ERROR_IGNORED) < 0)
        return 0;
    SCOPED(arena) arena = {0};
    const char *text = utf8_repair(&arena, arena_strndup(&arena, printed, length));
    const size_t size = strlen(text);
    double sum = 0;
    for (struct span match = {0}; pattern_search(&match, pattern, text, size, match.end) > 0;)
        sum += value(&arena, pattern);
    pattern_free(pattern);
    return sum;
}

double iterations_checksum(const char *printed)
{
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        sum += sum_matches(printed, i, checksum_of_match);
    return sum;
}

double iterations_go_seconds(const char *printed)
{
    return strnlen(printed, ITERATIONS_TEXT_BYTES) < ITERATIONS_TEXT_BYTES
               ? sum_matches(printed, GO, seconds_of_match)
               : 0;
}
