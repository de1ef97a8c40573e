#include "jobs/impact/impact.h"
#include "cmd/command.h"
#include "jobs/impact/report/report.h"

static int run_impact(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count != 1)
        return usage_error(err, &cmd_impact, "impact takes one report, not %zu", args->words.count);
    struct impact_request *request = args->own;
    request->path = args->words.items[0];
    request->out_dir = args->out_dir;

    struct impact impact;
    int rc = impact_analyse(&impact, request, err);
    if (rc == 0)
        rc = impact_write(&impact, err);
    if (rc == 0) {
        struct buffer text = {0};
        console_notes(console, &impact.notes);
        if (args->json)
            console_json(console, impact_json(&impact));
        else
            impact_terminal(&text, &impact, console->colour_out);
        console_result(console, &text);
    }
    impact_free(&impact);
    return rc;
}

static const struct option_spec analysis[] = {
    {.name = "marker",
     .value_name = "M",
     OPTION_OWN(impact_request, marker),
     .help = "the rows to analyse; TILE_LOOP by default"},
    {.name = "param",
     .value_name = "COLUMN[=BASELINE]",
     OPTION_OWN(impact_request, parameters),
     .repeats = true,
     .help = "a parameter to study; by default, all that vary"},
    {.name = "restates",
     .value_name = "COLUMN[=PARAM]",
     OPTION_OWN(impact_request, restates),
     .repeats = true,
     .help = "COLUMN only follows a parameter, and has no effect of its own"},
    {.name = "metric",
     .value_name = "COLUMN[:higher]",
     OPTION_OWN(impact_request, metrics),
     .repeats = true,
     .help = "a measured column, as in a plain CSV"},
    {.name = "definition",
     .value_name = "TEST",
     OPTION_OWN(impact_request, definition),
     .help = "the test, or sweep.yml, whose axes the report should have"},
    {0},
};

static const struct option_group options_analysis = {"The analysis", analysis};
static const struct option_group *const groups[] = {&options_analysis, &options_output, NULL};

const struct command cmd_impact = {
    .name = "impact",
    .summary = "find what each parameter of a sweep does to its cost",
    .usage = "impact FILE [--marker M] [--param COLUMN[=BASELINE]]...",
    .details = "FILE is one report, raw or .post.csv. Effects come from rows that differ in one\n"
               "parameter alone. Writes an HTML page, and the marker's rows beside it.\n"
               "Exit status: 0 analysed, 2 bad usage or input.",
    .groups = groups,
    .own_size = sizeof(struct impact_request),
    .run = run_impact,
};
