#include "measure/records.h"

#include "base/text.h"
#include "results/keys.h"

#define SAME_CODE "same code"

static struct digest variant_key(const struct comparison *comparison)
{
    struct digest key = {0};
    digest_add_text(&key, comparison->experiment->job.recipe.arch);
    digest_add_text(&key, comparison->settings->name);
    digest_add_digest(&key, comparison->experiment->variant);
    return key;
}

struct digest records_rule(const struct settings *settings)
{
    struct digest rule = rule_digest(&settings->rule);
    digest_add_list(&rule, &settings->aliases);
    digest_add_number(&rule, settings->iterations);
    digest_add_number(&rule, settings->iterations ? 0 : settings->max_iterations);
    if (settings_has_spare_runs(settings))
        digest_add_text(&rule, "if time allows");
    if (settings->max_time >= 0 && !settings->iterations)
        digest_add_number(&rule, settings->max_time);
    if (settings->ends_at_regression)
        digest_add_text(&rule, "ends at a regression");
    return rule;
}

struct digest records_key(const struct comparison *comparison, struct host host, enum trust trust)
{
    const struct record *record = &comparison->record;
    struct digest key = variant_key(comparison);
    digest_add_text(&key, host.name);
    digest_add_text(&key, host.hardware);
    digest_add_digest(&key, record->inputs[SIDE_BASELINE]);
    digest_add_digest(&key, record->inputs[SIDE_CURRENT]);
    digest_add_digest(&key, record->rule);
    if (comparison->options.focus)
        digest_add_digest(&key, focus_digest(comparison->options.focus));
    if (trust != TRUST_A_PASS)
        digest_add_number(&key, trust);
    return key;
}

int records_list(struct strlist *out, struct comparison *comparison, enum trust trust,
                 bool any_host, struct error *err)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct run_key key = comparison_run_key(comparison, SIDE_CURRENT);
    SCOPED(arena) scratch = {0};
    struct run_list runs = {0};
    struct key_set seen = {0};
    const int rc = any_host ? store_peek_runs(&runs, &scratch, store, &key, err) : 0;
    for (size_t i = 0; i <= runs.count; i++) {
        const struct host host = i ? runs.items[i - 1].host : store->host;
        const size_t known = seen.count;
        if (key_set_add(&seen, host_digest(host)) == known)
            store_list_records(out, &comparison->arena, store,
                               records_key(comparison, host, trust));
    }
    key_set_free(&seen);
    return rc;
}

int records_load_explanation(const char **stage, const char **text, struct comparison *comparison,
                             struct digest key, struct error *err)
{
    struct store store = comparison->experiment->workspace->store;
    store.without_pulled = comparison->measured && !comparison->experiment->job.recipe.exact;
    return store_load_explanation(stage, text, &comparison->arena, &store, key, err);
}

static struct digest same_code_key(const struct comparison *comparison)
{
    struct digest key = variant_key(comparison);
    digest_add_text(&key, SAME_CODE);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        digest_add_digest(&key, comparison->record.inputs[side]);
    return key;
}

bool records_show_same_code(const struct comparison *comparison)
{
    SCOPED(arena) arena = {0};
    const char *stage = NULL;
    const char *text = NULL;
    return store_load_explanation(&stage, &text, &arena, &comparison->experiment->workspace->store,
                                  same_code_key(comparison), ERROR_IGNORED) == 0 &&
           text_equal(text, SAME_CODE);
}

/* No verdict needs the mark, so a store that cannot be written is no failure. */
void records_mark_same_code(const struct comparison *comparison)
{
    if (comparison->same_code && !records_show_same_code(comparison))
        store_save_explanation(&comparison->experiment->workspace->store, same_code_key(comparison),
                               "", SAME_CODE, ERROR_IGNORED);
}
