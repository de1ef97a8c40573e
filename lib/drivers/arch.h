/* The Tenstorrent chip that a test is for. */
#ifndef DRIVERS_ARCH_H
#define DRIVERS_ARCH_H

#include "drivers/driver.h"

/* The test's own, else the one in $CHIP_ARCH, else NULL. ERR_INPUT when that names no chip. */
int driver_chosen_arch(const char **out, const struct settings *test, struct error *err);

#endif
