#include "results/read/choice.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/heading.h"
#include "results/unit.h"

static const char *const suffixes[] = {[CHOICE_HIGHER] = "higher",
                                       [CHOICE_LOWER] = "lower",
                                       [CHOICE_IGNORE] = "ignore",
                                       [CHOICE_KEY] = "key"};

static int refuse(const char *text, const char *cause, struct error *err)
{
    return error_set(err, ERR_INPUT, cause,
                     "write COLUMN, or add one of :higher, :lower, :ignore and :key",
                     "cannot use the metric '%s'", text);
}

/* Any other text after a colon is part of the name, unless it looks like a slip. */
static int parse_choice(struct choice *out, struct arena *arena, const char *text,
                        struct error *err)
{
    char *name = arena_strdup(arena, utf8_repair(arena, text));
    char *colon = strrchr(name, ':');
    *out = (struct choice){.role = CHOICE_COMPARE};
    if (colon) {
        const char *suffix = utf8_fold(arena, text_trim(arena_strdup(arena, colon + 1)));
        struct strlist known = {0};
        for (enum choice_role role = CHOICE_HIGHER; role <= CHOICE_KEY; role++) {
            strlist_push(&known, arena, suffixes[role]);
            if (text_equal(suffix, suffixes[role]))
                out->role = role;
        }
        if (out->role != CHOICE_COMPARE)
            *colon = '\0';
        else if (!*suffix || (strlen(suffix) > 2 && strlist_closest(&known, suffix)))
            return refuse(text, "what follows the colon is not a direction", err);
    }
    out->name = text_trim(name);
    out->folded = utf8_fold(arena, out->name);
    return *out->name ? 0 : refuse(text, "it names no column", err);
}

int choices_parse(struct choices *out, struct arena *arena, const struct strlist *metrics,
                  struct error *err)
{
    *out = (struct choices){.items = arena_alloc(arena, metrics->count, sizeof *out->items)};
    for (size_t i = 0; i < metrics->count; i++) {
        struct choice choice;
        const int rc = parse_choice(&choice, arena, metrics->items[i], err);
        if (rc < 0)
            return rc;
        const struct choice *earlier = choices_find(out, choice.name);
        if (earlier && text_equal(earlier->name, choice.name)) {
            if (earlier->role != choice.role)
                return refuse(metrics->items[i], "the column is named twice, in two ways", err);
            continue;
        }
        out->items[out->count++] = choice;
        out->compared += choice_compares(&choice);
    }
    return 0;
}

const struct choice *choices_find(const struct choices *choices, const char *name)
{
    for (size_t i = 0; i < choices->count; i++)
        if (text_equal(choices->items[i].name, name))
            return &choices->items[i];
    SCOPED(arena) scratch = {0};
    const char *folded = choices->count ? utf8_fold(&scratch, name) : "";
    const struct choice *found = NULL;
    for (size_t i = 0; i < choices->count && !found; i++)
        if (text_equal(choices->items[i].folded, folded))
            found = &choices->items[i];
    return found;
}

/* A metric also answers to its column's name: X to "mean(X)", and "value (B)" to "value". */
static const struct choice *choice_of_metric(const struct choices *choices, struct arena *arena,
                                             const struct metric *metric)
{
    const char *name = metric->name;
    const struct choice *choice = choices_find(choices, name);
    if (!choice)
        choice = choices_find(choices, arena_printf(arena, "mean(%s)", name));
    const char *kind = strstr(name, " (");
    if (!choice && kind && !metric->carried)
        choice = choices_find(choices, arena_strndup(arena, name, (size_t)(kind - name)));
    return choice;
}

/* A reader marks a failure on its format's main metric, which the user may not have chosen. */
static void spread_failures(struct table *table, const struct choices *choices, size_t *metrics)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t i = 0; i < choices->count && table_row_failed(table, row); i++) {
            if (!choice_compares(&choices->items[i]))
                continue;
            if (metrics[i] == TABLE_NONE)
                metrics[i] =
                    table_add_metric(table, &(struct metric){.name = choices->items[i].name});
            table_set_value(table, row, metrics[i], (struct value){.state = VALUE_FAILED});
        }
    }
}

static int report_absent(const struct choices *choices, const size_t *metrics, struct table *table,
                         struct arena *arena, struct error *err)
{
    struct strlist absent = {0};
    struct strlist present = {0};
    for (size_t i = 0; i < choices->count; i++)
        if (choice_compares(&choices->items[i]) && metrics[i] == TABLE_NONE)
            strlist_push(&absent, arena, choices->items[i].name);
    for (size_t metric = 0; metric < table_metrics(table); metric++)
        strlist_push(&present, arena, table_metric(table, metric)->name);
    if (!absent.count)
        return 0;
    const char *names = strlist_join(&absent, arena, "' or '");
    if (absent.count < choices->compared) {
        table_add_note(table, "%s has no metric '%s'", table_source(table), names);
        return 0;
    }
    error_set(err, ERR_INPUT, NULL, NULL, "cannot read '%s'", table_source(table));
    error_cause(err, "it has no metric '%s'", names);
    error_hint(err, "choose among: %s", strlist_join(&present, arena, ", "));
    return ERR_INPUT;
}

int choices_apply(const struct choices *choices, struct table *table, struct error *err)
{
    if (!choices->count || !table_rows(table))
        return 0;
    SCOPED(arena) arena = {0};
    size_t *metrics = arena_alloc(&arena, choices->count, sizeof *metrics);
    for (size_t i = 0; i < choices->count; i++)
        metrics[i] = TABLE_NONE;
    for (size_t index = 0; index < table_metrics(table); index++) {
        const struct metric *metric = table_metric(table, index);
        const struct choice *choice = choice_of_metric(choices, &arena, metric);
        if (choice_compares(choice)) {
            metrics[choice - choices->items] = index;
            table_set_role(table, index, false,
                           choice->role == CHOICE_COMPARE ? metric->higher_is_better
                                                          : choice->role == CHOICE_HIGHER);
        } else if (choice || choices->compared) {
            table_set_role(table, index, true, metric->higher_is_better);
        }
    }
    spread_failures(table, choices, metrics);
    return report_absent(choices, metrics, table, &arena, err);
}

void choices_assume_directions(const struct choices *choices, const struct strlist *directed,
                               struct table *table)
{
    SCOPED(arena) arena = {0};
    for (size_t index = 0; index < table_metrics(table); index++) {
        const struct metric *metric = table_metric(table, index);
        if (metric->carried || metric->higher_is_better || strlist_has(directed, metric->name))
            continue;
        const struct choice *choice = choice_of_metric(choices, &arena, metric);
        const bool higher = heading_says_higher(&arena, metric->name);
        /* "bandwidth_gb" leaves out its "per second". */
        const bool by_unit =
            unit_lookup(metric->unit).known && !(higher && text_equal(metric->unit, "B"));
        const bool is_cost =
            text_equal(metric->unit, UNIT_INSTRUCTIONS) || text_equal(metric->unit, "errors");
        if (by_unit || is_cost || (choice && choice->role == CHOICE_LOWER))
            continue;
        table_set_role(table, index, false, higher);
        table_add_note(
            table, "%s is taken to be better for '%s'; if it is not, give the metric '%s:%s'",
            higher ? "higher" : "lower", metric->name, metric->name, higher ? "lower" : "higher");
    }
}
