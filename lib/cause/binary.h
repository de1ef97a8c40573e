/* From an address in an ELF file to its function and line, through the calls that were inlined.
 * A binary belongs to the stacks that opened it. One that cannot be read has only its name. */
#ifndef CAUSE_BINARY_H
#define CAUSE_BINARY_H

#include <elfutils/libdw.h>
#include <stdint.h>

#include "cause/stacks.h"

/* The file may be deleted afterwards, as `go test` does. One that is open already is shared. */
struct binary *binary_open(struct stacks *stacks, const char *path);
/* For a program that was compiled at the top of a copy of the worktree. */
struct binary *binary_of_bytes(struct stacks *stacks, const char *name, const void *bytes,
                               size_t size);
void binary_close(struct binary *binary);

/* "[libc.so.6]". */
const char *binary_name(const struct binary *binary);
/* Whether the file lies in the worktree. */
bool binary_is_own(const struct binary *binary);
/* The address that the linker gave to the code at this offset in the file. */
uint64_t binary_address(const struct binary *binary, uint64_t offset);
/* How to find the caller from there, or NULL. Release it with free. */
Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address);

/* Appends at least one frame, in the stacks' arena. */
void binary_add_frames(struct frames *out, struct binary *binary, uint64_t address);

#endif
