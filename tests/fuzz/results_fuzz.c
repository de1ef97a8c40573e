/* The readers of results, with the verdict behind them. An input is a line of options, a baseline
 * and, after a form feed, perhaps a current side. */
#include <string.h>

#include "base/fs.h"
#include "fuzz.h"
#include "jobs/sweep/checks/validate.h"
#include "results/codec.h"
#include "results/read/blocks.h"
#include "results/tensix/sweep_csv.h"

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

/* Empty when the bytes were refused. Frees the table. */
static struct digest digest_of_table(int rc, struct table *table)
{
    if (rc < 0)
        return (struct digest){0};
    struct buffer bytes = {0};
    codec_encode(&bytes, table);
    const struct digest digest = digest_of(bytes.data, bytes.size);
    buffer_free(&bytes);
    table_free(table);
    return digest;
}

/* A large file is read in blocks. A blank line after the first makes this one large, and puts the
 * end of a block in the middle of the rest. */
static void check_blocks(struct arena *arena, struct fuzz_input part,
                         const struct read_options *options)
{
    const char *path = fs_join(arena, fuzz_folder(), "in");
    const size_t padding = BLOCKS_SIZE - part.size % BLOCKS_SIZE * 3 / 4;
    struct buffer file = {0};
    buffer_printf(&file, "%s\n", fuzz_take_line(arena, &part));
    memset(buffer_reserve(&file, padding), ' ', padding);
    file.size += padding;
    buffer_putc(&file, '\n');
    buffer_append(&file, part.bytes, part.size);

    struct table *table = NULL;
    struct error err;
    FUZZ_REQUIRE(fs_write(path, file.data, file.size, 0, &err) == 0);
    int rc = read_bytes(&table, file.data, file.size, path, options, &err);
    const struct digest whole = digest_of_table(rc, table);
    rc = read_file(&table, path, options, &err);
    FUZZ_REQUIRE(digest_equal(digest_of_table(rc, table), whole));
    buffer_free(&file);
}

/* The options are those of --metric. */
bool fuzz_csv(struct arena *arena, struct fuzz_input input)
{
    struct read_options options = take_metrics(arena, &input);
    struct fuzz_input rest = input;
    const struct fuzz_input baseline = fuzz_take_part(&rest);
    validate_part(arena, baseline, options);
    /* That is slow, and so is done only for an input that asks for it with a form feed at its end.
     */
    if (!rest.size && baseline.size < input.size)
        check_blocks(arena, baseline, &options);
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

/* It has no line of options. */
bool fuzz_harness(struct arena *arena, struct fuzz_input input)
{
    (void)arena;
    return read_and_compare(input, (struct read_options){0});
}
