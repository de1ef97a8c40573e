/* The model's short cuts against strict lockstep, and its numbers against those of its version. */
#include "device/counters/counters.h"
#include "device/state.h"
#include "support/check.h"
#include "support/kernel.h"
#include "support/random_program.h"

enum { PROGRAMS = 300, LIMIT = 40000 };

struct outcome {
    const char *diagnosis; /* "" after a clean end */
    struct digest numbers; /* and then its times and its work */
    struct digest counts;
};

static void add_whole(struct digest *digest, uint64_t number)
{
    digest_add_text(digest, arena_printf(&test_arena, "%llu", (unsigned long long)number));
}

static struct digest numbers_of(const struct machine *machine)
{
    const struct lineage *lineage = machine_lineage(machine);
    struct digest digest = digest_of(machine->l1 + RANDOM_PROGRAM_RESULTS, 128);

    add_whole(&digest, machine_cycles(machine));
    add_whole(&digest, lineage->contents_written);
    add_whole(&digest, lineage->tally.faces_read ^ lineage->tally.faces_written);
    add_whole(&digest, lineage->tally.fpu_mix ^ lineage->tally.sfpu_mix);
    add_whole(&digest, lineage->race ? 1 + lineage->race_tile : 0);
    return digest;
}

static struct digest counts_of(const struct machine *machine, const struct counter_table *table)
{
    struct digest digest = {0};
    uint64_t count;

    for (size_t i = 0; table && i < table->count; i++)
        if (machine_read_counter(&count, machine, &table->counters[i]))
            digest_add_number(&digest, (double)count);
    return digest;
}

static const struct arch *arch_for(unsigned seed)
{
    return arch_find(kernel_archs[seed % KERNEL_ARCHS]);
}

static struct outcome run(const struct arch *arch, unsigned seed, cycle_t poll_cycles, bool counted)
{
    const struct machine_limits limits = {LIMIT, .poll_cycles = poll_cycles};
    struct arena arena = {0};
    const struct program program = random_program(&arena, arch, seed);
    struct machine *machine = machine_new(arch, &program, NULL, 0);
    struct outcome outcome = {.diagnosis = ""};

    if (counted)
        machine_count(machine);
    if (machine_run(machine, &limits, &test_error) < 0) {
        outcome.diagnosis = arena_printf(&test_arena, "%s: %s", test_error.what, test_error.cause);
    } else {
        outcome.numbers = numbers_of(machine);
        outcome.counts = counts_of(machine, counted ? counter_table_of(arch) : NULL);
    }
    machine_free(machine);
    arena_free(&arena);
    return outcome;
}

/* A machine that is polled has no early pushes; polled in every cycle, no core runs ahead. */
static void running_ahead_changes_no_number_and_no_diagnosis(void **state)
{
    size_t clean = 0;

    (void)state;
    for (unsigned seed = 0; seed < PROGRAMS; seed++) {
        struct arch arch = *arch_for(seed);

        /* Slower results than any chip has are still on their way more often. */
        arch.local_load_latency += seed % 2 * 3;
        arch.multiply_latency += seed % 2 * 4;

        const struct outcome ahead = run(&arch, seed, 0, false);
        const bool ends = !*ahead.diagnosis;
        const struct outcome strict = run(&arch, seed, ends ? 1 : LIMIT, false);

        assert_string_equal(ahead.diagnosis, strict.diagnosis);
        assert_true(digest_equal(ahead.numbers, strict.numbers));
        clean += ends;
    }
    assert_in_range(clean, PROGRAMS / 2, PROGRAMS - PROGRAMS / 10);
}

/* Stored runs are reused for as long as MACHINE_VERSION stays. If this fails and the change of
 * timing is meant, raise that, and put the new digest here. */
static void the_numbers_are_those_of_this_machine_version(void **state)
{
    struct digest all = {0};

    (void)state;
    for (unsigned seed = 0; seed < PROGRAMS; seed++) {
        const struct outcome outcome = run(arch_for(seed), seed, 0, seed % 2);

        digest_add_digest(&all, outcome.numbers);
        digest_add_digest(&all, outcome.counts);
    }
    assert_string_equal(arena_printf(&test_arena, "%d %s", MACHINE_VERSION, digest_hex(all).text),
                        "3 e52c521ec30c50647320015a8a12d0d8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_ahead_changes_no_number_and_no_diagnosis),
        cmocka_unit_test(the_numbers_are_those_of_this_machine_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
