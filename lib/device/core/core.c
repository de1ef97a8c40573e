/* An in-order RV32IM core that issues one instruction a cycle and stalls on operands. */
#include <stdlib.h>

#include "device/state.h"

enum { LINE_INSNS = L1_WORD_BYTES / 4 };

/* Brings a line of the code into the instruction cache. Returns whether it was absent. */
static bool fetch_line(struct core *core, size_t line)
{
    if (core->fills < core->evicting_fills[line])
        return false;
    core->evicting_fills[line] = ++core->fills + core->icache_lines;
    return true;
}

void core_reset(struct core *core, struct machine *machine, unsigned id,
                const struct program *program, uint32_t start, uint32_t local_ram_bytes)
{
    const struct arch *arch = machine->arch;

    *core = (struct core){
        .id = id,
        .thread = &machine->coprocessor.threads[id],
        .program = program,
        .time = machine->now + arch->icache_miss,
        .pc = start,
        .x = {[RV_SP] = TENSIX_MAP_LOCAL_RAM + local_ram_bytes, [RV_A0] = id},
        .local_ram = heap_alloc(local_ram_bytes, 1),
        .local_ram_bytes = local_ram_bytes,
        .icache_lines = arch->icache_lines[id],
        .evicting_fills = heap_alloc(program->code_size / L1_WORD_BYTES, sizeof(uint64_t)),
    };
    fetch_line(core, (start - program->code_start) / L1_WORD_BYTES);
}

void core_release(struct core *core)
{
    free(core->local_ram);
    free(core->evicting_fills);
}

/* One call of core_run. It keeps the core's place and time where the compiler can hold them in
 * registers, and the core has them again before anything else looks at it. */
struct turn {
    struct core *core;
    struct machine *machine;
    size_t index; /* of the instruction in the code */
    cycle_t time;
    bool real; /* the program was built for the chip. A constant, once all this is inlined */
};

static uint32_t code_start(const struct turn *turn)
{
    return turn->real ? turn->core->program->code_start : TENSIX_MAP_PROGRAM;
}

static uint32_t pc_of(const struct turn *turn)
{
    return code_start(turn) + 4 * (uint32_t)turn->index;
}

static struct core *updated_core(const struct turn *turn)
{
    turn->core->pc = pc_of(turn);
    turn->core->time = turn->time;
    return turn->core;
}

/* Each function below carries out part of an instruction that issues in cycle turn->time, and
 * returns whether the core may go on. */

static bool stray(const struct turn *turn, uint32_t target)
{
    turn->core->strayed = true;
    turn->core->stray_target = target;
    return false;
}

/* The prefetcher keeps up with straight code, so only a jump pays for a miss. */
static bool advance(struct turn *turn, uint32_t cycles)
{
    const size_t next = turn->index + 1;

    if (next % LINE_INSNS == 0) {
        if (next >= turn->core->program->code_size / 4)
            return stray(turn, pc_of(turn) + 4);
        fetch_line(turn->core, next / LINE_INSNS);
    }
    turn->time += cycles;
    turn->index = next;
    return true;
}

static bool jump(struct turn *turn, uint32_t target, bool predicted)
{
    const struct arch *arch = turn->machine->arch;

    if (target % 4 != 0 || target - code_start(turn) >= turn->core->program->code_size)
        return stray(turn, target);
    turn->index = (target - code_start(turn)) / 4;
    turn->time += 1 + (predicted ? 0 : arch->mispredict_bubble) +
                  (fetch_line(turn->core, turn->index / LINE_INSNS) ? arch->icache_miss : 0);
    return true;
}

static bool compute(struct turn *turn, uint8_t rd, uint32_t value)
{
    turn->core->x[rd] = value;
    return advance(turn, 1);
}

/* For a result that later instructions may have to wait for. */
static void delay_result(const struct turn *turn, uint8_t rd, uint32_t latency)
{
    turn->core->ready_at[rd] = turn->time + latency;
    turn->core->settled_at = cycle_later(turn->core->settled_at, turn->time + latency);
}

static bool multiply(struct turn *turn, uint8_t rd, uint32_t value)
{
    turn->core->x[rd] = value;
    delay_result(turn, rd, turn->machine->arch->multiply_latency);
    return advance(turn, turn->machine->arch->multiply_issue);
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

static bool divide(struct turn *turn, const struct rv32_insn *insn, int64_t a, int64_t b)
{
    const int64_t quotient = b == 0 ? -1 : a / b;
    const int64_t result = insn->op == RV_DIV || insn->op == RV_DIVU ? quotient : a - quotient * b;

    turn->core->x[insn->rd] = (uint32_t)result;
    return advance(turn, divide_cycles(turn->machine->arch, a, b));
}

/* Backward branches are predicted taken and forward ones not. */
static bool branch(struct turn *turn, uint32_t target, bool taken)
{
    const bool backward = target <= pc_of(turn);

    if (taken)
        return jump(turn, target, backward);
    return advance(turn, 1 + (backward ? turn->machine->arch->mispredict_bubble : 0));
}

/* A target from a register is never predicted. */
static bool call(struct turn *turn, const struct rv32_insn *insn)
{
    const uint32_t target = (turn->core->x[insn->rs1] + insn->imm) & ~1U;

    if (target == pc_of(turn) && insn->op == RV_JAL)
        return stray(turn, target);
    turn->core->x[insn->rd] = pc_of(turn) + 4;
    return jump(turn, target, insn->op == RV_JAL);
}

/* The chip rounds a misaligned address down. */
static uint32_t address_of(const struct core *core, const struct rv32_insn *insn, uint32_t size)
{
    return (core->x[insn->rs1] + insn->imm) & ~(size - 1);
}

/* After the bus has turned an access away, and perhaps said when to come back. */
static bool retry(struct turn *turn)
{
    turn->time = turn->core->time;
    return false;
}

static bool load(struct turn *turn, const struct rv32_insn *insn, uint32_t size, bool is_signed)
{
    const struct core *core = turn->core;
    const uint32_t address = address_of(core, insn, size);
    const uint32_t local = address - TENSIX_MAP_LOCAL_RAM;
    struct loaded got;

    if (local < core->local_ram_bytes)
        got = (struct loaded){bytes_get(core->local_ram + local, size),
                              turn->machine->arch->local_load_latency};
    else if (turn->time > turn->machine->now)
        return false;
    else if (!(turn->real ? tile_load : bus_load)(&got, turn->machine, updated_core(turn), address,
                                                  size))
        return retry(turn);
    delay_result(turn, insn->rd, got.latency);
    return compute(turn, insn->rd, is_signed ? rv32_sign_extend(got.value, 8 * size) : got.value);
}

/* A wait for room must delay all that follows by the same number of cycles, so no earlier result
 * may still be on its way. */
static bool can_push_early(const struct turn *turn, uint32_t word)
{
    return turn->time < turn->machine->early_until && turn->core->settled_at <= turn->time + 1 &&
           frontend_takes_early(&turn->core->thread->frontend, turn->real ? TENSIX_NOP : word);
}

static void push_early(const struct turn *turn, uint32_t word)
{
    struct core *core = turn->core;

    if (core->state != CORE_AHEAD) {
        core->state = CORE_AHEAD;
        core->thread->frontend.entry_at = turn->time;
    }

    const struct pushed pushed = {word, pc_of(turn)};
    const uint32_t gap = (uint32_t)(turn->time - core->pushed_at);
    if (turn->real)
        frontend_add_real(&core->thread->frontend, pushed, gap);
    else
        frontend_add(&core->thread->frontend, pushed, gap);
    core->pushed_at = turn->time;
}

/* The harness clears its buffers in L1 before each kernel. A core that comes back only once its
 * port is free needs one turn for each of those stores, not two. */
static bool expect_store(struct turn *turn, uint32_t address)
{
    const struct arch *arch = turn->machine->arch;

    if (address < arch->l1_bytes && turn->core->state != CORE_AHEAD)
        turn->time = cycle_later(turn->time, l1_port_free_at(arch, turn->core, address));
    return false;
}

static bool store_at(struct turn *turn, uint32_t address, uint32_t size, uint32_t value)
{
    struct core *core = turn->core;
    const uint32_t local = address - TENSIX_MAP_LOCAL_RAM;

    if (local < core->local_ram_bytes) {
        bytes_put(core->local_ram + local, size, value);
    } else if (turn->time <= turn->machine->now) {
        if (!(turn->real ? tile_store : bus_store)(turn->machine, updated_core(turn), address, size,
                                                   value))
            return retry(turn);
    } else if (size != 4 || address != TENSIX_MAP_PUSH) {
        return turn->real && expect_store(turn, address);
    } else if (can_push_early(turn, value)) {
        push_early(turn, value);
    } else {
        return core->state != CORE_AHEAD && bus_expect_push(core);
    }
    return advance(turn, 1);
}

static bool store(struct turn *turn, const struct rv32_insn *insn, uint32_t size)
{
    return store_at(turn, address_of(turn->core, insn, size), size, turn->core->x[insn->rs2]);
}

static bool fence(struct turn *turn)
{
    for (size_t i = 0; i < MAX_DATA_CACHE_LINES; i++)
        turn->core->data_lines[i] = 0;
    return advance(turn, 1);
}

static bool stop(struct turn *turn, const struct rv32_insn *insn)
{
    struct machine *machine = turn->machine;
    struct core *core = updated_core(turn);

    if (core->time > machine->now)
        return false;
    if (turn->real && insn->op != RV_ILLEGAL) {
        diagnose_core(machine, core, "failed assertion",
                      "look there for an LLK_ASSERT, which stops a card too", "executes %s",
                      insn->op == RV_ECALL ? "ecall" : "ebreak");
    } else if (insn->op == RV_ECALL) {
        machine->halted_at = machine->now;
        bus_park(machine, core, CORE_HALTED);
    } else if (insn->op == RV_EBREAK) {
        diagnose_core(machine, core, "trap",
                      "look there for __builtin_trap(), or for code that GCC knows to be wrong, "
                      "such as the use of a null pointer",
                      "executes ebreak");
    } else {
        diagnose_core(machine, core, "illegal instruction", "the model's cores run RV32IM only",
                      "executes 0x%08x", insn->imm);
    }
    return retry(turn);
}

static int64_t as_signed(uint32_t value)
{
    return (int64_t)(value ^ 0x80000000U) - 0x80000000LL;
}

static uint32_t high_word(int64_t product)
{
    return (uint32_t)((uint64_t)product >> 32);
}

static bool execute(struct turn *turn, const struct rv32_insn *insn)
{
    const uint32_t a = turn->core->x[insn->rs1];
    const uint32_t b = turn->core->x[insn->rs2];
    const uint32_t operand = b + insn->imm;
    const uint32_t shift = operand % 32;

    /* clang-format off */
    switch (insn->op) {
    case RV_ADD:    return compute(turn, insn->rd, a + operand);
    case RV_SUB:    return compute(turn, insn->rd, a - operand);
    case RV_SLL:    return compute(turn, insn->rd, a << shift);
    case RV_SLT:    return compute(turn, insn->rd, as_signed(a) < as_signed(operand));
    case RV_SLTU:   return compute(turn, insn->rd, a < operand);
    case RV_XOR:    return compute(turn, insn->rd, a ^ operand);
    case RV_SRL:    return compute(turn, insn->rd, a >> shift);
    case RV_SRA:    return compute(turn, insn->rd, rv32_sign_extend(a >> shift, 32 - shift));
    case RV_OR:     return compute(turn, insn->rd, a | operand);
    case RV_AND:    return compute(turn, insn->rd, a & operand);
    case RV_MUL:    return multiply(turn, insn->rd, a * b);
    case RV_MULH:   return multiply(turn, insn->rd, high_word(as_signed(a) * as_signed(b)));
    case RV_MULHSU: return multiply(turn, insn->rd, high_word(as_signed(a) * b));
    case RV_MULHU:  return multiply(turn, insn->rd, (uint32_t)((uint64_t)a * b >> 32));
    case RV_DIV:
    case RV_REM:    return divide(turn, insn, as_signed(a), as_signed(b));
    case RV_DIVU:
    case RV_REMU:   return divide(turn, insn, a, b);
    case RV_BEQ:    return branch(turn, insn->imm, a == b);
    case RV_BNE:    return branch(turn, insn->imm, a != b);
    case RV_BLT:    return branch(turn, insn->imm, as_signed(a) < as_signed(b));
    case RV_BGE:    return branch(turn, insn->imm, as_signed(a) >= as_signed(b));
    case RV_BLTU:   return branch(turn, insn->imm, a < b);
    case RV_BGEU:   return branch(turn, insn->imm, a >= b);
    case RV_JAL:
    case RV_JALR:   return call(turn, insn);
    case RV_LB:     return load(turn, insn, 1, true);
    case RV_LH:     return load(turn, insn, 2, true);
    case RV_LW:     return load(turn, insn, 4, false);
    case RV_LBU:    return load(turn, insn, 1, false);
    case RV_LHU:    return load(turn, insn, 2, false);
    case RV_SB:     return store(turn, insn, 1);
    case RV_SH:     return store(turn, insn, 2);
    case RV_SW:     return store(turn, insn, 4);
    case RV_FENCE:  return fence(turn);
    default:        return turn->real && insn->op == RV_PUSH
                               ? store_at(turn, TENSIX_MAP_PUSH, 4, insn->imm)
                               : stop(turn, insn);
    }
    /* clang-format on */
}

static inline void run_code(struct core *core, struct machine *machine, cycle_t horizon, bool real)
{
    const struct rv32_insn *code = core->program->code;
    struct turn turn = {core, machine, 0, core->time, real};
    uint64_t retired = 0;

    turn.index = (core->pc - code_start(&turn)) / 4;
    for (; turn.time < horizon; retired++) {
        const struct rv32_insn *insn = &code[turn.index];

        if (turn.time < core->settled_at) {
            turn.time = cycle_later(
                turn.time, cycle_later(core->ready_at[insn->rs1], core->ready_at[insn->rs2]));
            core->ready_at[insn->rd] = 0; /* its result replaces one that is still on its way */
        }
        if (!execute(&turn, insn))
            break;
    }
    updated_core(&turn)->retired += retired;
}

/* Flattened, so that each case of execute() is compiled for its own size and sign. */
__attribute__((flatten, noinline)) static void
run_bundled_code(struct core *core, struct machine *machine, cycle_t horizon)
{
    run_code(core, machine, horizon, false);
}

__attribute__((flatten, noinline)) static void
run_real_code(struct core *core, struct machine *machine, cycle_t horizon)
{
    run_code(core, machine, horizon, true);
}

/* The last early push enters now, and what the core did after it is late by as much as it is. */
static inline void catch_up(struct core *core, struct machine *machine, struct thread *thread)
{
    const cycle_t delay = machine->now - core->pushed_at;

    frontend_enter(&thread->frontend, machine->now);
    coprocessor_notify(&machine->coprocessor, thread);
    core->time += delay;
    if (core->settled_at <= core->pushed_at + 1)
        return;
    core->settled_at += delay;
    for (size_t i = 0; i < RV_REGISTERS; i++)
        core->ready_at[i] += delay;
}

/* A program for the chip ends in a jump to itself. */
static void end_stray(struct machine *machine, struct core *core)
{
    if (core->stray_target != core->pc) {
        diagnose_core(
            machine, core, "bad jump", "look for a bad function pointer or a damaged stack",
            "goes to 0x%x, which is not an instruction of the program", core->stray_target);
    } else if (machine->tile) {
        machine->halted_at = cycle_later(machine->halted_at, core->time);
        bus_park(machine, core, CORE_HALTED);
    } else {
        diagnose_core(machine, core, "endless loop", "let the entry point return",
                      "jumps to itself");
    }
}

__attribute__((always_inline)) static inline void
take_turn(struct core *core, struct machine *machine, cycle_t horizon, bool real)
{
    struct thread *thread = core->thread;

    if (core->state == CORE_AHEAD)
        catch_up(core, machine, thread);
    else
        core->time = machine->now;
    core->state = CORE_RUNNING;
    if (!core->strayed)
        (real ? run_real_code : run_bundled_code)(core, machine, horizon);
    if (core->state == CORE_AHEAD) {
        thread->room_awaited = thread->frontend.early == 1;
        coprocessor_notify(&machine->coprocessor, thread);
    } else if (core->strayed) {
        /* Only now, or it could hide another core's fault that comes before its pushes. */
        end_stray(machine, core);
    }
}

void core_run(struct core *core, struct machine *machine, cycle_t horizon)
{
    take_turn(core, machine, horizon, false);
}

void core_run_real(struct core *core, struct machine *machine, cycle_t horizon)
{
    take_turn(core, machine, horizon, true);
}
