/* noise_config. */
#include <string.h>

#include "base/text.h"
#include "jobs/noise/report/report.h"
#include "report/comparison/wording.h"
#include "report/draw/json.h"
#include "results/tensix/chips.h"
#include "results/unit.h"

/* A JSON string is a YAML one too. */
static const char *quote(struct arena *arena, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./";
    if (*text && !text[strspn(text, plain)])
        return text;
    json_t *string = report_json_text(text);
    const size_t size = json_dumpb(string, NULL, 0, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    char *quoted = arena_alloc(arena, size + 1, 1);
    json_dumpb(string, quoted, size, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return quoted;
}

/* Whatever means something in a filter or a list, or cannot be typed, becomes a wildcard. */
static const char *glob_of(struct arena *arena, const char *text, const char *special)
{
    char *glob = arena_strdup(arena, text);
    for (char *c = glob; *c; c++)
        if (strchr(special, *c) || *c <= ' ' || *c > '~')
            *c = '?';
    return glob;
}

/* In a larger unit where that is exact. */
static const char *write_floor(struct arena *arena, const struct named_number *floor)
{
    double scale = 1;
    const char *name = unit_for_display(&scale, floor->name, floor->number);
    if (!text_equal(floor->name, "ns")) {
        name = floor->name;
        scale = 1;
    }
    const char *gap = unit_lookup(name).known && name[0] != '1' ? "" : " ";
    const char *amount = arena_printf(arena, "%.15g%s%s", floor->number / scale, gap, name);
    if (!floor->metric)
        return quote(arena, amount);
    /* A name as it stands wins over its reading as a glob, so brackets may stay if all does. */
    const bool is_typable = text_equal(glob_of(arena, floor->metric, ","), floor->metric);
    return quote(arena,
                 arena_printf(arena, "%s=%s",
                              is_typable ? floor->metric : glob_of(arena, floor->metric, ",*[]\\"),
                              amount));
}

static void put_floors(struct buffer *out, struct arena *arena, const struct noise *noise)
{
    const struct named_numbers *floors = &noise->advice.rule.floors;
    struct strlist others = {0};
    for (size_t i = 0; i < floors->count; i++) {
        const struct named_number *floor = &floors->items[i];
        if (text_equal(floor->name, "cycles") && !floor->metric)
            buffer_printf(out, "min_cycles: %.15g\n", floor->number);
        else if (floor->number > 0 || floor->metric ||
                 rule_floor(&noise->comparison.settings->rule, floor->name) > 0)
            strlist_push(&others, arena, write_floor(arena, floor));
    }
    if (others.count)
        buffer_printf(out, others.count > 1 ? "min_delta: [%s]\n" : "min_delta: %s\n",
                      strlist_join(&others, arena, ", "));
}

static void put_thresholds(struct buffer *out, struct arena *arena, const char *key,
                           const struct named_numbers *thresholds)
{
    if (thresholds->count)
        buffer_printf(out, "%s:\n", key);
    for (size_t i = 0; i < thresholds->count; i++)
        buffer_printf(out, "  %s: %s\n", quote(arena, thresholds->items[i].name),
                      wording_percent(arena, thresholds->items[i].number));
}

static void add_term(struct strlist *terms, struct arena *arena, const char *column,
                     const char *cell)
{
    const char *glob = glob_of(arena, cell, ",*[]\\");
    if (*glob && !strchr(column, ',') && !strchr(column, '='))
        strlist_pushf(terms, arena, "%s=%s", column, glob);
}

static void put_ignores(struct buffer *out, struct arena *arena, const struct noise *noise)
{
    const struct pairing *pairing = noise->scatters.pairing;
    const struct strlist *ignored = &noise->comparison.settings->rule.ignore;
    buffer_puts(out, "ignore:\n");
    for (size_t i = 0; i < ignored->count; i++)
        buffer_printf(out, "  - %s\n", quote(arena, ignored->items[i]));
    for (size_t i = 0; i < noise->advice.hopeless_count; i++) {
        const struct point_id id = noise->advice.hopeless[i];
        struct strlist terms = {0};
        for (size_t column = 0; column < pairing_columns(pairing); column++)
            add_term(&terms, arena, pairing_column_name(pairing, column),
                     pairing_cell(pairing, id.row, column));
        add_term(&terms, arena, "run_type", pairing_metric(pairing, id.metric)->name);
        buffer_printf(out, "  - %s\n", quote(arena, strlist_join(&terms, arena, ",")));
    }
}

const char *noise_config(struct arena *arena, const struct noise *noise)
{
    const struct rule *rule = &noise->advice.rule;
    struct buffer text = {0};
    const struct rule *now = &noise->comparison.settings->rule;
    const char *chip = now->arch_thresholds.count ? chips_name(chips_of_label(now->arch)) : NULL;
    if (chip)
        buffer_printf(&text, "arch_thresholds:\n  %s: ", chip);
    else
        buffer_puts(&text, "threshold: ");
    buffer_printf(&text, "%s\n", wording_percent(arena, rule->threshold));
    put_floors(&text, arena, noise);
    put_thresholds(&text, arena, "module_threshold", &rule->module_thresholds);
    put_thresholds(&text, arena, "metric_threshold", &rule->metric_thresholds);
    if (noise->advice.hopeless_count)
        put_ignores(&text, arena, noise);
    return buffer_finish(&text, arena);
}
