/* The usual mistakes behind a deadlock or a left-over handshake. */
#ifndef DEVICE_MISTAKE_H
#define DEVICE_MISTAKE_H

#include "device/coprocessor/coprocessor.h"

struct mistake {
    const char *name; /* NULL when the state points to none in particular */
    const char *hint;
};

extern const struct mistake mistake_unknown;

/* For a coprocessor in which nothing can happen any more. Never NULL. */
const struct mistake *mistake_behind(const struct coprocessor *cop);

#endif
