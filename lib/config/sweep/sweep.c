#include "config/sweep/sweep.h"

#include "base/text.h"
#include "config/node.h"
#include "config/sweep/axes.h"

struct parser {
    struct sweep *sweep;
    struct arena *arena;
    struct error *err;
};

const char *sweep_run_type_name(enum run_type run_type)
{
    static const char *const names[RUN_TYPE_COUNT] = {"L1_TO_L1", "UNPACK_ISOLATE", "MATH_ISOLATE",
                                                      "PACK_ISOLATE", "L1_CONGESTION"};
    return names[run_type];
}

const char *sweep_metric_name(enum run_type run_type, size_t index)
{
    static const char *const congestion[] = {"L1_CONGESTION[UNPACK]", "L1_CONGESTION[PACK]"};

    if (run_type == RUN_L1_CONGESTION)
        return index < COUNT_OF(congestion) ? congestion[index] : NULL;
    return index == 0 ? sweep_run_type_name(run_type) : NULL;
}

const char *sweep_operation_name(enum operation operation)
{
    static const char *const names[OPERATION_COUNT] = {"none", "datacopy", "eltwise_binary",
                                                       "matmul", "sfpu_unary"};
    return names[operation];
}

static struct strlist run_type_names(struct arena *arena)
{
    struct strlist names = {0};

    for (enum run_type type = 0; type < RUN_TYPE_COUNT; type++)
        strlist_push(&names, arena, sweep_run_type_name(type));
    return names;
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

static int parse_operation(struct parser *parser, const struct node *node)
{
    struct strlist names = {0};

    for (enum operation operation = OPERATION_NONE + 1; operation < OPERATION_COUNT; operation++) {
        strlist_push(&names, parser->arena, sweep_operation_name(operation));
        if (text_equal(node->text, sweep_operation_name(operation))) {
            parser->sweep->operation = operation;
            return 0;
        }
    }
    return node_error(
        parser->err, node,
        arena_printf(parser->arena, "choose from %s", strlist_join(&names, parser->arena, ", ")),
        "unknown operation '%s'", node->text);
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
        {"operation", parse_operation},
        /* These depend on each other, and are read afterwards. */
        {"axes", NULL},
        {"check_axes", NULL},
        {"exclude", NULL},
    };
    struct strlist known = {0};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (node_has_key(entry, keys[i].name))
            return keys[i].parse ? keys[i].parse(parser, entry) : 0;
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
    int rc = yaml_read(&root, arena, bytes, size, file, err);

    for (size_t i = 0; rc == 0 && root.kind == NODE_MAP && i < root.count; i++)
        rc = parse_entry(&parser, &root.children[i]);
    if (rc < 0)
        return rc;
    if (sweep.run_type_count == 0)
        return node_error(err, &root, "add, for example, run_types: [L1_TO_L1]",
                          "the key 'run_types' is missing");
    rc = sweep_parse_axes(&sweep, arena, &root, err);
    if (rc == 0)
        *out = sweep;
    return rc;
}

size_t sweep_find_axis(const struct sweep *sweep, const char *name)
{
    size_t axis = 0;

    while (axis < sweep->axis_count && !text_equal(sweep->axes[axis].name, name))
        axis++;
    return axis;
}
