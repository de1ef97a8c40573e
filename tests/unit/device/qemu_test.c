/* The interpreter against qemu-riscv32. Each program logs every result that it computes. */
#include "base/buffer.h"
#include "base/process.h"
#include "device/state.h"
#include "support/assembly.h"
#include "support/check.h"

/* x30 points into the log and x31 at the middle of the scratch memory, which precedes the log. */
enum { FREE_REGISTERS = 30, SCRATCH_BYTES = 4096, LOG_BYTES = 48 * 1024 };
enum { PROGRAMS = 24, STEPS = 1500 };

static const char *const register_ops[] = {"add",    "sub",   "sll", "slt",  "sltu", "xor",
                                           "srl",    "sra",   "or",  "and",  "mul",  "mulh",
                                           "mulhsu", "mulhu", "div", "divu", "rem",  "remu"};
static const char *const branches[] = {"beq", "bne", "blt", "bge", "bltu", "bgeu"};
static const uint32_t edges[] = {0,      1,      2,          31,         32,         0x80,
                                 0x8000, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFF};

static uint64_t random_state;

static uint32_t random_word(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

static uint32_t below(size_t limit)
{
    return (uint32_t)(random_word() % limit);
}

#define ANY_OF(array) ((array)[below(COUNT_OF(array))])

static uint32_t any_value(void)
{
    return below(2) ? ANY_OF(edges) : random_word();
}

static int any_immediate(void)
{
    static const int extremes[] = {0, 1, -1, 2047, -2048};

    return below(2) ? ANY_OF(extremes) : (int)below(4096) - 2048;
}

static void put_log(struct buffer *text, uint32_t reg)
{
    buffer_printf(text, "sw x%u, 0(x30)\naddi x30, x30, 4\n", reg);
}

static void put_memory_access(struct buffer *text, uint32_t reg)
{
    static const struct {
        const char *name;
        int size;
    } accesses[] = {{"lb", 1},  {"lbu", 1}, {"sb", 1}, {"lh", 2},
                    {"lhu", 2}, {"sh", 2},  {"lw", 4}, {"sw", 4}};
    const uint32_t which = below(COUNT_OF(accesses));
    const int offset = below(2) ? (int)below(16) - 8 : any_immediate();

    buffer_printf(text, "%s x%u, %d(x31)\n", accesses[which].name, reg,
                  offset - offset % accesses[which].size);
}

static void put_arithmetic(struct buffer *text, uint32_t rd)
{
    static const char *const immediate_ops[] = {"addi", "slti", "sltiu", "xori", "ori", "andi"};
    static const char *const shifts[] = {"slli", "srli", "srai"};
    static const char *const uppers[] = {"lui", "auipc"};
    const uint32_t rs1 = below(FREE_REGISTERS);

    switch (below(8)) {
    case 0:
        buffer_printf(text, "%s x%u, x%u, ", ANY_OF(immediate_ops), rd, rs1);
        buffer_printf(text, "%d\n", any_immediate());
        break;
    case 1:
        buffer_printf(text, "%s x%u, x%u, ", ANY_OF(shifts), rd, rs1);
        buffer_printf(text, "%u\n", below(32));
        break;
    case 2:
        buffer_printf(text, "%s x%u, ", ANY_OF(uppers), rd);
        buffer_printf(text, "%u\n", any_value() >> 12);
        break;
    case 3:
    case 4:
        buffer_printf(text, "li x%u, %u\n", rd, any_value());
        break;
    default:
        buffer_printf(text, "%s x%u, x%u, ", ANY_OF(register_ops), rd, rs1);
        buffer_printf(text, "x%u\n", below(FREE_REGISTERS));
    }
}

/* Forwards and backwards, over gaps that exercise the offset's upper bits. A gap is illegal
 * instructions. */
static void put_control_flow(struct buffer *text, uint32_t rd)
{
    const uint32_t gap = 4 * (below(16) ? below(8) : below(1000));
    const uint32_t rs1 = 1 + below(FREE_REGISTERS - 1);
    const uint32_t rs2 = below(FREE_REGISTERS);

    switch (below(4)) {
    case 0:
        buffer_printf(text, "%s x%u, x%u, 1f\naddi x%u, x%u, 1\nj 1f\n.fill %u\n1:\n",
                      ANY_OF(branches), rs1, rs2, rd, rd, gap);
        break;
    case 1:
        buffer_printf(text, "j 2f\n1: addi x%u, x%u, 1\nj 3f\n.fill %u\n2: %s x%u, x%u, 1b\n3:\n",
                      rd, rd, gap, ANY_OF(branches), rs1, rs2);
        break;
    case 2:
        buffer_printf(text, "j 2f\n1: j 3f\n.fill %u\n2: jal x%u, 1b\n3: fence\n", 2 * gap, rd);
        break;
    default: {
        /* The target's lowest bit is set, and must be ignored. */
        const int offset = any_immediate();

        buffer_printf(text, "la x%u, 1f + 1 - (%d)\njalr x%u, %d(x%u)\n.word 0\n1:\n", rs1, offset,
                      rd, offset, rs1);
    }
    }
}

static void put_prologue(struct buffer *text)
{
    buffer_puts(text, ".data\n");
    for (int i = 0; i < SCRATCH_BYTES / 4; i++)
        buffer_printf(text, ".word %u\n", any_value());
    buffer_printf(text, ".fill %d\n.text\nli x31, %d\nli x30, %d\n", LOG_BYTES,
                  ASSEMBLY_DATA + SCRATCH_BYTES / 2, ASSEMBLY_DATA + SCRATCH_BYTES);
    for (int reg = 1; reg < FREE_REGISTERS; reg++)
        buffer_printf(text, "li x%d, %u\n", reg, any_value());
}

/* Frees `text`. The model halts at the call with which the program writes its memory under qemu. */
static void assert_same_as_qemu(struct buffer *text)
{
    const struct machine_limits limits = {.cycles = 1000000};
    struct buffer expected = {0};

    buffer_printf(text,
                  "li a0, 1\nli a1, %d\nli a2, %d\nli a7, 64\necall\n"
                  "li a0, 0\nli a7, 93\n",
                  ASSEMBLY_DATA, SCRATCH_BYTES + LOG_BYTES);

    const char *path = assembly_link(buffer_text(text));
    const struct process qemu = {.argv = (const char *const[]){"qemu-riscv32", path, NULL},
                                 .output = &expected};
    struct program *program = assembly_load(path);
    struct machine *machine = machine_new(arch_find("wormhole"), program, NULL, 0);

    assert_ok(process_check(NULL, &qemu, ERR_RUN, "qemu failed", &test_error));
    assert_ok(machine_run(machine, &limits, &test_error));
    assert_int_equal(expected.size, SCRATCH_BYTES + LOG_BYTES);
    assert_memory_equal(machine->l1 + ASSEMBLY_DATA, expected.data, expected.size);
    machine_free(machine);
    program_free(program);
    buffer_free(&expected);
    buffer_free(text);
}

static void random_programs_compute_what_qemu_does(void **state)
{
    static void (*const steps[])(struct buffer *, uint32_t) = {
        put_arithmetic, put_arithmetic, put_arithmetic, put_memory_access, put_control_flow};

    (void)state;
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        struct buffer text = {0};

        random_state = seed;
        put_prologue(&text);
        for (int i = 0; i < STEPS; i++) {
            const uint32_t rd = below(FREE_REGISTERS);

            ANY_OF(steps)(&text, rd);
            put_log(&text, rd);
        }
        assert_same_as_qemu(&text);
    }
}

static void every_operation_matches_qemu_on_every_pair_of_edge_values(void **state)
{
    struct buffer text = {0};

    (void)state;
    put_prologue(&text);
    for (size_t pair = 0; pair < COUNT_OF(edges) * COUNT_OF(edges); pair++) {
        buffer_printf(&text, "li x1, %u\nli x2, %u\n", edges[pair / COUNT_OF(edges)],
                      edges[pair % COUNT_OF(edges)]);
        for (size_t i = 0; i < COUNT_OF(register_ops); i++) {
            buffer_printf(&text, "%s x3, x1, x2\n", register_ops[i]);
            put_log(&text, 3);
        }
        for (size_t i = 0; i < COUNT_OF(branches); i++) {
            buffer_printf(&text, "li x3, 1\n%s x1, x2, 1f\nli x3, 2\n1:\n", branches[i]);
            put_log(&text, 3);
        }
    }
    assert_same_as_qemu(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_compute_what_qemu_does),
        cmocka_unit_test(every_operation_matches_qemu_on_every_pair_of_edge_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
