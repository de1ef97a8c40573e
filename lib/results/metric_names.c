#include "results/metric_names.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "results/unit.h"

/* In lower case. "deviceTime_p99" has "device", "time" and "p". */
static struct strlist words_of(struct arena *arena, const char *name)
{
    SCOPED(buffer) spaced = {0};
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        buffer_putc(&spaced, (char)(isalpha(*at) || *at > 127 ? tolower(*at) : ' '));
        if (islower(*at) ? isupper(at[1]) : at[1] && isupper(at[1]) && islower(at[2]))
            buffer_putc(&spaced, ' ');
    }
    struct strlist words = {0};
    strlist_split(&words, arena, buffer_text(&spaced), " ");
    return words;
}

static bool is_among(struct arena *arena, const char *word, const char *spaced_words)
{
    return strstr(spaced_words, arena_printf(arena, " %s ", word));
}

bool metric_names_device(const char *name)
{
    SCOPED(arena) arena = {0};
    const struct strlist words = words_of(&arena, name);
    for (size_t i = 0; i < words.count; i++)
        if (is_among(&arena, words.items[i],
                     " gpu gputime device cuda hip opencl vulkan npu tpu fpga dsp accelerator "))
            return true;
    return false;
}

bool metric_names_cpu_time(const char *name)
{
    static const char *const whole[] = {"task-clock", "task-clock:u", "process_time", "user",
                                        "system",     "user_time",    "system_time"};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (text_equal(name, whole[i]))
            return true;
    SCOPED(arena) arena = {0};
    const struct strlist words = words_of(&arena, name);
    for (size_t i = 0; i < words.count; i++)
        if (!text_equal(unit_lookup(words.items[i]).base, "ns") &&
            !is_among(&arena, words.items[i],
                      " cpu cputime time clock user u sys system process thread total mean median "
                      "avg max per op iter iteration "))
            return false;
    return strlist_has(&words, "cpu") || strlist_has(&words, "cputime");
}

bool metric_names_option(const struct table *table, size_t row, const char *option)
{
    const char *marker = table_cell(table, row, TABLE_MARKER);
    for (const char *slash = marker; (slash = strchr(slash, '/'));)
        if (text_starts_with(++slash, option))
            return true;
    return false;
}
