/* Bare RV32IM programs for the device model, without the firmware. */
#ifndef SUPPORT_ASSEMBLY_H
#define SUPPORT_ASSEMBLY_H

#include "device/machine.h"

/* Where .data starts. */
enum { ASSEMBLY_DATA = 0x70000 };

/* Links `text` so that core 0 runs it and then halts, and the other cores halt at once. It starts
 * on a line of the instruction cache. Returns the ELF file's path. */
const char *assembly_link(const char *text);

struct program *assembly_load(const char *path);

#endif
