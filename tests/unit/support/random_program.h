/* Programs for the device model in which all cores use all units at once. Most end cleanly, and
 * the rest deadlock, fault or loop. They are made without a compiler, so a seed always gives the
 * same one. */
#ifndef SUPPORT_RANDOM_PROGRAM_H
#define SUPPORT_RANDOM_PROGRAM_H

#include "device/machine.h"

/* Each core ends by storing a hash of all that it read, the clock included, in a word from here. */
enum { RANDOM_PROGRAM_RESULTS = 0x70000 };

struct program random_program(struct arena *arena, const struct arch *arch, uint64_t seed);

#endif
