#include "jobs/sweep/provenance.h"

#include <time.h>

#include "base/fs.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "jobs/sweep/checks/validate.h"

enum { SCHEMA_VERSION = 1 };

static void put_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_of_text(text, utf8_repair));
}

static void add_origin(json_t *object, const struct sweep_run *run)
{
    const struct job *job = &run->experiment->job;
    put_text(object, "test", job->test->name);
    put_text(object, "arch", job->recipe.arch);
    put_text(object, "driver", job->driver->name);
    json_object_set_new(object, "simulated", json_boolean(job->driver->simulated));
    put_text(object, "commit", run->head);
    json_object_set_new(object, "dirty", json_boolean(run->edits.count));
    json_object_set_new(object, "dirty_files", json_of_texts(&run->edits, utf8_repair));
    json_object_set_new(object, "inputs",
                        json_pack("{s:o,s:b,s:s}", "paths",
                                  json_of_texts(&job->recipe.inputs.paths, utf8_repair), "cone",
                                  job->recipe.inputs.cone, "digest", digest_hex(run->inputs).text));
}

static void add_invocation(json_t *object, const struct sweep_run *run)
{
    const struct job *job = &run->experiment->job;
    const struct settings *test = job->test;
    put_text(object, "command", run->command);
    put_text(object, "producer", job->recipe.build_line);
    put_text(object, "consumer", job->recipe.run_line);
    json_object_set_new(object, "workers",
                        test->workers ? json_integer(test->workers) : json_null());
    json_object_set_new(object, "speed_of_light", json_boolean(test->speed_of_light));
    json_object_set_new(object, "perf_counters", json_boolean(test->counters));
    json_object_set_new(object, "narrowed", json_boolean(run->narrowed));
    put_text(object, "filter", test->filter);
    struct split split = run->experiment->split;
    digest_add_text(&split.shared, test->filter);
    digest_add_list(&split.shared, &test->rule.run_types);
    digest_add_number(&split.shared, test->speed_of_light);
    json_object_set_new(object, "shard",
                        split.count ? json_pack("{sI,sI,ss}", "group", (json_int_t)split.group,
                                                "splits", (json_int_t)split.count, "arguments",
                                                digest_hex(split.shared).text)
                                    : json_null());
    json_object_set_new(object, "chosen_run_types",
                        json_of_texts(&test->rule.run_types, utf8_repair));

    char date[32];
    struct tm utc;
    const time_t ended = (time_t)run->result.time;
    const struct host *host = &run->experiment->workspace->store.host;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&ended, &utc));
    json_object_set_new(object, "time", json_string(date));
    put_text(object, "host", host->name);
    json_object_set_new(object, "version", json_string(SWEEPDIFF_VERSION));
}

static void add_contents(json_t *object, struct arena *arena, const struct table *table)
{
    const struct strlist run_types = validate_run_types(arena, table);
    struct strlist markers = {0};
    for (size_t code = 1; code < table_codes(table, TABLE_MARKER); code++)
        strlist_push(&markers, arena, table_code_text(table, TABLE_MARKER, code));
    strlist_sort(&markers);
    json_object_set_new(object, "run_types", json_of_texts(&run_types, utf8_repair));
    json_object_set_new(object, "markers", json_of_texts(&markers, utf8_repair));
    json_object_set_new(object, "rows", json_integer((json_int_t)table_rows(table)));
    json_object_set_new(object, "notes", json_of_texts(table_notes(table), utf8_repair));
}

static void add_census(json_t *object, struct case_counts census)
{
    if (census.selected)
        json_object_set_new(
            object, "cases",
            json_pack("{sI,sI,sI,sI,sI}", "selected", (json_int_t)census.selected, "skipped",
                      (json_int_t)census.skipped, "reported", (json_int_t)census.reported, "silent",
                      (json_int_t)census.silent, "shared_rows", (json_int_t)census.shared));
}

json_t *provenance_of(const struct sweep_run *run, const struct perf_data_file *files, size_t count)
{
    SCOPED(arena) arena = {0};
    json_t *object = json_pack("{s:i}", "schema_version", SCHEMA_VERSION);
    add_origin(object, run);
    add_invocation(object, run);
    add_contents(object, &arena, run->result.table);
    add_census(object, run->census);
    json_t *checksums = json_object();
    for (size_t i = 0; i < count; i++) {
        const struct digest sum = digest_of(files[i].content.data, files[i].content.size);
        json_object_set_new(checksums, files[i].name, json_string(digest_hex(sum).text));
    }
    json_object_set_new(object, "files", checksums);
    return object;
}

static const char *read_text(struct arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? arena_strdup(arena, text) : NULL;
}

static struct strlist read_texts(struct arena *arena, const json_t *object, const char *key)
{
    return json_to_texts(arena, json_object_get(object, key));
}

static struct split read_split(struct arena *arena, const json_t *shard)
{
    struct split split = {.count = (unsigned)json_integer_value(json_object_get(shard, "splits")),
                          .group = (unsigned)json_integer_value(json_object_get(shard, "group"))};
    const char *shared = read_text(arena, shard, "arguments");
    const bool valid =
        split.group && split.group <= split.count && shared && digest_parse(&split.shared, shared);
    return valid ? split : (struct split){0};
}

static size_t read_count(const json_t *object, const char *key)
{
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (size_t)count : 0;
}

static struct case_counts read_census(const json_t *cases)
{
    return (struct case_counts){.selected = read_count(cases, "selected"),
                                .skipped = read_count(cases, "skipped"),
                                .reported = read_count(cases, "reported"),
                                .silent = read_count(cases, "silent"),
                                .shared = read_count(cases, "shared_rows")};
}

int provenance_read(struct provenance *out, struct arena *arena, const char *report,
                    struct error *err)
{
    const char *path =
        fs_join(arena, fs_parent(arena, fs_absolute(arena, report)), PROVENANCE_FILE);
    if (!fs_is_file(path))
        return error_set(err, ERR_NOT_FOUND, NULL, NULL, "there is no '%s'", path);
    json_error_t fault;
    json_t *object = json_load_file(path, 0, &fault);
    if (!object)
        return error_set(err, ERR_DAMAGED, fault.text, NULL, "cannot read '%s'", path);

    const json_t *inputs = json_object_get(object, "inputs");
    const struct provenance read = {
        .test = read_text(arena, object, "test"),
        .arch = read_text(arena, object, "arch"),
        .driver = read_text(arena, object, "driver"),
        .simulated = json_is_true(json_object_get(object, "simulated")),
        .notes = read_texts(arena, object, "notes"),
        .run_types = read_texts(arena, object, "run_types"),
        .rows = read_count(object, "rows"),
        .census = read_census(json_object_get(object, "cases")),
        .narrowed = json_is_true(json_object_get(object, "narrowed")),
        .split = read_split(arena, json_object_get(object, "shard")),
        .filter = read_text(arena, object, "filter"),
        .chosen_run_types = read_texts(arena, object, "chosen_run_types"),
        .inputs = {.paths = read_texts(arena, inputs, "paths"),
                   .cone = json_is_true(json_object_get(inputs, "cone"))},
        .inputs_digest = read_text(arena, inputs, "digest"),
        .checksum = read_text(arena, json_object_get(object, "files"), fs_base_name(report))};
    json_decref(object);
    if (!read.test || !read.driver || !read.checksum)
        return error_set(err, ERR_NOT_FOUND, NULL, NULL, "'%s' is not about that report", path);
    *out = read;
    return 0;
}
