/* The instructions that start the unpackers and the packer. */
#include "device/coprocessor/engines.h"
#include "device/coprocessor/units/units.h"

enum { FACE_DATUMS = 256 };

static const char *problem_with(const struct coprocessor *cop, const struct stretch *moved)
{
    if (moved->faces == 0 || moved->faces > TILE_FACES)
        return "must move 1 to 4 faces";
    if (moved->face_bytes == 0)
        return "runs before its unit has a valid format";
    if (moved->format > cop->arch->last_format)
        return "moves an MX format, which only Quasar has";
    if (moved->address < TENSIX_MAP_BUFFERS ||
        moved->address + moved->faces * moved->face_bytes > TENSIX_MAP_BUFFERS_END)
        return "has an address outside the tile buffers";
    return NULL;
}

/* Sets `moved` to what the transfer reads or writes in L1. False after a fault. */
__attribute__((always_inline)) static inline bool
start_transfer(struct stretch *moved, struct coprocessor *cop, struct thread *thread,
               enum engine_id id, uint32_t word, cycle_t now)
{
    static const enum tensix_config formats[ENGINES] = {
        TENSIX_CFG_UNPACK_A_FORMAT, TENSIX_CFG_UNPACK_B_FORMAT, TENSIX_CFG_PACK_FORMAT};
    const struct arch *arch = cop->arch;
    const uint32_t format = cop->config[formats[id]];

    *moved =
        (struct stretch){cop->addresses[id], format, tensix_face_bytes(format), field(word, 4, 4)};

    const char *problem = problem_with(cop, moved);
    if (problem)
        return !unit_fault(cop, thread, problem);

    const uint32_t bytes = moved->faces * moved->face_bytes;
    const uint32_t datums_a_cycle =
        id == ENGINE_PACK ? arch->pack_dst_bytes / (cop->config[TENSIX_CFG_DST_32BIT] ? 4 : 2)
                          : arch->unpack_datums;

    if (id != ENGINE_PACK)
        cop->unpack_issue_at = now + arch->unpack_setup;
    cop->addresses[id] += bytes;
    cop->engines[id].set_valid = word >> 24 == TENSIX_OP_UNPACR && field(word, 8, 1);
    cop->engines[id].thread = thread->id;
    thread->transfers++;
    engines_start(cop, id, (bytes + L1_WORD_BYTES - 1) / L1_WORD_BYTES,
                  moved->faces * FACE_DATUMS / datums_a_cycle, now,
                  now + (id == ENGINE_PACK ? arch->pack_setup : arch->unpack_setup));
    return true;
}

/* For a transfer that has just started. */
static struct interval least_time(const struct engine *engine, cycle_t now)
{
    return (struct interval){now, engine->last_cycle + 1};
}

bool attempt_unpack(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const enum engine_id id = names_source(word, 0) ? ENGINE_UNPACK_A : ENGINE_UNPACK_B;
    struct stretch moved;

    if (held_until(thread, STALL_UNPACKER, cop->unpack_issue_at, now) ||
        (names_source(word, 0) && held_from_filling(cop, thread, 0, now)) ||
        (names_source(word, 1) && held_from_filling(cop, thread, 1, now)))
        return false;
    if (names_source(word, 0) == names_source(word, 1))
        return unit_fault(cop, thread, "must name one source");
    if (start_transfer(&moved, cop, thread, id, word, now))
        lineage_unpack(&cop->lineage, filling_bank(cop, id), &moved);
    return true;
}

bool attempt_unpack_to_dst(struct coprocessor *cop, struct thread *thread, uint32_t word,
                           cycle_t now)
{
    const struct engine *engine = &cop->engines[ENGINE_UNPACK_A];
    const uint32_t tile = cop->config[TENSIX_CFG_UNPACK_DST_TILE];
    struct stretch moved;

    if (held_from_dst(cop, thread, CLIENT_UNPACK) ||
        held_while(thread, STALL_UNPACKER, engine->active) ||
        held_until(thread, STALL_UNPACKER, cop->unpack_issue_at, now))
        return false;
    if (is_beyond_dst(cop, tile, 1))
        return unit_fault(cop, thread, BEYOND_DST);
    if (!start_transfer(&moved, cop, thread, ENGINE_UNPACK_A, word, now))
        return true;
    coprocessor_end_burst(cop);
    lineage_unpack_to_dst(&cop->lineage, tile, &moved, least_time(engine, now));
    return true;
}

bool attempt_pack(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const struct engine *engine = &cop->engines[ENGINE_PACK];
    const uint32_t tile = cop->config[TENSIX_CFG_PACK_DST_TILE];
    struct stretch moved;

    if (held_from_dst(cop, thread, CLIENT_PACK) || held_while(thread, STALL_PACKER, engine->active))
        return false;
    if (is_beyond_dst(cop, tile, 1))
        return unit_fault(cop, thread, BEYOND_DST);
    if (!start_transfer(&moved, cop, thread, ENGINE_PACK, word, now))
        return true;
    coprocessor_end_burst(cop);
    lineage_pack(&cop->lineage, tile, &moved, least_time(engine, now));
    return true;
}
