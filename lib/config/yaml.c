#include "config/yaml.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/text.h"
#include "results/decode.h"
#include "results/utf8.h"

/* Aliases can make a small file expand without end. */
enum { MOST_DEPTH = 32, MOST_NODES = 200000 };

struct loader {
    struct arena *arena;
    yaml_document_t *document;
    const char *file;
    size_t nodes;
    struct error *err;
};

int node_error(struct error *err, const struct node *node, const char *hint, const char *fmt, ...)
{
    struct arena arena = {0};
    va_list args;
    va_start(args, fmt);
    const char *cause = arena_vprintf(&arena, fmt, args);
    va_end(args);
    error_set(err, ERR_INPUT, arena_printf(&arena, "line %zu: %s", node->line, cause), hint,
              "cannot use '%s'", node->file);
    arena_free(&arena);
    return ERR_INPUT;
}

int node_unknown_key(struct error *err, const struct node *node, const struct strlist *known)
{
    struct arena arena = {0};
    const char *closest = strlist_closest(known, node->key);
    const char *hint =
        closest ? arena_printf(&arena, "did you mean '%s'?", closest)
                : arena_printf(&arena, "the keys here are %s", strlist_join(known, &arena, ", "));
    node_error(err, node, hint, "unknown key '%s'", node->key);
    arena_free(&arena);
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

static int convert(struct node *out, struct loader *loader, int index, unsigned depth);

static int convert_scalar(struct node *out, struct loader *loader, const yaml_node_t *source)
{
    const size_t length = source->data.scalar.length;
    const char *text =
        arena_strndup(loader->arena, (const char *)source->data.scalar.value, length);
    if (strlen(text) != length)
        return node_error(loader->err, out, "remove it", "a value holds a NUL character");
    const bool null = source->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                      (!*text || text_equal(text, "~") || text_equal(text, "null"));
    out->kind = null ? NODE_EMPTY : NODE_TEXT;
    out->text = null ? "" : text;
    return 0;
}

/* A mapping's own keys win over merged ones, and an earlier merged mapping over a later one. */
static int merge_into(struct node *map, struct loader *loader, const struct node *from)
{
    if (from->kind != NODE_MAP && from->kind != NODE_LIST)
        return node_error(loader->err, from, "write <<: *name", "'<<' takes a mapping");
    for (size_t i = 0; i < from->count; i++) {
        const struct node *child = &from->children[i];
        if (from->kind == NODE_LIST && merge_into(map, loader, child) < 0)
            return ERR_INPUT;
        if (from->kind == NODE_MAP && !node_find(map, child->key))
            *ARENA_PUSH(loader->arena, map->children, map->count) = *child;
    }
    return 0;
}

static int convert_mapping(struct node *out, struct loader *loader, const yaml_node_t *source,
                           unsigned depth)
{
    struct node merged = {0};
    out->kind = NODE_MAP;
    for (const yaml_node_pair_t *pair = source->data.mapping.pairs.start;
         pair < source->data.mapping.pairs.top; pair++) {
        struct node key;
        struct node value;
        if (convert(&key, loader, pair->key, depth + 1) < 0 ||
            convert(&value, loader, pair->value, depth + 1) < 0)
            return ERR_INPUT;
        if (key.kind != NODE_TEXT)
            return node_error(loader->err, &key, "write it as name: value", "a key must be a name");
        const struct node *earlier = node_find(out, key.text);
        if (earlier)
            return node_error(loader->err, &key, "keep one of the two",
                              "'%s' was already given on line %zu", earlier->key, earlier->line);
        value.key = key.text;
        value.line = key.line;
        if (text_equal(key.text, "<<"))
            merged = value;
        else
            *ARENA_PUSH(loader->arena, out->children, out->count) = value;
    }
    return merged.key ? merge_into(out, loader, &merged) : 0;
}

static int convert(struct node *out, struct loader *loader, int index, unsigned depth)
{
    const yaml_node_t *source = yaml_document_get_node(loader->document, index);
    *out = (struct node){.file = loader->file, .line = 1, .text = ""};
    if (!source)
        return 0;
    out->line = source->start_mark.line + 1;
    if (depth > MOST_DEPTH || ++loader->nodes > MOST_NODES)
        return node_error(loader->err, out, "look for an alias that refers to itself",
                          "the file nests deeper than %d levels or holds over %d values",
                          MOST_DEPTH, MOST_NODES);
    if (source->type == YAML_SCALAR_NODE)
        return convert_scalar(out, loader, source);
    if (source->type == YAML_MAPPING_NODE)
        return convert_mapping(out, loader, source, depth);

    out->kind = NODE_LIST;
    for (const yaml_node_item_t *item = source->data.sequence.items.start;
         item < source->data.sequence.items.top; item++)
        if (convert(ARENA_PUSH(loader->arena, out->children, out->count), loader, *item,
                    depth + 1) < 0)
            return ERR_INPUT;
    return 0;
}

static int syntax_error(const yaml_parser_t *parser, const char *bytes, size_t size,
                        const char *file, struct error *err)
{
    struct node at = {.file = file, .line = parser->problem_mark.line + 1};
    const char *problem = parser->problem ? parser->problem : "this is not YAML";
    if (parser->error == YAML_READER_ERROR) {
        at.line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < size; i++)
            at.line += bytes[i] == '\n';
        return node_error(err, &at, "save the file as UTF-8 text", "%s", problem);
    }
    const char *hint = "indent with spaces, not tabs, and quote a value that holds ': ' or starts "
                       "with one of * & ! % @ { [";
    if (parser->context && parser->context_mark.line + 1 != at.line)
        return node_error(err, &at, hint, "%s, %s that starts on line %zu", problem,
                          parser->context, parser->context_mark.line + 1);
    return node_error(err, &at, hint, "%s", problem);
}

/* Text pasted from a web page has no-break spaces where YAML needs plain ones. */
static char *with_plain_spaces(char *text)
{
    char *end = text;
    for (const char *c = text; *c; c++) {
        const bool separates =
            text_starts_with(c, "\xC2\xA0") && (end == text || strchr("\n :-,", end[-1]));
        c += separates;
        *end++ = (char)(separates ? ' ' : *c);
    }
    *end = '\0';
    return text;
}

int node_parse(struct node *out, struct arena *arena, const char *bytes, size_t size,
               const char *file, struct error *err)
{
    struct buffer saved = {0};
    buffer_append(&saved, bytes, size);
    const char *problem = decode_text(&saved);
    bytes = with_plain_spaces(utf8_repair(arena, buffer_text(&saved)));
    size = strlen(bytes);
    buffer_free(&saved);
    if (problem)
        return error_set(err, ERR_INPUT, problem, "save the file as UTF-8 text", "cannot use '%s'",
                         file);

    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return error_set(err, ERR_IO, "out of memory", NULL, "cannot read '%s'", file);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);

    yaml_document_t document;
    struct loader loader = {
        .arena = arena, .document = &document, .file = arena_strdup(arena, file), .err = err};
    *out = (struct node){.file = loader.file, .line = 1, .text = ""};
    int rc = 0;
    for (bool more = true; rc == 0 && more;) {
        if (!yaml_parser_load(&parser, &document)) {
            rc = syntax_error(&parser, bytes, size, file, err);
            break;
        }
        struct node root;
        more = yaml_document_get_root_node(&document) != NULL;
        rc = convert(&root, &loader, 1, 0);
        yaml_document_delete(&document);
        if (rc == 0 && root.kind != NODE_EMPTY && out->kind != NODE_EMPTY)
            rc = node_error(err, &root, "remove the '---' line", "a second document starts here");
        else if (rc == 0 && root.kind != NODE_EMPTY)
            *out = root;
    }
    yaml_parser_delete(&parser);
    return rc;
}
