#include "results/heading.h"

#include <ctype.h>
#include <string.h>

#include "base/strlist.h"
#include "base/text.h"
#include "results/unit.h"

static char plain(char c)
{
    return (char)(c == ' ' ? '_' : toupper((unsigned char)c));
}

bool heading_starts_with(const char *name, const char *prefix)
{
    while (*prefix && plain(*name) == plain(*prefix)) {
        name++;
        prefix++;
    }
    return !*prefix;
}

bool heading_is(const char *name, const char *wanted)
{
    return heading_starts_with(name, wanted) && !name[strlen(wanted)];
}

size_t heading_column(const struct table *table, const char *wanted)
{
    for (size_t column = 0; column < table_columns(table); column++)
        if (heading_is(table_column_name(table, column), wanted))
            return column;
    return TABLE_NONE;
}

static bool is_one_of(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *at = words; length && (at = strcasestr(at, word)); at++)
        if (at > words && at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* The unit that the last `count` words spell, or NULL. */
static const char *unit_of_words(struct arena *arena, const struct strlist *words, size_t count)
{
    if (count > words->count)
        return NULL;
    const char *first = words->items[words->count - count];
    const char *last = words->items[words->count - 1];
    if (count == 3 && !is_one_of(words->items[words->count - 2], " per "))
        return NULL;
    /* "bytes_per_cycle" is not in cycles. */
    if (count == 1 && words->count > 1 && is_one_of(words->items[words->count - 2], " per "))
        return NULL;
    /* In "time_min" it is a minimum, and in "size_b" an operand. */
    if (count == 1 && (is_one_of(last, " min h b ") || (words->count == 1 && !last[1])))
        return NULL;
    const char *text = count == 1 ? last : arena_printf(arena, "%s/%s", first, last);
    const struct unit unit = unit_lookup(text);
    if (count == 2)
        return unit.known && unit.higher_is_better && is_one_of(last, " s sec ") ? text : NULL;
    return unit.known || unit.higher_is_better ? text : NULL;
}

static struct heading with_stem(struct arena *arena, const char *name, size_t end, const char *unit)
{
    while (end && strchr(" _-,", name[end - 1]))
        end--;
    if (end > 3 && strchr(" _", name[end - 3]) && heading_starts_with(name + end - 2, "in"))
        end -= 3;
    return (struct heading){end ? arena_strndup(arena, name, end) : name, unit};
}

struct heading heading_split(struct arena *arena, const char *name)
{
    const char *open = strrchr(name, text_ends_with(name, "]") ? '[' : '(');
    if (open && (text_ends_with(name, "]") || text_ends_with(name, ")"))) {
        const char *unit = text_trim(arena_strndup(arena, open + 1, strlen(open) - 2));
        return with_stem(arena, name, (size_t)(open - name), unit);
    }

    struct strlist words = {0};
    strlist_split(&words, arena, name, " _-");
    for (size_t count = 3; count > 0; count--) {
        const char *unit = unit_of_words(arena, &words, count);
        if (!unit)
            continue;
        const char *at = name;
        for (size_t i = 0; i + count < words.count; i++)
            at = strstr(at, words.items[i]) + strlen(words.items[i]);
        return with_stem(arena, name, (size_t)(at - name), unit);
    }
    return (struct heading){name, ""};
}

bool heading_is_origin(const char *name)
{
    return is_one_of(name, " commit sha revision host hostname ");
}

static bool has_word(const struct strlist *words, const char *wanted)
{
    for (size_t i = 0; i < words->count; i++)
        if (is_one_of(words->items[i], wanted))
            return true;
    return false;
}

static bool names_repeat(const struct strlist *words)
{
    return words->count &&
           is_one_of(words->items[0],
                     " run rep repeat repetition replicate trial iteration iter attempt ") &&
           (words->count == 1 ||
            (words->count == 2 && is_one_of(words->items[1], " id no nr num number index idx # ")));
}

enum heading_guess heading_guess(struct arena *arena, const char *name)
{
    static const char settings[] = " timeout interval delay limit budget period target step ";
    static const char statistics[] = " mean median avg average std stdev stddev stderr variance "
                                     "iqr mad timestamp p50 p75 p90 p95 p99 p999 ";
    static const char quantities[] = " time elapsed duration latency throughput bandwidth speedup "
                                     "rss peak misses cv ";
    static const char alone[] = " min max minimum maximum sd error err user system sys real wall "
                                "iterations iters rounds samples memory mem allocs allocations "
                                "instructions score ";

    const struct heading heading = heading_split(arena, name);
    const struct unit unit = unit_lookup(heading.unit);
    struct strlist words = {0};
    strlist_split(&words, arena, heading.stem, " _-.");
    if (has_word(&words, settings))
        return HEADING_SETTING;
    if (has_word(&words, statistics) || is_one_of(name, " date datetime "))
        return HEADING_MEASURED;
    if (has_word(&words, quantities) || unit.higher_is_better ||
        (unit.known && !text_equal(unit.base, "B")))
        return HEADING_LIKELY;
    if (!*heading.unit && names_repeat(&words))
        return HEADING_REPEAT;
    return is_one_of(heading.stem, alone) || heading_is_origin(name) ? HEADING_EITHER
                                                                     : HEADING_SETTING;
}

bool heading_says_higher(struct arena *arena, const char *name)
{
    static const char higher[] = " throughput goodput bandwidth bw speed speedup score ops fps qps "
                                 "rps tps iops flops mflops gflops tflops mips ipc efficiency ";
    static const char lower[] = " time latency error errors failed loss cost overhead penalty std "
                                "stdev stddev variance ";
    struct strlist words = {0};
    strlist_split(&words, arena, name, " _-.()[]");
    if (has_word(&words, lower))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        if (is_one_of(words.items[i], higher))
            return true;
        if (is_one_of(words.items[i], " per "))
            return i + 1 < words.count && is_one_of(words.items[i + 1], " s sec second cycle ");
    }
    return false;
}
