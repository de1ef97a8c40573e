#include "cmd/generate.h"

#include <string.h>

#include "base/text.h"
#include "config/sweep/sweep.h"
#include "jobs/starter/starter.h"
#include "measure/catalog.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz-"

/* The names that usages and options give to what is typed. */
static const struct {
    const char *name, *offers;
} placeholders[] = {
    {"REF", "@refs"},       {"A..B", "@range"},     {"CMD", "@programs"},
    {"DIR", "@folders"},    {"FOLDER", "@files"},   {"FILE", "@files"},
    {"BASELINE", "@files"}, {"CURRENT", "@files"},  {"TEST", "@tests @files"},
    {"<test>", "@tests"},   {"ARCH", DRIVER_ARCHS}, {"<arch>", DRIVER_ARCHS},
};

static void add_offers(struct strlist *offers, struct arena *arena, const char *text)
{
    struct strlist words = {0};
    strlist_split(&words, arena, text, " ,|");
    for (size_t i = 0; i < words.count; i++)
        strlist_add(offers, arena, words.items[i]);
}

/* A name in lower case, such as "gc" or "local|slurm", is typed as it stands. */
static void add_named(struct strlist *offers, struct arena *arena, const char *name)
{
    if (!name[strspn(name, LOWER_CASE ",|")])
        add_offers(offers, arena, name);
    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        if (text_equal(placeholders[i].name, name))
            add_offers(offers, arena, placeholders[i].offers);
}

const char *grammar_value(struct arena *arena, const struct option_spec *option)
{
    struct strlist offers = {0};
    add_named(&offers, arena, option->value_name);
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        strlist_add(&offers, arena, *choice);
    if (text_equal(option->value_name, "SWEEP"))
        offers = starter_sweep_names(arena);
    if (text_equal(option->name, "test"))
        strlist_add(&offers, arena, "@tests");
    if (text_equal(option->setting, "run_types"))
        for (enum run_type type = 0; type < RUN_TYPE_COUNT; type++)
            strlist_add(&offers, arena, sweep_run_type_name(type));
    if (text_equal(option->setting, "paths") || text_equal(option->setting, "overlay"))
        strlist_add(&offers, arena, "@files");
    if (offers.count && strchr(option->value_name, ','))
        strlist_add(&offers, arena, "@list");
    return strlist_join(&offers, arena, " ");
}

/* One line of a usage. Its options are passed over, and so are their values. */
static void add_form(struct strlist *offers, struct arena *arena, const struct command *command,
                     const char *form, bool first)
{
    struct strlist words = {0};
    strlist_split(&words, arena, form, " ()[]|");
    for (size_t i = 1; i < words.count && !text_equal(words.items[i], "--"); i++) {
        const char *word = words.items[i];
        if (word[0] == '-') {
            const struct option_spec *option = args_find_option(command, word);
            i += option && option->value_name;
        } else if (word[0] != '=') {
            const char *name = arena_strndup(arena, word, strcspn(word, "."));
            const bool leads = text_equal(name, "<arch>") || strspn(name, LOWER_CASE);
            if (first || !leads)
                add_named(offers, arena, name);
        }
    }
}

const char *grammar_words(struct arena *arena, const struct command *command, bool first)
{
    struct strlist forms = {0};
    struct strlist offers = {0};
    strlist_split(&forms, arena, command->usage, "\n");
    for (size_t i = 0; i < forms.count; i++)
        add_form(&offers, arena, command, forms.items[i], first);
    return strlist_join(&offers, arena, " ");
}
