/* sweep.yml: the run types, operation and axes of a model test. A variant is one value of each
 * axis. Call sweep_parse, then sweep_select, then read the variants.
 *
 * A report has a column for each axis, under its `name` and with its values' `text`, and then
 * loop_factor and speed_of_light. */
#ifndef CONFIG_SWEEP_SWEEP_H
#define CONFIG_SWEEP_SWEEP_H

#include <stdint.h>

#include "base/limits.h"
#include "config/node.h"

enum run_type {
    RUN_L1_TO_L1,
    RUN_UNPACK_ISOLATE,
    RUN_MATH_ISOLATE,
    RUN_PACK_ISOLATE,
    RUN_L1_CONGESTION,
    RUN_TYPE_COUNT
};

enum operation {
    OPERATION_NONE,
    OPERATION_DATACOPY,
    OPERATION_ELTWISE_BINARY,
    OPERATION_MATMUL,
    OPERATION_SFPU_UNARY,
    OPERATION_COUNT
};

struct axis_value {
    const char *text;   /* as reports spell it: "8", "True", "MathFidelity.LoFi" */
    const char *c_text; /* as the kernel gets it: "8u", "1u", "MathFidelity_LoFi" */
    size_t line;
    size_t serial; /* its place among the values of all axes, taken in order */
};

struct axis {
    const char *name;          /* "formats.input_A" */
    const char *macro;         /* "FORMATS_INPUT_A" */
    struct axis_value *values; /* all that `axes` and `check_axes` give it, each once */
    size_t count;              /* at least 1 */
};

/* An index into an axis's values, for each axis. */
struct combination {
    uint16_t of[LIMIT_AXES];
};

/* One entry of `axes`: the `width` axes from `first`, which take their values together. */
struct tie {
    size_t first, width;
    struct combination *tuples; /* each sets those axes alone */
    size_t count;
    size_t measured; /* the tuples from here on are only in `check_axes` */
};

/* One entry of `exclude`. */
struct exclusion {
    bool *allows;         /* by serial: a variant all of whose values are true here is left out */
    struct strlist archs; /* empty for all */
};

struct sweep {
    const char *file;
    const char *description; /* "" when there is none */
    enum operation operation;
    enum run_type run_types[RUN_TYPE_COUNT];
    size_t run_type_count; /* at least 1 */
    uint32_t loop_factor;
    struct axis axes[LIMIT_AXES];
    size_t axis_count, value_count;
    struct tie ties[LIMIT_AXES];
    size_t tie_count;
    struct exclusion *exclusions;
    size_t exclusion_count;

    struct combination *variants; /* set by sweep_select */
    size_t variant_count;
};

const char *sweep_run_type_name(enum run_type run_type);
/* What a run type measures, as in mean(<metric>), or NULL from the index past the last. That is
 * its own name, but for L1_CONGESTION[UNPACK] and L1_CONGESTION[PACK]. */
const char *sweep_metric_name(enum run_type run_type, size_t index);
const char *sweep_operation_name(enum operation operation);

/* `file` names the bytes in messages. ERR_INPUT, with the line, for anything that is not right. */
int sweep_parse(struct sweep *out, struct arena *arena, const char *bytes, size_t size,
                const char *file, struct error *err);

struct sweep_scope {
    const char *arch; /* NULL: exclusions that name an arch do not apply */
    /* "axis=value,axis=value", or NULL. An axis named twice keeps both values, and "LoFi" stands
     * for "MathFidelity.LoFi". */
    const char *filter;
    bool check; /* with the values of `check_axes` too */
};

/* Lists the variants in place of any earlier list; a copy of the sweep made before keeps its own.
 * The last axis changes fastest. ERR_INPUT for none, or for more than LIMIT_VARIANTS. */
int sweep_select(struct sweep *sweep, struct arena *arena, struct sweep_scope scope,
                 struct error *err);

const struct axis_value *sweep_value(const struct sweep *sweep, size_t variant, size_t axis);
/* The index of the axis, or axis_count when there is none. */
size_t sweep_find_axis(const struct sweep *sweep, const char *name);

/* Gives each axis, by index, the values that are checked on `arch` but never measured there. */
int sweep_unmeasured(struct strlist out[static LIMIT_AXES], struct arena *arena,
                     const struct sweep *sweep, const char *arch, struct error *err);
/* Gives each tie, by index, the tuples that are checked but never measured though each of their
 * values is, as "[1, 2]". */
int sweep_unmeasured_tuples(struct strlist out[static LIMIT_AXES], struct arena *arena,
                            const struct sweep *sweep, const char *arch, struct error *err);

#endif
