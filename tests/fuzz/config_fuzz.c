/* The two YAML files, and the small languages inside them. */
#include <string.h>

#include "config/acceptance.h"
#include "config/config.h"
#include "config/sweep/sweep.h"
#include "fuzz.h"
#include "repo/pattern.h"

static struct table *sample_run(const char *csv)
{
    struct table *table = NULL;
    struct error err;
    FUZZ_REQUIRE(read_bytes(&table, csv, strlen(csv), "sample", NULL, &err) == 0);
    return table;
}

/* Thresholds, filters and aliases are read only when there is something to judge. */
static void judge_with(const struct settings *settings)
{
    static struct table *baseline;
    static struct table *current;
    if (!baseline) {
        baseline = sample_run("test_module,n,mode,marker,mean(L1_TO_L1),mean(MATH_ISOLATE)\n"
                              "old,8,Mode.Fast,INIT,100,50\nm,8,Mode.Slow,TILE_LOOP,900,0\n");
        current = sample_run("test_module,n,mode,marker,mean(L1_TO_L1),mean(MATH_ISOLATE)\n"
                             "new,8,Mode.Fast,INIT,120,40\nm,8,Mode.Slow,TILE_LOOP,990,3\n");
    }
    fuzz_compare(baseline, current, settings);
}

static void use_settings(struct arena *arena, const struct settings *settings)
{
    struct error err;
    FUZZ_REQUIRE(settings->rule.threshold >= 0 && settings->timeout >= 0);
    fuzz_accepted(read_check_options(&settings->read, &err), ERR_INPUT, &err);
    for (size_t i = 0; i < settings->accept.count; i++) {
        /* A Perf-Accept trailer has the same syntax. */
        struct acceptance acceptance;
        FUZZ_REQUIRE(acceptance_parse(&acceptance, arena, settings->accept.items[i], &err) == 0);
    }
    for (size_t i = 0; i < settings->paths.count; i++) {
        const char *path = settings->paths.items[i];
        FUZZ_REQUIRE(*path != '/' && !strstr(arena_printf(arena, "/%s/", path), "/../"));
        pattern_match(path, pattern_has_wildcards(path), "src/a/b/main.c");
    }
}

bool fuzz_config(struct arena *arena, struct fuzz_input input)
{
    struct config config;
    struct error err;
    if (!fuzz_accepted(config_parse(&config, arena, input.bytes, input.size, "in", &err), ERR_INPUT,
                       &err))
        return false;
    use_settings(arena, &config.shared);
    for (size_t i = 0; i < config.count; i++)
        use_settings(arena, &config.tests[i]);
    judge_with(config.count ? &config.tests[0] : &config.shared);
    return true;
}

/* The first line is the filter of -k. */
bool fuzz_sweep(struct arena *arena, struct fuzz_input input)
{
    const struct sweep_scope scope = {.arch = "wormhole", .filter = fuzz_take_line(arena, &input)};
    struct sweep sweep;
    struct error err;
    int rc = sweep_parse(&sweep, arena, input.bytes, input.size, "in", &err);
    if (rc == 0)
        rc = sweep_select(&sweep, arena, scope, &err);
    if (!fuzz_accepted(rc, ERR_INPUT, &err))
        return false;

    FUZZ_REQUIRE(sweep.variant_count > 0 && sweep.variant_count <= LIMIT_VARIANTS);
    for (size_t variant = 0; variant < sweep.variant_count; variant++)
        for (size_t axis = 0; axis < sweep.axis_count; axis++)
            FUZZ_REQUIRE(sweep_value(&sweep, variant, axis)->serial < sweep.value_count);
    struct strlist unmeasured[LIMIT_AXES];
    fuzz_accepted(sweep_unmeasured(unmeasured, arena, &sweep, scope.arch, &err), ERR_INPUT, &err);
    fuzz_accepted(sweep_unmeasured_tuples(unmeasured, arena, &sweep, scope.arch, &err), ERR_INPUT,
                  &err);
    return true;
}
