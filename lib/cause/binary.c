#include "cause/binary.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/dictionary.h"
#include "base/fs.h"
#include "base/text.h"
#include "dwarf/calls.h"

enum { MOST_NESTING = 64 };

/* Addresses of a symbol, a compilation unit or a function. */
struct extent {
    uint64_t low, high;
    const char *name;
    Dwarf_Die die;
    bool *is_indexed; /* of a unit: its functions are among the binary's */
};

struct extents {
    struct extent *items;
    size_t count;
};

struct binary {
    struct stacks *stacks;
    const char *name;
    struct stat identity;
    bool is_own;
    bool was_built_in_copy;
    Elf *elf;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame;
    bool is_indexed;
    struct extents symbols, units, functions;
    struct dictionary addresses;
    struct frames *frames; /* by address */
    size_t frames_count;
};

static struct binary *add_binary(struct stacks *stacks, const char *name, Elf *elf)
{
    struct binary *binary = arena_alloc(&stacks->arena, 1, sizeof *binary);
    *binary = (struct binary){
        .stacks = stacks,
        .name = arena_printf(&stacks->arena, *name == '[' ? "%s" : "[%s]", fs_base_name(name)),
        .elf = elf,
        .dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL,
        .eh_frame = elf ? dwarf_getcfi_elf(elf) : NULL};
    *ARENA_PUSH(&stacks->arena, stacks->binaries, stacks->binary_count) = binary;
    return binary;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

struct binary *binary_open(struct stacks *stacks, const char *path)
{
    struct stat identity = {0};
    const bool exists = *path == '/' && stat(path, &identity) == 0 && S_ISREG(identity.st_mode);
    for (size_t i = 0; exists && i < stacks->binary_count; i++)
        if (is_same_file(&stacks->binaries[i]->identity, &identity))
            return stacks->binaries[i];
    elf_version(EV_CURRENT);
    const int fd = exists ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    struct binary *binary = add_binary(stacks, path, elf);
    if (elf)
        elf_cntl(elf, ELF_C_FDDONE);
    if (fd >= 0)
        close(fd);
    binary->identity = identity;
    binary->is_own = exists && stacks_own_file(stacks, path);
    return binary;
}

struct binary *binary_of_bytes(struct stacks *stacks, const char *name, const void *bytes,
                               size_t size)
{
    elf_version(EV_CURRENT);
    struct binary *binary =
        add_binary(stacks, name, elf_memory(arena_strndup(&stacks->arena, bytes, size), size));
    binary->was_built_in_copy = true;
    return binary;
}

void binary_close(struct binary *binary)
{
    if (binary->eh_frame)
        dwarf_cfi_end(binary->eh_frame);
    dwarf_end(binary->dwarf);
    elf_end(binary->elf);
}

const char *binary_name(const struct binary *binary)
{
    return binary->name;
}

bool binary_is_own(const struct binary *binary)
{
    return binary->is_own;
}

uint64_t binary_address(const struct binary *binary, uint64_t offset)
{
    GElf_Phdr segment;
    for (int i = 0; binary->elf && gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address)
{
    Dwarf_Frame *frame = NULL;
    if (dwarf_cfi_addrframe(binary->eh_frame, address, &frame) == 0 ||
        dwarf_cfi_addrframe(dwarf_getcfi(binary->dwarf), address, &frame) == 0)
        return frame;
    return NULL;
}

static int by_address(const void *left, const void *right)
{
    const struct extent *a = left;
    const struct extent *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

static void sort_extents(struct extents *extents)
{
    if (extents->count)
        qsort(extents->items, extents->count, sizeof *extents->items, by_address);
}

static int against_address(const void *key, const void *item)
{
    const uint64_t *address = key;
    const struct extent *extent = item;
    return (*address >= extent->high) - (*address < extent->low);
}

static struct extent *find_extent(const struct extents *extents, uint64_t address)
{
    return extents->count ? bsearch(&address, extents->items, extents->count,
                                    sizeof *extents->items, against_address)
                          : NULL;
}

/* What the linker dropped is left at address 0. */
static void add_ranges(struct extents *out, struct arena *arena, struct extent extent)
{
    Dwarf_Addr base = 0;
    for (ptrdiff_t at = 0;
         (at = dwarf_ranges(&extent.die, at, &base, &extent.low, &extent.high)) > 0;)
        if (extent.low > 0 && extent.high > extent.low)
            *ARENA_PUSH(arena, out->items, out->count) = extent;
}

/* Clang and Go write no index of addresses, so libdw could not find the units itself. */
static void index_binary(struct binary *binary)
{
    struct arena *arena = &binary->stacks->arena;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++)
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
                *ARENA_PUSH(arena, binary->symbols.items, binary->symbols.count) = (struct extent){
                    .low = symbol.st_value,
                    .high = symbol.st_value + symbol.st_size,
                    .name = elf_strptr(binary->elf, header.sh_link, symbol.st_name)};
    }
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         binary->dwarf && dwarf_get_units(binary->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        add_ranges(&binary->units, arena,
                   (struct extent){.die = unit, .is_indexed = arena_alloc(arena, 1, sizeof(bool))});
    sort_extents(&binary->symbols);
    sort_extents(&binary->units);
    binary->is_indexed = true;
}

/* A lambda's code stands inside the function that holds it, and Rust's inside its namespaces. */
static void index_functions(struct binary *binary, Dwarf_Die *unit)
{
    Dwarf_Die path[MOST_NESTING];
    for (int depth = dwarf_child(unit, path) == 0 ? 0 : -1; depth >= 0;) {
        if (dwarf_tag(&path[depth]) == DW_TAG_subprogram)
            add_ranges(&binary->functions, &binary->stacks->arena,
                       (struct extent){.die = path[depth]});
        if (depth + 1 < MOST_NESTING && dwarf_child(&path[depth], &path[depth + 1]) == 0)
            depth++;
        else
            while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
                depth--;
    }
    sort_extents(&binary->functions);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* A build may have replaced the worktree's path, by "." or by the name of a module. */
static const char *own_file(const struct binary *binary, Dwarf_Die *unit, const char *file)
{
    struct stacks *stacks = binary->stacks;
    SCOPED(arena) scratch = {0};
    const char *dir = text_of(unit, DW_AT_comp_dir);
    const char *path = dir && *dir && *file != '/' ? fs_join(&scratch, dir, file) : file;
    const char *own = stacks_own_file(stacks, path);
    if (!own && dir && *dir == '/' && (binary->was_built_in_copy || !fs_is_file(path)) &&
        text_starts_with(path, dir))
        return stacks_own_file(stacks, path + strlen(dir) + strspn(path + strlen(dir), "/"));
    for (const char *rest = path; !own && *path != '/' && (rest = strchr(rest, '/'));)
        own = stacks_own_file(stacks, rest += strspn(rest, "/"));
    return own;
}

static void add_frame(struct frames *out, struct binary *binary, Dwarf_Die *unit,
                      struct inlined_call *call)
{
    const char *name = text_of(&call->function, DW_AT_linkage_name);
    name = name ? name : text_of(&call->function, DW_AT_name);
    const char *own = call->file ? own_file(binary, unit, call->file) : NULL;
    *ARENA_PUSH(&binary->stacks->arena, out->items, out->count) =
        (struct frame){.function = name ? name : binary->name,
                       .file = own,
                       .line = own ? call->line : 0,
                       .is_own = own != NULL};
}

static struct frames frames_by_debug_info(struct binary *binary, uint64_t address)
{
    struct frames frames = {0};
    struct extent *unit = find_extent(&binary->units, address);
    if (unit && !*unit->is_indexed) {
        index_functions(binary, &unit->die);
        *unit->is_indexed = true;
    }
    const struct extent *outermost = find_extent(&binary->functions, address);
    struct inlined_call calls[MOST_INLINED_CALLS];
    const size_t count =
        unit && outermost ? calls_at(calls, &unit->die, outermost->die, address) : 0;
    for (size_t i = 0; i < count; i++)
        add_frame(&frames, binary, &unit->die, &calls[i]);
    return frames;
}

/* A compiler's copies of a function, such as "sort.part.0", count as the function. */
static const char *without_clone_suffix(struct arena *arena, const char *name)
{
    static const char *const marks[] = {".part.", ".isra.",     ".constprop.",
                                        ".cold",  ".lto_priv.", ".llvm."};
    char *plain = arena_strdup(arena, name);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *mark = strstr(plain, marks[i]);
        if (mark)
            *mark = '\0';
    }
    return plain;
}

static struct frames frames_at(struct binary *binary, uint64_t address)
{
    struct arena *arena = &binary->stacks->arena;
    if (!binary->is_indexed)
        index_binary(binary);
    struct frames frames = frames_by_debug_info(binary, address);
    const struct extent *symbol = find_extent(&binary->symbols, address);
    if (!frames.count)
        *ARENA_PUSH(arena, frames.items, frames.count) = (struct frame){
            .function =
                symbol && symbol->name ? without_clone_suffix(arena, symbol->name) : binary->name,
            .is_own = binary->is_own && (symbol || !binary->symbols.count)};
    return frames;
}

void binary_add_frames(struct frames *out, struct binary *binary, uint64_t address)
{
    struct arena *arena = &binary->stacks->arena;
    char key[sizeof "ffffffffffffffff"];
    snprintf(key, sizeof key, "%" PRIx64, address);
    size_t index = dictionary_find(&binary->addresses, key);
    if (index == DICTIONARY_NONE) {
        const struct frames frames = frames_at(binary, address);
        index = dictionary_add(&binary->addresses, arena, arena_strdup(arena, key));
        *ARENA_PUSH(arena, binary->frames, binary->frames_count) = frames;
    }
    for (size_t i = 0; i < binary->frames[index].count; i++)
        *ARENA_PUSH(arena, out->items, out->count) = binary->frames[index].items[i];
}
