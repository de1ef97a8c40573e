/* Builds a program for each core of a Wormhole tile, an instruction at a time, and runs them. */
#ifndef SUPPORT_THREE_CORES_H
#define SUPPORT_THREE_CORES_H

#include "device/machine.h"

enum { CODE = 0x4000 };        /* where each program starts */
enum { VALUE = 5, COUNT = 7 }; /* registers */

void emit(unsigned core, enum rv32_op op, uint8_t rd, uint8_t rs1, uint8_t rs2, uint32_t imm);
void store(unsigned core, uint32_t address, uint32_t value);

/* Has the core hand these words to its thread of the coprocessor. */
void push_all(unsigned core, const uint32_t *words, size_t count);
#define PUSH(core, ...)                             \
    push_all(core, (const uint32_t[]){__VA_ARGS__}, \
             sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* Each of these two runs the programs, and starts new ones. This also holds them against strict
 * lockstep. */
cycle_t cycles(void);
void stops_with(const char *text);

/* A register of the core's thread, after the last run. */
uint32_t gpr(unsigned core, unsigned index);

#endif
