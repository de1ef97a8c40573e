/* The calls that a compiler inlined at an address, by a program's debugging information. */
#ifndef DWARF_CALLS_H
#define DWARF_CALLS_H

#include <elfutils/libdw.h>
#include <stdbool.h>

enum { MOST_INLINED_CALLS = 64 };

/* A function, and the line in it that leads to the address. */
struct inlined_call {
    Dwarf_Die function;
    const char *file; /* NULL when unknown */
    unsigned line;
};

/* Moves `die` to its child that holds the address. */
bool calls_descend(Dwarf_Die *die, Dwarf_Addr address);

/* From `function` of `unit`, which holds the address, to the innermost. Returns how many. */
size_t calls_at(struct inlined_call out[MOST_INLINED_CALLS], Dwarf_Die *unit, Dwarf_Die function,
                Dwarf_Addr address);

#endif
