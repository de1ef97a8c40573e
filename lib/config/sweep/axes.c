#include "config/sweep/axes.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "results/keys.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

struct parser {
    struct sweep *sweep;
    struct arena *arena;
    struct error *err;
};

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

/* Sets the axis's place in `tuple`, and gives the axis the value if it is new. */
static int choose_value(struct parser *parser, struct combination *tuple, size_t index,
                        const struct node *item)
{
    struct axis *axis = &parser->sweep->axes[index];
    struct axis_value value = spell_value(parser->arena, item->text);
    uint16_t place = 0;

    if (!value.c_text)
        return node_error(parser->err, item,
                          "a value is a whole number from 0 to 4294967295, true, false, or a name "
                          "that kernel.c knows",
                          "axis '%s' cannot take %s", axis->name,
                          item->kind == NODE_TEXT ? arena_printf(parser->arena, "'%s'", item->text)
                                                  : "an empty value, a mapping or a nested list");
    if (text_equal(axis->name, "tile_cnt") && !strchr("123456789", value.text[0]))
        return node_error(parser->err, item,
                          "cycles per tile are divided by it, so give it a whole number from 1",
                          "axis 'tile_cnt' cannot take '%s'", item->text);
    while (place < axis->count && !text_equal(axis->values[place].text, value.text))
        place++;
    tuple->of[index] = place;
    if (place < axis->count)
        return 0;
    if (parser->sweep->value_count++ == LIMIT_AXIS_VALUES)
        return node_error(parser->err, item, "split the sweep",
                          "the axes have more than the limit of %d values", LIMIT_AXIS_VALUES);
    value.line = item->line;
    *ARENA_PUSH(parser->arena, axis->values, axis->count) = value;
    return 0;
}

const char *sweep_tuple_text(struct arena *arena, const struct sweep *sweep, const struct tie *tie,
                             const struct combination *tuple)
{
    struct strlist texts = {0};

    for (size_t i = tie->first; i < tie->first + tie->width; i++)
        strlist_push(&texts, arena, sweep->axes[i].values[tuple->of[i]].text);
    return strlist_join(&texts, arena, ", ");
}

/* `known` numbers the tie's tuples. `check_axes` may repeat what `axes` has. */
static int add_tuple(struct parser *parser, struct tie *tie, struct key_set *known, const char *key,
                     const struct node *item)
{
    struct combination tuple = {0};

    if (tie->width > 1 && (item->kind != NODE_LIST || item->count != tie->width))
        return node_error(parser->err, item, "write a list of lists, with one value for each name",
                          "each entry of '%s' takes %zu values", key, tie->width);
    for (size_t i = 0; i < tie->width; i++)
        if (choose_value(parser, &tuple, tie->first + i,
                         tie->width > 1 ? &item->children[i] : item) < 0)
            return ERR_INPUT;

    const size_t place = key_set_add(known, digest_of(&tuple, sizeof tuple));
    if (place == tie->count)
        *ARENA_PUSH(parser->arena, tie->tuples, tie->count) = tuple;
    else if (place >= tie->measured)
        return node_error(parser->err, item, "keep one of the two",
                          "axis '%s' has the value %s twice", key,
                          sweep_tuple_text(parser->arena, parser->sweep, tie, &tuple));
    return 0;
}

static int add_tuples(struct parser *parser, struct tie *tie, const struct node *node)
{
    SCOPED(key_set) known = {0};
    int rc = 0;

    if (item_count(node) == 0)
        return node_error(parser->err, node, "list its values, or remove it",
                          "axis '%s' has no values", node->key);
    for (size_t i = 0; i < tie->count; i++)
        key_set_add(&known, digest_of(&tie->tuples[i], sizeof *tie->tuples));
    for (size_t i = 0; rc == 0 && i < item_count(node); i++)
        rc = add_tuple(parser, tie, &known, node->key, item_at(node, i));
    return rc;
}

/* Names of the firmware, and of a report's other columns. */
static bool is_reserved(struct arena *arena, const char *macro)
{
    static const char *const prefixes[] = {"PERF_", "PROFILER_", "TENSIX_", "ZONE_"};
    struct strlist names = {0};

    for (enum run_type type = 0; type < RUN_TYPE_COUNT; type++)
        strlist_push(&names, arena, sweep_run_type_name(type));
    strlist_pushv(&names, arena, "ARCH", "LOOP_FACTOR", "MARKER", "RUN_TYPE", "SPEED_OF_LIGHT",
                  "TEST_MODULE", NULL);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(macro, prefixes[i]))
            return true;
    return strlist_has(&names, macro);
}

static int add_axis(struct parser *parser, const char *name, const struct node *node)
{
    struct sweep *sweep = parser->sweep;
    char *macro = c_name(parser->arena, name);

    if (sweep->axis_count == LIMIT_AXES)
        return node_error(parser->err, node, "split the sweep",
                          "there are more than the limit of %d axes", LIMIT_AXES);
    if (!macro)
        return node_error(parser->err, node,
                          "start with a letter, then use letters, digits, '_' and '.'",
                          "'%s' cannot name an axis", name);
    for (char *c = macro; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    if (is_reserved(parser->arena, macro))
        return node_error(parser->err, node,
                          text_equal(macro, "LOOP_FACTOR") ? "put loop_factor beside 'axes'"
                                                           : "rename the axis",
                          "the name '%s' is reserved", name);
    for (const struct axis *other = sweep->axes; other < sweep->axes + sweep->axis_count; other++)
        if (text_equal(other->macro, macro))
            return node_error(parser->err, node, "rename one of them",
                              "axes '%s' and '%s' would both be %s in C", other->name, name, macro);
    sweep->axes[sweep->axis_count++] = (struct axis){.name = name, .macro = macro};
    return 0;
}

static int parse_tie(struct parser *parser, const struct node *node)
{
    struct sweep *sweep = parser->sweep;
    struct strlist names = {0};

    strlist_split(&names, parser->arena, node->key, ",");
    if (names.count == 0)
        return add_axis(parser, node->key, node);
    for (size_t i = 0; i < names.count; i++)
        if (add_axis(parser, names.items[i], node) < 0)
            return ERR_INPUT;

    struct tie *tie = &sweep->ties[sweep->tie_count++];
    *tie = (struct tie){.first = sweep->axis_count - names.count, .width = names.count};

    const int rc = add_tuples(parser, tie, node);
    tie->measured = tie->count;
    return rc;
}

static int widen_tie(struct parser *parser, const struct node *node)
{
    struct sweep *sweep = parser->sweep;
    struct strlist wanted = {0};
    struct strlist keys = {0};

    strlist_split(&wanted, parser->arena, node->key, ",");
    for (struct tie *tie = sweep->ties; tie < sweep->ties + sweep->tie_count; tie++) {
        struct strlist names = {0};

        for (size_t i = 0; i < tie->width; i++)
            strlist_push(&names, parser->arena, sweep->axes[tie->first + i].name);

        const char *key = strlist_join(&names, parser->arena, ", ");
        if (text_equal(key, strlist_join(&wanted, parser->arena, ", ")))
            return add_tuples(parser, tie, node);
        strlist_pushf(&keys, parser->arena, "'%s'", key);
    }
    return node_error(parser->err, node,
                      arena_printf(parser->arena, "check_axes adds values to the keys of axes: %s",
                                   keys.count ? strlist_join(&keys, parser->arena, ", ") : "none"),
                      "'axes' has no key '%s'", node->key);
}

static int each_axis(struct parser *parser, const struct node *node,
                     int (*parse)(struct parser *, const struct node *))
{
    int rc = 0;

    if (node && node->kind != NODE_MAP && node->kind != NODE_EMPTY)
        return node_error(parser->err, node, "write an axis a line, as tile_cnt: [8, 16]",
                          "'%s' takes a mapping", node->key);
    for (size_t i = 0; node && rc == 0 && i < node->count; i++)
        rc = parse(parser, &node->children[i]);
    return rc;
}

bool sweep_allow_value(bool *allows, struct arena *arena, const struct axis *axis,
                       const char *wanted)
{
    const char *spelled = spell_value(arena, wanted).text;
    bool found = false;

    for (const struct axis_value *value = axis->values; value < axis->values + axis->count;
         value++) {
        const char *dot = strrchr(value->text, '.');

        if (text_equal(value->text, spelled) || (dot && text_equal(dot + 1, wanted)))
            found = allows[value->serial] = true;
    }
    return found;
}

void sweep_allow_unnamed(bool *allows, const struct sweep *sweep)
{
    for (const struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        bool *own = allows + axis->values[0].serial;

        if (!memchr(own, true, axis->count))
            memset(own, true, axis->count);
    }
}

const char *sweep_axis_choices(struct arena *arena, const struct sweep *sweep)
{
    struct strlist names = {0};

    for (size_t i = 0; i < sweep->axis_count; i++)
        strlist_push(&names, arena, sweep->axes[i].name);
    return names.count ? arena_printf(arena, "choose from %s", strlist_join(&names, arena, ", "))
                       : "the sweep has no axes";
}

const char *sweep_value_choices(struct arena *arena, const struct axis *axis)
{
    struct strlist texts = {0};

    for (size_t i = 0; i < axis->count; i++)
        strlist_push(&texts, arena, axis->values[i].text);
    return arena_printf(arena, "choose from %s", strlist_join(&texts, arena, ", "));
}

static int parse_condition(struct parser *parser, struct exclusion *exclusion,
                           const struct node *node)
{
    const struct sweep *sweep = parser->sweep;
    const size_t axis = sweep_find_axis(sweep, node->key);
    const bool is_arch = text_equal(node->key, "arch");
    struct strlist archs = {0};

    strlist_pushv(&archs, parser->arena, "wormhole", "blackhole", "quasar", NULL);
    if (!is_arch && axis == sweep->axis_count)
        return node_error(parser->err, node, sweep_axis_choices(parser->arena, sweep),
                          "'%s' is neither an axis nor 'arch'", node->key);
    if (item_count(node) == 0)
        return node_error(parser->err, node, "list the values to leave out", "'%s' has no values",
                          node->key);
    for (size_t i = 0; i < item_count(node); i++) {
        const char *text = item_at(node, i)->text;

        if (is_arch && strlist_has(&archs, text))
            strlist_push(&exclusion->archs, parser->arena, text);
        else if (is_arch)
            return node_error(parser->err, node, "choose from wormhole, blackhole, quasar",
                              "the model has no arch '%s'", text);
        else if (!sweep_allow_value(exclusion->allows, parser->arena, &sweep->axes[axis], text))
            return node_error(parser->err, node,
                              sweep_value_choices(parser->arena, &sweep->axes[axis]),
                              "axis '%s' has no value '%s'", node->key, text);
    }
    return 0;
}

static int parse_exclusion(struct parser *parser, const struct node *node)
{
    struct sweep *sweep = parser->sweep;
    struct exclusion exclusion = {
        .allows = arena_alloc(parser->arena, sweep->value_count + 1, sizeof(bool))};

    if (sweep->exclusion_count == LIMIT_EXCLUSIONS)
        return node_error(parser->err, node,
                          "list several values in one entry, or tie the axes that go together",
                          "'exclude' has more than the limit of %d entries", LIMIT_EXCLUSIONS);
    if (node->kind != NODE_MAP || node->count == 0)
        return node_error(parser->err, node, "write, for example, - {dest_acc: true, tile_cnt: 8}",
                          "each entry of 'exclude' is a mapping from axes to values");
    for (size_t i = 0; i < node->count; i++)
        if (parse_condition(parser, &exclusion, &node->children[i]) < 0)
            return ERR_INPUT;
    sweep_allow_unnamed(exclusion.allows, sweep);
    *ARENA_PUSH(parser->arena, sweep->exclusions, sweep->exclusion_count) = exclusion;
    return 0;
}

int sweep_parse_axes(struct sweep *sweep, struct arena *arena, const struct node *root,
                     struct error *err)
{
    struct parser parser = {sweep, arena, err};
    const struct node *exclude = node_find(root, "exclude");
    size_t serial = 0;
    int rc = each_axis(&parser, node_find(root, "axes"), parse_tie);

    if (rc == 0)
        rc = each_axis(&parser, node_find(root, "check_axes"), widen_tie);
    for (size_t i = 0; i < sweep->axis_count; i++)
        for (size_t j = 0; j < sweep->axes[i].count; j++)
            sweep->axes[i].values[j].serial = serial++;
    for (size_t i = 0; exclude && rc == 0 && i < item_count(exclude); i++)
        rc = parse_exclusion(&parser, item_at(exclude, i));
    return rc;
}
