/* What every JSON report is made of. */
#ifndef REPORT_DRAW_JSON_H
#define REPORT_DRAW_JSON_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/json.h"

/* These give a new reference. */

/* An object with `schema_version`, and `verdict` unless that is NULL. */
json_t *report_json_new(const char *verdict);
/* Any bytes will do; NULL gives null. */
json_t *report_json_text(const char *text);
json_t *report_json_texts(const struct strlist *texts);
/* Null unless the number is finite. */
json_t *report_json_number(double number);

/* These set a member, made as above. */
void json_set_text(json_t *object, const char *key, const char *text);
void json_set_texts(json_t *object, const char *key, struct strlist texts);
void json_set_number(json_t *object, const char *key, double number);
void json_set_count(json_t *object, const char *key, uint64_t count);
/* Takes `member`, and gives it back as a borrowed reference. */
json_t *json_set_member(json_t *object, const char *key, json_t *member);

/* Appends the object and a newline, and releases it. */
void report_json_dump(struct buffer *out, json_t *object);

#endif
