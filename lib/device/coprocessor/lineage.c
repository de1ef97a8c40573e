#include "device/coprocessor/lineage.h"

#include <string.h>

#include "sweeps/firmware/tensix_isa.h"

enum { MOST_OUTPUTS = 1 << 14, MOST_MILESTONES = TENSIX_MAP_PROFILER_BYTES / 8 };

void lineage_free(struct lineage *lineage)
{
    arena_free(&lineage->arena);
}

static uint64_t face_key(struct face face)
{
    return (uint64_t)face.region << 24 | (uint64_t)face.format << 16 | face.index;
}

static struct face face_at(const struct stretch *stretch, uint32_t number)
{
    const uint32_t size = stretch->face_bytes;
    const uint32_t offset = stretch->address + number * size - TENSIX_MAP_BUFFERS;
    const uint32_t within = offset % TENSIX_MAP_OPERAND_BYTES;
    const uint32_t region =
        within % size == 0 ? REGION_A + offset / TENSIX_MAP_OPERAND_BYTES : REGION_MISALIGNED;

    return (struct face){(uint8_t)region, (uint8_t)stretch->format, (uint16_t)(within / size)};
}

static struct face read_face(struct lineage *lineage, const struct stretch *from, uint32_t number)
{
    const struct face face = face_at(from, number);
    const uint32_t address = from->address + number * from->face_bytes;
    bool *was_read = &lineage->was_read[(address - TENSIX_MAP_BUFFERS) / 128];

    if (!*was_read)
        lineage->tally.faces_read += lineage_mix(face_key(face), 0);
    *was_read = true;
    lineage->tally.efforts.of[EFFORT_UNPACK]++;
    return face;
}

uint64_t content_weight(const struct content *content, struct term term)
{
    for (size_t i = 0; i < content->count; i++)
        if (memcmp(&content->shares[i].term, &term, sizeof term) == 0)
            return content->shares[i].weight;
    return 0;
}

static void begin_write(struct lineage *lineage, struct dst_face *face, struct interval time,
                        bool replaces)
{
    if (time.from < face->read_until)
        lineage_note_race(lineage, face, "is overwritten while the packer still reads it");
    if (replaces)
        face->content.count = face->content.hash = 0;
    face->packed = false;
    face->written_at = time.until;
}

__attribute__((cold)) static void add_room(struct lineage *lineage, struct dst_face *face)
{
    struct arena *arena = &lineage->arena;

    face->term_hashes = arena_grow(arena, face->term_hashes, face->room, sizeof *face->term_hashes);
    (void)ARENA_PUSH(arena, face->content.shares, face->room);
}

/* A product adds to what is there. A copy or a sum replaces it, but only once it has been packed:
 * until then a second write is repeated work, and must show. */
__attribute__((always_inline)) static inline void write_dst(struct lineage *lineage,
                                                            struct dst_face *face, struct term term,
                                                            uint64_t weight, struct interval time)
{
    struct content *content = &face->content;
    const uint64_t hash = lineage_mix(face_key(term.a) << 32 | face_key(term.b),
                                      (uint64_t)term.deed << 16 | term.broadcast);

    lineage_note_width(lineage);
    begin_write(lineage, face, time, face->packed && term.deed <= DEED_SUBTRACT);
    content->hash += weight * hash;
    for (size_t i = 0; i < content->count; i++) {
        if (face->term_hashes[i] == hash) {
            content->shares[i].weight += weight;
            return;
        }
    }
    if (content->count == face->room)
        add_room(lineage, face);
    face->term_hashes[content->count] = hash;
    content->shares[content->count++] = (struct share){term, weight};
}

void lineage_unpack(struct lineage *lineage, struct bank_faces *bank, const struct stretch *from)
{
    for (uint32_t i = 0; i < from->faces; i++) {
        bank->count %= TILE_FACES;
        bank->faces[bank->count++] = read_face(lineage, from, i);
    }
}

static struct dst_face *dst_face_for(struct lineage *lineage, unsigned tile, struct face face)
{
    return &lineage->dst[tile * TILE_FACES + face.index % TILE_FACES];
}

void lineage_unpack_to_dst(struct lineage *lineage, unsigned tile, const struct stretch *from,
                           struct interval time)
{
    for (uint32_t i = 0; i < from->faces; i++) {
        const struct face face = read_face(lineage, from, i);
        const struct term copy = {.deed = DEED_COPY, .a = face};

        write_dst(lineage, dst_face_for(lineage, tile, face), copy,
                  (uint64_t)ELTWISE_FACE_STEPS * STEP_WEIGHT, time);
    }
    lineage->tally.faces_to_dst += from->faces;
}

static enum deed deed_of(uint32_t word)
{
    switch (word >> 24) {
    case TENSIX_OP_ELWADD:
        return DEED_ADD;
    case TENSIX_OP_ELWSUB:
        return DEED_SUBTRACT;
    case TENSIX_OP_ELWMUL:
        return DEED_MULTIPLY;
    case TENSIX_OP_MVMUL:
        return DEED_MATMUL;
    default:
        return DEED_COPY;
    }
}

/* Equal work has one term, whichever instruction and operand order did it. */
static struct term normal_term(enum deed deed, uint32_t broadcast, struct face a, struct face b)
{
    const bool commutes = !broadcast && (deed == DEED_ADD || deed == DEED_MULTIPLY);

    if (deed == DEED_COPY || (deed == DEED_ADD && b.region == REGION_NONE))
        return (struct term){.deed = DEED_COPY, .a = a};
    if (commutes && face_key(b) < face_key(a))
        return (struct term){(uint16_t)deed, 0, b, a};
    return (struct term){(uint16_t)deed, (uint16_t)broadcast, a, b};
}

void lineage_compute(struct lineage *lineage, const struct burst *burst)
{
    const struct bank_faces *a = &lineage->banks[0][burst->banks[0]];
    const struct bank_faces *b = &lineage->banks[1][burst->banks[1]];
    const uint32_t broadcast = burst->word & TENSIX_BROADCAST_SCALAR;
    const unsigned faces = a->count > 0 ? a->count : 1;

    lineage->tally.efforts.of[EFFORT_FPU] += burst->steps;
    lineage->tally.fpu_mix += burst->steps * lineage_mix(burst->word, 0);
    for (unsigned i = 0; i < faces; i++) {
        const struct face first = a->count > 0 ? a->faces[i] : (struct face){0};
        struct face second = {0};

        if (b->count > 0)
            second = b->faces[broadcast == TENSIX_BROADCAST_COLUMN ? i * b->count / faces
                                                                   : i % b->count];

        write_dst(lineage, dst_face_for(lineage, burst->dst_tile, first),
                  normal_term(deed_of(burst->word), broadcast, first, second),
                  (uint64_t)burst->steps * (STEP_WEIGHT / faces), burst->time);
    }
}

void lineage_clear(struct lineage *lineage, unsigned first_tile, unsigned tiles, cycle_t now)
{
    for (unsigned i = first_tile * TILE_FACES; i < (first_tile + tiles) * TILE_FACES; i++)
        begin_write(lineage, &lineage->dst[i], (struct interval){now, now}, true);
}

/* Outputs mostly come round in the same order, so the search starts after the last one. */
static void record_output(struct lineage *lineage, struct face face, const struct content *content)
{
    for (size_t tried = 0; tried < lineage->output_count; tried++) {
        if (++lineage->last_output >= lineage->output_count)
            lineage->last_output = 0;

        struct output *output = &lineage->outputs[lineage->last_output];
        if (output->content.hash == content->hash && face_key(output->face) == face_key(face)) {
            output->writes++;
            return;
        }
    }

    struct output added = {face, *content, 1};
    added.content.shares = arena_alloc(&lineage->arena, content->count, sizeof(struct share));
    for (size_t i = 0; i < content->count; i++)
        added.content.shares[i] = content->shares[i];
    lineage->last_output = lineage->output_count;
    *ARENA_PUSH(&lineage->arena, lineage->outputs, lineage->output_count) = added;
}

void lineage_pack(struct lineage *lineage, unsigned tile, const struct stretch *to,
                  struct interval time)
{
    for (uint32_t i = 0; i < to->faces; i++) {
        const struct face face = face_at(to, i);
        struct dst_face *from = dst_face_for(lineage, tile, face);

        lineage_begin_read(lineage, from, time.from);
        from->packed = true;
        from->read_until = time.until;
        lineage->tally.efforts.of[EFFORT_PACK]++;
        if (face.region == REGION_SCRATCH)
            continue;
        lineage->tally.faces_written += lineage_mix(face_key(face), 0);
        lineage->contents_written += lineage_mix(from->content.hash, face_key(face));
        if (lineage->output_count < MOST_OUTPUTS)
            record_output(lineage, face, &from->content);
    }
}

void lineage_sfpu_store(struct lineage *lineage, unsigned lane, unsigned vector,
                        struct interval time)
{
    struct dst_face *face = &lineage->dst[vector / FACE_VECTORS];
    const struct lane stored = lineage->lanes[lane];
    const bool in_place = stored.origin == 1 + vector && face->content.count > 0;
    const struct term term = {.deed = in_place ? DEED_SFPU : DEED_STRAY_SFPU,
                              .a.index = vector % FACE_VECTORS};

    lineage->tally.efforts.of[EFFORT_SFPU]++;
    lineage->tally.sfpu_results += stored.computed;
    if (stored.computed || !in_place)
        write_dst(lineage, face, term, STEP_WEIGHT, time);
}

void lineage_mark(struct lineage *lineage, unsigned core, uint32_t entry,
                  const struct burst *pending, cycle_t now)
{
    struct milestones *own = &lineage->milestones[core];
    struct milestone reached = {(uint32_t)now, entry, lineage->tally.efforts};

    reached.efforts.of[EFFORT_FPU] += pending->steps;
    if (own->count > 0 && own->items[own->count - 1].entry == entry)
        own->items[own->count - 1] = reached;
    else if (own->count < MOST_MILESTONES)
        *ARENA_PUSH(&lineage->arena, own->items, own->count) = reached;
}

struct efforts lineage_efforts_at(const struct lineage *lineage, unsigned core, uint32_t time)
{
    const struct milestones *own = &lineage->milestones[core];

    for (size_t i = own->count; i-- > 0;)
        if (own->items[i].time <= time)
            return own->items[i].efforts;
    return (struct efforts){0};
}
