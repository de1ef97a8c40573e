#include "support/published.h"

#include "support/check.h"
#include "support/kernel.h"

#define NO_ACC "dest_acc=DestAccumulation.No,"
#define COPY(format) "formats.input_A=" format ",formats.output=" format

/* docs/tenstorrent/model.md names the sources. Their INITs lie within a range, and these are its
 * middle. */
const struct published published_rows[] = {
    {"copy, Float16_b", "blackhole", "perf_datacopy", NO_ACC COPY("Float16_b"), 32, 8, 43.2, 318},
    {"copy, Bfp8_b", "blackhole", "perf_datacopy", NO_ACC COPY("Bfp8_b"), 32, 8, 43.2, 318},
    {"copy, Float16_b, 32-bit Dst", "blackhole", "perf_datacopy",
     "dest_acc=DestAccumulation.Yes," COPY("Float16_b"), 32, 4, 45.2, 318},
    {"Float32 unpacked to Dst", "blackhole", "perf_datacopy",
     "unpack_to_dest=True," COPY("Float32"), 32, 4, 121.3, 318},
    {"typecast, Float16_b to UInt16", "blackhole", "perf_sfpu_unary",
     NO_ACC "formats.input_A=Float16_b,formats.output=UInt16", 16, 8, 115.4, 318},
    {"matmul 1 x 4, HiFi2, Float16_b to Bfp8_b", "wormhole", "perf_matmul",
     NO_ACC "formats.input_A=Float16_b,formats.output=Bfp8_b,math_fidelity=MathFidelity.HiFi2,"
            "tile_cnt=4",
     64, 4, 49.2, 525},
};
const size_t published_count = COUNT_OF(published_rows);

struct published published_on_model(struct published row)
{
    struct kernel_bench *bench = kernel_bench_bundled(row.test);

    test_shell(bench->tree, "sed -i 's/^loop_factor:.*/loop_factor: %u/' sweeps/%s/sweep.yml",
               row.loop_factor, row.test);
    bench->test.arch = row.arch;
    bench->test.filter = row.variant;
    strlist_push(&bench->test.rule.run_types, &test_arena, "L1_TO_L1");

    const struct table *table = kernel_bench_table(bench);
    row.per_tile = kernel_value(table, "TILE_LOOP", "L1_TO_L1", "") / (row.loop_factor * row.tiles);
    row.init = kernel_value(table, "INIT", "L1_TO_L1", "");
    return row;
}
