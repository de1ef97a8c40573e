/* A linked firmware image, checked and decoded. It never changes, so machines may share one. */
#ifndef DEVICE_CORE_PROGRAM_H
#define DEVICE_CORE_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "device/core/rv32.h"

struct program_function {
    const char *name;
    uint32_t address, size;
};

struct program_section {
    const char *bytes; /* followed by a NUL that `size` does not count */
    size_t size;
};

/* Bytes that a loader puts into L1. */
struct program_chunk {
    uint32_t address;
    struct program_section contents;
};

/* The bundled firmware's code starts at TENSIX_MAP_PROGRAM, and all the rest lies between it and
 * the tile buffers. A program for the chip is one core's, and has chunks in place of an image. */
struct program {
    uint32_t entry, code_start;
    struct program_chunk *chunks;
    size_t chunk_count;
    uint8_t *image; /* L1 from the start of the code */
    uint32_t image_size;
    uint32_t read_only_end; /* an address */

    struct rv32_insn *code; /* one for each word */
    uint32_t code_size;     /* in bytes: whole 16-byte lines, padded with illegal instructions */

    struct program_function *functions;
    size_t function_count;
    struct program_section zone_names, axis_values;
    struct program_section file; /* the whole ELF file, for its source lines */

    struct arena arena;
};

/* Copies what it needs of `elf`. Any bytes at all give a program or ERR_INPUT. */
int program_load(struct program **out, const void *elf, size_t size, struct error *err);
/* The same, for a program that the LLK harness built for a chip with that much L1. Its zone_names
 * are the profiler's markers, each as "LLK_PROFILER:file:line:name". */
int program_load_real(struct program **out, const void *elf, size_t size, uint32_t l1_bytes,
                      struct error *err);
void program_free(struct program *program);

/* Whether an instruction of its code starts at `address`. */
static inline bool program_holds(const struct program *program, uint32_t address)
{
    return address % 4 == 0 && address - program->code_start < program->code_size;
}

/* The function that holds `address`, or NULL. */
const struct program_function *program_function_at(const struct program *program, uint32_t address);

/* Appends "sweeps/kernels/fpu.h:60 from sweeps/perf_x/kernel.c:33": the line of `address` and the
 * calls that were inlined into it, but for those in the firmware. False, with nothing appended,
 * when the file does not say. */
bool program_put_lines(struct buffer *out, const struct program *program, uint32_t address);

/* The device is little-endian, whatever the host is. `size` is 1, 2 or 4. */
static inline uint32_t bytes_get(const void *bytes, uint32_t size)
{
    const uint8_t *at = bytes;
    uint32_t value = at[0];

    if (size > 1)
        value |= (uint32_t)at[1] << 8;
    if (size > 2)
        value |= (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return value;
}

static inline void bytes_put(void *bytes, uint32_t size, uint32_t value)
{
    for (uint32_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)(value >> 8 * i);
}

#endif
