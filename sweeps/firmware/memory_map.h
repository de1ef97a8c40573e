/* Addresses that the firmware and the device model agree on. Kernels use the names in perf.h
 * and tensix.h instead. */
#ifndef FIRMWARE_MEMORY_MAP_H
#define FIRMWARE_MEMORY_MAP_H

/* L1, shared by all cores. Nothing lies below the program, so a null pointer faults. */
#define TENSIX_MAP_PROGRAM 0x10000U /* link.ld repeats this and the next */
#define TENSIX_MAP_BUFFERS 0x80000U
#define TENSIX_MAP_OPERAND_BYTES 0x40000U /* of A, of B and of the output */
#define TENSIX_MAP_BUFFERS_END 0x160000U
#define TENSIX_MAP_RINGS 0x160000U /* of software counters and DPRINT; one a core, for four */
#define TENSIX_MAP_RING_BYTES 0x2000U
#define TENSIX_MAP_COLLECTION 0x168000U /* the rings' bookkeeping, in at most 4 KiB */
#define TENSIX_MAP_PARAMETERS 0x169F00U /* one word each; link.ld repeats the address */
#define TENSIX_MAP_PARAMETER_WORDS 64U
#define TENSIX_MAP_PROFILER 0x16A000U /* one buffer a core, with room for four */
#define TENSIX_MAP_PROFILER_BYTES 0x1000U

/* Private to each core. The stack fills it from the top. */
#define TENSIX_MAP_LOCAL_RAM 0xFFB00000U

#define TENSIX_MAP_CLOCK_LOW 0xFFB121F0U
#define TENSIX_MAP_CLOCK_HIGH 0xFFB121F4U
#define TENSIX_MAP_CLOCK_HIGH_LATCHED 0xFFB121F8U
#define TENSIX_MAP_MOP_CONFIG 0xFFB80000U
#define TENSIX_MAP_PUSH 0xFFE40000U
#define TENSIX_MAP_WAIT_DRAINED 0xFFE80004U
#define TENSIX_MAP_WAIT_MOP 0xFFE80008U
#define TENSIX_MAP_SEMAPHORES 0xFFE80020U
/* The model's own. The chips' cores meet by polling L1, which would blur short zones. */
#define TENSIX_MAP_BARRIER 0xFFE80100U

/* A profiler entry is two words: kind << 28 | marker << 12, then the low word of the clock. The
 * marker is the offset of the zone's name in the .zone_names section. A zero word ends the
 * buffer. The last entry is written only when the others are used up, and so means overflow. */
#define PROFILER_ZONE_START 10U
#define PROFILER_ZONE_END 11U

#endif
