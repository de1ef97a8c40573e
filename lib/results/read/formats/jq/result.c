#include "results/read/formats/jq/result.h"

#include <math.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"

int results_fail(const struct results *results, const char *fmt, ...)
{
    struct reader *reader = results->reader;
    va_list args;
    va_start(args, fmt);
    const char *cause = arena_vprintf(&reader->arena, fmt, args);
    va_end(args);
    if (!results->format)
        return reader_fail(reader, results->line, RESULT_HINT,
                           "the jq program fails on the document that starts here: %s", cause);
    return reader_fail(reader, results->line, "give the file as the benchmark wrote it",
                       "what starts here is not as %s writes it: %s", results->format->name, cause);
}

/* Takes `value`. Null and what is absent are "", and whatever is no text is its JSON. */
static const char *text_of(struct arena *arena, jv value)
{
    const jv_kind kind = jv_get_kind(value);
    if (kind == JV_KIND_INVALID || kind == JV_KIND_NULL) {
        jv_free(value);
        return "";
    }
    if (kind != JV_KIND_STRING)
        value = jv_dump_string(value, 0);
    const char *text = text_trim(arena_strdup(arena, jv_string_value(value)));
    jv_free(value);
    return text;
}

static jv field_of(jv object, const char *key)
{
    return jv_object_get(jv_copy(object), jv_string(key));
}

/* Its texts are in a scratch arena. */
struct result {
    const char *name;
    const char *module;
    const char *metric;
    const char *unit;
    const char *better;
    const char *failed;
    bool carried;
    struct strlist configuration; /* names and values in turn */
};

/* Takes `object`. */
static struct strlist pairs_of(struct arena *arena, jv object)
{
    struct strlist pairs = {0};
    if (jv_get_kind(object) == JV_KIND_OBJECT) {
        for (int at = jv_object_iter(object); jv_object_iter_valid(object, at);
             at = jv_object_iter_next(object, at)) {
            strlist_push(&pairs, arena, text_of(arena, jv_object_iter_key(object, at)));
            strlist_push(&pairs, arena, text_of(arena, jv_object_iter_value(object, at)));
        }
    }
    jv_free(object);
    return pairs;
}

static int add_row(size_t *row, const struct results *results, const struct result *result,
                   const char *metric)
{
    struct reader *reader = results->reader;
    *row = reader_add_row(reader, results->line, result->module, result->name);
    origins_last(&reader->origins)->metric = arena_strdup(&reader->arena, metric);
    for (size_t i = 0; i < result->configuration.count; i += 2) {
        if (*result->configuration.items[i + 1])
            reader_put_setting(reader, *row, result->configuration.items[i],
                               result->configuration.items[i + 1]);
        if (table_columns(reader->table) > TABLE_FIRST_AXIS + LIMIT_COLUMNS)
            return results_fail(results, "it gives more than the limit of %d parameters",
                                LIMIT_COLUMNS);
    }
    return 0;
}

/* Takes `given`. `*unit` is what follows the number in a text. */
static int read_value(struct value *out, const char **unit, const struct results *results,
                      struct arena *arena, const char *name, jv given)
{
    const jv_kind kind = jv_get_kind(given);
    if (kind == JV_KIND_NUMBER || kind == JV_KIND_NULL) {
        const double number = kind == JV_KIND_NUMBER ? jv_number_value(given) : (double)NAN;
        *out = (struct value){isfinite(number) ? VALUE_NUMBER : VALUE_INVALID, number};
        jv_free(given);
        return 0;
    }
    return reader_number(out, **unit ? NULL : unit, results->reader, results->line, name,
                         text_of(arena, given), results->marks);
}

/* Takes `given`. `*family` is 0 for the first of a result's repeats. */
static int put_value(size_t *family, const struct results *results, const struct result *result,
                     struct arena *arena, jv given)
{
    struct reader *reader = results->reader;
    const char *written = result->unit;
    struct value value;
    int rc = read_value(&value, &written, results, arena, result->name, given);
    if (rc < 0)
        return rc;
    struct unit unit = unit_lookup(written);
    const char *metric = *result->metric ? result->metric : unit_metric_name(arena, "", unit);
    if (*result->better) {
        unit.higher_is_better = text_equal(result->better, "higher");
        reader_note_directed(reader, metric);
    }
    size_t row = 0;
    rc = add_row(&row, results, result, metric);
    if (rc < 0)
        return rc;
    struct origin *origin = origins_last(&reader->origins);
    *family = origin->family = *family ? *family : origin->family;
    return reader_put(reader, row, metric, unit, result->carried ? READER_CARRIED : READER_COMPARED,
                      value);
}

static int put_failure(const struct results *results, const struct result *result,
                       struct arena *arena)
{
    struct reader *reader = results->reader;
    const struct unit unit = unit_lookup(*result->unit || results->format ? result->unit : "ns");
    const char *metric = *result->metric ? result->metric : unit_metric_name(arena, "", unit);
    size_t row = 0;
    int rc = add_row(&row, results, result, metric);
    if (rc == 0)
        rc = reader_put(reader, row, metric, unit, READER_COMPARED,
                        (struct value){.state = VALUE_FAILED});
    if (rc == 0 && !text_equal(result->failed, "true"))
        reader_put_failure(reader, row, metric, result->failed);
    return rc;
}

/* Of the last row. Takes `repeats`. */
static void put_spread(struct reader *reader, const struct result *result, struct arena *arena,
                       jv repeats)
{
    const int count = jv_get_kind(repeats) == JV_KIND_ARRAY ? jv_array_length(jv_copy(repeats)) : 0;
    const double scale = unit_lookup(result->unit).scale;
    struct numbers numbers = {.items = arena_alloc(arena, (size_t)count + 1, sizeof(double))};
    for (int i = 0; i < count; i++) {
        const jv repeat = jv_array_get(jv_copy(repeats), i);
        if (jv_get_kind(repeat) == JV_KIND_NUMBER && isfinite(jv_number_value(repeat) * scale))
            numbers.items[numbers.count++] = jv_number_value(repeat) * scale;
        jv_free(repeat);
    }
    jv_free(repeats);
    const struct origin *origin = origins_last(&reader->origins);
    const size_t metric = table_find_metric(reader->table, origin->metric);
    if (numbers.count < 2 || metric == TABLE_NONE)
        return;
    sample_sort(numbers);
    const struct dispersion spread = dispersion_of_sample(numbers);
    if (isfinite(spread.deviation))
        table_set_spread(reader->table, origin->row, metric, spread);
}

static int refuse_shape(const struct results *results, struct arena *arena, jv object,
                        const char *fault)
{
    const char *json = text_of(arena, jv_dump_string(jv_copy(object), 0));
    return results_fail(results, "the result %.*s %s", UTF8_CUT(json, 200), fault);
}

int results_put(const struct results *results, jv object)
{
    struct reader *reader = results->reader;
    SCOPED(arena) arena = {0};
    if (jv_get_kind(object) != JV_KIND_OBJECT)
        return refuse_shape(results, &arena, object, "is not an object");
    const struct result result = {
        .name = text_of(&arena, field_of(object, "name")),
        .module = text_of(&arena, field_of(object, "module")),
        .metric = text_of(&arena, field_of(object, "metric")),
        .unit = text_of(&arena, field_of(object, "unit")),
        .better = text_of(&arena, field_of(object, "better")),
        .failed = text_of(&arena, field_of(object, "failed")),
        .carried = text_equal(text_of(&arena, field_of(object, "carried")), "true"),
        .configuration = pairs_of(&arena, field_of(object, "configuration"))};
    if (!*result.name)
        return refuse_shape(results, &arena, object, "has no name");
    if (*result.better && !text_equal(result.better, "higher") &&
        !text_equal(result.better, "lower"))
        return refuse_shape(results, &arena, object, "is better neither \"higher\" nor \"lower\"");
    const struct strlist traits = pairs_of(&arena, field_of(object, "origin"));
    for (size_t i = 0; i < traits.count; i += 2)
        origins_set_trait(&reader->origins, &reader->arena, traits.items[i], traits.items[i + 1]);
    if (*result.failed && !text_equal(result.failed, "false"))
        return put_failure(results, &result, &arena);

    jv values = field_of(object, "value");
    if (!jv_is_valid(values))
        return refuse_shape(results, &arena, object, "has no value");
    if (jv_get_kind(values) != JV_KIND_ARRAY)
        values = jv_array_append(jv_array(), values);
    if (!jv_array_length(jv_copy(values)))
        values = jv_array_append(values, jv_null());
    size_t family = 0;
    int rc = 0;
    for (int i = 0; rc == 0 && i < jv_array_length(jv_copy(values)); i++)
        rc = put_value(&family, results, &result, &arena, jv_array_get(jv_copy(values), i));
    jv_free(values);
    if (rc == 0 && reader->options->keep_spreads)
        put_spread(reader, &result, &arena, field_of(object, "repeats"));
    return rc;
}
