/* Source lines from a program's debugging information. Read anew for each diagnosis, since libdw
 * changes its own state as it reads and programs are shared between threads. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/core/program.h"
#include "dwarf/calls.h"

struct places {
    struct buffer *text;
    const char *build_dir;
    unsigned count;
};

static void put_place(struct places *places, const char *file, Dwarf_Word line)
{
    if (!file)
        return;
    if (places->build_dir && text_starts_with(file, places->build_dir))
        file += strlen(places->build_dir);
    file += strspn(file, "./");
    if (!text_starts_with(file, "firmware/"))
        buffer_printf(places->text, "%s%s:%llu", places->count++ ? " from " : "", file,
                      (unsigned long long)line);
}

/* Does nothing unless a function of the unit holds the address. */
static void put_unit(struct places *places, Dwarf_Die *unit, uint32_t address)
{
    struct inlined_call calls[MOST_INLINED_CALLS];
    Dwarf_Attribute attribute;
    Dwarf_Die function = *unit;

    if (!calls_descend(&function, address))
        return;
    places->build_dir = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    for (size_t i = calls_at(calls, unit, function, address); i-- > 0;)
        put_place(places, calls[i].file, calls[i].line);
}

bool program_put_lines(struct buffer *out, const struct program *program, uint32_t address)
{
    char *copy = memcpy(heap_alloc(program->file.size, 1), program->file.bytes, program->file.size);
    Elf *elf = elf_memory(copy, program->file.size);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    struct places places = {.text = out};
    Dwarf_Die unit;

    /* The index of addresses would end at the first function that the linker dropped. */
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        put_unit(&places, &unit, address);
    dwarf_end(dwarf);
    elf_end(elf);
    free(copy);
    return places.count > 0;
}
