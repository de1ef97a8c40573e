/* The driver for Tenstorrent's LLK perf tests, in tt-metal or tt-llk, on a real card. */
#ifndef DRIVERS_LLK_LLK_H
#define DRIVERS_LLK_LLK_H

#include "drivers/driver.h"

extern const struct driver driver_llk;

#endif
