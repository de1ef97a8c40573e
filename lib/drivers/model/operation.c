#include "drivers/model/operation.h"

#include <string.h>

#include "base/text.h"
#include "sweeps/firmware/tensix_isa.h"

/* More than the buffers hold in any format. */
enum { MOST_TILES = 1024 };

/* Each list ends with a NULL name. */
struct spelling {
    const char *name;
    uint32_t value;
};

static const struct spelling formats[] = {{"Float32", TENSIX_FLOAT32},
                                          {"Float16", TENSIX_FLOAT16},
                                          {"Float16_b", TENSIX_FLOAT16_B},
                                          {"Bfp8_b", TENSIX_BFP8_B},
                                          {"Bfp4_b", TENSIX_BFP4_B},
                                          {"Int32", TENSIX_INT32},
                                          {"Int8", TENSIX_INT8},
                                          {"UInt16", TENSIX_UINT16},
                                          {"MxFp8R", TENSIX_MXFP8R},
                                          {"MxFp8P", TENSIX_MXFP8P},
                                          {0}};
static const struct spelling fidelities[] = {
    {"LoFi", 1}, {"HiFi2", 2}, {"HiFi3", 3}, {"HiFi4", 4}, {0}};
static const struct spelling binary_deeds[] = {
    {"Elwadd", DEED_ADD}, {"Elwsub", DEED_SUBTRACT}, {"Elwmul", DEED_MULTIPLY}, {0}};
static const struct spelling broadcasts[] = {{"None", 0},
                                             {"Column", TENSIX_BROADCAST_COLUMN},
                                             {"Row", TENSIX_BROADCAST_ROW},
                                             {"Scalar", TENSIX_BROADCAST_SCALAR},
                                             {0}};
static const struct spelling switches[] = {{"No", SWITCH_OFF},
                                           {"Yes", SWITCH_ON},
                                           {"False", SWITCH_OFF},
                                           {"True", SWITCH_ON},
                                           {"0", SWITCH_OFF},
                                           {"1", SWITCH_ON},
                                           {0}};

/* After a failure, later reads do nothing. */
struct reader {
    const struct sweep *sweep;
    size_t variant;
    struct arena arena;
    struct error *err;
    int rc;
};

const char *task_format_name(uint32_t format)
{
    const struct spelling *known = formats;

    while (known->name && known->value != format)
        known++;
    return known->name ? known->name : "an unknown format";
}

static const char *text_of(const struct reader *reader, const char *name)
{
    const size_t axis = sweep_find_axis(reader->sweep, name);

    return reader->rc == 0 && axis < reader->sweep->axis_count
               ? sweep_value(reader->sweep, reader->variant, axis)->text
               : NULL;
}

static void refuse(struct reader *reader, const char *cause, const char *hint)
{
    if (reader->rc == 0)
        reader->rc = error_set(reader->err, ERR_INPUT, cause, hint, "cannot check '%s' as %s",
                               reader->sweep->file, sweep_operation_name(reader->sweep->operation));
}

static uint32_t read_name(struct reader *reader, const char *axis, const struct spelling *known,
                          uint32_t fallback)
{
    const char *text = text_of(reader, axis);
    struct arena *arena = &reader->arena;
    struct strlist names = {0};

    if (!text)
        return fallback;
    for (const char *dot = strrchr(text, '.'); known->name; known++) {
        if (text_equal(dot ? dot + 1 : text, known->name))
            return known->value;
        strlist_push(&names, arena, known->name);
    }
    refuse(reader, arena_printf(arena, "the operation has no %s '%s'", axis, text),
           arena_printf(arena, "choose from %s", strlist_join(&names, arena, ", ")));
    return fallback;
}

static uint32_t read_count(struct reader *reader, const char *axis)
{
    const char *text = text_of(reader, axis);
    uint64_t count = 1;

    if (!text || (text_to_unsigned(&count, text) && count > 0 && count <= MOST_TILES))
        return (uint32_t)count;
    refuse(reader, arena_printf(&reader->arena, "%s is '%s'", axis, text),
           arena_printf(&reader->arena, "give it a number of tiles from 1 to %d", MOST_TILES));
    return 1;
}

static void read_matmul(struct task *task, struct reader *reader)
{
    const uint32_t products = task->tiles;

    task->deed = DEED_MATMUL;
    task->columns = read_count(reader, "ct_dim");
    task->depth = read_count(reader, "kt_dim");
    task->tiles = read_count(reader, "rt_dim") * task->columns;
    if (products != task->tiles * task->depth)
        refuse(reader,
               arena_printf(&reader->arena, "tile_cnt is %u, but rt_dim x ct_dim x kt_dim is %u",
                            products, task->tiles * task->depth),
               "make them equal, or cycles per tile will be wrong");
}

int task_of(struct task *out, const struct sweep *sweep, size_t variant, struct error *err)
{
    struct reader reader = {sweep, variant, .err = err};
    struct task task = {sweep->operation, read_count(&reader, "tile_cnt"), .phases = 1};

    if (!text_of(&reader, "tile_cnt"))
        refuse(&reader, "it has no axis 'tile_cnt'", "add one, with the tiles of one loop");
    task.formats[REGION_A] = read_name(&reader, "formats.input_A", formats, 0);
    task.formats[REGION_B] = read_name(&reader, "formats.input_B", formats, task.formats[REGION_A]);
    task.formats[REGION_OUT] = read_name(&reader, "formats.output", formats, 0);
    task.dest_acc = read_name(&reader, "dest_acc", switches, SWITCH_ABSENT);
    if (task.operation == OPERATION_DATACOPY || task.operation == OPERATION_SFPU_UNARY)
        task.unpack_to_dest = read_name(&reader, "unpack_to_dest", switches, SWITCH_ABSENT);
    if (task.operation == OPERATION_MATMUL)
        read_matmul(&task, &reader);
    if (task.operation == OPERATION_ELTWISE_BINARY) {
        task.deed = read_name(&reader, "mathop", binary_deeds, DEED_ADD);
        task.broadcast = read_name(&reader, "broadcast_type", broadcasts, 0);
    }
    if (task.deed == DEED_MULTIPLY || task.deed == DEED_MATMUL)
        task.phases = read_name(&reader, "math_fidelity", fidelities, 1);
    arena_free(&reader.arena);
    if (reader.rc == 0)
        *out = task;
    return reader.rc;
}

static struct face face_of(enum region region, uint32_t tile, uint32_t face)
{
    return (struct face){.region = (uint8_t)region, .index = (uint16_t)(tile * TILE_FACES + face)};
}

/* Faces 0 and 2 hold a tile's first column, and faces 0 and 1 its first row. */
static uint32_t broadcast_face(uint32_t broadcast, uint32_t face)
{
    switch (broadcast) {
    case TENSIX_BROADCAST_COLUMN:
        return face / 2 * 2;
    case TENSIX_BROADCAST_ROW:
        return face % 2;
    case TENSIX_BROADCAST_SCALAR:
        return 0;
    default:
        return face;
    }
}

struct content task_content(struct arena *arena, const struct task *task, uint32_t face)
{
    const uint32_t tile = face / TILE_FACES;
    const uint32_t place = face % TILE_FACES;
    const uint64_t steps = task->deed == DEED_MATMUL ? MATMUL_FACE_STEPS : ELTWISE_FACE_STEPS;
    struct share share = {
        {(uint16_t)task->deed, (uint16_t)task->broadcast, .a = face_of(REGION_A, tile, place)},
        steps * task->phases * STEP_WEIGHT};
    struct content content = {0};

    /* MVMUL takes its left operand from SrcB. */
    for (uint32_t k = 0; k < task->depth; k++) {
        share.term.a = face_of(REGION_B, k * task->columns + tile % task->columns, place);
        share.term.b = face_of(REGION_A, tile / task->columns * task->depth + k, place);
        *ARENA_PUSH(arena, content.shares, content.count) = share;
    }
    if (task->operation == OPERATION_ELTWISE_BINARY)
        share.term.b = face_of(REGION_B, tile, broadcast_face(task->broadcast, place));
    if (task->operation != OPERATION_MATMUL)
        *ARENA_PUSH(arena, content.shares, content.count) = share;
    for (uint16_t i = 0; task->operation == OPERATION_SFPU_UNARY && i < FACE_VECTORS; i++)
        *ARENA_PUSH(arena, content.shares, content.count) =
            (struct share){{.deed = DEED_SFPU, .a.index = i}, STEP_WEIGHT};
    return content;
}
