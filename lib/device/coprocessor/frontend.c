#include "device/coprocessor/frontend.h"

static void add_word(uint32_t **end, uint32_t word)
{
    if (word != 0)
        *(*end)++ = word;
}

/* Writes one pass of the outer loop, in which `last` replaces the inner loop's last instruction
 * unless it is 0. Returns its length. */
static uint32_t plan_pass(uint32_t *words, const uint32_t *mop, uint32_t last)
{
    uint32_t *end = words;

    add_word(&end, mop[MOP_START]);

    const uint32_t *loop = end;
    for (uint32_t i = 0; i < mop[MOP_INNER]; i++) {
        add_word(&end, mop[MOP_LOOP0]);
        add_word(&end, mop[MOP_LOOP1]);
    }
    if (end > loop && last != 0)
        end[-1] = last;
    add_word(&end, mop[MOP_END0]);
    add_word(&end, mop[MOP_END1]);
    return (uint32_t)(end - words);
}

void frontend_plan_passes(struct frontend *frontend)
{
    const uint32_t *mop = frontend->mop;
    const uint32_t length = plan_pass(frontend->passes, mop, mop[MOP_INNER_LAST]);

    plan_pass(frontend->passes + length, mop, mop[MOP_OUTER_LAST]);
    frontend->pass_length = mop[MOP_OUTER] > 0 ? length : 0;
    frontend->passes_known = true;
}
