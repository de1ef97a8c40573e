#include "config/values.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "config/acceptance.h"
#include "config/settings.h"
#include "results/tensix/chips.h"
#include "results/unit.h"
#include "stats/pairs.h"
#include "stats/rule.h"

/* The rank test is exact up to 100 runs a side. */
enum { MOST_RUNS = 10000 };

static int refuse(struct error *err, const char *text, const char *problem, const char *hint)
{
    error_set(err, ERR_INPUT, NULL, hint, "bad value");
    error_cause(err, "'%s' %s", text, problem);
    return ERR_INPUT;
}

int value_text(void *field, struct arena *arena, const char *text, struct error *err)
{
    if (!text[strspn(text, " \t\r\n")])
        return refuse(err, text, "is empty", "give a value, or leave the setting out");
    *(const char **)field = arena_strdup(arena, text);
    return 0;
}

int value_switch(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)arena;
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return 0;
        }
    }
    return refuse(err, text, "is neither true nor false", "write true or false");
}

static int read_count(unsigned *out, const char *text, unsigned least, unsigned most,
                      struct error *err)
{
    uint64_t count = 0;
    if (!text_to_unsigned(&count, text) || count < least || count > most) {
        refuse(err, text, "is not a possible number of runs", NULL);
        error_hint(err, "give a whole number from %u to %u", least, most);
        return ERR_INPUT;
    }
    *out = (unsigned)count;
    return 0;
}

int value_iterations(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)arena;
    return read_count(field, text, 1, MOST_RUNS, err);
}

int value_max_iterations(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)arena;
    return read_count(field, text, 1, PAIRS_MOST, err);
}

int value_warmup(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)arena;
    return read_count(field, text, 0, MOST_RUNS, err);
}

int value_fail_on(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)arena;
    if (text_equal(text, "noisy"))
        *(unsigned *)field |= FAIL_ON_NOISY;
    else if (text_equal(text, "undecided"))
        *(unsigned *)field |= FAIL_ON_UNDECIDED;
    else if (text_equal(text, "missing"))
        *(unsigned *)field |= FAIL_ON_MISSING;
    else if (!text_equal(text, "none"))
        return refuse(err, text, "is not a condition",
                      "use noisy, undecided, missing, several with commas, or none");
    return 0;
}

int value_threshold(void *field, struct arena *arena, const char *text, struct error *err)
{
    double number = 0;
    const char *rest = NULL;
    char *pointed = arena_strdup(arena, text);
    if (strchr(pointed, ','))
        *strchr(pointed, ',') = '.';
    if (!text_to_quantity(&number, &rest, pointed) || (*rest && !text_equal(rest, "%")) ||
        number < 0)
        return refuse(err, text, "is not a threshold",
                      "write a percentage such as 2.5%, or a fraction such as 0.025");
    if (!*rest && number >= 1)
        return refuse(err, text, "is ambiguous",
                      arena_printf(arena, "write %g%% or %g", number, number / 100));
    *(double *)field = *rest ? number / 100 : number;
    return 0;
}

int value_named_threshold(void *field, struct arena *arena, const char *text, struct error *err)
{
    const char *equals = strrchr(text, '=');
    double threshold = 0;
    if (!equals || equals == text)
        return refuse(err, text, "does not name what it is for", "write it as NAME=10%");
    if (value_threshold(&threshold, arena, equals + 1, err) < 0)
        return ERR_INPUT;
    named_numbers_set(field, arena, arena_strndup(arena, text, (size_t)(equals - text)), threshold);
    return 0;
}

int value_arch_threshold(void *field, struct arena *arena, const char *text, struct error *err)
{
    const char *equals = strrchr(text, '=');
    double threshold = 0;
    if (!equals)
        return refuse(err, text, "does not name a chip", "write it as blackhole=1.5%");
    const char *name = text_trim(arena_strndup(arena, text, (size_t)(equals - text)));
    const char *chip = chips_name(chips_of_label(name));
    if (!chip || strcasecmp(name, chip) != 0)
        return refuse(err, name, "is no chip", "choose among " CHIP_NAMES);
    if (value_threshold(&threshold, arena, equals + 1, err) < 0)
        return ERR_INPUT;
    named_numbers_set(field, arena, chip, threshold);
    return 0;
}

int value_floor(void *field, struct arena *arena, const char *text, struct error *err)
{
    double amount = 0;
    const char *name = NULL;
    /* An '=' after an amount is part of a unit of the benchmark's own. */
    const char *equals = strrchr(text, '=');
    if (equals && (equals == text || (text_to_quantity(&amount, &name, text) &&
                                      !text_to_quantity(&amount, &name, equals + 1))))
        equals = NULL;
    if (!text_to_quantity(&amount, &name, equals ? equals + 1 : text) || amount < 0 || !*name ||
        strpbrk(name, "%,"))
        return refuse(err, text, "is not an amount with a unit",
                      "write it as 2ms, 64KiB or 30cycles, or for one metric as cpu_time=2ms");
    const struct unit unit = unit_lookup(arena_strdup(arena, name));
    const char *metric =
        equals ? text_trim(arena_strndup(arena, text, (size_t)(equals - text))) : NULL;
    named_numbers_put(field, arena, (struct named_number){unit.base, amount * unit.scale, metric});
    return 0;
}

int value_cycles_floor(void *field, struct arena *arena, const char *text, struct error *err)
{
    double cycles = 0;
    if (!text_to_number(&cycles, text) || cycles < 0)
        return refuse(err, text, "is not a number of cycles", "give a number such as 30");
    named_numbers_set(field, arena, "cycles", cycles);
    return 0;
}

int value_duration(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)arena;
    if (text_equal(text, "none"))
        *(double *)field = 0;
    else if (!text_to_seconds(field, text))
        return refuse(err, text, "is not a duration", "write it as 90s, 10m, 1h30m, 2d or none");
    return 0;
}

int value_time_limit(void *field, struct arena *arena, const char *text, struct error *err)
{
    if (!text_equal(text, "none"))
        return value_duration(field, arena, text, err);
    *(double *)field = INFINITY;
    return 0;
}

int value_max_time(void *field, struct arena *arena, const char *text, struct error *err)
{
    if (!text_equal(text, "brief"))
        return value_time_limit(field, arena, text, err);
    *(double *)field = MAX_TIME_BRIEF;
    return 0;
}

int value_item(void *field, struct arena *arena, const char *text, struct error *err)
{
    (void)err;
    strlist_push(field, arena, arena_strdup(arena, text));
    return 0;
}

int value_alias(void *field, struct arena *arena, const char *text, struct error *err)
{
    if (!strchr(text, '=') || text[0] == '=' || text_ends_with(text, "="))
        return refuse(err, text, "is not a rename", "write it as OLD=NEW");
    return value_item(field, arena, text, err);
}

int value_acceptance(void *field, struct arena *arena, const char *text, struct error *err)
{
    struct acceptance acceptance;
    if (acceptance_parse(&acceptance, arena, text, err) < 0)
        return ERR_INPUT;
    return value_item(field, arena, text, err);
}

int value_variable(void *field, struct arena *arena, const char *text, struct error *err)
{
    for (const char *c = text; *c || c == text; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            return refuse(err, text, "is not the name of a variable",
                          "list names alone; set a value in the command or in your shell");
    return value_item(field, arena, text, err);
}

int value_path(void *field, struct arena *arena, const char *text, struct error *err)
{
    struct strlist parts = {0};
    struct strlist kept = {0};
    strlist_split(&parts, arena, text, "/");
    if (!*text || text[0] == '/' || strlist_has(&parts, "..") || strlist_has(&parts, ".git"))
        return refuse(err, text, "is not a path inside the repository",
                      "write it from the top of the repository, without '..'");
    for (size_t i = 0; i < parts.count; i++)
        if (!text_equal(parts.items[i], "."))
            strlist_push(&kept, arena, parts.items[i]);
    return value_item(field, arena, kept.count ? strlist_join(&kept, arena, "/") : ".", err);
}

int value_inner_path(void *field, struct arena *arena, const char *text, struct error *err)
{
    if (value_path(field, arena, text, err) < 0)
        return ERR_INPUT;
    const struct strlist *paths = field;
    if (text_equal(paths->items[paths->count - 1], "."))
        return refuse(err, text, "is the whole repository", "name the files or folders in it");
    return 0;
}
