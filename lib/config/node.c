#include "config/node.h"

#include <strings.h>

int node_error(struct error *err, const struct node *node, const char *hint, const char *fmt, ...)
{
    SCOPED(arena) arena = {0};
    va_list args;
    va_start(args, fmt);
    const char *cause = arena_vprintf(&arena, fmt, args);
    va_end(args);
    error_set(err, ERR_INPUT, arena_printf(&arena, "line %zu: %s", node->line, cause), hint,
              "cannot use '%s'", node->file);
    return ERR_INPUT;
}

int node_unknown_key(struct error *err, const struct node *node, const struct strlist *known)
{
    SCOPED(arena) arena = {0};
    const char *closest = strlist_closest(known, node->key);
    const char *hint =
        closest ? arena_printf(&arena, "did you mean '%s'?", closest)
                : arena_printf(&arena, "the keys here are %s", strlist_join(known, &arena, ", "));
    node_error(err, node, hint, "unknown key '%s'", node->key);
    return ERR_INPUT;
}

bool node_has_key(const struct node *entry, const char *key)
{
    return entry->key && strcasecmp(entry->key, key) == 0;
}

const struct node *node_find(const struct node *map, const char *key)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++)
        if (node_has_key(&map->children[i], key))
            return &map->children[i];
    return NULL;
}

int node_texts(struct strlist *out, struct arena *arena, const struct node *node, struct error *err)
{
    const bool list = node->kind == NODE_LIST;
    for (size_t i = 0; i < (list ? node->count : 1); i++) {
        const struct node *item = list ? &node->children[i] : node;
        if (item->kind != NODE_TEXT)
            return node_error(
                err, item, "write a list as [a, b], and quote an item that holds ': '",
                "'%s' takes a value or a list of values", node->key ? node->key : "this");
        strlist_push(out, arena, item->text);
    }
    return 0;
}
