/* The tree is built from libyaml's events, so that a limit stops the parser where it is passed. */
#include "config/node.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

#include "base/decode.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/keys.h"

static const char SYNTAX_HINT[] = "indent with spaces, not tabs, and quote a value that holds ': ' "
                                  "or starts with one of * & ! % @ { [";

/* How large a part of the file would be with its aliases written out. */
struct extent {
    size_t values;
    size_t bytes;
    size_t levels; /* of lists and mappings */
};

struct anchor {
    struct node node;
    struct extent extent;
    bool open; /* its node has not ended yet */
};

struct loader {
    struct arena *arena;
    const char *file;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event; /* the next to be dealt with */
    struct key_set anchor_names;
    struct anchor *anchors;
    struct extent total; /* its levels are the deepest within the node that is being read */
    struct error *err;
};

static int syntax_error(const struct loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    struct error *err = loader->err;
    struct node at = {.file = loader->file, .line = parser->problem_mark.line + 1};
    const char *problem = parser->problem ? parser->problem : "this is not YAML";
    if (parser->error == YAML_READER_ERROR) {
        at.line = 1;
        for (size_t i = 0; i < parser->problem_offset && loader->text[i]; i++)
            at.line += loader->text[i] == '\n';
        return node_error(err, &at, "save the file as UTF-8 text", "%s", problem);
    }
    if (parser->context && parser->context_mark.line + 1 != at.line)
        return node_error(err, &at, SYNTAX_HINT, "%s, %s that starts on line %zu", problem,
                          parser->context, parser->context_mark.line + 1);
    return node_error(err, &at, SYNTAX_HINT, "%s", problem);
}

static int advance(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) ? 0 : syntax_error(loader);
}

/* Counts `more`, which stands inside `depth` lists and mappings. */
static int grow(struct loader *loader, const struct node *at, struct extent more, size_t depth)
{
    static const char hint[] = "shorten it, and look for aliases of parts that hold aliases";
    struct extent *total = &loader->total;
    total->values += more.values;
    total->bytes += more.bytes;
    if (total->levels < depth + more.levels)
        total->levels = depth + more.levels;
    if (total->levels > LIMIT_YAML_DEPTH)
        return node_error(loader->err, at, "look for a bracket that is never closed",
                          "the file nests deeper than the limit of %d levels", LIMIT_YAML_DEPTH);
    if (total->values > LIMIT_YAML_VALUES)
        return node_error(loader->err, at, hint,
                          "with its aliases written out, the file is over the limit of %d values",
                          LIMIT_YAML_VALUES);
    if (total->bytes > MEBIBYTES(LIMIT_YAML_EXPANDED_MIB))
        return node_error(loader->err, at, hint,
                          "with its aliases written out, the file is over the limit of %d MiB",
                          LIMIT_YAML_EXPANDED_MIB);
    return 0;
}

static int read_node(struct node *out, struct loader *loader, size_t depth);

static int read_scalar(struct node *out, struct loader *loader, size_t depth)
{
    const yaml_event_t *event = &loader->event;
    const size_t length = event->data.scalar.length;
    const char *text = arena_strndup(loader->arena, (const char *)event->data.scalar.value, length);
    if (strlen(text) != length)
        return node_error(loader->err, out, "remove it", "a value holds a NUL character");
    const bool null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                      (!*text || text_equal(text, "~") || text_equal(text, "null"));
    out->kind = null ? NODE_EMPTY : NODE_TEXT;
    out->text = null ? "" : text;
    return grow(loader, out, (struct extent){.values = 1, .bytes = length}, depth);
}

static struct digest digest_of_name(const yaml_char_t *name)
{
    return digest_of(name, strlen((const char *)name));
}

static int read_alias(struct node *out, struct loader *loader, size_t depth)
{
    const yaml_char_t *name = loader->event.data.alias.anchor;
    const uint32_t index = key_set_find(&loader->anchor_names, digest_of_name(name), 0);
    if (index == KEY_NONE)
        return node_error(loader->err, out, SYNTAX_HINT, "the alias '*%s' has no anchor before it",
                          (const char *)name);
    const struct anchor *anchor = &loader->anchors[index];
    if (anchor->open)
        return node_error(loader->err, out, "move the alias out of the part that it names",
                          "the alias '*%s' refers to itself", (const char *)name);
    const int rc = grow(loader, out, anchor->extent, depth);
    *out = anchor->node;
    return rc;
}

/* Its place among `keys`, which is their earlier count when it is new. Letter case is ignored. */
static size_t add_key(struct key_set *keys, const char *key)
{
    SCOPED(buffer) lower = {0};
    for (; *key; key++)
        buffer_putc(&lower, (char)tolower((unsigned char)*key));
    return key_set_add(keys, digest_of(buffer_text(&lower), lower.size));
}

/* A mapping's own keys win over merged ones, and an earlier merged mapping over a later one. */
static int merge_into(struct node *map, struct key_set *keys, struct loader *loader,
                      const struct node *from)
{
    if (from->kind != NODE_MAP && from->kind != NODE_LIST)
        return node_error(loader->err, from, "write <<: *name", "'<<' takes a mapping");
    for (size_t i = 0; i < from->count; i++) {
        const struct node *child = &from->children[i];
        if (from->kind == NODE_LIST && merge_into(map, keys, loader, child) < 0)
            return ERR_INPUT;
        if (from->kind == NODE_MAP && add_key(keys, child->key) == map->count)
            *ARENA_PUSH(loader->arena, map->children, map->count) = *child;
    }
    return 0;
}

/* An entry of the key "<<" goes to the list `merged`. */
static int read_entry(struct node *map, struct node *merged, struct key_set *keys,
                      struct loader *loader, size_t depth)
{
    struct node key;
    struct node value;
    if (read_node(&key, loader, depth) < 0 || read_node(&value, loader, depth) < 0)
        return ERR_INPUT;
    if (key.kind != NODE_TEXT)
        return node_error(loader->err, &key, "write it as name: value", "a key must be a name");
    value.key = key.text;
    value.line = key.line;

    if (text_equal(key.text, "<<")) {
        *ARENA_PUSH(loader->arena, merged->children, merged->count) = value;
        return 0;
    }
    const size_t place = add_key(keys, key.text);
    if (place < map->count)
        return node_error(loader->err, &key, "keep one of the two",
                          "'%s' was already given on line %zu", map->children[place].key,
                          map->children[place].line);
    *ARENA_PUSH(loader->arena, map->children, map->count) = value;
    return 0;
}

static int read_collection(struct node *out, struct loader *loader, size_t depth)
{
    const bool is_map = loader->event.type == YAML_MAPPING_START_EVENT;
    const yaml_event_type_t end = is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
    SCOPED(key_set) keys = {0};
    struct node merged = {.kind = NODE_LIST};
    out->kind = is_map ? NODE_MAP : NODE_LIST;
    int rc = grow(loader, out, (struct extent){.values = 1, .levels = 1}, depth);
    if (rc == 0)
        rc = advance(loader);
    while (rc == 0 && loader->event.type != end)
        rc = is_map ? read_entry(out, &merged, &keys, loader, depth + 1)
                    : read_node(ARENA_PUSH(loader->arena, out->children, out->count), loader,
                                depth + 1);
    /* Of several such entries, the later wins. */
    while (rc == 0 && merged.count > 0)
        rc = merge_into(out, &keys, loader, &merged.children[--merged.count]);
    return rc;
}

/* KEY_NONE when the node that starts with this event has no anchor. */
static uint32_t open_anchor(struct loader *loader)
{
    const yaml_event_t *event = &loader->event;
    const yaml_char_t *name =
        event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
        : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.anchor
        : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                   : NULL;
    if (!name)
        return KEY_NONE;
    const size_t known = loader->anchor_names.count;
    const uint32_t index = key_set_add(&loader->anchor_names, digest_of_name(name));
    if (index == known)
        loader->anchors = arena_grow(loader->arena, loader->anchors, known, sizeof(struct anchor));
    loader->anchors[index].open = true;
    return index;
}

/* Reads the node that starts at the current event, and moves past it. */
static int read_node(struct node *out, struct loader *loader, size_t depth)
{
    const yaml_event_type_t type = loader->event.type;
    const uint32_t anchor = open_anchor(loader);
    const struct extent before = loader->total;
    struct extent *total = &loader->total;
    total->levels = depth;
    *out =
        (struct node){.file = loader->file, .line = loader->event.start_mark.line + 1, .text = ""};
    const int rc = type == YAML_SCALAR_EVENT  ? read_scalar(out, loader, depth)
                   : type == YAML_ALIAS_EVENT ? read_alias(out, loader, depth)
                                              : read_collection(out, loader, depth);
    if (rc < 0)
        return rc;
    if (anchor != KEY_NONE)
        loader->anchors[anchor] =
            (struct anchor){.node = *out,
                            .extent = {total->values - before.values, total->bytes - before.bytes,
                                       total->levels - depth}};
    if (total->levels < before.levels)
        total->levels = before.levels;
    return advance(loader);
}

static int read_documents(struct node *out, struct loader *loader)
{
    *out = (struct node){.file = loader->file, .line = 1, .text = ""};
    while (loader->event.type != YAML_STREAM_END_EVENT) {
        const bool starts = loader->event.type == YAML_DOCUMENT_START_EVENT;
        struct node root = {0};
        if (advance(loader) < 0 || (starts && read_node(&root, loader, 0) < 0))
            return ERR_INPUT;
        if (root.kind != NODE_EMPTY && out->kind != NODE_EMPTY)
            return node_error(loader->err, &root, "remove the '---' line",
                              "a second document starts here");
        if (root.kind != NODE_EMPTY)
            *out = root;
    }
    return 0;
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

int yaml_read(struct node *out, struct arena *arena, const char *bytes, size_t size,
              const char *file, struct error *err)
{
    if (size > MEBIBYTES(LIMIT_YAML_MIB))
        return error_set(
            err, ERR_INPUT,
            arena_printf(arena, "it is larger than the limit of %d MiB for YAML", LIMIT_YAML_MIB),
            "check that this is the file you meant; keep long scripts in files of their own",
            "cannot use '%s'", file);
    struct buffer saved = {0};
    buffer_append(&saved, bytes, size);
    const char *problem = decode_text(&saved);
    struct loader loader = {
        .arena = arena,
        .file = arena_strdup(arena, file),
        .text = with_plain_spaces(arena_strdup(arena, utf8_repair(arena, buffer_text(&saved)))),
        .err = err};
    buffer_free(&saved);
    if (problem)
        return error_set(err, ERR_INPUT, problem, "save the file as UTF-8 text", "cannot use '%s'",
                         file);

    if (!yaml_parser_initialize(&loader.parser))
        return error_set(err, ERR_IO, "out of memory", NULL, "cannot read '%s'", file);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)loader.text,
                                 strlen(loader.text));
    const int rc = read_documents(out, &loader);
    key_set_free(&loader.anchor_names);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return rc;
}
