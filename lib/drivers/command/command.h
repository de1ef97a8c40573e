/* The command driver: the test's own `build` and `run` lines, through bash. */
#ifndef DRIVERS_COMMAND_COMMAND_H
#define DRIVERS_COMMAND_COMMAND_H

#include "drivers/driver.h"

extern const struct driver driver_command;

#endif
