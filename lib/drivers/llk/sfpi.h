/* The sfpi compiler, which the LLK harness expects in <llk>/tests/sfpi. It is downloaded rather
 * than tracked, and each commit pins its version. */
#ifndef DRIVERS_LLK_SFPI_H
#define DRIVERS_LLK_SFPI_H

#include "drivers/llk/layout.h"

/* Links the pinned version into the side's worktree: the user's copy if it is that version, else
 * the one in the home folder, which the commit's own set-up script fetches when first needed. */
int llk_sfpi_provide(const struct job *job, const struct llk_layout *layout,
                     struct driver_side *side, struct error *err);

#endif
