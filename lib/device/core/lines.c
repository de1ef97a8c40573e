/* Source lines from a program's debugging information. Read anew for each diagnosis, since libdw
 * changes its own state as it reads and programs are shared between threads. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/core/program.h"

enum { MOST_SCOPES = 32 };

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

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Moves `die` to its child that holds the address. */
static bool descend(Dwarf_Die *die, uint32_t address)
{
    Dwarf_Die child;

    for (int rc = dwarf_child(die, &child); rc == 0; rc = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *die = child;
            return true;
        }
    }
    return false;
}

/* Does nothing unless a function of the unit holds the address. */
static void put_unit(struct places *places, Dwarf_Die *unit, uint32_t address)
{
    Dwarf_Die scopes[MOST_SCOPES];
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    size_t depth = 0;
    int number = 0;

    for (Dwarf_Die scope = *unit; depth < MOST_SCOPES && descend(&scope, address);)
        scopes[depth++] = scope;
    if (depth == 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;

    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    places->build_dir = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (dwarf_lineno(line, &number) == 0)
        put_place(places, dwarf_linesrc(line, NULL, NULL), (Dwarf_Word)number);
    while (depth-- > 0)
        if (dwarf_tag(&scopes[depth]) == DW_TAG_inlined_subroutine)
            put_place(places,
                      dwarf_filesrc(files, number_of(&scopes[depth], DW_AT_call_file), NULL, NULL),
                      number_of(&scopes[depth], DW_AT_call_line));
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
