/* One name for each column, metric, module and marker, across aliases and letter case. */
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/pairing/parts.h"
#include "results/tensix/chips.h"

/* The columns or the metrics of all runs. */
struct names {
    struct arena *arena;
    const struct strlist *aliases;
    /* Folded names that one table has in two cases, such as n and N. */
    struct dictionary case_counts;
    struct dictionary keys;
    struct strlist shown;    /* the first spelling of each key */
    struct dictionary order; /* the shown names as the pairing numbers them */
};

/* Names may hold '=' themselves, so an alias is never split: it is tried against the name. */
static const char *find_alias(const struct strlist *aliases, const char *name, size_t length)
{
    for (size_t i = 0; length && i < aliases->count; i++)
        if (strncmp(aliases->items[i], name, length) == 0 && aliases->items[i][length] == '=')
            return aliases->items[i] + length + 1;
    return NULL;
}

/* "BM_sort" of "BM_sort/64", and "BenchmarkSort" of Go's "BenchmarkSort-8". */
static size_t family_length(const char *marker)
{
    const char *dash = strrchr(marker, '-');
    if (!strchr(marker, '/') && dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789")])
        return (size_t)(dash - marker);
    return strcspn(marker, "/");
}

/* Follows a chain of renames; a circle ends when each alias has had its turn. */
static const char *renamed(struct arena *arena, const struct strlist *aliases, const char *name,
                           bool is_marker)
{
    for (size_t turn = 0; turn < aliases->count; turn++) {
        const char *next = find_alias(aliases, name, strlen(name));
        const size_t family = next || !is_marker ? 0 : family_length(name);
        const char *new_family = find_alias(aliases, name, family);
        /* "a=a/b" must not rename its own result. */
        if (new_family && !(strlen(new_family) > family && text_starts_with(name, new_family)))
            next = arena_printf(arena, "%s%s", new_family, name + family);
        if (!next)
            break;
        name = utf8_repair(arena, next);
    }
    return name;
}

/* A table's names after aliases; NULL for each that plays no part. */
struct own_names {
    const char **items;
    size_t count;
};

static struct own_names list_names(const struct names *names, const struct table *table,
                                   bool metrics)
{
    struct own_names own = {.count = metrics ? table_metrics(table) : table_columns(table)};
    own.items = arena_alloc(names->arena, own.count, sizeof *own.items);
    for (size_t i = metrics ? 0 : TABLE_FIRST_AXIS; i < own.count; i++) {
        if (metrics ? table_metric(table, i)->carried : table_codes(table, i) == 1)
            continue;
        const char *name = metrics ? table_metric(table, i)->name : table_column_name(table, i);
        own.items[i] = renamed(names->arena, names->aliases, name, false);
    }
    return own;
}

static void find_case_pairs(struct names *names, struct own_names own)
{
    struct dictionary seen = {0};
    for (size_t i = 0; i < own.count; i++) {
        if (!own.items[i])
            continue;
        const char *folded = utf8_fold(names->arena, own.items[i]);
        if (dictionary_has(&seen, folded))
            dictionary_add(&names->case_counts, names->arena, folded);
        dictionary_add(&seen, names->arena, folded);
    }
}

static const char *key_of(const struct names *names, const char *name)
{
    const char *folded = utf8_fold(names->arena, name);
    return dictionary_has(&names->case_counts, folded) ? name : folded;
}

static void learn_names(struct names *names, struct own_names own)
{
    for (size_t i = 0; i < own.count; i++) {
        const char *key = own.items[i] ? key_of(names, own.items[i]) : NULL;
        if (key && !dictionary_has(&names->keys, key)) {
            dictionary_add(&names->keys, names->arena, key);
            strlist_push(&names->shown, names->arena, own.items[i]);
        }
    }
}

/* The current side goes first, so that its spelling is the one shown. */
static void visit_full_runs(struct names *names, const struct pairing *pairing, bool metrics,
                            void (*visit)(struct names *, struct own_names))
{
    for (size_t side = SIDE_COUNT; side-- > 0;)
        for (size_t run = 0; run < pairing->sides[side].full; run++)
            visit(names, list_names(names, pairing->sides[side].runs[run].table, metrics));
}

static void set_order(struct names *names, const struct strlist *order)
{
    for (size_t i = 0; i < order->count; i++)
        dictionary_add(&names->order, names->arena, order->items[i]);
}

/* Finds each of the pairing's columns or metrics in the table. */
static int map_names(size_t **out, const struct names *names, const struct table *table,
                     bool metrics, struct error *err)
{
    const size_t fixed = metrics ? 0 : TABLE_FIRST_AXIS;
    size_t *map = arena_alloc(names->arena, fixed + names->shown.count, sizeof *map);
    for (size_t i = 0; i < fixed + names->shown.count; i++)
        map[i] = i < fixed ? i : TABLE_NONE;
    const struct own_names own = list_names(names, table, metrics);
    for (size_t i = 0; i < own.count; i++) {
        const char *key = own.items[i] ? key_of(names, own.items[i]) : NULL;
        const size_t known = key ? dictionary_find(&names->keys, key) : TABLE_NONE;
        if (known >= names->shown.count)
            continue;
        const size_t at = dictionary_find(&names->order, names->shown.items[known]);
        if (map[at] != TABLE_NONE) {
            error_set(err, ERR_INPUT, NULL, "an alias is for a name that was replaced; remove it",
                      "cannot tell two columns of '%s' apart", table_source(table));
            error_cause(err, "both are called '%s' once aliases are applied", own.items[i]);
            return ERR_INPUT;
        }
        map[at] = i;
    }
    *out = map;
    return 0;
}

static void label_run(struct paired_run *run, struct arena *arena, const struct strlist *aliases)
{
    for (size_t column = 0; column < TABLE_FIRST_AXIS; column++) {
        const size_t codes = table_codes(run->table, column);
        run->labels[column] = arena_alloc(arena, codes, sizeof *run->labels[column]);
        for (size_t code = 0; code < codes; code++)
            run->labels[column][code] = renamed(
                arena, aliases, table_code_text(run->table, column, code), column == TABLE_MARKER);
    }
}

static void find_cells(struct paired_run *run, struct arena *arena, size_t columns)
{
    static const struct column absent;
    run->cells = arena_alloc(arena, columns, sizeof *run->cells);
    for (size_t i = 0; i < columns; i++)
        run->cells[i] =
            run->columns[i] == TABLE_NONE ? &absent : table_column(run->table, run->columns[i]);
}

static bool has_number(const struct table *table, size_t metric)
{
    for (size_t row = 0; row < table_rows(table); row++)
        if (table_value(table, row, metric).state == VALUE_NUMBER)
            return true;
    return false;
}

static int refuse_metric(const char *name, const struct table *first, const struct metric *a,
                         const struct table *second, const struct metric *b, struct error *err)
{
    error_set(err, ERR_INPUT, NULL, "make both sides report it in the same way",
              "cannot compare '%s'", name);
    if (text_equal(a->unit, b->unit))
        error_cause(err, "higher is better in only one of '%s' and '%s'", table_source(first),
                    table_source(second));
    else
        error_cause(err, "its unit is '%s' in '%s' but '%s' in '%s', and these cannot be converted",
                    *a->unit ? a->unit : "none", table_source(first), *b->unit ? b->unit : "none",
                    table_source(second));
    return ERR_INPUT;
}

/* Only a table with a number for the metric knows its unit: a failed benchmark prints none. */
static int settle_metric(struct pairing *pairing, size_t metric, const char *name,
                         struct error *err)
{
    struct metric *settled = &pairing->metrics[metric];
    const struct table *witness = NULL;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < pairing->sides[side].run_count; i++) {
            const struct paired_run *run = &pairing->sides[side].runs[i];
            if (run->metrics[metric] == TABLE_NONE)
                continue;
            const struct metric *own = table_metric(run->table, run->metrics[metric]);
            if (!witness)
                *settled = *own;
            if (!has_number(run->table, run->metrics[metric]))
                continue;
            if (!text_equal(settled->unit, own->unit) ||
                settled->higher_is_better != own->higher_is_better)
                return refuse_metric(name, witness, settled, run->table, own, err);
            witness = witness ? witness : run->table;
        }
    }
    settled->name = name;
    return 0;
}

int pairing_settle_names(struct pairing *pairing, const struct strlist *aliases, struct error *err)
{
    struct arena *arena = &pairing->arena;
    struct names columns = {.arena = arena, .aliases = aliases};
    struct names metrics = columns;
    visit_full_runs(&columns, pairing, false, find_case_pairs);
    visit_full_runs(&columns, pairing, false, learn_names);
    visit_full_runs(&metrics, pairing, true, find_case_pairs);
    visit_full_runs(&metrics, pairing, true, learn_names);

    struct strlist axes = {0};
    strlist_extend(&axes, arena, &columns.shown);
    strlist_sort(&axes);
    strlist_pushv(&pairing->columns, arena, "test_module", "marker", NULL);
    strlist_extend(&pairing->columns, arena, &axes);
    set_order(&columns, &pairing->columns);
    set_order(&metrics, &metrics.shown);
    pairing->arch_column = dictionary_find(&columns.order, CHIP_COLUMN);

    int rc = 0;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; rc == 0 && i < pairing->sides[side].run_count; i++) {
            struct paired_run *run = &pairing->sides[side].runs[i];
            label_run(run, arena, aliases);
            rc = map_names(&run->columns, &columns, run->table, false, err);
            if (rc == 0)
                rc = map_names(&run->metrics, &metrics, run->table, true, err);
            if (rc == 0)
                find_cells(run, arena, pairing->columns.count);
        }
    }
    pairing->metric_count = metrics.shown.count;
    pairing->metrics = arena_alloc(arena, pairing->metric_count, sizeof *pairing->metrics);
    for (size_t metric = 0; rc == 0 && metric < metrics.shown.count; metric++)
        rc = settle_metric(pairing, metric, metrics.shown.items[metric], err);
    return rc;
}
