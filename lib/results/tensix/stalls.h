/* What a Tensix thread waits for, on the model and on a card. */
#ifndef RESULTS_TENSIX_STALLS_H
#define RESULTS_TENSIX_STALLS_H

/* Why a thread's next instruction cannot issue. */
enum stall {
    STALL_NONE,
    STALL_SRC_A_FREE,
    STALL_SRC_B_FREE,
    STALL_SRC_A_VALID,
    STALL_SRC_B_VALID,
    STALL_UNPACKER,
    STALL_FPU,
    STALL_SFPU,
    STALL_PACKER,
    STALL_DST_FREE,
    STALL_DST_VALID,
    STALL_SYNC_UNIT,
    STALL_SEMAPHORE_EMPTY,
    STALL_SEMAPHORE_FULL,
    /* Only the chip's own instructions have these, and they are not counted. */
    STALL_SCALAR_UNIT,
    STALL_CONFIG_UNIT,
    STALL_MUTEX,
};

enum { STALLS = STALL_SEMAPHORE_FULL + 1 };

#endif
