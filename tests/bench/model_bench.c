/* The model against published figures, and its speed on the bundled sweeps. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "drivers/model/run.h"
#include "support/check.h"
#include "support/kernel.h"
#include "support/published.h"

enum { CASES = KERNEL_SWEEPS * KERNEL_ARCHS, ROUNDS = 7 };

static const double LEAST_MILLIONS = 30;
static const double LEAST_RATIO = 1.8;

/* The last shows what the machine allows: two whole runs at once, which share nothing. */
enum way { ONE_CORE, TWO_CORES, TWO_APART, WAYS };

struct speed {
    struct kernel_bench *bench;
    double cycles;
    const char *answer;
    double seconds[WAYS][ROUNDS]; /* elapsed, for each run of the sweep */
    double cpu_seconds[ROUNDS];   /* on one core */
};

static void print_calibration(void)
{
    printf("%-10s %-42s %9s %6s %6s %10s\n", "arch", "cycles per tile", "published", "model",
           "miss", "model INIT");
    for (size_t i = 0; i < published_count; i++) {
        const struct published card = published_rows[i];
        const struct published model = published_on_model(card);

        printf("%-10s %-42s %9.1f %6.1f %+5.0f%% %10.0f\n", card.arch, card.name, card.per_tile,
               model.per_tile, 100 * (model.per_tile / card.per_tile - 1), model.init);
    }
}

/* Ticks of the whole device, from reset until the last core halts, over all of the sweep's runs. */
static double device_cycles(const struct kernel_bench *bench)
{
    const struct machine_limits limits = {.cycles = MOST_CYCLES};
    const struct model_programs *built = bench->side.state;
    struct machine *machine = NULL;
    double cycles = 0;

    for (size_t variant = 0; variant < built->sweep.variant_count; variant++) {
        for (size_t type = 0; type < built->sweep.run_type_count; type++) {
            machine = model_machine(machine, arch_find(bench->test.arch), built, variant, type);
            assert_ok(machine_run(machine, &limits, &test_error));
            cycles += (double)machine_cycles(machine);
        }
    }
    machine_free(machine);
    return cycles;
}

struct runs {
    struct kernel_bench *bench;
    struct table *tables[2];
};

static int run_sweep(void *context, size_t index, struct error *err)
{
    struct runs *runs = context;

    return driver_model.run(&runs->tables[index], &runs->bench->job, &runs->bench->side, NULL, err);
}

static void time_sweep(struct speed *speed, enum way way, size_t round)
{
    const size_t count = way == TWO_APART ? 2 : 1;
    struct runs runs = {.bench = speed->bench};

    speed->bench->test.workers = way == TWO_CORES ? 2 : 1;

    const clock_t cpu_start = clock();
    const double start = clock_steady();
    assert_ok(parallel_for(count, count, run_sweep, &runs, NULL, &test_error));
    speed->seconds[way][round] = (clock_steady() - start) / (double)count;
    if (way == ONE_CORE)
        speed->cpu_seconds[round] = (double)(clock() - cpu_start) / CLOCKS_PER_SEC;
    for (size_t i = 0; i < count; i++) {
        const char *answer = kernel_table_text(runs.tables[i]);

        speed->answer = speed->answer ? speed->answer : answer;
        assert_string_equal(answer, speed->answer);
        table_free(runs.tables[i]);
    }
}

static int by_size(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;

    return (a > b) - (a < b);
}

static const char *outcome(double figure, double least)
{
    return figure >= least ? "holds" : "MISSES";
}

static void sort_rounds(struct speed *speed)
{
    qsort(speed->cpu_seconds, ROUNDS, sizeof(double), by_size);
    for (enum way way = 0; way < WAYS; way++)
        qsort(speed->seconds[way], ROUNDS, sizeof(double), by_size);
}

static void add_speed(struct speed *all, const struct speed *speed)
{
    all->cycles += speed->cycles;
    for (size_t round = 0; round < ROUNDS; round++) {
        all->cpu_seconds[round] += speed->cpu_seconds[round];
        for (enum way way = 0; way < WAYS; way++)
            all->seconds[way][round] += speed->seconds[way][round];
    }
}

static void print_speed(const char *arch, const char *test, const struct speed *speed,
                        bool has_two_cores)
{
    const double millions = speed->cycles / 1e6;
    const double best = millions / speed->cpu_seconds[0];

    printf("%-10s %-20s %6.2f %6.1f %6.1f %-6s", arch, test, millions,
           millions / speed->cpu_seconds[ROUNDS / 2], best, outcome(best, LEAST_MILLIONS));
    if (has_two_cores) {
        const double one = speed->seconds[ONE_CORE][0];
        const double ratio = one / speed->seconds[TWO_CORES][0];

        printf(" %9.2f %-6s %9.2f", ratio, outcome(ratio, LEAST_RATIO),
               one / speed->seconds[TWO_APART][0]);
    }
    putchar('\n');
}

/* Each round goes through all cases, so that a slow spell of the machine falls on every one. */
static void print_speeds(void)
{
    static struct speed speeds[CASES];
    struct speed all = {0};
    const bool has_two_cores = parallel_cores() >= 2;

    for (size_t i = 0; i < CASES; i++) {
        speeds[i].bench = kernel_bench_bundled(kernel_sweeps[i / KERNEL_ARCHS]);
        speeds[i].bench->test.arch = kernel_archs[i % KERNEL_ARCHS];
        assert_ok(kernel_bench_build(speeds[i].bench));
        speeds[i].cycles = device_cycles(speeds[i].bench);
    }
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < CASES; i++)
            for (enum way way = 0; way < (has_two_cores ? WAYS : TWO_CORES); way++)
                time_sweep(&speeds[i], way, round);

    printf("\nMillions of device cycles, and of them a CPU second on one core: goal at least %g.\n"
           "Times as fast on two cores: goal at least %g%s. Goals are for the best of %d rounds.\n",
           LEAST_MILLIONS, LEAST_RATIO, has_two_cores ? "" : ", not measured on one", ROUNDS);
    printf("%-10s %-20s %6s %6s %6s %-6s %9s %-6s %9s\n", "arch", "sweep", "cycles", "median",
           "best", "", "two cores", "", "two apart");
    for (size_t i = 0; i < CASES; i++) {
        sort_rounds(&speeds[i]);
        print_speed(speeds[i].bench->test.arch, speeds[i].bench->test.name, &speeds[i],
                    has_two_cores);
        add_speed(&all, &speeds[i]);
        driver_model.leave(&speeds[i].bench->side);
    }
    print_speed("all", "", &all, has_two_cores);
}

int main(void)
{
    print_calibration();
    print_speeds();
    return 0;
}
