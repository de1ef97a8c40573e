#include "report/draw/json.h"

#include <math.h>
#include <stdlib.h>

#include "report/draw/escape.h"

enum { SCHEMA_VERSION = 1 };

static const double LARGEST_EXACT_INTEGER = 9e15;

json_t *report_json_new(const char *verdict)
{
    return json_pack("{si ss*}", "schema_version", SCHEMA_VERSION, "verdict", verdict);
}

json_t *report_json_text(const char *text)
{
    return json_of_text(text, escape_utf8);
}

json_t *report_json_texts(const struct strlist *texts)
{
    return json_of_texts(texts, escape_utf8);
}

json_t *report_json_number(double number)
{
    if (!isfinite(number))
        return json_null();
    const bool whole = number == floor(number) && fabs(number) < LARGEST_EXACT_INTEGER;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, report_json_text(text));
}

void json_set_texts(json_t *object, const char *key, struct strlist texts)
{
    json_object_set_new(object, key, report_json_texts(&texts));
}

void json_set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, report_json_number(number));
}

void json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

json_t *json_set_member(json_t *object, const char *key, json_t *member)
{
    json_object_set_new(object, key, member);
    return member;
}

void report_json_dump(struct buffer *out, json_t *object)
{
    char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        abort();
    buffer_puts(out, text);
    buffer_putc(out, '\n');
    free(text);
    json_decref(object);
}
