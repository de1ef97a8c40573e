#include "device/frontend.h"

#include "sweeps/firmware/tensix_isa.h"

static void fifo_append(struct fifo *fifo, struct pushed instruction)
{
    fifo->slots[(fifo->head + fifo->count++) % FIFO_SLOTS] = instruction;
}

static uint32_t present(uint32_t word)
{
    return word != 0;
}

static uint32_t inner_length(const uint32_t *mop)
{
    return mop[MOP_INNER] * (present(mop[MOP_LOOP0]) + present(mop[MOP_LOOP1]));
}

/* Instructions in one pass of the outer loop. */
static uint32_t pass_length(const uint32_t *mop)
{
    return present(mop[MOP_START]) + inner_length(mop) + present(mop[MOP_END0]) +
           present(mop[MOP_END1]);
}

static uint32_t word_at(const uint32_t *mop, uint32_t pass, uint32_t step)
{
    const uint32_t inner = inner_length(mop);
    const uint32_t last = mop[pass + 1 == mop[MOP_OUTER] ? MOP_OUTER_LAST : MOP_INNER_LAST];

    if (step < present(mop[MOP_START]))
        return mop[MOP_START];
    step -= present(mop[MOP_START]);
    if (step >= inner)
        return step == inner && mop[MOP_END0] ? mop[MOP_END0] : mop[MOP_END1];
    if (step + 1 == inner && last)
        return last;
    if (mop[MOP_LOOP0] && mop[MOP_LOOP1])
        return mop[MOP_LOOP0 + step % 2];
    return mop[MOP_LOOP0] | mop[MOP_LOOP1];
}

static void expand(struct frontend *frontend, uint32_t pc)
{
    const uint32_t *mop = frontend->mop;
    const uint32_t length = pass_length(mop);

    if (length > 0 && mop[MOP_OUTER] > 0) {
        const uint32_t word = word_at(mop, frontend->mop_pass, frontend->mop_step);

        fifo_append(&frontend->expanded, (struct pushed){word, pc});
        if (++frontend->mop_step < length)
            return;
        frontend->mop_step = 0;
        if (++frontend->mop_pass < mop[MOP_OUTER])
            return;
        frontend->mop_pass = 0;
    }
    fifo_pop(&frontend->pushed);
    frontend->mops_pending--;
    frontend->mop_just_ended = frontend->pushed.count > 0;
}

void frontend_push(struct frontend *frontend, struct pushed instruction)
{
    fifo_append(&frontend->pushed, instruction);
    frontend->mops_pending += instruction.word == TENSIX_MOP;
}

bool frontend_step(struct frontend *frontend)
{
    const uint32_t queued = frontend->pushed.count;
    const struct pushed next = fifo_front(&frontend->pushed);

    if (next.word == TENSIX_MOP) {
        expand(frontend, next.pc);
    } else if (frontend->mop_just_ended) {
        frontend->mop_just_ended = false; /* the expander idles a cycle before a plain one */
    } else {
        fifo_append(&frontend->expanded, next);
        fifo_pop(&frontend->pushed);
    }
    return frontend->pushed.count < queued;
}
