#include "device/wormhole/expanders.h"

#include "device/coprocessor/units/units.h"

/* The MOP's registers, as its first template reads them. */
enum { MASKED_FLAGS = 1, MASKED_B, MASKED_A, MASKED_SKIP_A = 7, MASKED_SKIP_B };

static bool is_nop(uint32_t word)
{
    return word >> 24 == OP_NOP;
}

static uint32_t plan_masked(uint32_t *words, const uint32_t *mop, bool skips)
{
    const uint32_t of_a = !skips && field(mop[MASKED_FLAGS], 1, 1) ? 4 : 1;
    uint32_t count = 0;

    for (; count < of_a; count++)
        words[count] = mop[skips ? MASKED_SKIP_A : MASKED_A + count];
    if (field(mop[MASKED_FLAGS], 0, 1))
        words[count++] = mop[skips ? MASKED_SKIP_B : MASKED_B];
    return count;
}

static uint32_t plan_loops(uint32_t *words, const uint32_t *mop, bool is_final)
{
    const uint32_t inner = mop[MOP_INNER] & MOP_MAX_COUNT;
    uint32_t count = 0;

    if (!is_nop(mop[MOP_START]))
        words[count++] = mop[MOP_START];
    for (uint32_t i = 0; i < inner; i++) {
        words[count++] = mop[MOP_LOOP0];
        if (!is_nop(mop[MOP_LOOP1]))
            words[count++] = mop[MOP_LOOP1];
    }
    if (inner > 0)
        words[count - 1] = mop[is_final ? MOP_OUTER_LAST : MOP_INNER_LAST];
    for (unsigned end = MOP_END0; end <= MOP_END1 && !is_nop(mop[end]); end++)
        words[count++] = mop[end];
    return count;
}

/* The chip makes 129 passes of a single one that has only its end. */
static uint32_t outer_count(const uint32_t *mop)
{
    const uint32_t outer = mop[MOP_OUTER] & MOP_MAX_COUNT;

    return outer == 1 && is_nop(mop[MOP_START]) && (mop[MOP_INNER] & MOP_MAX_COUNT) == 0 &&
                   !is_nop(mop[MOP_END0])
               ? 129
               : outer;
}

bool expanders_plan_pass(struct frontend *frontend, struct expanders *expanders, uint32_t word)
{
    const uint32_t pass = frontend->mop_passes++;
    const uint32_t mask = expanders->mask_high | field(word, 0, 16);
    const bool has_loops = field(word, 23, 1);

    expanders->mop_count = has_loops ? outer_count(frontend->mop) : field(word, 16, 7) + 1;
    frontend->mop_next = frontend->mop_end = 0;
    if (!has_loops)
        frontend->mop_end =
            plan_masked(frontend->passes, frontend->mop, pass < 32 && field(mask, pass, 1));
    else if (expanders->mop_count > 0)
        frontend->mop_end =
            plan_loops(frontend->passes, frontend->mop, pass + 1 == expanders->mop_count);
    return frontend->mop_end > 0;
}

void expanders_take_replay(struct frontend *frontend, struct expanders *expanders)
{
    const struct pushed next = expanders_take(frontend, expanders);
    const uint32_t count = field(next.word, 4, 6) ? field(next.word, 4, 6) : 64;

    if (expanders->to_record > 0) {
        expanders->to_record--;
        expanders->buffer[expanders->slot++ % REPLAY_SLOTS] = next;
        if (expanders->executes)
            expanders_emit(frontend, expanders, (struct expanded){next, 0});
        return;
    }
    expanders->slot = field(next.word, 14, 5);
    if (field(next.word, 0, 1)) {
        expanders->to_record = count;
        expanders->executes = field(next.word, 1, 1);
        return;
    }
    expanders->to_play = count;
    expanders->played_by = next.pc;
    frontend->between += count;
    expanders_play(frontend, expanders);
}
