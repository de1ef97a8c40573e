#include "config/acceptance.h"

#include "base/strlist.h"
#include "base/text.h"
#include "config/values.h"

int acceptance_parse(struct acceptance *out, struct arena *arena, const char *text,
                     struct error *err)
{
    struct strlist words = {0};
    strlist_split(&words, arena, text, " \t");
    *out = (struct acceptance){.test = words.count > 1 ? words.items[0] : "*"};
    if (!words.count || !text_ends_with(words.items[words.count - 1], "%") ||
        value_threshold(&out->limit, arena, words.items[words.count - 1], err) < 0)
        return error_set(
            err, ERR_INPUT, arena_printf(arena, "'%s' does not end in a percentage", text),
            "write it as <test> [filter] <max%>, such as 'perf_matmul marker=INIT 20%'",
            "bad value");
    if (words.count > 2)
        out->filter = strlist_join(&(struct strlist){words.items + 1, words.count - 2}, arena, " ");
    return 0;
}
