/* hyperfine's --export-json. */
#include "base/limits.h"
#include "base/text.h"
#include "results/read/formats/item.h"

static const char *text_of(const struct item *item, const json_t *value)
{
    return json_is_string(value)
               ? json_string_value(value)
               : arena_printf(&item->reader->arena, "%.15g", json_number_value(value));
}

/* How a timed run ended badly, or NULL. hyperfine writes null for a signal. */
static const char *find_failure(const struct item *item)
{
    const json_t *codes = json_object_get(item->object, "exit_codes");
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const json_t *code = json_array_get(codes, i);
        if (json_is_null(code))
            return "ended by a signal";
        const char *status = text_of(item, code);
        if (!text_equal(status, "0"))
            return arena_printf(&item->reader->arena,
                                "exit status %s (give --lenient if that is expected)", status);
    }
    return NULL;
}

static int read_result(const struct item *item)
{
    struct reader *reader = item->reader;
    const char *command = NULL;
    const int rc = item_name(&command, item, "command");
    if (rc < 0)
        return rc;
    const size_t row = reader_add_row(reader, item->line, "", command);

    /* With --command-name, only the parameters tell the commands apart. */
    json_t *parameters = json_object_get(item->object, "parameters");
    for (void *at = json_object_iter(parameters); at; at = json_object_iter_next(parameters, at)) {
        reader_put_setting(reader, row, json_object_iter_key(at),
                           text_of(item, json_object_iter_value(at)));
        if (table_columns(reader->table) > TABLE_FIRST_AXIS + LIMIT_COLUMNS)
            return reader_fail(reader, item->line, "give the file as the benchmark wrote it",
                               "it has more than the limit of %d parameters", LIMIT_COLUMNS);
    }

    const char *failure = reader->options->lenient ? NULL : find_failure(item);
    if (!failure)
        return item_put_statistics(item, row);
    reader_put_failure(reader, row, "median", failure);
    return 0;
}

static int read_document(const struct item *document)
{
    const struct item list = item_field(document, "results");
    const bool is_empty = json_is_array(list.object) && !json_array_size(list.object) &&
                          json_object_size(document->object) == 1;
    if (is_empty || item_first_has(&list, "command") || item_first_has(&list, "exit_codes"))
        return item_each(&list, read_result);
    return ERR_NOT_FOUND;
}

const struct format format_hyperfine = {
    .name = "hyperfine",
    .console_sign = "Time (mean ",
    .console_hint = "run hyperfine with --export-json \"$SWEEPDIFF_OUT\"",
    .read_json = read_document,
    .json_keys = {"\"results\""},
};
