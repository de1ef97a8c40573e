#include "config/sweep.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

struct parser {
    struct sweep *sweep;
    struct arena *arena;
    size_t values;
    struct error *err;
};

const char *sweep_run_type_name(enum run_type run_type)
{
    static const char *const names[RUN_TYPE_COUNT] = {"L1_TO_L1", "UNPACK_ISOLATE", "MATH_ISOLATE",
                                                      "PACK_ISOLATE"};
    return names[run_type];
}

static struct strlist run_type_names(struct arena *arena)
{
    struct strlist names = {0};

    for (enum run_type type = 0; type < RUN_TYPE_COUNT; type++)
        strlist_push(&names, arena, sweep_run_type_name(type));
    return names;
}

/* A single value may stand for a list of one. */
static size_t item_count(const struct node *node)
{
    return node->kind == NODE_LIST ? node->count : node->kind != NODE_EMPTY;
}

static const struct node *item_at(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? &node->children[index] : node;
}

static int parse_description(struct parser *parser, const struct node *node)
{
    if (node->kind != NODE_TEXT && node->kind != NODE_EMPTY)
        return node_error(parser->err, node, "quote it", "'description' takes one line of text");
    parser->sweep->description = node->text;
    return 0;
}

static int parse_run_types(struct parser *parser, const struct node *node)
{
    struct sweep *sweep = parser->sweep;
    const struct strlist names = run_type_names(parser->arena);
    const char *hint = arena_printf(parser->arena, "the model's run types are %s",
                                    strlist_join(&names, parser->arena, ", "));

    if (item_count(node) == 0)
        return node_error(parser->err, node, hint, "'run_types' is empty");
    for (size_t i = 0; i < item_count(node); i++) {
        const struct node *item = item_at(node, i);
        enum run_type type = 0;

        while (type < RUN_TYPE_COUNT && !text_equal(item->text, sweep_run_type_name(type)))
            type++;
        if (type == RUN_TYPE_COUNT)
            return node_error(parser->err, item, hint, "unknown run type '%s'", item->text);
        for (size_t j = 0; j < sweep->run_type_count; j++)
            if (sweep->run_types[j] == type)
                return node_error(parser->err, item, "keep one of the two",
                                  "run type '%s' is listed twice", item->text);
        sweep->run_types[sweep->run_type_count++] = type;
    }
    return 0;
}

static int parse_loop_factor(struct parser *parser, const struct node *node)
{
    uint64_t number;

    if (!text_to_unsigned(&number, node->text) || number == 0 || number > UINT32_MAX)
        return node_error(parser->err, node, "write, for example, loop_factor: 16",
                          "'loop_factor' takes a whole number from 1 to %u", UINT32_MAX);
    parser->sweep->loop_factor = (uint32_t)number;
    return 0;
}

/* `text` with underscores for dots and dashes, or NULL if that is not a C identifier. */
static char *c_name(struct arena *arena, const char *text)
{
    if (strspn(text, LETTERS) == 0 || text[strspn(text, LETTERS "0123456789_.-")] != '\0')
        return NULL;

    char *name = arena_strdup(arena, text);
    for (char *c = strpbrk(name, ".-"); c; c = strpbrk(c, ".-"))
        *c = '_';
    return name;
}

/* Leaves c_text NULL when `text` cannot be a value. */
static struct axis_value spell_value(struct arena *arena, const char *text)
{
    uint64_t number;

    if (text_to_unsigned(&number, text) && number <= UINT32_MAX)
        return (struct axis_value){.text = arena_printf(arena, "%" PRIu64, number),
                                   .c_text = arena_printf(arena, "%" PRIu64 "u", number)};
    if (strcasecmp(text, "true") == 0)
        return (struct axis_value){.text = "True", .c_text = "1u"};
    if (strcasecmp(text, "false") == 0)
        return (struct axis_value){.text = "False", .c_text = "0u"};
    return (struct axis_value){.text = text, .c_text = c_name(arena, text)};
}

static int parse_value(struct parser *parser, struct axis *axis, const struct node *item)
{
    struct axis_value value = spell_value(parser->arena, item->text);

    if (!value.c_text)
        return node_error(parser->err, item,
                          "a value is a whole number from 0 to 4294967295, true, false, or a name "
                          "that kernel.c knows",
                          "axis '%s' cannot take %s", axis->name,
                          item->kind == NODE_TEXT ? arena_printf(parser->arena, "'%s'", item->text)
                                                  : "an empty value, a mapping or a nested list");
    if (parser->values == SWEEP_MOST_VALUES)
        return node_error(parser->err, item, "split the sweep", "the axes have over %d values",
                          SWEEP_MOST_VALUES);
    for (size_t i = 0; i < axis->count; i++)
        if (text_equal(axis->values[i].text, value.text))
            return node_error(parser->err, item, "keep one of the two",
                              "axis '%s' has the value %s twice", axis->name, value.text);
    value.line = item->line;
    value.serial = parser->values++;
    *ARENA_PUSH(parser->arena, axis->values, axis->count) = value;
    return 0;
}

/* Names of the firmware, and of a report's other columns. */
static bool is_reserved(struct arena *arena, const char *macro)
{
    static const char *const prefixes[] = {"PERF_", "PROFILER_", "TENSIX_", "ZONE_"};
    struct strlist names = run_type_names(arena);

    strlist_pushv(&names, arena, "LOOP_FACTOR", "MARKER", "RUN_TYPE", "SPEED_OF_LIGHT",
                  "TEST_MODULE", NULL);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(macro, prefixes[i]))
            return true;
    return strlist_has(&names, macro);
}

static int name_axis(struct parser *parser, struct axis *axis, const struct node *node)
{
    char *macro = c_name(parser->arena, node->key);

    if (!macro)
        return node_error(parser->err, node,
                          "start with a letter, then use letters, digits, '_' and '.'",
                          "'%s' cannot name an axis", node->key);
    for (char *c = macro; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    if (is_reserved(parser->arena, macro))
        return node_error(parser->err, node,
                          text_equal(macro, "LOOP_FACTOR") ? "put loop_factor beside 'axes'"
                                                           : "rename the axis",
                          "the name '%s' is reserved", node->key);
    for (const struct axis *other = parser->sweep->axes; other < axis; other++)
        if (text_equal(other->macro, macro))
            return node_error(parser->err, node, "rename one of them",
                              "axes '%s' and '%s' would both be %s in C", other->name, node->key,
                              macro);
    *axis = (struct axis){.name = node->key, .macro = macro};
    return 0;
}

static int parse_axis(struct parser *parser, const struct node *node)
{
    struct sweep *sweep = parser->sweep;

    if (sweep->axis_count == SWEEP_MOST_AXES)
        return node_error(parser->err, node, "split the sweep", "there are over %d axes",
                          SWEEP_MOST_AXES);
    if (item_count(node) == 0)
        return node_error(parser->err, node, "list its values, or remove it",
                          "axis '%s' has no values", node->key);

    struct axis *axis = &sweep->axes[sweep->axis_count++];
    int rc = name_axis(parser, axis, node);
    for (size_t i = 0; rc == 0 && i < item_count(node); i++)
        rc = parse_value(parser, axis, item_at(node, i));
    return rc;
}

static int parse_axes(struct parser *parser, const struct node *node)
{
    int rc = 0;

    if (node->kind != NODE_MAP && node->kind != NODE_EMPTY)
        return node_error(parser->err, node, "write an axis a line, as tile_cnt: [8, 16]",
                          "'axes' takes a mapping");
    for (size_t i = 0; rc == 0 && i < node->count; i++)
        rc = parse_axis(parser, &node->children[i]);
    return rc;
}

static int parse_entry(struct parser *parser, const struct node *entry)
{
    static const struct {
        const char *name;
        int (*parse)(struct parser *parser, const struct node *node);
    } keys[] = {
        {"description", parse_description},
        {"run_types", parse_run_types},
        {"loop_factor", parse_loop_factor},
        {"axes", parse_axes},
    };
    struct strlist known = {0};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (text_equal(entry->key, keys[i].name))
            return keys[i].parse(parser, entry);
        strlist_push(&known, parser->arena, keys[i].name);
    }
    return node_unknown_key(parser->err, entry, &known);
}

int sweep_parse(struct sweep *out, struct arena *arena, const char *bytes, size_t size,
                const char *file, struct error *err)
{
    struct sweep sweep = {.file = arena_strdup(arena, file), .description = "", .loop_factor = 1};
    struct parser parser = {.sweep = &sweep, .arena = arena, .err = err};
    struct node root;
    int rc = node_parse(&root, arena, bytes, size, file, err);

    for (size_t i = 0; rc == 0 && root.kind == NODE_MAP && i < root.count; i++)
        rc = parse_entry(&parser, &root.children[i]);
    if (rc < 0)
        return rc;
    if (sweep.run_type_count == 0)
        return node_error(err, &root, "add, for example, run_types: [L1_TO_L1]",
                          "the key 'run_types' is missing");
    *out = sweep;
    return 0;
}

static bool value_matches(struct arena *arena, const struct axis_value *value, const char *wanted)
{
    const char *dot = strrchr(value->text, '.');

    return text_equal(value->text, spell_value(arena, wanted).text) ||
           (dot && text_equal(dot + 1, wanted));
}

static int filter_error(struct error *err, struct arena *arena, const char *term, const char *cause,
                        const struct strlist *choices)
{
    error_set(err, ERR_INPUT, cause, NULL, "cannot narrow the sweep to '%s'", term);
    if (choices->count > 0)
        error_hint(err, "choose from %s", strlist_join(choices, arena, ", "));
    return ERR_INPUT;
}

/* Marks, by serial, the values that one "axis=value" keeps. */
static int apply_term(bool *kept, const struct sweep *sweep, struct arena *arena, const char *term,
                      struct error *err)
{
    const char *equals = strchr(term, '=');
    struct strlist choices = {0};
    const struct axis *axis = NULL;
    bool found = false;

    if (!equals)
        return error_set(err, ERR_INPUT, "it has no '='", "write -k axis=value,axis=value",
                         "cannot narrow the sweep to '%s'", term);

    const char *name = text_trim(arena_strndup(arena, term, (size_t)(equals - term)));
    const char *wanted = text_trim(arena_strdup(arena, equals + 1));
    for (size_t i = 0; i < sweep->axis_count; i++) {
        strlist_push(&choices, arena, sweep->axes[i].name);
        if (text_equal(sweep->axes[i].name, name))
            axis = &sweep->axes[i];
    }
    if (!axis)
        return filter_error(err, arena, term,
                            arena_printf(arena, "%s has no axis '%s'", sweep->file, name),
                            &choices);

    choices = (struct strlist){0};
    for (size_t i = 0; i < axis->count; i++) {
        strlist_push(&choices, arena, axis->values[i].text);
        if (value_matches(arena, &axis->values[i], wanted))
            found = kept[axis->values[i].serial] = true;
    }
    if (found)
        return 0;
    return filter_error(
        err, arena, term,
        arena_printf(arena, "axis '%s' of %s has no value '%s'", name, sweep->file, wanted),
        &choices);
}

/* An axis with no value marked was not named, and stays whole. */
static void keep_values(struct axis *axis, struct arena *arena, const bool *kept)
{
    struct axis narrowed = {.name = axis->name, .macro = axis->macro};

    for (size_t i = 0; i < axis->count; i++)
        if (kept[axis->values[i].serial])
            *ARENA_PUSH(arena, narrowed.values, narrowed.count) = axis->values[i];
    if (narrowed.count > 0)
        *axis = narrowed;
}

int sweep_narrow(struct sweep *sweep, struct arena *arena, const char *filter, struct error *err)
{
    bool kept[SWEEP_MOST_VALUES] = {0};
    struct strlist terms = {0};

    strlist_split(&terms, arena, filter ? filter : "", ",");
    for (size_t i = 0; i < terms.count; i++)
        if (apply_term(kept, sweep, arena, terms.items[i], err) < 0)
            return ERR_INPUT;
    for (size_t i = 0; i < sweep->axis_count; i++)
        keep_values(&sweep->axes[i], arena, kept);
    if (sweep_variants(sweep) > SWEEP_MOST_VARIANTS)
        return error_set(
            err, ERR_INPUT,
            arena_printf(arena, "its axes multiply to over %d variants", SWEEP_MOST_VARIANTS),
            "list fewer values, or narrow the sweep with -k axis=value", "cannot use '%s'",
            sweep->file);
    return 0;
}

size_t sweep_variants(const struct sweep *sweep)
{
    size_t variants = 1;

    /* Stopping past the limit keeps the product from overflowing. */
    for (size_t i = 0; i < sweep->axis_count && variants <= SWEEP_MOST_VARIANTS; i++)
        variants *= sweep->axes[i].count;
    return variants;
}

const struct axis_value *sweep_value(const struct sweep *sweep, size_t variant, size_t axis)
{
    for (size_t i = axis + 1; i < sweep->axis_count; i++)
        variant /= sweep->axes[i].count;
    return &sweep->axes[axis].values[variant % sweep->axes[axis].count];
}
