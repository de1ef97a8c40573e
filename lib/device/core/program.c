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
    uint32_t l1_bytes;    /* 0 for the bundled firmware */
    uint32_t loader_init; /* where the start-up code finds the first contents of local RAM */
};

typedef const char *step_fn(struct reader *reader);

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
    program->code_start = TENSIX_MAP_PROGRAM;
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
        if (!name || symbol.st_value < program->code_start ||
            symbol.st_value + symbol.st_size > program->code_start + program->code_size)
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

static const char *each_section(struct reader *reader,
                                const char *(*visit)(struct reader *, Elf_Scn *, const GElf_Shdr *,
                                                     const char *name))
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
        problem = visit(reader, section, &header, name);
    }
    return problem;
}

static const char *read_section(struct reader *reader, Elf_Scn *section, const GElf_Shdr *header,
                                const char *name)
{
    if (header->sh_type == SHT_SYMTAB)
        return read_functions(reader, section, header);
    if (strcmp(name, reader->l1_bytes ? ".profiler_meta" : ".zone_names") == 0)
        return copy_section(&reader->program->zone_names, reader, header);
    if (strcmp(name, ".axis_values") == 0)
        return copy_section(&reader->program->axis_values, reader, header);
    return NULL;
}

static const char *read_sections(struct reader *reader)
{
    return each_section(reader, read_section);
}

/* The harness's linker scripts give the markers an address, but nothing loads them. */
static const char *read_chunk(struct reader *reader, Elf_Scn *section, const GElf_Shdr *header,
                              const char *name)
{
    struct program *program = reader->program;
    const uint32_t address = (uint32_t)header->sh_addr;

    (void)section;
    if (strcmp(name, ".loader_init") == 0)
        reader->loader_init = address;
    if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOBITS || header->sh_size == 0 ||
        strcmp(name, ".profiler_meta") == 0 || strcmp(name, ".loader_init") == 0)
        return NULL;
    if (header->sh_flags & SHF_EXECINSTR) {
        if (address % 4 != 0 || address + header->sh_size > reader->l1_bytes ||
            address < program->code_start + program->code_size)
            return "its code is out of order, or lies outside L1";
        if (program->code_size == 0)
            program->code_start = address / L1_WORD_BYTES * L1_WORD_BYTES;
        program->code_size = address + (uint32_t)header->sh_size - program->code_start;
    }

    struct program_chunk *chunk =
        ARENA_PUSH(&program->arena, program->chunks, program->chunk_count);
    chunk->address = address;
    return copy_section(&chunk->contents, reader, header);
}

static const char *read_chunks(struct reader *reader)
{
    struct program *program = reader->program;
    const char *problem = each_section(reader, read_chunk);

    for (size_t i = 0; !problem && i < program->chunk_count; i++) {
        struct program_chunk *chunk = &program->chunks[i];

        if (chunk->address >= TENSIX_MAP_LOCAL_RAM && reader->loader_init)
            chunk->address += reader->loader_init - TENSIX_MAP_LOCAL_RAM;
        if (chunk->address + chunk->contents.size > reader->l1_bytes)
            problem = "a section lies outside L1, and there is no .loader_init for it";
    }
    return problem;
}

/* A .ttinsn is the coprocessor's word, rotated left by two, where compressed instructions would be.
 * A word of zeros is padding. */
static struct rv32_insn decode_real(uint32_t word, uint32_t pc)
{
    if (word % 4 == 3 || word == 0)
        return rv32_decode(word, pc);
    return (struct rv32_insn){RV_PUSH, RV_DISCARD, 0, 0, word >> 2 | word << 30};
}

static const char *read_real_code(struct reader *reader)
{
    struct program *program = reader->program;

    if (!program_holds(program, program->entry))
        return "its entry point is not in its code";
    program->code_size = (program->code_size + L1_WORD_BYTES - 1) / L1_WORD_BYTES * L1_WORD_BYTES;
    program->code = arena_alloc(&program->arena, program->code_size / 4, sizeof *program->code);
    for (size_t i = 0; i < program->chunk_count; i++) {
        const struct program_chunk *chunk = &program->chunks[i];

        for (uint32_t at = 0; at + 4 <= chunk->contents.size; at += 4)
            if (program_holds(program, chunk->address + at))
                program->code[(chunk->address + at - program->code_start) / 4] =
                    decode_real(bytes_get(chunk->contents.bytes + at, 4), chunk->address + at);
    }
    return NULL;
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

/* `steps` end with NULL. */
static int load(struct program **out, const void *elf, size_t size, uint32_t l1_bytes,
                step_fn *const *steps, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* libelf wants bytes that are aligned and that it may write to. */
    char *copy = memcpy(heap_alloc(size + 1, 1), elf, size);
    const char *problem = NULL;

    pthread_once(&once, start_libelf);
    struct reader reader = {
        heap_alloc(1, sizeof(struct program)), elf_memory(copy, size), copy, size, l1_bytes, 0};
    for (size_t i = 0; steps[i] && !problem; i++)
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

int program_load(struct program **out, const void *elf, size_t size, struct error *err)
{
    static step_fn *const steps[] = {read_header, read_image, read_code, read_sections, NULL};

    return load(out, elf, size, 0, steps, err);
}

int program_load_real(struct program **out, const void *elf, size_t size, uint32_t l1_bytes,
                      struct error *err)
{
    static step_fn *const steps[] = {read_header, read_chunks, read_real_code, read_sections, NULL};

    return load(out, elf, size, l1_bytes, steps, err);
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
