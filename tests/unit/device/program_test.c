/* The ELF loader. */
#include <elf.h>

#include "base/fs.h"
#include "support/assembly.h"
#include "support/check.h"

static char *elf;
static size_t elf_size;

static void read_sample(void)
{
    struct buffer bytes = {0};

    assert_ok(fs_read(&bytes, assembly_link("li a1, 5\n.data\n.word 0xC0FFEE"), &test_error));
    elf_size = bytes.size;
    elf = buffer_finish(&bytes, &test_arena);
}

static int load_and_run(size_t size)
{
    const struct machine_limits limits = {.cycles = 1000};
    struct program *program;
    const int rc = program_load(&program, elf, size, &test_error);

    if (rc < 0)
        return rc;

    struct machine *machine = machine_new(arch_find("wormhole"), program, NULL, 0);
    const int ran = machine_run(machine, &limits, &test_error);
    machine_text_size(machine, CORE_UNPACK);
    machine_free(machine);
    program_free(program);
    return ran;
}

static void code_data_and_functions_are_loaded(void **state)
{
    struct program *program = assembly_load(assembly_link(".data\n.word 0xC0FFEE"));

    (void)state;
    assert_int_equal(program->entry, 0x10000);
    assert_int_equal(bytes_get(program->image + ASSEMBLY_DATA - 0x10000, 4), 0xC0FFEE);
    assert_string_equal(program_function_at(program, 0x10004)->name, "_start");
    assert_null(program_function_at(program, 0x10008));
    program_free(program);
}

static void a_file_for_another_machine_is_refused(void **state)
{
    (void)state;
    read_sample();
    elf[offsetof(Elf32_Ehdr, e_machine)] = EM_ARM;
    assert_fails(load_and_run(elf_size), ERR_INPUT, "not a 32-bit RISC-V executable");
}

static void a_segment_outside_l1_is_refused(void **state)
{
    (void)state;
    read_sample();
    bytes_put(elf + sizeof(Elf32_Ehdr) + sizeof(Elf32_Phdr) + offsetof(Elf32_Phdr, p_vaddr), 4,
              0xFFFFFFFC);
    assert_fails(load_and_run(elf_size), ERR_INPUT, "outside the program's part of L1");
}

static void a_cut_off_file_is_refused(void **state)
{
    (void)state;
    read_sample();
    assert_ok(load_and_run(elf_size));
    for (size_t size = 0; size < elf_size; size += 7)
        assert_int_equal(load_and_run(size), ERR_INPUT);
}

/* The sanitizers judge the rest. */
static void any_damaged_header_or_table_gives_a_program_or_an_error(void **state)
{
    static const char masks[] = {0x01, 0x40, -1};
    size_t refused = 0;

    (void)state;
    read_sample();
    for (size_t at = 0; at < elf_size; at = at == 200 ? elf_size - 600 : at + 1) {
        for (size_t i = 0; i < COUNT_OF(masks); i++) {
            elf[at] = (char)(elf[at] ^ masks[i]);

            const int rc = load_and_run(elf_size);
            assert_true(rc == 0 || rc == ERR_INPUT || rc == ERR_RUN);
            refused += rc == ERR_INPUT;
            elf[at] = (char)(elf[at] ^ masks[i]);
        }
    }
    assert_true(refused > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_data_and_functions_are_loaded),
        cmocka_unit_test(a_file_for_another_machine_is_refused),
        cmocka_unit_test(a_segment_outside_l1_is_refused),
        cmocka_unit_test(a_cut_off_file_is_refused),
        cmocka_unit_test(any_damaged_header_or_table_gives_a_program_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
