/* An in-order RV32IM core that issues one instruction a cycle and stalls on operands. */
#include <stdlib.h>

#include "device/state.h"

#define SIGN_BIT 0x80000000U

static int64_t as_signed(uint32_t value)
{
    return (int64_t)(value ^ SIGN_BIT) - (int64_t)SIGN_BIT;
}

static uint32_t high_word(int64_t product)
{
    return (uint32_t)((uint64_t)product >> 32);
}

/* Brings the line of pc into the instruction cache. Returns whether it was absent. */
static bool fetch_line(struct core *core, const struct arch *arch)
{
    uint64_t *fill = &core->line_fills[(core->pc - TENSIX_MAP_PROGRAM) / L1_WORD_BYTES];

    if (*fill != 0 && core->fills - *fill < arch->icache_lines[core->id])
        return false;
    *fill = ++core->fills;
    return true;
}

void core_reset(struct core *core, const struct machine *machine, unsigned id)
{
    const struct arch *arch = machine->arch;

    *core = (struct core){
        .id = id,
        .time = arch->icache_miss,
        .pc = machine->program->entry,
        .x = {[RV_SP] = TENSIX_MAP_LOCAL_RAM + arch->local_ram_bytes[id], [RV_A0] = id},
        .local_ram = heap_alloc(arch->local_ram_bytes[id], 1),
        .local_ram_bytes = arch->local_ram_bytes[id],
        .line_fills = heap_alloc(machine->program->code_size / L1_WORD_BYTES, sizeof(uint64_t)),
    };
    fetch_line(core, arch);
}

void core_release(struct core *core)
{
    free(core->local_ram);
    free(core->line_fills);
}

/* Each function below carries out part of an instruction that issues in cycle core->time, and
 * returns whether the core may go on. */

static bool leave_code(struct core *core, struct machine *machine, uint32_t target)
{
    diagnose_core(machine, core, "bad jump", "look for a bad function pointer or a damaged stack",
                  "goes to 0x%x, which is not an instruction of the program", target);
    return false;
}

/* The prefetcher keeps up with straight code, so only a jump pays for a miss. */
static bool advance(struct core *core, struct machine *machine, uint32_t cycles)
{
    const uint32_t next = core->pc + 4;

    if (next - TENSIX_MAP_PROGRAM >= machine->program->code_size)
        return leave_code(core, machine, next);
    core->time += cycles;
    core->pc = next;
    if (next % L1_WORD_BYTES == 0)
        fetch_line(core, machine->arch);
    return true;
}

static bool jump(struct core *core, struct machine *machine, uint32_t target, bool predicted)
{
    const struct arch *arch = machine->arch;

    if (target % 4 != 0 || target - TENSIX_MAP_PROGRAM >= machine->program->code_size)
        return leave_code(core, machine, target);
    core->pc = target;
    core->time += 1 + (predicted ? 0 : arch->mispredict_bubble) +
                  (fetch_line(core, arch) ? arch->icache_miss : 0);
    return true;
}

static void write_back(struct core *core, uint8_t rd, uint32_t value, uint32_t latency)
{
    core->x[rd] = value;
    core->ready_at[rd] = core->time + latency;
}

static bool compute(struct core *core, struct machine *machine, uint8_t rd, uint32_t value)
{
    write_back(core, rd, value, 1);
    return advance(core, machine, 1);
}

static bool multiply(struct core *core, struct machine *machine, uint8_t rd, uint32_t value)
{
    write_back(core, rd, value, machine->arch->multiply_latency);
    return advance(core, machine, machine->arch->multiply_issue);
}

/* A cycle for each significant bit of the dividend, and one more. */
static uint32_t divide_cycles(const struct arch *arch, int64_t dividend, int64_t divisor)
{
    uint32_t cycles = 1;

    if (divisor == 0 || divisor == 1 || (divisor == -1 && dividend == INT32_MIN))
        return arch->divide_trivial;
    for (long long rest = llabs(dividend); rest > 0 && cycles < arch->divide_max; rest /= 2)
        cycles++;
    return cycles < arch->divide_min ? arch->divide_min : cycles;
}

static bool divide(struct core *core, struct machine *machine, struct rv32_insn insn)
{
    const bool is_signed = insn.op == RV_DIV || insn.op == RV_REM;
    const int64_t a = is_signed ? as_signed(core->x[insn.rs1]) : core->x[insn.rs1];
    const int64_t b = is_signed ? as_signed(core->x[insn.rs2]) : core->x[insn.rs2];
    const int64_t quotient = b == 0 ? -1 : a / b;
    const int64_t result = insn.op == RV_DIV || insn.op == RV_DIVU ? quotient : a - quotient * b;
    const uint32_t cycles = divide_cycles(machine->arch, a, b);

    write_back(core, insn.rd, (uint32_t)result, cycles);
    return advance(core, machine, cycles);
}

/* Backward branches are predicted taken and forward ones not. */
static bool branch(struct core *core, struct machine *machine, uint32_t target, bool taken)
{
    const bool backward = target <= core->pc;

    if (taken)
        return jump(core, machine, target, backward);
    return advance(core, machine, 1 + (backward ? machine->arch->mispredict_bubble : 0));
}

/* A target from a register is never predicted. */
static bool call(struct core *core, struct machine *machine, struct rv32_insn insn)
{
    const uint32_t target = (core->x[insn.rs1] + insn.imm) & ~1U;

    if (target == core->pc && insn.op == RV_JAL) {
        diagnose_core(machine, core, "endless loop", "let the entry point return",
                      "jumps to itself");
        return false;
    }
    write_back(core, insn.rd, core->pc + 4, 1);
    return jump(core, machine, target, insn.op == RV_JAL);
}

/* The chip rounds a misaligned address down. */
static uint32_t address_of(const struct core *core, struct rv32_insn insn, uint32_t size)
{
    return (core->x[insn.rs1] + insn.imm) & ~(size - 1);
}

static bool load(struct core *core, struct machine *machine, struct rv32_insn insn, uint32_t size,
                 bool is_signed)
{
    const uint32_t address = address_of(core, insn, size);
    const uint32_t local = address - TENSIX_MAP_LOCAL_RAM;
    struct loaded got;

    if (local < core->local_ram_bytes)
        got = (struct loaded){bytes_get(core->local_ram + local, size),
                              machine->arch->local_load_latency};
    else if (core->time > machine->now || !bus_load(&got, machine, core, address, size))
        return false;
    write_back(core, insn.rd, is_signed ? rv32_sign_extend(got.value, 8 * size) : got.value,
               got.latency);
    return advance(core, machine, 1);
}

static bool store(struct core *core, struct machine *machine, struct rv32_insn insn, uint32_t size)
{
    const uint32_t address = address_of(core, insn, size);
    const uint32_t local = address - TENSIX_MAP_LOCAL_RAM;
    const uint32_t value = core->x[insn.rs2];

    if (local < core->local_ram_bytes)
        bytes_put(core->local_ram + local, size, value);
    else if (core->time > machine->now)
        return bus_expect_store(machine, core, address, size);
    else if (!bus_store(machine, core, address, size, value))
        return false;
    return advance(core, machine, 1);
}

static bool fence(struct core *core, struct machine *machine)
{
    for (size_t i = 0; i < MAX_DATA_CACHE_LINES; i++)
        core->data_lines[i] = 0;
    return advance(core, machine, 1);
}

static bool stop(struct core *core, struct machine *machine, struct rv32_insn insn)
{
    if (core->time > machine->now)
        return false;
    if (insn.op == RV_ECALL) {
        machine->halted_at = machine->now;
        bus_park(machine, core, CORE_HALTED);
    } else if (insn.op == RV_EBREAK) {
        diagnose_core(machine, core, "trap",
                      "look there for __builtin_trap(), or for code that GCC knows to be wrong, "
                      "such as the use of a null pointer",
                      "executes ebreak");
    } else {
        diagnose_core(machine, core, "illegal instruction", "the model's cores run RV32IM only",
                      "executes 0x%08x", insn.imm);
    }
    return false;
}

static bool execute(struct core *core, struct machine *machine, struct rv32_insn insn)
{
    const uint32_t a = core->x[insn.rs1];
    const uint32_t b = core->x[insn.rs2];
    const uint32_t operand = b + insn.imm;
    const uint32_t shift = operand % 32;

    /* clang-format off */
    switch (insn.op) {
    case RV_ADD:    return compute(core, machine, insn.rd, a + operand);
    case RV_SUB:    return compute(core, machine, insn.rd, a - operand);
    case RV_SLL:    return compute(core, machine, insn.rd, a << shift);
    case RV_SLT:    return compute(core, machine, insn.rd, as_signed(a) < as_signed(operand));
    case RV_SLTU:   return compute(core, machine, insn.rd, a < operand);
    case RV_XOR:    return compute(core, machine, insn.rd, a ^ operand);
    case RV_SRL:    return compute(core, machine, insn.rd, a >> shift);
    case RV_SRA:    return compute(core, machine, insn.rd, rv32_sign_extend(a >> shift, 32 - shift));
    case RV_OR:     return compute(core, machine, insn.rd, a | operand);
    case RV_AND:    return compute(core, machine, insn.rd, a & operand);
    case RV_MUL:    return multiply(core, machine, insn.rd, a * b);
    case RV_MULH:   return multiply(core, machine, insn.rd, high_word(as_signed(a) * as_signed(b)));
    case RV_MULHSU: return multiply(core, machine, insn.rd, high_word(as_signed(a) * b));
    case RV_MULHU:  return multiply(core, machine, insn.rd, (uint32_t)((uint64_t)a * b >> 32));
    case RV_DIV:
    case RV_DIVU:
    case RV_REM:
    case RV_REMU:   return divide(core, machine, insn);
    case RV_BEQ:    return branch(core, machine, insn.imm, a == b);
    case RV_BNE:    return branch(core, machine, insn.imm, a != b);
    case RV_BLT:    return branch(core, machine, insn.imm, as_signed(a) < as_signed(b));
    case RV_BGE:    return branch(core, machine, insn.imm, as_signed(a) >= as_signed(b));
    case RV_BLTU:   return branch(core, machine, insn.imm, a < b);
    case RV_BGEU:   return branch(core, machine, insn.imm, a >= b);
    case RV_JAL:
    case RV_JALR:   return call(core, machine, insn);
    case RV_LB:     return load(core, machine, insn, 1, true);
    case RV_LH:     return load(core, machine, insn, 2, true);
    case RV_LW:     return load(core, machine, insn, 4, false);
    case RV_LBU:    return load(core, machine, insn, 1, false);
    case RV_LHU:    return load(core, machine, insn, 2, false);
    case RV_SB:     return store(core, machine, insn, 1);
    case RV_SH:     return store(core, machine, insn, 2);
    case RV_SW:     return store(core, machine, insn, 4);
    case RV_FENCE:  return fence(core, machine);
    default:        return stop(core, machine, insn);
    }
    /* clang-format on */
}

/* Flattened, so that each case of execute() is compiled for its own size and sign. */
__attribute__((flatten)) void core_run(struct core *core, struct machine *machine, cycle_t horizon)
{
    const struct rv32_insn *code = machine->program->code;
    uint64_t retired = 0;

    do {
        const struct rv32_insn insn = code[(core->pc - TENSIX_MAP_PROGRAM) / 4];

        core->time = cycle_later(core->time,
                                 cycle_later(core->ready_at[insn.rs1], core->ready_at[insn.rs2]));
        if (!execute(core, machine, insn))
            break;
        retired++;
    } while (core->time < horizon);
    core->retired += retired;
}
