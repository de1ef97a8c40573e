/* The attached Tenstorrent card, through tt-smi. */
#ifndef DRIVERS_LLK_CARD_H
#define DRIVERS_LLK_CARD_H

#include "base/observer.h"

/* "wormhole" or "blackhole". tt-smi is slow, so it is asked once a process. Main thread only. */
int llk_card_arch(const char **out, const struct observer *observer, struct error *err);

/* The caller holds the device lock. */
int llk_card_reset(const char *log, const struct observer *observer, struct error *err);

#endif
