/* hyperfine and pytest-benchmark: each gives statistics in seconds, of which the median counts. */
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "results/read/formats/item.h"

static int put_statistics(const struct item *item, size_t row)
{
    static const char *const keys[] = {"median", "mean", "min",    "max", "stddev",
                                       "iqr",    "user", "system", "ops"};
    struct reader *reader = item->reader;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(keys); i++) {
        const bool is_median = i == 0;
        struct value value;
        rc = item_value(&value, item, keys[i]);
        if (rc == 0 && is_median && value.state == VALUE_ABSENT)
            rc = reader_fail(reader, item->line, "give the file as the benchmark wrote it",
                             "'%s' has no 'median'", table_cell(reader->table, row, TABLE_MARKER));
        if (rc == 0)
            rc = reader_put(reader, row, keys[i],
                            unit_lookup(text_equal(keys[i], "ops") ? "ops/s" : "s"),
                            is_median ? READER_COMPARED : READER_CARRIED, value);
    }
    return rc;
}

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
            return arena_printf(&item->reader->arena, "exit status %s", status);
    }
    return NULL;
}

int item_read_hyperfine(const struct item *item)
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

    const char *failure = find_failure(item);
    if (!failure)
        return put_statistics(item, row);
    reader_put_failure(reader, row, "median", failure);
    return 0;
}

int item_read_pytest(const struct item *item)
{
    const char *name = item_text(item, "fullname");
    const int rc = *name ? 0 : item_name(&name, item, "name");
    if (rc < 0)
        return rc;
    /* "tests/test_io.py::TestRead::test_small[4]" */
    const char *split = strstr(name, "::");
    const char *module =
        split ? arena_strndup(&item->reader->arena, name, (size_t)(split - name)) : "";
    const size_t row = reader_add_row(item->reader, item->line, module, split ? split + 2 : name);
    return put_statistics(
        &(struct item){item->reader, json_object_get(item->object, "stats"), item->line}, row);
}
