/* From a sweep's axes, its exclusions and a filter to a list of variants. */
#include <string.h>

#include "base/text.h"
#include "config/sweep/axes.h"

static int apply_term(bool *allows, const struct sweep *sweep, struct arena *arena,
                      const char *term, struct error *err)
{
    const char *equals = strchr(term, '=');

    if (!equals)
        return error_set(err, ERR_INPUT, "it has no '='", "write -k axis=value,axis=value",
                         "cannot narrow the sweep to '%s'", term);

    const char *name = text_trim(arena_strndup(arena, term, (size_t)(equals - term)));
    const char *wanted = text_trim(arena_strdup(arena, equals + 1));
    const size_t axis = sweep_find_axis(sweep, name);
    if (axis == sweep->axis_count)
        return error_set(err, ERR_INPUT,
                         arena_printf(arena, "%s has no axis '%s'", sweep->file, name),
                         sweep_axis_choices(arena, sweep), "cannot narrow the sweep to '%s'", term);
    if (sweep_allow_value(allows, arena, &sweep->axes[axis], wanted))
        return 0;
    return error_set(
        err, ERR_INPUT,
        arena_printf(arena, "axis '%s' of %s has no value '%s'", name, sweep->file, wanted),
        sweep_value_choices(arena, &sweep->axes[axis]), "cannot narrow the sweep to '%s'", term);
}

static bool allows_all(const bool *allows, const struct sweep *sweep,
                       const struct combination *choice, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        if (!allows[sweep->axes[i].values[choice->of[i]].serial])
            return false;
    return true;
}

static struct tie narrow_tie(struct arena *arena, const struct sweep *sweep, const struct tie *tie,
                             const bool *allows, bool check)
{
    struct tie kept = {.first = tie->first, .width = tie->width};

    for (size_t i = 0; i < (check ? tie->count : tie->measured); i++)
        if (allows_all(allows, sweep, &tie->tuples[i], tie->first, tie->width))
            *ARENA_PUSH(arena, kept.tuples, kept.count) = tie->tuples[i];
    return kept;
}

static bool is_excluded(const struct sweep *sweep, const struct combination *variant,
                        const char *arch)
{
    for (size_t i = 0; i < sweep->exclusion_count; i++) {
        const struct exclusion *exclusion = &sweep->exclusions[i];

        if ((exclusion->archs.count == 0 || (arch && strlist_has(&exclusion->archs, arch))) &&
            allows_all(exclusion->allows, sweep, variant, 0, sweep->axis_count))
            return true;
    }
    return false;
}

static struct combination nth_combination(const struct tie *ties, size_t count, size_t number)
{
    struct combination variant = {0};

    while (count-- > 0) {
        const struct tie *tie = &ties[count];

        memcpy(&variant.of[tie->first], &tie->tuples[number % tie->count].of[tie->first],
               tie->width * sizeof variant.of[0]);
        number /= tie->count;
    }
    return variant;
}

static int none_left(const struct sweep *sweep, struct arena *arena, struct sweep_scope scope,
                     struct error *err)
{
    const char *on = scope.arch ? arena_printf(arena, " on %s", scope.arch) : "";

    if (scope.filter && *scope.filter)
        return error_set(err, ERR_INPUT,
                         arena_printf(arena, "%s has no such variant%s", sweep->file, on),
                         "the values may be tied to others, excluded, or only in check_axes",
                         "cannot narrow the sweep to '%s'", scope.filter);
    return error_set(err, ERR_INPUT, arena_printf(arena, "it excludes every variant%s", on),
                     "change 'exclude', or choose another arch", "cannot use '%s'", sweep->file);
}

static int too_many(const struct sweep *sweep, int limit, const char *things, struct error *err)
{
    error_set(err, ERR_INPUT, NULL, "list fewer values, or narrow the sweep with -k axis=value",
              "cannot use '%s'", sweep->file);
    error_cause(err, "its axes multiply to more than the limit of %d %s", limit, things);
    return ERR_INPUT;
}

int sweep_select(struct sweep *sweep, struct arena *arena, struct sweep_scope scope,
                 struct error *err)
{
    bool allows[LIMIT_AXIS_VALUES] = {0};
    struct tie ties[LIMIT_AXES];
    struct strlist terms = {0};
    size_t combinations = 1;

    strlist_split(&terms, arena, scope.filter ? scope.filter : "", ",");
    for (size_t i = 0; i < terms.count; i++)
        if (apply_term(allows, sweep, arena, terms.items[i], err) < 0)
            return ERR_INPUT;
    sweep_allow_unnamed(allows, sweep);
    for (size_t i = 0; i < sweep->tie_count; i++) {
        ties[i] = narrow_tie(arena, sweep, &sweep->ties[i], allows, scope.check);
        /* Stopping past the limit keeps the product from overflowing. */
        if (combinations <= LIMIT_COMBINATIONS || ties[i].count == 0)
            combinations *= ties[i].count;
    }

    if (combinations > LIMIT_COMBINATIONS)
        return too_many(sweep, LIMIT_COMBINATIONS, "combinations, excluded ones too", err);

    sweep->variants = NULL;
    sweep->variant_count = 0;
    for (size_t i = 0; i < combinations; i++) {
        const struct combination variant = nth_combination(ties, sweep->tie_count, i);

        if (is_excluded(sweep, &variant, scope.arch))
            continue;
        if (sweep->variant_count == LIMIT_VARIANTS)
            return too_many(sweep, LIMIT_VARIANTS, "variants", err);
        *ARENA_PUSH(arena, sweep->variants, sweep->variant_count) = variant;
    }
    return sweep->variant_count > 0 ? 0 : none_left(sweep, arena, scope, err);
}

const struct axis_value *sweep_value(const struct sweep *sweep, size_t variant, size_t axis)
{
    return &sweep->axes[axis].values[sweep->variants[variant].of[axis]];
}

/* Selects the variants, and sets used[serial] for each value of some variant. */
static int mark_used(bool *used, struct arena *arena, struct sweep *sweep, struct sweep_scope scope,
                     struct error *err)
{
    const int rc = sweep_select(sweep, arena, scope, err);

    for (size_t variant = 0; rc == 0 && variant < sweep->variant_count; variant++)
        for (size_t axis = 0; axis < sweep->axis_count; axis++)
            used[sweep_value(sweep, variant, axis)->serial] = true;
    return rc;
}

int sweep_unmeasured(struct strlist out[static LIMIT_AXES], struct arena *arena,
                     const struct sweep *sweep, const char *arch, struct error *err)
{
    bool measured[LIMIT_AXIS_VALUES] = {0};
    bool checked[LIMIT_AXIS_VALUES] = {0};
    struct sweep trial = *sweep;
    int rc = mark_used(measured, arena, &trial, (struct sweep_scope){.arch = arch}, err);

    if (rc == 0)
        rc = mark_used(checked, arena, &trial, (struct sweep_scope){arch, NULL, true}, err);
    for (size_t i = 0; rc == 0 && i < sweep->axis_count; i++) {
        const struct axis *axis = &sweep->axes[i];

        out[i] = (struct strlist){0};
        for (size_t j = 0; j < axis->count; j++)
            if (checked[axis->values[j].serial] && !measured[axis->values[j].serial])
                strlist_push(&out[i], arena, axis->values[j].text);
    }
    return rc;
}

static bool has_tuple(const struct sweep *selected, const struct tie *tie,
                      const struct combination *tuple)
{
    for (size_t i = 0; i < selected->variant_count; i++)
        if (memcmp(&selected->variants[i].of[tie->first], &tuple->of[tie->first],
                   tie->width * sizeof tuple->of[0]) == 0)
            return true;
    return false;
}

int sweep_unmeasured_tuples(struct strlist out[static LIMIT_AXES], struct arena *arena,
                            const struct sweep *sweep, const char *arch, struct error *err)
{
    bool used[LIMIT_AXIS_VALUES] = {0};
    struct sweep measured = *sweep;
    struct sweep checked = *sweep;
    int rc = mark_used(used, arena, &measured, (struct sweep_scope){.arch = arch}, err);
    if (rc == 0)
        rc = sweep_select(&checked, arena, (struct sweep_scope){arch, NULL, true}, err);
    for (size_t i = 0; rc == 0 && i < sweep->tie_count; i++) {
        const struct tie *tie = &sweep->ties[i];

        out[i] = (struct strlist){0};
        for (const struct combination *tuple = tie->tuples; tuple < tie->tuples + tie->count;
             tuple++)
            if (allows_all(used, sweep, tuple, tie->first, tie->width) &&
                !has_tuple(&measured, tie, tuple) && has_tuple(&checked, tie, tuple))
                strlist_pushf(&out[i], arena, "[%s]", sweep_tuple_text(arena, sweep, tie, tuple));
    }
    return rc;
}
