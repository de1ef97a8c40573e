#include "results/read/formats/jq/program.h"

#include <jq.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/read/formats/jq/result.h"
#include "results/read/formats/jq/watchdog.h"

struct program {
    const struct format *format;
    jq_state *jq;
    struct program *next;
};

static void keep_first_message(void *context, jv message)
{
    struct error *err = context;
    if (!*err->cause && jv_get_kind(message) == JV_KIND_STRING) {
        const char *text = jv_string_value(message);
        text += text_starts_with(text, "jq: error: ") ? strlen("jq: error: ") : 0;
        const char *place = strstr(text, " at <top-level>");
        error_cause(err, "%.*s", (int)(place ? (size_t)(place - text) : strcspn(text, "\n")), text);
    }
    jv_free(message);
}

/* Takes `arguments`, an object of variables. */
static int compile(jq_state **out, const char *text, jv arguments, struct error *err)
{
    jq_state *jq = jq_init();
    if (!jq)
        abort();
    struct error problem = {0};
    jq_set_error_cb(jq, keep_first_message, &problem);
    /* libjq takes for granted that these are set. */
    jq_set_attr(jq, jv_string("JQ_LIBRARY_PATH"), jv_array());
    jq_set_attr(jq, jv_string("JQ_ORIGIN"), jv_string("."));
    jq_set_attr(jq, jv_string("PROGRAM_ORIGIN"), jv_string("."));
    /* It would add the definitions in ~/.jq, which may be broken or replace its own. */
    char *home = process_hide_home();
    const bool compiled = jq_compile_args(jq, text, arguments);
    process_restore_home(home);
    jq_set_error_cb(jq, NULL, NULL);
    if (compiled) {
        *out = jq;
        return 0;
    }
    jq_teardown(&jq);
    return error_set(err, ERR_INPUT, problem.cause, RESULT_HINT, "cannot use the jq program '%s'",
                     text);
}

int program_check(const char *text, struct error *err)
{
    jq_state *jq = NULL;
    const int rc = compile(&jq, text, jv_object(), err);
    if (rc == 0)
        jq_teardown(&jq);
    return rc;
}

static int find_compiled(jq_state **out, struct reader *reader, const struct format *format)
{
    for (const struct program *program = reader->programs; program; program = program->next) {
        *out = program->jq;
        if (program->format == format)
            return 0;
    }
    const char *text =
        format ? embedded_find(arena_printf(&reader->arena, "lib/results/read/formats/jq/%s.jq",
                                            format->program))
                     ->data
               : reader->options->jq;
    const int rc =
        compile(out, text,
                jv_object_set(jv_object(), jv_string("lenient"), jv_bool(reader->options->lenient)),
                reader->err);
    if (rc < 0)
        return rc;
    struct program *program = arena_alloc(&reader->arena, 1, sizeof *program);
    *program = (struct program){format, *out, reader->programs};
    reader->programs = program;
    return 0;
}

void programs_free(struct program *programs)
{
    for (; programs; programs = programs->next)
        jq_teardown(&programs->jq);
}

static int refuse_error(const struct results *results, jv message)
{
    if (jv_get_kind(message) != JV_KIND_STRING)
        message = jv_dump_string(message, 0);
    const int rc = results_fail(results, "%.*s", UTF8_CUT(jv_string_value(message), 300));
    jv_free(message);
    return rc;
}

/* Each result counts towards `*count`. */
static int put_results(atomic_size_t *count, struct results *results, jq_state *jq)
{
    jv next = jv_invalid();
    int rc = 0;
    while (rc == 0 && jv_is_valid(next = jq_next(jq))) {
        rc = ++*count > LIMIT_JQ_RESULTS
                 ? results_fail(results, "it gives more than the limit of %d results",
                                LIMIT_JQ_RESULTS)
                 : results_put(results, next);
        jv_free(next);
    }
    if (rc < 0)
        return rc;
    if (jv_invalid_has_msg(jv_copy(next)))
        return refuse_error(results, jv_invalid_get_msg(next));
    jv_free(next);
    if (jq_halted(jq)) {
        const jv message = jq_get_error_message(jq);
        if (jv_is_valid(message))
            return refuse_error(results, message);
        jv_free(message);
    }
    return *count ? 0 : ERR_NOT_FOUND;
}

/* The formats' own programs all end. */
static int put_watched_results(struct results *results, jq_state *jq)
{
    struct reader *reader = results->reader;
    struct watchdog watchdog;
    if (watchdog_start(&watchdog, jq, reader->size, reader->err) < 0)
        return ERR_INPUT;
    const int rc = put_results(&watchdog.results, results, jq);
    if (!watchdog_stop(&watchdog))
        return rc;
    if (process_check_interrupt(reader->err) < 0)
        return ERR_INPUT;
    return reader_fail(reader, results->line, "look for a loop in it that never ends",
                       "the jq program takes more than the limit of %d seconds, and one for each "
                       "MiB, on the document that starts here",
                       LIMIT_JQ_SECONDS);
}

/* Takes `input`. */
static int run(struct results *results, jv input)
{
    jq_state *jq = NULL;
    const int rc = find_compiled(&jq, results->reader, results->format);
    if (rc < 0) {
        jv_free(input);
        return rc;
    }
    jq_start(jq, input, 0);
    atomic_size_t count = 0;
    return results->format ? put_results(&count, results, jq) : put_watched_results(results, jq);
}

/* The depth is within LIMIT_JSON_DEPTH. */
static jv jv_of_json(json_t *json)
{
    if (json_is_object(json)) {
        jv object = jv_object();
        for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
            object = jv_object_set(object, jv_string(json_object_iter_key(at)),
                                   jv_of_json(json_object_iter_value(at)));
        return object;
    }
    if (json_is_array(json)) {
        jv array = jv_array();
        for (size_t i = 0; i < json_array_size(json); i++)
            array = jv_array_append(array, jv_of_json(json_array_get(json, i)));
        return array;
    }
    if (json_is_string(json))
        return jv_string(json_string_value(json));
    if (json_is_number(json))
        return jv_number(json_number_value(json));
    return json_is_null(json) ? jv_null() : jv_bool(json_is_true(json));
}

int program_read(const struct item *document, const struct format *format)
{
    struct results results = {document->reader, format, document->line, MARK_POINT};
    return run(&results, jv_of_json(document->object));
}

struct rows {
    const struct sheet *sheet;
    jv list;
};

static int add_row(void *context, const struct sheet_row *row)
{
    struct rows *rows = context;
    SCOPED(arena) scratch = {0};
    jv object = jv_object();
    for (size_t i = 0; i < rows->sheet->header.count; i++)
        object =
            jv_object_set(object, jv_string(utf8_repair(&scratch, rows->sheet->header.items[i])),
                          jv_string(utf8_repair(&scratch, row->cells[i])));
    rows->list = jv_array_append(rows->list, object);
    return 0;
}

int program_read_sheet(const struct sheet *sheet, const struct format *format)
{
    struct reader *reader = sheet->reader;
    bool *measured = arena_alloc(&reader->arena, sheet->header.count, sizeof *measured);
    measured[sheet_column(&sheet->header, format->csv_columns[0])] = true;
    struct sheet_style style;
    int rc = sheet_find_style(&style, sheet, measured);
    if (rc < 0)
        return rc;
    struct rows rows = {sheet, jv_array()};
    rc = sheet_each_row(sheet, add_row, &rows);
    if (rc < 0) {
        jv_free(rows.list);
        return rc;
    }
    reader->repeats_expected = true;
    origins_next_harness(&reader->origins, &reader->arena, format->name);
    struct results results = {reader, format, sheet->header_line, style.marks};
    rc = run(&results, jv_object_set(jv_object(), jv_string("rows"), rows.list));
    return rc == ERR_NOT_FOUND ? 0 : rc;
}
