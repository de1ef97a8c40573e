#include "drivers/model/check.h"

#include <inttypes.h>

#include "drivers/model/operation.h"
#include "sweeps/firmware/tensix_isa.h"

#define HINT "a faster kernel must still do each piece of the operation exactly once a loop"

struct checker {
    struct task task;
    struct arena arena;
    struct error *err;
};

static const char *face_words(struct arena *arena, struct face face)
{
    static const char *const regions[] = {
        [REGION_A] = "A", [REGION_B] = "B", [REGION_OUT] = "output", [REGION_SCRATCH] = "scratch"};

    if (face.region == REGION_NONE)
        return "an empty bank";
    if (face.region == REGION_MISALIGNED)
        return "an address inside a face";
    return arena_printf(arena, "%s tile %d face %d", regions[face.region], face.index / TILE_FACES,
                        face.index % TILE_FACES);
}

static const char *term_words(struct arena *arena, struct term term)
{
    static const char *const broadcasts[] = {"", " with column broadcast", " with row broadcast",
                                             " with scalar broadcast"};
    static const char *const results[] = {
        [DEED_ADD] = "sum", [DEED_SUBTRACT] = "difference", [DEED_MULTIPLY] = "product"};

    switch (term.deed) {
    case DEED_COPY:
        return arena_printf(arena, "the copy of %s", face_words(arena, term.a));
    case DEED_SFPU:
        return arena_printf(arena, "the SFPU's pass over its vector %d", term.a.index);
    case DEED_STRAY_SFPU:
        return arena_printf(arena, "a store of other data to its vector %d", term.a.index);
    case DEED_MATMUL:
        return arena_printf(arena, "the matrix product of %s and %s", face_words(arena, term.b),
                            face_words(arena, term.a));
    default:
        return arena_printf(arena, "the %s of %s and %s%s", results[term.deed],
                            face_words(arena, term.a), face_words(arena, term.b),
                            broadcasts[term.broadcast / TENSIX_BROADCAST_COLUMN]);
    }
}

/* Checks the face's format and takes it out, as in the task's terms. */
static int strip_format(struct checker *checker, struct face *face)
{
    const uint32_t wanted = face->region <= REGION_OUT ? checker->task.formats[face->region] : 0;

    if (wanted != 0 && face->format != wanted)
        return error_set(checker->err, ERR_RUN,
                         arena_printf(&checker->arena, "%s is moved as %s, not as %s",
                                      face_words(&checker->arena, *face),
                                      task_format_name(face->format), task_format_name(wanted)),
                         "configure each unit with the format that the variant names",
                         "wrong format");
    face->format = 0;
    return 0;
}

/* The first term of `found` that `wanted` lacks, or NULL. */
static const char *surplus_words(struct arena *arena, const struct content *found,
                                 const struct content *wanted)
{
    for (size_t i = 0; i < found->count; i++)
        if (content_weight(wanted, found->shares[i].term) == 0)
            return term_words(arena, found->shares[i].term);
    return NULL;
}

static int compare_contents(struct checker *checker, struct face face, const struct content *found)
{
    struct arena *arena = &checker->arena;
    const struct content wanted = task_content(arena, &checker->task, face.index);
    const char *surplus = surplus_words(arena, found, &wanted);

    for (const struct share *share = wanted.shares; share < wanted.shares + wanted.count; share++) {
        const uint64_t weight = content_weight(found, share->term);

        if (weight == share->weight)
            continue;
        error_set(checker->err, ERR_RUN, NULL, HINT, "%s work",
                  weight < share->weight ? "dropped" : "repeated");
        if (weight == 0)
            error_cause(checker->err, "%s lacks %s%s%s", face_words(arena, face),
                        term_words(arena, share->term), surplus ? ", and has instead " : "",
                        surplus ? surplus : "");
        else
            error_cause(checker->err, "in %s, the instructions for %s number %g, not %g",
                        face_words(arena, face), term_words(arena, share->term),
                        (double)weight / STEP_WEIGHT, (double)share->weight / STEP_WEIGHT);
        return ERR_RUN;
    }
    if (!surplus)
        return 0;
    return error_set(checker->err, ERR_RUN,
                     arena_printf(arena, "%s also holds %s", face_words(arena, face), surplus),
                     "look for a tile of Dst that is not cleared, or is written twice",
                     "extra work");
}

static int check_output(struct checker *checker, struct output output)
{
    struct content found = {0};
    int rc = strip_format(checker, &output.face);

    if (rc == 0 &&
        (output.face.region != REGION_OUT || output.face.index / TILE_FACES >= checker->task.tiles))
        return error_set(
            checker->err, ERR_RUN,
            arena_printf(&checker->arena, "pack writes %s, but the output has %u tiles",
                         face_words(&checker->arena, output.face), checker->task.tiles),
            "pack the tiles one after the other from PERF_BUFFER_OUT", "extra work");
    for (size_t i = 0; rc == 0 && i < output.content.count; i++) {
        struct share share = output.content.shares[i];

        rc = strip_format(checker, &share.term.a);
        if (rc == 0)
            rc = strip_format(checker, &share.term.b);
        *ARENA_PUSH(&checker->arena, found.shares, found.count) = share;
    }
    return rc < 0 ? rc : compare_contents(checker, output.face, &found);
}

static int check_writes(struct checker *checker, const struct lineage *lineage,
                        uint32_t loop_factor)
{
    const size_t faces = (size_t)checker->task.tiles * TILE_FACES;
    uint64_t *writes = arena_alloc(&checker->arena, faces, sizeof *writes);

    for (size_t i = 0; i < lineage->output_count; i++)
        writes[lineage->outputs[i].face.index] += lineage->outputs[i].writes;
    for (size_t i = 0; i < faces; i++) {
        const struct face face = {.region = REGION_OUT, .index = (uint16_t)i};

        if (writes[i] == loop_factor)
            continue;
        error_set(checker->err, ERR_RUN, NULL, HINT, "%s work",
                  writes[i] < loop_factor ? "dropped" : "repeated");
        error_cause(checker->err, "%s is packed %" PRIu64 " time%s, but LOOP_FACTOR is %u",
                    face_words(&checker->arena, face), writes[i], writes[i] == 1 ? "" : "s",
                    loop_factor);
        return ERR_RUN;
    }
    return 0;
}

int model_check_outputs(const struct lineage *lineage, const struct sweep *sweep, size_t variant,
                        struct error *err)
{
    struct checker checker = {.err = err};
    int rc = task_of(&checker.task, sweep, variant, err);

    for (size_t i = 0; rc == 0 && i < lineage->output_count; i++)
        rc = check_output(&checker, lineage->outputs[i]);
    if (rc == 0)
        rc = check_writes(&checker, lineage, sweep->loop_factor);
    arena_free(&checker.arena);
    return rc;
}

static int check_width(const struct lineage *lineage, enum task_switch dest_acc, struct error *err)
{
    const bool wide = dest_acc == SWITCH_ON;

    if (dest_acc == SWITCH_ABSENT || !(lineage->widths_used & (wide ? DST_16_BITS : DST_32_BITS)))
        return 0;
    error_set(err, ERR_RUN, NULL,
              "set TENSIX_CFG_DST_32BIT from DEST_ACC in INIT, under every run type",
              "wrong width of Dst");
    error_cause(err, "Dst is used with %d bits a datum, but dest_acc asks for %d", wide ? 16 : 32,
                wide ? 32 : 16);
    return ERR_RUN;
}

static int check_path(const struct tally *tally, enum task_switch to_dest, struct error *err)
{
    const uint64_t faces = tally->efforts.of[EFFORT_UNPACK];
    const bool direct = to_dest == SWITCH_ON;
    const uint64_t astray = direct ? faces - tally->faces_to_dst : tally->faces_to_dst;

    if (to_dest == SWITCH_ABSENT || astray == 0)
        return 0;
    error_set(err, ERR_RUN, NULL,
              "choose between TENSIX_UNPACR_DST and TENSIX_UNPACR by UNPACK_TO_DEST",
              "wrong unpack path");
    error_cause(err, "%" PRIu64 " of %" PRIu64 " faces go %s, but unpack_to_dest is %s", astray,
                faces, direct ? "to a source register" : "straight to Dst",
                direct ? "true" : "false");
    return ERR_RUN;
}

int model_check_modes(const struct lineage *lineage, const struct sweep *sweep, size_t variant,
                      struct error *err)
{
    struct task task;
    int rc = task_of(&task, sweep, variant, err);

    if (rc == 0)
        rc = check_width(lineage, task.dest_acc, err);
    return rc < 0 ? rc : check_path(&lineage->tally, task.unpack_to_dest, err);
}
