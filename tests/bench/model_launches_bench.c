/* The model's speed on a kernel in Wormhole's own encoding: the miniature harness's product. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/fs.h"
#include "device/wormhole/card.h"
#include "support/check.h"

enum { ROUNDS = 7, TILES = 50000 };
enum { AT_COMMAND = 0x1FF00, AT_TILES = 0x20000, AT_PACK_END = 0x16D00C, THREADS_HELD = 0x7000 };

static const double LEAST_MILLIONS = 30;

static void load(struct card *card, unsigned core, bool whole)
{
    const char *dir = test_dir();
    const bool boots = core == CARD_BOOT_CORE;
    SCOPED(buffer) elf = {0};
    uint32_t entry = 0;

    test_shell(dir, arena_printf(&test_arena,
                                 "riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O2 -nostdlib "
                                 "-DTHREAD=%u -DWHOLE=%d -DMARKER=0 -Wl,-Ttext=%#x -o core.elf "
                                 "'" SOURCE_DIR "/tests/cli/fixtures/llk/kernels/%s.c'",
                                 core, whole, boots ? 0 : 0x4000 * (core + 1),
                                 boots ? "boot" : "kernel"));
    assert_ok(fs_read(&elf, fs_join(&test_arena, dir, "core.elf"), &test_error));
    assert_ok(card_load(&entry, card, core, elf.data, elf.size, &test_error));
}

static void write_word(struct card *card, uint32_t address, uint32_t value)
{
    uint8_t bytes[4];

    bytes_put(bytes, 4, value);
    assert_ok(card_write(card, address, bytes, sizeof bytes, &test_error));
}

static int by_size(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;

    return (a > b) - (a < b);
}

static void print_speed(const char *run_type, bool whole)
{
    struct card *card = card_new(&(struct card_options){.limits.cycles = UINT32_MAX});
    double speeds[ROUNDS];
    uint8_t end[4];

    for (unsigned core = 0; core < CARD_CORES; core++)
        load(card, core, whole);
    write_word(card, CARD_SOFT_RESET, THREADS_HELD);
    write_word(card, AT_TILES, TILES);
    for (size_t round = 0; round < ROUNDS; round++) {
        const clock_t start = clock();

        write_word(card, AT_COMMAND, 1);
        assert_ok(card_read(end, card, AT_PACK_END, sizeof end, &test_error));
        speeds[round] = bytes_get(end, 4) / 1e6 / ((double)(clock() - start) / CLOCKS_PER_SEC);
    }
    qsort(speeds, ROUNDS, sizeof *speeds, by_size);
    printf("%-14s %6.2f %6.1f %6.1f %s\n", run_type, bytes_get(end, 4) / 1e6, speeds[ROUNDS / 2],
           speeds[ROUNDS - 1], speeds[ROUNDS - 1] >= LEAST_MILLIONS ? "holds" : "MISSES");
    card_free(card);
}

int main(void)
{
    printf("Millions of cycles in Wormhole's own encoding, and of them a CPU second on one core:\n"
           "goal at least %g, for the best of %d rounds.\n%-14s %6s %6s %6s\n",
           LEAST_MILLIONS, ROUNDS, "run type", "cycles", "median", "best");
    print_speed("L1_TO_L1", true);
    print_speed("PACK_ISOLATE", false);
    return 0;
}
