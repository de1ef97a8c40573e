/* The unpackers and the packer. */
#include "device/effects.h"
#include "device/units.h"

enum { FACE_DATUMS = 256 };

static const enum tensix_config engine_formats[ENGINES] = {
    TENSIX_CFG_UNPACK_A_FORMAT, TENSIX_CFG_UNPACK_B_FORMAT, TENSIX_CFG_PACK_FORMAT};

/* Sets `moved` to what the transfer reads or writes in L1. */
static const char *start_transfer(struct stretch *moved, struct coprocessor *cop, enum engine_id id,
                                  struct engine start, uint32_t faces, uint32_t datums_per_cycle)
{
    const uint32_t format = cop->config[engine_formats[id]];
    const uint32_t face_bytes = tensix_face_bytes(format);
    const uint32_t bytes = faces * face_bytes;
    const uint32_t port = id == ENGINE_PACK ? cop->arch->pack_words : cop->arch->unpack_words;
    uint32_t *address = &cop->addresses[id];

    if (faces == 0 || faces > TILE_FACES)
        return "must move 1 to 4 faces";
    if (bytes == 0)
        return "runs before its unit has a valid format";
    if (format > cop->arch->last_format)
        return "moves an MX format, which only Quasar has";
    if (*address < TENSIX_MAP_BUFFERS || *address + bytes > TENSIX_MAP_BUFFERS_END)
        return "has an address outside the tile buffers";
    *moved = (struct stretch){*address, format, face_bytes, faces};
    *address += bytes;
    cop->threads[start.thread].transfers++;
    start.active = true;
    start.port_words = port;
    start.words_left = (bytes + L1_WORD_BYTES - 1) / L1_WORD_BYTES;
    start.earliest_end = start.data_at + cycle_later(faces * FACE_DATUMS / datums_per_cycle,
                                                     (start.words_left + port - 1) / port);
    cop->engines[id] = start;
    return NULL;
}

void units_finish_transfer(struct coprocessor *cop, enum engine_id id, cycle_t now)
{
    struct engine *engine = &cop->engines[id];
    struct thread *thread = &cop->threads[engine->thread];

    engine->active = false;
    engine->results_at =
        now + 1 + (id == ENGINE_PACK ? cop->arch->pack_latency : cop->arch->unpack_latency);
    if (id != ENGINE_PACK && engine->set_valid)
        set_dvalid(cop, id, engine->results_at, false);
    thread->transfers--;
    expect_results(thread, engine->results_at);
    wake_threads(cop, id == ENGINE_PACK ? 1U << STALL_PACKER
                                        : 1U << STALL_UNPACKER | WAITS_FOR_VALID_BANK);
}

static const char *start_unpacker(struct stretch *moved, struct coprocessor *cop, enum engine_id id,
                                  unsigned thread, uint32_t word, cycle_t now)
{
    const struct engine start = {
        .set_valid = word >> 24 == TENSIX_OP_UNPACR && field(word, 8, 1),
        .thread = thread,
        .data_at = now + cop->arch->unpack_setup,
    };

    cop->unpack_issue_at = start.data_at;
    return start_transfer(moved, cop, id, start, field(word, 4, 4), cop->arch->unpack_datums);
}

const char *transfer_unpack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now)
{
    const enum engine_id id = names_source(word, 0) ? ENGINE_UNPACK_A : ENGINE_UNPACK_B;
    struct stretch moved;

    if (names_source(word, 0) == names_source(word, 1))
        return "must name one source";

    const char *problem = start_unpacker(&moved, cop, id, thread, word, now);
    if (!problem)
        lineage_unpack(&cop->lineage, filling_bank(cop, id), moved);
    return problem;
}

const char *transfer_unpack_to_dst(struct coprocessor *cop, unsigned thread, uint32_t word,
                                   cycle_t now)
{
    const uint32_t tile = cop->config[TENSIX_CFG_UNPACK_DST_TILE];
    const char *problem = check_dst(cop, tile, 1);
    struct stretch moved;

    if (!problem)
        problem = start_unpacker(&moved, cop, ENGINE_UNPACK_A, thread, word, now);
    if (problem)
        return problem;
    coprocessor_end_burst(cop);
    lineage_unpack_to_dst(&cop->lineage, tile, moved,
                          (struct interval){now, cop->engines[ENGINE_UNPACK_A].earliest_end});
    return NULL;
}

const char *transfer_pack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now)
{
    const struct engine start = {.thread = thread, .data_at = now + cop->arch->pack_setup};
    const uint32_t datum_bytes = cop->config[TENSIX_CFG_DST_32BIT] ? 4 : 2;
    const uint32_t tile = cop->config[TENSIX_CFG_PACK_DST_TILE];
    const char *problem = check_dst(cop, tile, 1);
    struct stretch moved;

    if (!problem)
        problem = start_transfer(&moved, cop, ENGINE_PACK, start, field(word, 4, 4),
                                 cop->arch->pack_dst_bytes / datum_bytes);
    if (problem)
        return problem;
    coprocessor_end_burst(cop);
    lineage_pack(&cop->lineage, tile, moved,
                 (struct interval){now, cop->engines[ENGINE_PACK].earliest_end});
    return NULL;
}
