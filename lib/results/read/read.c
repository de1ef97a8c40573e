#include "results/read/read.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/fs.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/read/formats/jq/program.h"
#include "results/read/formats/pattern.h"
#include "results/read/parquet.h"
#include "results/read/reader.h"
#include "results/repeats.h"
#include "results/tensix/run_types.h"

static const char UNKNOWN_HINT[] =
    "name a CSV's columns with --metric, give --jq for JSON or --parse for other text, or measure "
    "the whole command with --time; 'sweepdiff help diff' lists the known formats";

struct request {
    const char *source;
    const struct read_options *options;
    struct blocks *blocks; /* to read from, in place of the bytes */
    bool is_path;
    bool unreduced;
    bool was_parquet; /* the bytes are its rows as CSV */
};

int read_check_options(const struct read_options *options, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct choices choices;
    struct pattern *pattern = NULL;
    int rc = choices_parse(&choices, &arena, &options->metrics, err);
    if (rc == 0 && options->parse)
        rc = pattern_compile(&pattern, options->parse, err);
    pattern_free(pattern);
    if (rc == 0 && options->jq && options->parse)
        return error_set(err, ERR_INPUT, "each says how to find the results",
                         "keep 'jq' for JSON, or 'parse' for other text",
                         "cannot use both 'jq' and 'parse'");
    if (rc == 0 && options->jq)
        rc = program_check(options->jq, err);
    return rc;
}

bool read_has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(path);
    return length >= strlen(extension) &&
           strcasecmp(path + length - strlen(extension), extension) == 0;
}

const char *read_module_of_path(struct arena *arena, const char *path)
{
    const char *module = fs_base_name(fs_parent(arena, fs_absolute(arena, path)));
    const char *name = fs_base_name(path);
    if (!*module || !text_starts_with(name, module))
        return NULL;
    name += strlen(module);
    static const char *const endings[] = {".csv", ".post.csv", ".parquet", ".post.parquet"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strcasecmp(name, endings[i]) == 0)
            return module;
    return NULL;
}

static void apply_path(struct reader *reader, const char *path)
{
    const char *module = read_module_of_path(&reader->arena, path);
    for (size_t row = 0; module && row < table_rows(reader->table); row++)
        if (!table_code(reader->table, row, TABLE_MODULE))
            table_set_cell(reader->table, row, TABLE_MODULE, module);
    /* The second is the name under which `impact` saves the rows of such a file. */
    table_set_normalised(reader->table, read_has_extension(path, ".post.csv") ||
                                            read_has_extension(path, ".post_TILE_LOOP.csv") ||
                                            read_has_extension(path, ".post.parquet"));
}

static int refuse_unknown(struct reader *reader)
{
    if (reader->past_limit)
        return ERR_NOT_FOUND;
    const char *start = reader->text + strspn(reader->text, " \t\n");
    const size_t length = strcspn(start, "\n");
    const char *first =
        arena_strndup(&reader->arena, start, utf8_cut(start, length < 200 ? length : 200));
    if (!*start)
        reader_fail(reader, 0, "check that the benchmark ran", "it is empty");
    else if (reader->options->parse)
        reader_fail(reader, 0, "check the expression against the text",
                    "the parse expression '%s' matches nothing; the first line is '%s'",
                    reader->options->parse, first);
    else if (reader->options->jq)
        reader_fail(reader, 0, "try the program on the text with the jq command",
                    "the jq program '%s' finds no result; the first line is '%s'",
                    reader->options->jq, first);
    else if (reader->choices.compared)
        reader_fail(
            reader, 0, "check the name given as a metric",
            "it is in no known format, nor a CSV with a column '%s'; the first line is '%s'",
            reader->choices.items[0].name, first);
    else
        reader_fail(reader, 0, format_hint(start) ? format_hint(start) : UNKNOWN_HINT,
                    "it is in no known format; the first line is '%s'", first);
    return ERR_NOT_FOUND;
}

/* A log that was copied from a page, or written in some locales, has other spaces than ASCII's. */
static const char *with_plain_spaces(struct arena *arena, const char *text)
{
    if (!strpbrk(text, "\xA0\xAF\x89"))
        return text;
    char *plain = arena_strdup(arena, utf8_is_valid(text) ? text : utf8_repair(arena, text));
    char *out = plain;
    for (const char *at = plain; *at;) {
        const size_t length = reader_space_length(at);
        *out++ = (char)(length ? ' ' : *at);
        at += length ? length : 1;
    }
    *out = '\0';
    return plain;
}

/* One text may hold the output of several tools. `rc` is the outcome for JSON and CSV. */
static int read_logs(struct reader *reader, int rc)
{
    if (rc == ERR_INPUT)
        return rc;
    reader->text = with_plain_spaces(&reader->arena, rc == 0 ? reader->rest : reader->text);
    reader->size = strlen(reader->text);
    bool is_first = true;
    for (const struct format *const *format = formats; *format && rc != ERR_INPUT; format++) {
        if (!format_has_sign((*format)->text_signs, reader->text, reader->size))
            continue;
        if (is_first)
            copies_start(reader);
        is_first = false;
        origins_next_harness(&reader->origins, &reader->arena, (*format)->name);
        const int own = (*format)->read_text(reader);
        rc = own == ERR_NOT_FOUND ? rc : own;
        reader->repeats_expected |= own == 0;
    }
    key_set_free(&reader->copies.keys);
    return rc;
}

/* A log's own JSON may look much like these formats, so beside other results it counts only if it
 * reads without a fault. */
static bool has_unsigned_json(const struct reader *reader)
{
    struct error ignored = {0};
    struct reader trial = {.text = reader->text,
                           .size = reader->size,
                           .options = reader->options,
                           .choices = reader->choices,
                           .table = table_new(""),
                           .err = &ignored};
    const bool found = reader_unsigned_json(&trial) == 0 && table_points(trial.table);
    programs_free(trial.programs);
    table_free(trial.table);
    arena_free(&trial.arena);
    return found;
}

static int read_by_content(struct reader *reader)
{
    int rc = reader_json(reader);
    if (rc == 0)
        reader_note_csv(reader);
    if (rc == ERR_NOT_FOUND)
        rc = reader_csv(reader);
    rc = read_logs(reader, rc);
    const bool is_left =
        rc == 0 ? has_unsigned_json(reader) : rc == ERR_NOT_FOUND && !reader->past_limit;
    return is_left ? reader_unsigned_json(reader) : rc;
}

static int read_parquet_rows(struct reader *reader)
{
    const int rc = reader_csv(reader);
    if (rc != ERR_NOT_FOUND || reader->past_limit)
        return rc;
    const char *header = arena_strndup(&reader->arena, reader->text, strcspn(reader->text, "\n"));
    return reader_fail(reader, 0, "name the columns to compare with --metric",
                       "it has no column %s; its columns are '%.*s'",
                       reader->choices.compared ? "that --metric names" : "mean(<run type>)",
                       UTF8_CUT(header, 400));
}

static int read_any_format(struct reader *reader)
{
    const int rc = reader->was_parquet      ? read_parquet_rows(reader)
                   : reader->options->parse ? reader_text(reader)
                   : reader->options->jq    ? reader_json(reader)
                                            : read_by_content(reader);
    if (rc == 0 && reader->undirected.count && !reader->choices.count)
        table_add_note(reader->table,
                       "not compared, as nothing says which way is better: %s (name them as "
                       "metrics to compare them)",
                       strlist_join(&reader->undirected, &reader->arena, ", "));
    return rc == ERR_NOT_FOUND ? refuse_unknown(reader) : rc;
}

static int require_points(struct reader *reader)
{
    const struct table *table = reader->table;
    if (table_points(table))
        return 0;
    bool has_counters = false;
    bool has_timings = false;
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        has_counters |= heading_in_sweep(table_metric(table, metric)->name) == SWEEP_COUNTER;
        has_timings |= !table_metric(table, metric)->carried;
    }
    if (has_counters && !has_timings)
        return reader_fail(reader, 0,
                           "measure without --enable-perf-counters, or name the counter columns "
                           "to compare with --metric",
                           "it is a counter report, not a timing report: it has no "
                           "mean(<run type>) column");
    return reader_fail(reader, 0, "check that the benchmark ran, and that its filter matches",
                       table_rows(table) ? "none of its rows has a value to compare"
                                         : "it holds no results");
}

static int read_whole(struct reader *reader, struct buffer *bytes)
{
    const char *not_text = decode_text(bytes);
    if (not_text) {
        reader_fail(reader, 0, "give results as plain text: CSV, JSON or a log", "%s", not_text);
        return ERR_NOT_FOUND;
    }
    reader->text = bytes->data;
    reader->size = bytes->size;
    return read_any_format(reader);
}

/* ERR_NOT_FOUND for whatever goes wrong: only the whole file shows what is the right answer. */
static int read_blocks(struct reader *reader)
{
    if (reader->options->parse || reader->options->jq || !blocks_next(reader->blocks))
        return ERR_NOT_FOUND;
    reader->text = reader->blocks->text.data;
    reader->size = reader->blocks->text.size;
    return reader_csv(reader) == 0 && reader->blocks->finished && read_logs(reader, 0) == 0
               ? 0
               : ERR_NOT_FOUND;
}

static int fill_table(struct reader *reader, struct buffer *bytes)
{
    int rc =
        choices_parse(&reader->choices, &reader->arena, &reader->options->metrics, reader->err);
    if (rc == 0)
        rc = reader->blocks ? read_blocks(reader) : read_whole(reader, bytes);
    programs_free(reader->programs);
    if (rc == 0)
        origins_tell_apart(&reader->origins, reader->table);
    if (rc == 0)
        rc = choices_apply(&reader->choices, reader->table, reader->err);
    if (rc == 0)
        choices_assume_directions(&reader->choices, &reader->directed, reader->table);
    return rc;
}

/* Progress lines repeat a point as a matter of course, and on other lines in each run. */
static void reduce_repeats(struct reader *reader)
{
    const bool is_text = reader->options->parse;
    if (repeats_reduce(&reader->table, reader->repeats_expected || is_text,
                       reader->options->keep_spreads) &&
        is_text)
        table_add_note(reader->table,
                       "%s: some points are printed more than once; their median is used",
                       table_source(reader->table));
}

/* Frees `bytes`, and does so before the rows are reduced, which takes memory of its own. */
static int read_buffer(struct table **out, struct buffer *bytes, struct request request,
                       struct error *err)
{
    static const struct read_options defaults;
    struct reader reader = {.options = request.options ? request.options : &defaults,
                            .blocks = request.blocks,
                            .was_parquet = request.was_parquet,
                            .table = table_new(request.source),
                            .err = err};
    int rc = fill_table(&reader, bytes);
    buffer_free(bytes);
    if (rc == 0 && request.is_path)
        apply_path(&reader, request.source);
    if (rc == 0 && !request.unreduced)
        rc = require_points(&reader);
    if (rc == 0 && !request.unreduced && (reader.repeats_expected || !reader.options->keep_repeats))
        reduce_repeats(&reader);
    if (rc == 0)
        *out = reader.table;
    else
        table_free(reader.table);
    arena_free(&reader.arena);
    return rc;
}

/* To those who asked for one file, one in no known format is bad input like any other. */
static int insist(int rc)
{
    return rc == ERR_NOT_FOUND ? ERR_INPUT : rc;
}

/* A binary file or stream is known by its start, however long the rest may be. */
static int read_unless_binary(struct buffer *bytes, int fd, const char *path, struct error *err)
{
    enum { START_SIZE = 4096 };
    const ssize_t got = read(fd, buffer_reserve(bytes, START_SIZE), START_SIZE);
    /* An error shows again in the next read. */
    bytes->size = got > 0 ? (size_t)got : 0;
    bytes->data[bytes->size] = '\0';
    if (got == 0 || (got >= DECODE_SNIFF_SIZE && decode_is_binary(bytes) && !parquet_starts(bytes)))
        return 0;
    return fs_read_fd(bytes, fd, path, err);
}

static int read_descriptor(struct table **out, int fd, struct request request, struct error *err)
{
    SCOPED(buffer) bytes = {0};
    struct blocks blocks;
    request.blocks = &blocks;
    int rc = blocks_start(&blocks, fd) ? read_buffer(out, &bytes, request, err) : ERR_NOT_FOUND;
    blocks_free(&blocks);
    if (rc != ERR_NOT_FOUND)
        return rc;

    request.blocks = NULL;
    rc = read_unless_binary(&bytes, fd, request.source, err);
    request.was_parquet = parquet_starts(&bytes);
    if (rc == 0 && request.was_parquet)
        rc = parquet_to_csv(&bytes, request.source, err);
    if (rc == 0)
        rc = read_buffer(out, &bytes, request, err);
    return rc;
}

static int read_path(struct table **out, struct request request, bool must_be_result,
                     struct error *err)
{
    const int fd = open(request.source, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read '%s'", request.source);
    request.is_path = true;
    const int rc = read_descriptor(out, fd, request, err);
    close(fd);
    return must_be_result ? insist(rc) : rc;
}

int read_bytes(struct table **out, const char *bytes, size_t size, const char *source,
               const struct read_options *options, struct error *err)
{
    struct buffer copy = {0};
    buffer_append(&copy, bytes, size);
    return insist(
        read_buffer(out, &copy, (struct request){.source = source, .options = options}, err));
}

int read_file(struct table **out, const char *path, const struct read_options *options,
              struct error *err)
{
    return read_path(out, (struct request){.source = path, .options = options}, true, err);
}

int read_file_unreduced(struct table **out, const char *path, const struct read_options *options,
                        struct error *err)
{
    return read_path(out, (struct request){.source = path, .options = options, .unreduced = true},
                     true, err);
}

int read_if_result(struct table **out, const char *path, const struct read_options *options,
                   struct error *err)
{
    return read_path(out, (struct request){.source = path, .options = options}, false, err);
}
