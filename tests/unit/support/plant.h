/* Plants a mistake in a copy of a bundled sweep, and runs one variant of it. */
#ifndef SUPPORT_PLANT_H
#define SUPPORT_PLANT_H

#include "support/check.h"
#include "support/kernel.h"

#define HALF "formats.input_A=Float16_b,formats.output=Float16_b,"
#define BINARY HALF "tile_cnt=16,mathop=Elwmul,math_fidelity=HiFi2,broadcast_type="

/* One variant of a bundled sweep. */
struct target {
    const char *test, *filter;
};

static const struct target binary = {"perf_eltwise_binary", BINARY "None"};
static const struct target column = {"perf_eltwise_binary", BINARY "Column"};
static const struct target scalar = {"perf_eltwise_binary", BINARY "Scalar"};
static const struct target matmul = {"perf_matmul", HALF "math_fidelity=HiFi2,rt_dim=2,kt_dim=2"};
static const struct target wide_copy = {"perf_datacopy", HALF "tile_cnt=4"};
static const struct target to_dest = {
    "perf_datacopy",
    "formats.input_A=Float32,unpack_to_dest=true,formats.output=Float32,tile_cnt=4"};
static const struct target unary = {"perf_sfpu_unary", HALF "mathop=Exp,dest_acc=No,tile_cnt=8"};

/* `run_types` has commas. With L1_TO_L1 among them, the bench checks the work. */
struct kernel_bench *plant_bench(struct target target, const char *arch, const char *run_types);
/* Runs a sed script, which must change something, over the kernel and the library. */
struct kernel_bench *plant_edit(struct kernel_bench *bench, const char *script);
/* Both of the above, and then kernel_bench_run. */
int plant_run(struct target target, const char *arch, const char *run_types, const char *script);

#define assert_caught(target, arch, run_types, script, name) \
    assert_fails(plant_run(target, arch, run_types, script), ERR_RUN, name)

#endif
