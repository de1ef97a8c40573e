#include "support/three_cores.h"

#include "device/wormhole/card.h"
#include "device/wormhole/tile.h"
#include "support/check.h"

enum { MOST_WORDS = 2048 };

static struct rv32_insn code[LAUNCH_CORES][MOST_WORDS];
static uint32_t lengths[LAUNCH_CORES];
static struct program programs[LAUNCH_CORES];
static struct machine *machine;

static uint32_t here(unsigned core)
{
    return CODE + 4 * lengths[core];
}

void emit(unsigned core, enum rv32_op op, uint8_t rd, uint8_t rs1, uint8_t rs2, uint32_t imm)
{
    assert_true(lengths[core] < MOST_WORDS);
    code[core][lengths[core]++] = (struct rv32_insn){(uint8_t)op, rd, rs1, rs2, imm};
}

void push_all(unsigned core, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        emit(core, RV_PUSH, RV_DISCARD, 0, 0, words[i]);
}

void store(unsigned core, uint32_t address, uint32_t value)
{
    emit(core, RV_ADD, VALUE, 0, 0, value);
    emit(core, RV_SW, RV_DISCARD, 0, VALUE, address);
}

/* Ends each core's code, once its thread has drained. */
static void finish(void)
{
    for (unsigned core = 0; core < LAUNCH_CORES; core++) {
        emit(core, RV_LW, VALUE, 0, 0, TENSIX_MAP_WAIT_DRAINED);
        emit(core, RV_JAL, RV_DISCARD, 0, 0, here(core));
        programs[core] = (struct program){.entry = CODE,
                                          .code_start = CODE,
                                          .code = code[core],
                                          .code_size = sizeof code[core] / 2,
                                          .file = {"", 0}};
        lengths[core] = 0;
    }
}

static int run_finished(cycle_t poll_cycles, bool counts)
{
    const struct launch launch = {.programs = {&programs[0], &programs[1], &programs[2]}};

    machine_free(machine);
    machine = launch_machine(&launch);
    if (counts)
        machine_count(machine);
    return machine_run(machine, &(struct machine_limits){100000, .poll_cycles = poll_cycles},
                       &test_error);
}

cycle_t cycles(void)
{
    finish();
    assert_ok(run_finished(1, true));

    const cycle_t strict = machine_cycles(machine);
    assert_ok(run_finished(0, false));
    assert_int_equal(machine_cycles(machine), strict);
    return strict;
}

void stops_with(const char *text)
{
    finish();
    assert_int_equal(run_finished(0, false), ERR_RUN);
    assert_contains(test_error.cause, text);
}

uint32_t gpr(unsigned core, unsigned index)
{
    return machine->tile->coprocessor.registers.threads[core].gprs[index];
}
