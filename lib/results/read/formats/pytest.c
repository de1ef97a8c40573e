/* pytest-benchmark's --benchmark-json. */
#include <string.h>

#include "results/read/formats/item.h"

static int read_benchmark(const struct item *item)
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
    const struct item statistics = item_field(item, "stats");
    return item_put_statistics(&statistics, row);
}

static int read_document(const struct item *document)
{
    const struct item list = item_field(document, "benchmarks");
    const struct item machine = item_field(document, "machine_info");
    if (!json_is_array(list.object) || (!machine.object && !item_first_has(&list, "stats")))
        return ERR_NOT_FOUND;
    const struct item processor = item_field(&machine, "cpu");
    table_add_machine(document->reader->table, item_text(&machine, "node"));
    table_add_machine(document->reader->table, item_text(&machine, "machine"));
    table_add_machine(document->reader->table, item_text(&processor, "brand_raw"));
    return item_each(&list, read_benchmark);
}

const struct format format_pytest = {
    .name = "pytest-benchmark",
    .console_sign = "Name (time in ",
    .console_hint = "run pytest with --benchmark-json \"$SWEEPDIFF_OUT\"",
    .read_json = read_document,
    .json_keys = {"\"benchmarks\"", "\"machine_info\""},
};
