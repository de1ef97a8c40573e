/* sweep.yml: the run types and axes of a model test. A variant is one value of each axis. */
#ifndef CONFIG_SWEEP_H
#define CONFIG_SWEEP_H

#include <stdint.h>

#include "config/yaml.h"

enum { SWEEP_MOST_AXES = 32, SWEEP_MOST_VALUES = 4096, SWEEP_MOST_VARIANTS = 20000 };

enum run_type {
    RUN_L1_TO_L1,
    RUN_UNPACK_ISOLATE,
    RUN_MATH_ISOLATE,
    RUN_PACK_ISOLATE,
    RUN_TYPE_COUNT
};

struct axis_value {
    const char *text;   /* as reports spell it: "8", "True", "MathFidelity.LoFi" */
    const char *c_text; /* as the kernel gets it: "8u", "1u", "MathFidelity_LoFi" */
    size_t line;
    size_t serial; /* its place among all values of the file, which narrowing does not change */
};

struct axis {
    const char *name;  /* "formats.input_A" */
    const char *macro; /* "FORMATS_INPUT_A" */
    struct axis_value *values;
    size_t count; /* at least 1 */
};

struct sweep {
    const char *file;
    const char *description; /* "" when there is none */
    enum run_type run_types[RUN_TYPE_COUNT];
    size_t run_type_count; /* at least 1 */
    uint32_t loop_factor;
    struct axis axes[SWEEP_MOST_AXES];
    size_t axis_count;
};

const char *sweep_run_type_name(enum run_type run_type);

/* `file` names the bytes in messages. ERR_INPUT, with the line, for anything that is not right. */
int sweep_parse(struct sweep *out, struct arena *arena, const char *bytes, size_t size,
                const char *file, struct error *err);

/* Keeps the values that `filter` ("axis=value,axis=value", or NULL) allows. An axis named twice
 * keeps both values, and "LoFi" stands for "MathFidelity.LoFi". Fails when more than
 * SWEEP_MOST_VARIANTS are left. A copy of the sweep made before is not affected. */
int sweep_narrow(struct sweep *sweep, struct arena *arena, const char *filter, struct error *err);

/* These two are for a narrowed sweep. The last axis changes fastest. */
size_t sweep_variants(const struct sweep *sweep);
const struct axis_value *sweep_value(const struct sweep *sweep, size_t variant, size_t axis);

#endif
