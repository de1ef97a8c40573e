#include "device/frontend.h"

static void add_word(struct mop_pass *pass, uint32_t word)
{
    if (word != 0)
        pass->words[pass->length++] = word;
}

static void plan_pass(struct mop_pass *pass, const uint32_t *mop)
{
    pass->length = 0;
    pass->last_step = UINT32_MAX;
    if (mop[MOP_OUTER] == 0)
        return;
    add_word(pass, mop[MOP_START]);

    const uint32_t before_loop = pass->length;
    for (uint32_t i = 0; i < mop[MOP_INNER]; i++) {
        add_word(pass, mop[MOP_LOOP0]);
        add_word(pass, mop[MOP_LOOP1]);
    }
    if (pass->length > before_loop) {
        uint32_t *last = &pass->words[pass->length - 1];

        pass->last_step = pass->length - 1;
        pass->last_word = mop[MOP_OUTER_LAST] ? mop[MOP_OUTER_LAST] : *last;
        *last = mop[MOP_INNER_LAST] ? mop[MOP_INNER_LAST] : *last;
    }
    add_word(pass, mop[MOP_END0]);
    add_word(pass, mop[MOP_END1]);
}

void frontend_push(struct frontend *frontend, struct pushed instruction)
{
    fifo_append(&frontend->pushed, instruction);
    if (instruction.word != TENSIX_MOP)
        return;
    frontend->mops_pending++;
    if (!frontend->pass_known)
        plan_pass(&frontend->pass, frontend->mop);
    frontend->pass_known = true;
}
