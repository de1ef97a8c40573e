#include "device/core/program.h"

#include <gelf.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "device/arch.h"
#include "sweeps/firmware/memory_map.h"

/* Each reader returns NULL, or what is wrong with the file. */
struct reader {
    struct program *program;
    Elf *elf;
    const char *bytes;
    size_t size;
};

static bool in_file(const struct reader *reader, uint64_t offset, uint64_t size)
{
    return offset <= reader->size && size <= reader->size - offset;
}

static const char *read_header(struct reader *reader)
{
    const Elf32_Ehdr *header = elf32_getehdr(reader->elf);

    if (!header || header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_machine != EM_RISCV ||
        header->e_type != ET_EXEC)
        return "it is not a 32-bit RISC-V executable";
    reader->program->entry = header->e_entry;
    return NULL;
}

static const char *measure_segment(struct reader *reader, const GElf_Phdr *segment)
{
    struct program *program = reader->program;
    const uint64_t end = segment->p_vaddr + segment->p_memsz;

    if (segment->p_filesz > segment->p_memsz ||
        (segment->p_filesz > 0 && !in_file(reader, segment->p_offset, segment->p_filesz)))
        return "a segment lies outside the file";
    if (segment->p_vaddr < TENSIX_MAP_PROGRAM + program->image_size || end > TENSIX_MAP_BUFFERS)
        return "a segment overlaps another, or lies outside the program's part of L1";
    if ((segment->p_flags & PF_X) && segment->p_vaddr != TENSIX_MAP_PROGRAM)
        return "its code is not at the start of the program's part of L1";
    if (segment->p_flags & PF_X)
        program->code_size = (uint32_t)segment->p_memsz;
    if (!(segment->p_flags & PF_W))
        program->read_only_end = (uint32_t)end;
    program->image_size = (uint32_t)end - TENSIX_MAP_PROGRAM;
    return NULL;
}

static const char *copy_segment(struct reader *reader, const GElf_Phdr *segment)
{
    if (segment->p_filesz > 0)
        memcpy(reader->program->image + (segment->p_vaddr - TENSIX_MAP_PROGRAM),
               reader->bytes + segment->p_offset, segment->p_filesz);
    return NULL;
}

static const char *each_segment(struct reader *reader,
                                const char *(*visit)(struct reader *, const GElf_Phdr *))
{
    const char *problem = NULL;
    size_t count;

    if (elf_getphdrnum(reader->elf, &count) != 0)
        return "its segments cannot be read";
    for (size_t i = 0; i < count && !problem; i++) {
        GElf_Phdr segment;

        if (!gelf_getphdr(reader->elf, (int)i, &segment))
            return "its segments cannot be read";
        if (segment.p_type == PT_LOAD && segment.p_memsz > 0)
            problem = visit(reader, &segment);
    }
    return problem;
}

static const char *read_image(struct reader *reader)
{
    struct program *program = reader->program;
    const char *problem = each_segment(reader, measure_segment);

    if (problem)
        return problem;
    program->image = arena_alloc(&program->arena, program->image_size, 1);
    return each_segment(reader, copy_segment);
}

static const char *read_code(struct reader *reader)
{
    struct program *program = reader->program;
    const uint32_t words = program->code_size / 4;

    if (program->entry % 4 != 0 || (program->entry - TENSIX_MAP_PROGRAM) / 4 >= words)
        return "its entry point is not in its code";
    program->code_size = (words * 4 + L1_WORD_BYTES - 1) / L1_WORD_BYTES * L1_WORD_BYTES;
    program->code = arena_alloc(&program->arena, program->code_size / 4, sizeof *program->code);
    for (uint32_t offset = 0; offset < words * 4; offset += 4)
        program->code[offset / 4] =
            rv32_decode(bytes_get(program->image + offset, 4), TENSIX_MAP_PROGRAM + offset);
    return NULL;
}

static const char *read_functions(struct reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
    struct program *program = reader->program;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0)
            continue;

        const char *name = elf_strptr(reader->elf, header->sh_link, symbol.st_name);
        if (!name || symbol.st_value < TENSIX_MAP_PROGRAM ||
            symbol.st_value + symbol.st_size > TENSIX_MAP_PROGRAM + program->code_size)
            return "a function has no name, or lies outside the code";
        /* Two names for one function count once. */
        if (!program_function_at(program, (uint32_t)symbol.st_value))
            *ARENA_PUSH(&program->arena, program->functions, program->function_count) =
                (struct program_function){arena_strdup(&program->arena, name),
                                          (uint32_t)symbol.st_value, (uint32_t)symbol.st_size};
    }
    return data ? NULL : "its symbols cannot be read";
}

static const char *copy_section(struct program_section *out, struct reader *reader,
                                const GElf_Shdr *header)
{
    if (!in_file(reader, header->sh_offset, header->sh_size))
        return "a section lies outside the file";
    out->size = header->sh_size;
    out->bytes =
        arena_strndup(&reader->program->arena, reader->bytes + header->sh_offset, out->size);
    return NULL;
}

static const char *read_sections(struct reader *reader)
{
    const char *problem = NULL;
    size_t names;

    if (elf_getshdrstrndx(reader->elf, &names) != 0 || !elf_nextscn(reader->elf, NULL))
        return "its sections cannot be read";
    for (Elf_Scn *section = elf_nextscn(reader->elf, NULL); section && !problem;
         section = elf_nextscn(reader->elf, section)) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(reader->elf, names, header.sh_name) : NULL;

        if (!name)
            return "its sections cannot be read";
        if (header.sh_type == SHT_SYMTAB)
            problem = read_functions(reader, section, &header);
        else if (strcmp(name, ".zone_names") == 0)
            problem = copy_section(&reader->program->zone_names, reader, &header);
        else if (strcmp(name, ".axis_values") == 0)
            problem = copy_section(&reader->program->axis_values, reader, &header);
    }
    return problem;
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

int program_load(struct program **out, const void *elf, size_t size, struct error *err)
{
    static const char *(*const steps[])(struct reader *) = {read_header, read_image, read_code,
                                                            read_sections};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* libelf wants bytes that are aligned and that it may write to. */
    char *copy = memcpy(heap_alloc(size + 1, 1), elf, size);
    const char *problem = NULL;

    pthread_once(&once, start_libelf);
    struct reader reader = {heap_alloc(1, sizeof(struct program)), elf_memory(copy, size), copy,
                            size};
    for (size_t i = 0; i < COUNT_OF(steps) && !problem; i++)
        problem = steps[i](&reader);
    elf_end(reader.elf);
    free(copy);
    if (problem) {
        program_free(reader.program);
        return error_set(err, ERR_INPUT, problem,
                         "look for a variable or function with a section of its own",
                         "cannot load the kernel's ELF file");
    }
    reader.program->file =
        (struct program_section){arena_strndup(&reader.program->arena, elf, size), size};
    *out = reader.program;
    return 0;
}

void program_free(struct program *program)
{
    if (program)
        arena_free(&program->arena);
    free(program);
}

const struct program_function *program_function_at(const struct program *program, uint32_t address)
{
    for (size_t i = 0; i < program->function_count; i++)
        if (address - program->functions[i].address < program->functions[i].size)
            return &program->functions[i];
    return NULL;
}
