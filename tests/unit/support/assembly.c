#include "support/assembly.h"

#include "base/fs.h"
#include "support/check.h"

const char *assembly_link(const char *text)
{
    const char *dir = test_dir();

    test_write(dir, "link.ld",
               arena_printf(&test_arena,
                            "PHDRS { code PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); }\n"
                            "SECTIONS { .text 0x10000 : { *(.text) } :code\n"
                            "           .data %d : { *(.data) LONG(0) } :data }\n",
                            ASSEMBLY_DATA));
    test_write(dir, "test.s",
               arena_printf(&test_arena,
                            ".globl _start\n.type _start, @function\n"
                            "_start: beqz a0, first_core\necall\n.size _start, 8\n.balign 16\n"
                            "first_core:\n%s\n.text\necall\n",
                            text));
    test_shell(dir, "riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -mno-relax -nostdlib "
                    "-T link.ld test.s -o test.elf");
    return fs_join(&test_arena, dir, "test.elf");
}

struct program *assembly_load(const char *path)
{
    struct buffer elf = {0};
    struct program *program = NULL;

    assert_ok(fs_read(&elf, path, &test_error));
    assert_ok(program_load(&program, elf.data, elf.size, &test_error));
    buffer_free(&elf);
    return program;
}
