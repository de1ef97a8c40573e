/* A tree of settings whose nodes know their lines, and the errors that name them. */
#ifndef CONFIG_NODE_H
#define CONFIG_NODE_H

#include <stddef.h>

#include "base/strlist.h"

enum node_kind { NODE_EMPTY, NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    const char *file;
    size_t line;      /* from 1; in a mapping, the line of the key */
    const char *key;  /* in a mapping, else NULL */
    const char *text; /* "" unless NODE_TEXT */
    struct node *children;
    size_t count;
};

/* Keys match in any letter case. */
bool node_has_key(const struct node *entry, const char *key);
/* NULL when `map` has no such key. */
const struct node *node_find(const struct node *map, const char *key);

/* Appends the texts of a list, or a single text. Anything else is an error. */
int node_texts(struct strlist *out, struct arena *arena, const struct node *node,
               struct error *err);

/* ERR_INPUT, as "cannot use '<file>'" with the cause "line <n>: <fmt>". */
int node_error(struct error *err, const struct node *node, const char *hint, const char *fmt, ...)
    PRINTF_LIKE(4, 5);
/* The error for a key that is none of `known`, suggesting the closest. */
int node_unknown_key(struct error *err, const struct node *node, const struct strlist *known);

/* A YAML file as a tree. Aliases and merge keys are resolved, so nodes may share their children. A
 * key that stands twice in one mapping is an error, and so is a file past base/limits.h. */

/* `file` names the bytes in messages. A file without content gives a NODE_EMPTY. */
int yaml_read(struct node *out, struct arena *arena, const char *bytes, size_t size,
              const char *file, struct error *err);

#endif
