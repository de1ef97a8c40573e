/* A core's timing and faults, on bare assembly. */
#include "device/state.h"
#include "support/assembly.h"
#include "support/check.h"

#define L1 "li a1, 0x80000\n"

struct outcome {
    int rc;
    cycle_t cycles;
    uint32_t first_word; /* of .data */
};

static struct outcome run_with(const char *arch, const char *text, struct machine_limits limits)
{
    struct program *program = assembly_load(assembly_link(text));
    struct machine *machine = machine_new(arch_find(arch), program, NULL, 0);
    struct outcome outcome = {.rc = machine_run(machine, &limits, &test_error)};

    outcome.cycles = machine_cycles(machine);
    outcome.first_word = bytes_get(machine->l1 + ASSEMBLY_DATA, 4);
    machine_free(machine);
    program_free(program);
    return outcome;
}

static struct outcome run(const char *arch, const char *text)
{
    return run_with(arch, text, (struct machine_limits){.cycles = 100000});
}

/* The cycles that `text` adds after `setup`. */
static cycle_t cost(const char *arch, const char *setup, const char *text)
{
    const struct outcome without = run(arch, setup);
    const struct outcome with = run(arch, arena_printf(&test_arena, "%s\n%s", setup, text));

    assert_ok(without.rc);
    assert_ok(with.rc);
    return with.cycles - without.cycles;
}

static void straight_code_issues_one_instruction_a_cycle(void **state)
{
    (void)state;
    assert_int_equal(cost("wormhole", "", ".rept 1000\naddi a1, a1, 1\n.endr"), 1000);
}

static void a_multiply_holds_wormhole_and_is_pipelined_on_blackhole(void **state)
{
    const char *independent = ".rept 10\nmul a1, a2, a3\n.endr";

    (void)state;
    assert_int_equal(cost("wormhole", "", independent), 20);
    assert_int_equal(cost("blackhole", "", independent), 10);
    assert_int_equal(cost("blackhole", "", "mul a1, a2, a3\nmv a2, a1"), 3);
}

static void a_divide_takes_longer_for_a_larger_dividend(void **state)
{
    (void)state;
    assert_int_equal(cost("wormhole", "li a1, 7\nli a2, 3", "div a3, a1, a2"), 6);
    assert_int_equal(cost("wormhole", "li a1, -65535\nli a2, 3", "rem a3, a1, a2"), 17);
    assert_int_equal(cost("wormhole", "li a1, -1\nli a2, 3", "divu a3, a1, a2"), 33);
    assert_int_equal(cost("wormhole", "li a1, -1\nli a2, 1", "divu a3, a1, a2"), 2);
    assert_int_equal(cost("wormhole", "li a1, -1", "divu a3, a1, zero"), 2);
    assert_int_equal(cost("wormhole", "li a1, 1 << 31\nli a2, -1", "div a3, a1, a2"), 2);
}

static void a_loop_mispredicts_only_its_exit(void **state)
{
    const char *loop = "1: addi a1, a1, -1\nbnez a1, 1b";

    (void)state;
    assert_int_equal(cost("wormhole", "li a1, 100", loop), 200 + 2);
    assert_int_equal(cost("blackhole", "li a1, 100", loop), 200 + 4);
}

static void a_jump_to_a_cold_line_pays_a_miss(void **state)
{
    (void)state;
    assert_int_equal(cost("wormhole", "", "j 1f\n1:"), 1);
    assert_int_equal(cost("wormhole", "", "j 1f\n.fill 64\n1:"), 1 + 8);
}

static void a_loop_larger_than_the_instruction_cache_misses_on_every_pass(void **state)
{
    const char *fits = "1: .rept 500\nnop\n.endr\naddi a1, a1, -1\nbnez a1, 1b";
    const char *spills = "1: .rept 520\nnop\n.endr\naddi a1, a1, -1\nbnez a1, 1b";

    (void)state;
    assert_int_equal(cost("wormhole", "li a1, 10", fits), 10 * 502 + 2);
    assert_int_equal(cost("wormhole", "li a1, 10", spills), 10 * 522 + 2 + 9 * 8);
}

static void a_load_stalls_only_the_instruction_that_uses_it(void **state)
{
    (void)state;
    assert_int_equal(cost("wormhole", L1, "lw a2, 0(a1)\nmv a3, a4"), 2);
    assert_int_equal(cost("wormhole", L1, "lw a2, 0(a1)\nmv a3, a2"), 8 + 1);
    assert_int_equal(cost("wormhole", "", "lw a2, -4(sp)\nmv a3, a2"), 2 + 1);
    assert_int_equal(cost("wormhole", "li a1, 0xFFB121F0", "lw a2, 0(a1)\nmv a3, a2"), 7 + 1);
}

static void blackhole_caches_l1_lines_until_a_fence(void **state)
{
    const char *use = "lw a2, 4(a1)\nmv a3, a2";

    (void)state;
    assert_int_equal(cost("wormhole", L1 "lw a4, 0(a1)", use), 8 + 1);
    assert_int_equal(cost("blackhole", L1 "lw a4, 0(a1)", use), 2 + 1);
    assert_int_equal(cost("blackhole", L1 "lw a4, 0(a1)\nfence", use), 8 + 1);
}

static void l1_takes_a_store_every_five_cycles_unless_blackhole_merges_them(void **state)
{
    const char *first = L1 "sw zero, 0(a1)";
    const char *same_line = "sw zero, 4(a1)\nsw zero, 8(a1)";

    (void)state;
    assert_int_equal(cost("wormhole", first, same_line), 10);
    assert_int_equal(cost("blackhole", first, same_line), 2);
    assert_int_equal(cost("blackhole", first, "sw zero, 16(a1)\nsw zero, 32(a1)"), 10);
    assert_int_equal(cost("wormhole", first, "sw zero, -4(sp)\nsw zero, -32(sp)"), 2);
}

static void a_misaligned_address_is_rounded_down(void **state)
{
    (void)state;
    assert_int_equal(run("wormhole", "li a1, 0x70000\nli a2, 0x11223344\nsw a2, 3(a1)").first_word,
                     0x11223344);
}

static void the_wall_clock_counts_cycles(void **state)
{
    (void)state;
    assert_int_equal(run("wormhole", "li a1, 0xFFB121F0\nlw a2, 0(a1)\n.rept 40\nnop\n.endr\n"
                                     "lw a3, 0(a1)\nsub a3, a3, a2\nli a1, 0x70000\nsw a3, 0(a1)")
                         .first_word,
                     41);
}

static void bad_accesses_name_the_core_and_the_address(void **state)
{
    (void)state;
    assert_fails(run("wormhole", "lw a1, 8(zero)").rc, ERR_RUN,
                 "unpack core, at 0x10010, reads 0x8");
    assert_fails(run("wormhole", "li a1, 0x10000\nsw a1, 0(a1)").rc, ERR_RUN, "writes 0x10000");
    assert_fails(run("wormhole", "li a1, 0x169F00\nsw a1, 0(a1)").rc, ERR_RUN, "writes 0x169f00");
    assert_fails(run("wormhole", "li a1, 0xFFE40000\nsb a1, 0(a1)").rc, ERR_RUN, "bad memory");
    assert_fails(run("wormhole", "lw a1, 0(sp)").rc, ERR_RUN, "reads 0xffb00800");
}

static void each_chip_has_its_own_size_of_l1(void **state)
{
    const char *past_wormhole = "li a1, 1464 * 1024\nsw a1, 0(a1)";

    (void)state;
    assert_fails(run("wormhole", past_wormhole).rc, ERR_RUN, "bad memory access");
    assert_ok(run("blackhole", past_wormhole).rc);
}

static void words_outside_rv32im_are_illegal(void **state)
{
    /* Zero, compressed, csrr, amoadd, flw, ld, slli by 32, sh1add. */
    static const char *const words[] = {"0x00000000", "0x00010001", "0xc0002573", "0x00b6252f",
                                        "0x00052007", "0x00053503", "0x02051513", "0x20b52533"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        assert_fails(run("wormhole", arena_printf(&test_arena, ".word %s", words[i])).rc, ERR_RUN,
                     words[i]);
        assert_string_equal(test_error.what, "illegal instruction");
    }
}

static void leaving_the_code_is_diagnosed(void **state)
{
    (void)state;
    assert_fails(run("wormhole", "jr zero").rc, ERR_RUN, "goes to 0x0");
    assert_fails(run("wormhole", "li a1, 0x10002\njr a1").rc, ERR_RUN, "goes to 0x10002");
    assert_fails(run("wormhole", "j 1f\nnop\n1: j . + 0x10000").rc, ERR_RUN, "bad jump");
}

static void an_endless_loop_is_stopped_and_located(void **state)
{
    (void)state;
    assert_fails(run("wormhole", "j .").rc, ERR_RUN, "jumps to itself");
    assert_fails(run("wormhole", "1: addi a1, a1, 1\nj 1b").rc, ERR_RUN,
                 "no end after 100000 cycles; the unpack core, at 0x1001");
}

static int interrupt_third_poll(void *context, struct error *err)
{
    int *polls = context;

    return ++*polls < 3 ? 0 : error_set(err, ERR_INTERRUPTED, NULL, NULL, "interrupted");
}

static void a_long_run_can_be_interrupted(void **state)
{
    int polls = 0;
    const struct machine_limits limits = {100000000, interrupt_third_poll, .context = &polls};

    (void)state;
    assert_int_equal(run_with("wormhole", "1: nop\nj 1b", limits).rc, ERR_INTERRUPTED);
    assert_int_equal(polls, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_code_issues_one_instruction_a_cycle),
        cmocka_unit_test(a_multiply_holds_wormhole_and_is_pipelined_on_blackhole),
        cmocka_unit_test(a_divide_takes_longer_for_a_larger_dividend),
        cmocka_unit_test(a_loop_mispredicts_only_its_exit),
        cmocka_unit_test(a_jump_to_a_cold_line_pays_a_miss),
        cmocka_unit_test(a_loop_larger_than_the_instruction_cache_misses_on_every_pass),
        cmocka_unit_test(a_load_stalls_only_the_instruction_that_uses_it),
        cmocka_unit_test(blackhole_caches_l1_lines_until_a_fence),
        cmocka_unit_test(l1_takes_a_store_every_five_cycles_unless_blackhole_merges_them),
        cmocka_unit_test(a_misaligned_address_is_rounded_down),
        cmocka_unit_test(the_wall_clock_counts_cycles),
        cmocka_unit_test(bad_accesses_name_the_core_and_the_address),
        cmocka_unit_test(each_chip_has_its_own_size_of_l1),
        cmocka_unit_test(words_outside_rv32im_are_illegal),
        cmocka_unit_test(leaving_the_code_is_diagnosed),
        cmocka_unit_test(an_endless_loop_is_stopped_and_located),
        cmocka_unit_test(a_long_run_can_be_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
