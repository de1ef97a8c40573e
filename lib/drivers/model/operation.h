/* What one variant of a sweep should compute. It goes by the spelling of the axes' values, not by
 * what the kernel defines them to be. */
#ifndef DRIVERS_MODEL_OPERATION_H
#define DRIVERS_MODEL_OPERATION_H

#include "config/sweep/sweep.h"
#include "device/coprocessor/lineage.h"

enum task_switch { SWITCH_ABSENT, SWITCH_OFF, SWITCH_ON };

struct task {
    enum operation operation;
    uint32_t tiles;          /* of output */
    uint32_t columns, depth; /* of a matmul, in tiles */
    uint32_t deed, broadcast, phases;
    uint32_t formats[REGION_OUT + 1]; /* by region; 0 where the sweep has no such axis */
    enum task_switch dest_acc, unpack_to_dest;
};

/* ERR_INPUT when an axis that the operation reads is missing, or has a value that it lacks. */
int task_of(struct task *out, const struct sweep *sweep, size_t variant, struct error *err);

/* What a face of the output should hold. Its terms have no formats, and it has no hash. */
struct content task_content(struct arena *arena, const struct task *task, uint32_t face);

/* "Float16_b". */
const char *task_format_name(uint32_t format);

#endif
