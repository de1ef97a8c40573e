/* The files that a kernel is compiled from. The compiler works on a copy of them, under the same
 * names wherever the worktree is. So it sees nothing that the digest leaves out: an #include that
 * went unnoticed would fail the build, and could not give a stale program. */
#ifndef DRIVERS_MODEL_SOURCES_H
#define DRIVERS_MODEL_SOURCES_H

#include "base/digest.h"
#include "base/embedded.h"
#include "config/sweep/sweep.h"

#define MODEL_KERNELS "sweeps/kernels"
/* Where the copy has the embedded firmware. */
#define MODEL_FIRMWARE "firmware"

struct model_sources {
    struct embedded_file *files;
    size_t count;
    struct digest digest;
};

/* Appends the embedded firmware. */
void model_sources_add_firmware(struct model_sources *sources, struct arena *arena);

/* Appends `folder` and MODEL_KERNELS, which need not exist, from `tree`. kernel.c gains a section,
 * .axis_values, with a word for each value of the sweep: only the compiler knows what a name
 * stands for. */
int model_sources_add_sweep(struct model_sources *sources, struct arena *arena, const char *tree,
                            const char *folder, const struct sweep *sweep, struct error *err);

bool model_sources_is_firmware(const struct embedded_file *file);

/* The firmware, the file `index` and all that it can include, whatever the conditions around an
 * #include. `definition`, the sweep.yml, is there for errors to quote, but not in the digest. */
struct model_sources model_sources_seen_by(const struct model_sources *all, struct arena *arena,
                                           size_t index, const char *definition);

int model_sources_write(const struct model_sources *sources, const char *dir, struct error *err);

#endif
