/* The model driver: sweeps/<test>/ of the measured commit, run on the bundled device model. */
#ifndef DRIVERS_MODEL_MODEL_H
#define DRIVERS_MODEL_MODEL_H

#include "drivers/driver.h"

extern const struct driver driver_model;

#endif
