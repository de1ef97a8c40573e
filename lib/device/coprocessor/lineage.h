/* Where the data in each register and output face came from: identities, not arithmetic.
 *
 * The FPU's instructions carry no row counters, so those that use one SrcA bank are spread evenly
 * over its faces, and a face keeps its place in the tile from L1 through Dst to L1. */
#ifndef DEVICE_COPROCESSOR_LINEAGE_H
#define DEVICE_COPROCESSOR_LINEAGE_H

#include <stdbool.h>

#include "base/arena.h"
#include "device/arch.h"
#include "sweeps/firmware/memory_map.h"

enum { TILE_FACES = 4, FACE_VECTORS = 8, DST_TILES = 16, SFPU_REGISTERS = 8 };
enum { TILE_VECTORS = TILE_FACES * FACE_VECTORS };
enum { SOURCES = 2, SOURCE_BANKS = 2 };

/* FPU instructions for one face in one fidelity phase. */
enum { ELTWISE_FACE_STEPS = 2, MATMUL_FACE_STEPS = 4 };

/* One instruction's weight. It divides evenly among 1 to 4 faces. */
enum { STEP_WEIGHT = 12 };

enum region {
    REGION_NONE, /* a mocked or zeroed bank */
    REGION_A,
    REGION_B,
    REGION_OUT,
    REGION_SCRATCH,
    REGION_MISALIGNED /* not at the start of a face of that format */
};

struct face {
    uint8_t region, format;
    uint16_t index; /* TILE_FACES * tile + face */
};

enum deed {
    DEED_COPY,
    DEED_ADD,
    DEED_SUBTRACT,
    DEED_MULTIPLY,
    DEED_MATMUL,
    DEED_SFPU,      /* on the vector a.index of the face, in place */
    DEED_STRAY_SFPU /* a store of another vector's result, or onto a face that holds nothing */
};

/* Zero in any field that the deed does not use. */
struct term {
    uint16_t deed, broadcast;
    struct face a, b;
};

/* What has gone into a face since it was cleared, in any order. */
struct content {
    struct share {
        struct term term;
        uint64_t weight;
    } * shares;
    size_t count;
    uint64_t hash;
};

/* A face in L1 that was packed `writes` times with one content. */
struct output {
    struct face face;
    struct content content;
    uint64_t writes;
};

/* The kinds of work that move or change a tile, in the order of the pipeline. */
enum effort { EFFORT_UNPACK, EFFORT_FPU, EFFORT_SFPU, EFFORT_PACK, EFFORTS };

/* Faces unpacked, FPU instructions, SFPU stores and faces packed. */
struct efforts {
    uint64_t of[EFFORTS];
};

enum dst_width { DST_16_BITS = 1, DST_32_BITS = 2 };

/* What the units did. None of it depends on how the stages interleave. */
struct tally {
    struct efforts efforts;
    uint64_t dvalids;
    uint64_t faces_to_dst; /* of those unpacked */
    uint64_t sfpu_steps;   /* loads and arithmetic */
    uint64_t sfpu_results; /* stores of a value that arithmetic made */

    /* Hashes that do not depend on order. */
    uint64_t faces_read; /* each face once, however often it is read */
    uint64_t faces_written, fpu_mix, sfpu_mix;
};

/* The work that had been issued when a core read the clock. */
struct milestone {
    uint32_t time, entry;
    struct efforts efforts;
};

/* Start from {0}. */
struct lineage {
    struct tally tally;
    struct output *outputs; /* stops growing at several times as many as L1 has faces */
    size_t output_count;
    const char *race; /* the first clash over a tile of Dst, to follow "Dst tile 3 ", or NULL */
    unsigned race_tile;
    uint64_t contents_written; /* a hash that does not depend on order */
    bool dst_is_wide;
    unsigned widths_used; /* enum dst_width, over all data that went into or out of Dst */

    struct milestones {
        struct milestone *items;
        size_t count;
    } milestones[MAX_CORES];

    struct bank_faces {
        struct face faces[TILE_FACES];
        unsigned count;
    } banks[SOURCES][SOURCE_BANKS];
    struct dst_face {
        struct content content;
        uint64_t *term_hashes; /* one for each share, to find it by */
        size_t room;
        bool packed;
        cycle_t written_at, read_until;
    } dst[DST_TILES * TILE_FACES];
    struct lane {
        unsigned origin; /* 1 + the Dst vector that it was loaded from, or 0 */
        bool computed;
    } lanes[SFPU_REGISTERS];
    /* A face takes more than 128 bytes, so each has a flag of its own. */
    bool was_read[(TENSIX_MAP_BUFFERS_END - TENSIX_MAP_BUFFERS) / 128];
    size_t last_output;
    struct arena arena;
};

/* The cycles from an access's start until it has taken effect. */
struct interval {
    cycle_t from, until;
};

/* Faces that follow each other in L1, within the tile buffers. */
struct stretch {
    uint32_t address, format, face_bytes, faces;
};

/* Equal FPU instructions, on one bank of each source and one Dst tile. */
struct burst {
    uint32_t word;
    uint32_t steps;
    unsigned banks[SOURCES];
    unsigned dst_tile;
    struct interval time;
};

void lineage_free(struct lineage *lineage);

void lineage_unpack(struct lineage *lineage, struct bank_faces *bank, const struct stretch *from);
void lineage_unpack_to_dst(struct lineage *lineage, unsigned tile, const struct stretch *from,
                           struct interval time);
void lineage_compute(struct lineage *lineage, const struct burst *burst);
void lineage_clear(struct lineage *lineage, unsigned first_tile, unsigned tiles, cycle_t now);
void lineage_pack(struct lineage *lineage, unsigned tile, const struct stretch *to,
                  struct interval time);

/* `vector` counts through all of Dst. */
void lineage_sfpu_store(struct lineage *lineage, unsigned lane, unsigned vector,
                        struct interval time);

/* For each reading of the clock. `entry` is the address of the core's next profiler entry, which
 * will hold the last reading before it. `pending` has not yet been through lineage_compute. */
void lineage_mark(struct lineage *lineage, unsigned core, uint32_t entry,
                  const struct burst *pending, cycle_t now);
/* The work of all cores up to `time`, at which a zone of `core` opened or closed. */
struct efforts lineage_efforts_at(const struct lineage *lineage, unsigned core, uint32_t time);

/* The weight of `term` in `content`, which may be 0. */
uint64_t content_weight(const struct content *content, struct term term);

/* The rest is inline, since the SFPU has an instruction in nearly every cycle. */

/* The hashes are sums of these, so every bit of the input must reach every bit of the result. */
static inline uint64_t lineage_mix(uint64_t value, uint64_t seed)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;

    value += (seed + 1) * golden_ratio;
    for (int round = 0; round < 2; round++)
        value = (value ^ value >> 32) * golden_ratio;
    return value ^ value >> 32;
}

static inline void lineage_note_race(struct lineage *lineage, const struct dst_face *face,
                                     const char *race)
{
    if (lineage->race)
        return;
    lineage->race = race;
    lineage->race_tile = (unsigned)(face - lineage->dst) / TILE_FACES;
}

static inline void lineage_note_width(struct lineage *lineage)
{
    lineage->widths_used |= lineage->dst_is_wide ? DST_32_BITS : DST_16_BITS;
}

static inline void lineage_begin_read(struct lineage *lineage, const struct dst_face *face,
                                      cycle_t now)
{
    lineage_note_width(lineage);
    if (now < face->written_at)
        lineage_note_race(lineage, face, "is read before the last write to it has finished");
}

static inline void lineage_sfpu_load(struct lineage *lineage, unsigned lane, unsigned vector,
                                     cycle_t now)
{
    lineage_begin_read(lineage, &lineage->dst[vector / FACE_VECTORS], now);
    lineage->lanes[lane] = (struct lane){.origin = 1 + vector};
    lineage->tally.sfpu_steps++;
}

static inline void lineage_sfpu_compute(struct lineage *lineage, unsigned opcode, unsigned lane,
                                        unsigned left, unsigned right)
{
    const unsigned origin = lineage->lanes[left].origin;

    lineage->lanes[lane] = (struct lane){origin ? origin : lineage->lanes[right].origin, true};
    lineage->tally.sfpu_steps++;
    lineage->tally.sfpu_mix += lineage_mix(opcode, 0);
}

#endif
