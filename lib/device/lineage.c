#include "device/lineage.h"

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

/* The hashes are sums of these, so every bit of the input must reach every bit of the result. */
static uint64_t mix(uint64_t value, uint64_t seed)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;

    value += (seed + 1) * golden_ratio;
    for (int round = 0; round < 2; round++)
        value = (value ^ value >> 32) * golden_ratio;
    return value ^ value >> 32;
}

static struct face face_at(struct stretch stretch, uint32_t number)
{
    const uint32_t size = stretch.face_bytes;
    const uint32_t offset = stretch.address + number * size - TENSIX_MAP_BUFFERS;
    const uint32_t within = offset % TENSIX_MAP_OPERAND_BYTES;
    const uint32_t region =
        within % size == 0 ? REGION_A + offset / TENSIX_MAP_OPERAND_BYTES : REGION_MISALIGNED;

    return (struct face){(uint8_t)region, (uint8_t)stretch.format, (uint16_t)(within / size)};
}

static struct face read_face(struct lineage *lineage, struct stretch from, uint32_t number)
{
    const struct face face = face_at(from, number);
    const uint32_t address = from.address + number * from.face_bytes;
    bool *was_read = &lineage->was_read[(address - TENSIX_MAP_BUFFERS) / 128];

    if (!*was_read)
        lineage->tally.faces_read += mix(face_key(face), 0);
    *was_read = true;
    lineage->tally.efforts.of[EFFORT_UNPACK]++;
    return face;
}

static struct share *find_share(const struct content *content, struct term term)
{
    for (size_t i = content->count; i-- > 0;)
        if (memcmp(&content->shares[i].term, &term, sizeof term) == 0)
            return &content->shares[i];
    return NULL;
}

uint64_t content_weight(const struct content *content, struct term term)
{
    const struct share *share = find_share(content, term);

    return share ? share->weight : 0;
}

static void note_race(struct lineage *lineage, const struct dst_face *face, const char *race)
{
    if (lineage->race)
        return;
    lineage->race = race;
    lineage->race_tile = (unsigned)(face - lineage->dst) / TILE_FACES;
}

static void note_width(struct lineage *lineage)
{
    lineage->widths_used |= lineage->dst_is_wide ? DST_32_BITS : DST_16_BITS;
}

static void begin_read(struct lineage *lineage, const struct dst_face *face, cycle_t now)
{
    note_width(lineage);
    if (now < face->written_at)
        note_race(lineage, face, "is read before the last write to it has finished");
}

static void begin_write(struct lineage *lineage, struct dst_face *face, struct interval time,
                        bool replaces)
{
    if (time.from < face->read_until)
        note_race(lineage, face, "is overwritten while the packer still reads it");
    if (replaces)
        face->content.count = face->content.hash = 0;
    face->packed = false;
    face->written_at = time.until;
}

/* A product adds to what is there. A copy or a sum replaces it, but only once it has been packed:
 * until then a second write is repeated work, and must show. */
static void write_dst(struct lineage *lineage, struct dst_face *face, struct share share,
                      struct interval time)
{
    struct content *content = &face->content;

    note_width(lineage);
    begin_write(lineage, face, time, face->packed && share.term.deed <= DEED_SUBTRACT);
    content->hash += share.weight * mix(face_key(share.term.a) << 32 | face_key(share.term.b),
                                        (uint64_t)share.term.deed << 16 | share.term.broadcast);

    struct share *known = find_share(content, share.term);
    if (known) {
        known->weight += share.weight;
        return;
    }
    if (content->count == face->room)
        (void)ARENA_PUSH(&lineage->arena, content->shares, face->room);
    content->shares[content->count++] = share;
}

void lineage_unpack(struct lineage *lineage, struct bank_faces *bank, struct stretch from)
{
    for (uint32_t i = 0; i < from.faces; i++) {
        bank->count %= TILE_FACES;
        bank->faces[bank->count++] = read_face(lineage, from, i);
    }
}

static struct dst_face *dst_face_for(struct lineage *lineage, unsigned tile, struct face face)
{
    return &lineage->dst[tile * TILE_FACES + face.index % TILE_FACES];
}

void lineage_unpack_to_dst(struct lineage *lineage, unsigned tile, struct stretch from,
                           struct interval time)
{
    for (uint32_t i = 0; i < from.faces; i++) {
        const struct face face = read_face(lineage, from, i);
        const struct share copy = {{.deed = DEED_COPY, .a = face},
                                   (uint64_t)ELTWISE_FACE_STEPS * STEP_WEIGHT};

        write_dst(lineage, dst_face_for(lineage, tile, face), copy, time);
    }
    lineage->tally.faces_to_dst += from.faces;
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
    lineage->tally.fpu_mix += burst->steps * mix(burst->word, 0);
    for (unsigned i = 0; i < faces; i++) {
        const struct face first = a->count > 0 ? a->faces[i] : (struct face){0};
        struct face second = {0};

        if (b->count > 0)
            second = b->faces[broadcast == TENSIX_BROADCAST_COLUMN ? i * b->count / faces
                                                                   : i % b->count];

        const struct share share = {normal_term(deed_of(burst->word), broadcast, first, second),
                                    (uint64_t)burst->steps * (STEP_WEIGHT / faces)};
        write_dst(lineage, dst_face_for(lineage, burst->dst_tile, first), share, burst->time);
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

void lineage_pack(struct lineage *lineage, unsigned tile, struct stretch to, struct interval time)
{
    for (uint32_t i = 0; i < to.faces; i++) {
        const struct face face = face_at(to, i);
        struct dst_face *from = dst_face_for(lineage, tile, face);

        begin_read(lineage, from, time.from);
        from->packed = true;
        from->read_until = time.until;
        lineage->tally.efforts.of[EFFORT_PACK]++;
        if (face.region == REGION_SCRATCH)
            continue;
        lineage->tally.faces_written += mix(face_key(face), 0);
        lineage->contents_written += mix(from->content.hash, face_key(face));
        if (lineage->output_count < MOST_OUTPUTS)
            record_output(lineage, face, &from->content);
    }
}

void lineage_sfpu_load(struct lineage *lineage, unsigned lane, unsigned vector, cycle_t now)
{
    begin_read(lineage, &lineage->dst[vector / FACE_VECTORS], now);
    lineage->lanes[lane] = (struct lane){.origin = 1 + vector};
    lineage->tally.sfpu_steps++;
}

void lineage_sfpu_compute(struct lineage *lineage, unsigned opcode, unsigned lane, unsigned left,
                          unsigned right)
{
    const unsigned origin = lineage->lanes[left].origin;

    lineage->lanes[lane] = (struct lane){origin ? origin : lineage->lanes[right].origin, true};
    lineage->tally.sfpu_steps++;
    lineage->tally.sfpu_mix += mix(opcode, 0);
}

void lineage_sfpu_store(struct lineage *lineage, unsigned lane, unsigned vector,
                        struct interval time)
{
    struct dst_face *face = &lineage->dst[vector / FACE_VECTORS];
    const struct lane stored = lineage->lanes[lane];
    const bool in_place = stored.origin == 1 + vector && face->content.count > 0;
    const struct share share = {
        {.deed = in_place ? DEED_SFPU : DEED_STRAY_SFPU, .a.index = vector % FACE_VECTORS},
        STEP_WEIGHT};

    lineage->tally.efforts.of[EFFORT_SFPU]++;
    lineage->tally.sfpu_results += stored.computed;
    if (stored.computed || !in_place)
        write_dst(lineage, face, share, time);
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
