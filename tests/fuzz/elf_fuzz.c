/* The ELF loader, its source lines, and the first cycles of what it loaded. */
#include "device/machine.h"
#include "device/tracing/collector.h"
#include "fuzz.h"
#include "sweeps/firmware/memory_map.h"

enum { CYCLES = 300, ADDRESSES = 4 };

static void look_up(const struct program *program, uint32_t address)
{
    struct buffer lines = {0};
    const struct program_function *function = program_function_at(program, address);
    FUZZ_REQUIRE(!function ||
                 function->address + function->size <= TENSIX_MAP_PROGRAM + program->code_size);
    FUZZ_REQUIRE(program_put_lines(&lines, program, address) == (lines.size > 0));
    buffer_free(&lines);
}

static void run_briefly(const struct program *program)
{
    const struct machine_limits limits = {.cycles = CYCLES};
    struct machine *machine = machine_new(arch_find("wormhole"), program, NULL, 0);
    struct error err;
    const int rc = machine_run(machine, &limits, &err);
    FUZZ_REQUIRE(rc == 0 || rc == ERR_RUN);
    machine_text_size(machine, CORE_UNPACK);
    machine_free(machine);
}

bool fuzz_elf(struct arena *arena, struct fuzz_input input)
{
    struct program *program = NULL;
    struct error err;
    if (!fuzz_accepted(program_load(&program, input.bytes, input.size, &err), ERR_INPUT, &err))
        return false;
    for (uint32_t i = 0; i < ADDRESSES; i++)
        look_up(program, TENSIX_MAP_PROGRAM + program->code_size / ADDRESSES * i);
    /* The formats of DPRINT stand among the zones' names. */
    if (program->zone_names.size)
        dprint_format(arena, program->zone_names.bytes, (const uint32_t[]){0, 65, UINT32_MAX}, 3);
    run_briefly(program);
    program_free(program);
    return true;
}
