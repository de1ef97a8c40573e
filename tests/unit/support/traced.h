/* Traces kernels through the model driver, without a repository. */
#ifndef SUPPORT_TRACED_H
#define SUPPORT_TRACED_H

#include "drivers/model/trace.h"
#include "support/kernel.h"

/* An L1_TO_L1 kernel of these statements, which may use NOPS(count), REPEAT(count) with its `i`,
 * PUSH(instruction) and counters.h. */
struct kernel_bench *traced_bench(const char *unpack, const char *math, const char *pack);

/* Plans and builds, which must succeed. Call driver_model.leave afterwards. */
const struct program *traced_build(struct kernel_bench *bench, struct trace_options options);

/* Builds, runs and leaves. The trace lives until the next call. */
int traced_try(const struct model_trace **out, struct kernel_bench *bench,
               struct trace_options options);
/* The same, and must succeed. */
const struct model_trace *traced_run(struct kernel_bench *bench, struct trace_options options);

/* Number `index`, from 0, of the core's records of that name. It must exist. */
struct collected traced_record(const struct model_trace *trace, unsigned core, const char *name,
                               size_t index);

#endif
