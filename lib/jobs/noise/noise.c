#include "jobs/noise/noise.h"

#include "config/values.h"

enum { DEFAULT_RUNS = 5, GATE_RUNS = 3 };

/* Whether `min_delta` reads the unit's name back as that unit. */
static bool takes_floor(const char *unit)
{
    struct arena arena = {0};
    struct rule rule = {0};
    struct error ignored;
    const bool takes =
        value_floor(&rule.floors, &arena, arena_printf(&arena, "1 %s", unit), &ignored) == 0 &&
        rule_floor(&rule, unit) == 1;
    arena_free(&arena);
    return takes;
}

int noise_measure(struct noise *out, struct experiment *experiment, struct subject subject,
                  bool refresh, struct error *err)
{
    struct settings *settings = &experiment->settings;
    const unsigned most = settings->iterations ? settings->iterations : settings->max_iterations;
    *out = (struct noise){.group = most < GATE_RUNS ? most : GATE_RUNS};
    if (!settings->iterations)
        settings->iterations = DEFAULT_RUNS;

    struct comparison *comparison = &out->comparison;
    const struct subject sides[SIDE_COUNT] = {subject, subject};
    int rc = comparison_plan(
        comparison, experiment, sides,
        (struct comparison_options){.refresh = refresh, .against_itself = true}, err);
    if (rc == 0)
        rc = comparison_measure(comparison, err);
    if (rc < 0)
        return rc;
    struct arena *arena = &comparison->arena;
    out->scatters = scatter_measure(arena, &comparison->verdict, &settings->rule, out->group);
    out->advice = scatter_advise(arena, &out->scatters, &settings->rule, takes_floor);
    return 0;
}

void noise_free(struct noise *noise)
{
    comparison_free(&noise->comparison);
}
