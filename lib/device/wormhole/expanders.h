/* The way from the push FIFO to the wait gate: [MOPExpander], a FIFO, and [REPLAY]. Each expander
 * hands on at most one instruction a cycle. */
#ifndef DEVICE_WORMHOLE_EXPANDERS_H
#define DEVICE_WORMHOLE_EXPANDERS_H

#include "device/wormhole/opcodes.h"
#include "device/wormhole/wormhole.h"

/* Plans the next pass of the outer loop of the MOP `word`. False when it expands to nothing. */
bool expanders_plan_pass(struct frontend *frontend, struct expanders *expanders, uint32_t word);
/* Takes the first waiting instruction, which is a REPLAY or is being recorded. */
void expanders_take_replay(struct frontend *frontend, struct expanders *expanders);

static inline void expanders_emit(struct frontend *frontend, struct expanders *expanders,
                                  struct expanded instruction)
{
    expanders->recorded_at[(frontend->issued + frontend->queued) % QUEUE_SLOTS] =
        instruction.recorded_at;
    frontend_emit(frontend, instruction.pushed);
}

static inline struct pushed expanders_take(struct frontend *frontend, struct expanders *expanders)
{
    expanders->count--;
    frontend->between--;
    return expanders->waiting[expanders->taken++ % EXPANDED_SLOTS];
}

static inline void expanders_play(struct frontend *frontend, struct expanders *expanders)
{
    const struct pushed recorded = expanders->buffer[expanders->slot++ % REPLAY_SLOTS];

    expanders->to_play--;
    frontend->between--;
    expanders_emit(frontend, expanders,
                   (struct expanded){{recorded.word, expanders->played_by}, recorded.pc});
}

static inline bool expanders_can_replay(const struct frontend *frontend)
{
    return frontend->between > 0 && frontend->queued < GATE_SLOTS;
}

static inline void expanders_replay(struct frontend *frontend, struct expanders *expanders)
{
    if (expanders->to_play > 0)
        expanders_play(frontend, expanders);
    else if (expanders->to_record > 0 ||
             expanders->waiting[expanders->taken % EXPANDED_SLOTS].word >> 24 == OP_REPLAY)
        expanders_take_replay(frontend, expanders);
    else
        expanders_emit(frontend, expanders,
                       (struct expanded){expanders_take(frontend, expanders), 0});
}

static inline void expanders_hand_on(struct frontend *frontend, struct expanders *expanders,
                                     struct pushed instruction)
{
    expanders->waiting[(expanders->taken + expanders->count++) % EXPANDED_SLOTS] = instruction;
    frontend->between++;
}

static inline bool expanders_can_expand(const struct frontend *frontend,
                                        const struct expanders *expanders)
{
    return frontend->room != frontend->capacity && expanders->count < EXPANDED_SLOTS;
}

/* Returns whether the push FIFO got shorter. */
static inline bool expanders_expand(struct frontend *frontend, struct expanders *expanders)
{
    const struct pushed next = frontend->pushes[frontend->taken % PUSH_SLOTS];

    if (next.word >> 24 == OP_MOP) {
        if (frontend->mop_next < frontend->mop_end ||
            expanders_plan_pass(frontend, expanders, next.word)) {
            expanders_hand_on(frontend, expanders,
                              (struct pushed){frontend->passes[frontend->mop_next++], next.pc});
            if (frontend->mop_next < frontend->mop_end ||
                frontend->mop_passes < expanders->mop_count)
                return false;
        }
        frontend_end_mop(frontend);
    } else if (frontend->mop_just_ended) {
        frontend->mop_just_ended = false;
        return false;
    } else if (next.word >> 24 == OP_MOP_CFG) {
        expanders->mask_high = next.word << 16;
    } else {
        expanders_hand_on(frontend, expanders, next);
    }
    frontend->taken++;
    frontend->room++;
    return true;
}

#endif
