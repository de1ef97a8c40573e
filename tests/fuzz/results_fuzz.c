/* The readers of results, with the verdict behind them. An input is a line of options, a baseline
 * and, after a form feed, perhaps a current side. */
#include "fuzz.h"
#include "results/sweep_csv.h"
#include "results/validate.h"

static struct table *read_part(struct fuzz_input part, const struct read_options *options)
{
    struct table *table = NULL;
    struct error err;
    if (!fuzz_accepted(read_bytes(&table, part.bytes, part.size, "in", options, &err), ERR_INPUT,
                       &err))
        return NULL;
    FUZZ_REQUIRE(table_points(table) > 0);
    return table;
}

static bool read_and_compare(struct fuzz_input input, struct read_options options)
{
    struct settings settings = settings_default();
    settings.read = options;
    struct table *baseline = read_part(fuzz_take_part(&input), &options);
    if (!baseline)
        return false;
    fuzz_check_table(baseline);

    struct table *current = input.size ? read_part(input, &options) : NULL;
    const bool accepted = current || !input.size;
    if (current) {
        fuzz_compare(baseline, current, &settings);
        /* As a confirming run is read. */
        options.keyed_like = baseline;
        table_free(read_part(input, &options));
    }
    table_free(current);
    table_free(baseline);
    return accepted;
}

static struct read_options take_metrics(struct arena *arena, struct fuzz_input *input)
{
    struct read_options options = {0};
    strlist_split(&options.metrics, arena, fuzz_take_line(arena, input), ",");
    return options;
}

static void validate_part(struct arena *arena, struct fuzz_input part, struct read_options options)
{
    options.keep_repeats = true;
    struct table *table = read_part(part, &options);
    if (!table)
        return;
    const struct validation found =
        validate_table(arena, table, &(struct expectation){.no_file = true});
    for (size_t i = 0; i < found.flaw_count; i++)
        FUZZ_REQUIRE(*validate_message(arena, &found.flaws[i]));

    struct buffer csv = {0};
    sweep_csv_write(&csv, table);
    buffer_free(&csv);
    table_free(table);
}

/* The options are those of --metric. */
bool fuzz_csv(struct arena *arena, struct fuzz_input input)
{
    struct read_options options = take_metrics(arena, &input);
    struct fuzz_input rest = input;
    validate_part(arena, fuzz_take_part(&rest), options);
    /* As `diff` reads two sides. */
    options.skip_carried = rest.size > 0;
    return read_and_compare(input, options);
}

bool fuzz_json(struct arena *arena, struct fuzz_input input)
{
    const struct read_options options = take_metrics(arena, &input);
    return read_and_compare(input, options);
}

/* The option is that of --parse; without one, the text may be Go's. */
bool fuzz_text(struct arena *arena, struct fuzz_input input)
{
    const char *expression = fuzz_take_line(arena, &input);
    return read_and_compare(input, (struct read_options){.parse = *expression ? expression : NULL});
}
