/* A rule as JSON that gives it back exactly, but for its arch. */
#ifndef JOBS_MERGE_RULE_JSON_H
#define JOBS_MERGE_RULE_JSON_H

#include <jansson.h>

#include "stats/rule.h"

/* A new reference. */
json_t *rule_to_json(const struct rule *rule);
struct rule rule_from_json(struct arena *arena, const json_t *object);

#endif
