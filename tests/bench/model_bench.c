/* The model against published figures, and its speed on the bundled sweeps. */
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "support/check.h"
#include "support/kernel.h"
#include "support/published.h"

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

/* One run's two L1_CONGESTION times count once. */
static double cycles_simulated(const struct table *table)
{
    double cycles = 0;

    for (size_t row = 0; row < table_rows(table); row++)
        for (size_t i = 0; i < table_metrics(table); i++)
            if (text_equal(table_cell(table, row, TABLE_MARKER), "KERNEL") &&
                !table_metric(table, i)->carried &&
                !text_equal(table_metric(table, i)->name, "L1_CONGESTION[PACK]"))
                cycles += table_value(table, row, i).number;
    return cycles;
}

static void print_speed(const char *test, const char *arch)
{
    struct kernel_bench *bench = kernel_bench_bundled(test);
    struct table *table = NULL;

    bench->test.arch = arch;
    bench->test.workers = 1;
    assert_ok(kernel_bench_build(bench));

    const clock_t start = clock();
    assert_ok(driver_model.run(&table, &bench->job, &bench->site, NULL, &test_error));

    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%-10s %-20s %4zu variants %5.2f s %5.1f million cycles a second\n", arch, test,
           table_rows(table) / 3, seconds, cycles_simulated(table) / seconds / 1e6);
    driver_model.leave(&bench->site);
    table_free(table);
}

int main(void)
{
    print_calibration();
    for (size_t i = 0; i < KERNEL_SWEEPS; i++)
        for (size_t j = 0; j < KERNEL_ARCHS; j++)
            print_speed(kernel_sweeps[i], kernel_archs[j]);
    return 0;
}
