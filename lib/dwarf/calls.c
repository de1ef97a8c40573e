#include "dwarf/calls.h"

#include <dwarf.h>

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

bool calls_descend(Dwarf_Die *die, Dwarf_Addr address)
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

size_t calls_at(struct inlined_call out[MOST_INLINED_CALLS], Dwarf_Die *unit, Dwarf_Die function,
                Dwarf_Addr address)
{
    Dwarf_Files *files = NULL;
    size_t count = 0;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return 0;
    for (Dwarf_Die scope = function;
         count + 1 < MOST_INLINED_CALLS && calls_descend(&scope, address);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        out[count++] = (struct inlined_call){
            function, dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL),
            (unsigned)number_of(&scope, DW_AT_call_line)};
        function = scope;
    }
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    int number = 0;
    dwarf_lineno(line, &number);
    out[count] = (struct inlined_call){function, dwarf_linesrc(line, NULL, NULL), (unsigned)number};
    return count + 1;
}
