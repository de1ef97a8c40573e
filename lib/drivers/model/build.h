/* Builds a sweep's programs against the embedded firmware. Each .c file is compiled once for each
 * content of itself, of what it includes and of its flags, whichever commit or sweep has them. */
#ifndef DRIVERS_MODEL_BUILD_H
#define DRIVERS_MODEL_BUILD_H

#include "config/sweep/sweep.h"
#include "device/machine.h"
#include "drivers/driver.h"

/* What both sides of a comparison share: the job's recipe.state. */
struct model_plan {
    const struct arch *arch;
    const char *folder;  /* "sweeps/<test>" */
    struct digest tools; /* the compiler, its flags and the firmware */

    struct strlist switches;       /* more -D flags. The runs of such a job must not be stored */
    bool traced;                   /* build just the program that a trace runs */
    struct model_watcher *watcher; /* or NULL */
};

/* One side's sweep and programs: the side's state. */
struct model_programs {
    struct sweep sweep; /* narrowed by -k and the rule's run types */
    bool speed_of_light;
    struct program **programs; /* by run type; under speed of light, by variant first */
    size_t program_count;
};

/* Fills in the programs. Free them with model_programs_release, after a failure too. */
int model_build(struct model_programs *built, const struct job *job, const struct driver_side *side,
                struct error *err);
void model_programs_release(struct model_programs *built);

/* `run_type` indexes side->sweep.run_types. */
const struct program *model_program(const struct model_programs *built, size_t variant,
                                    size_t run_type);

/* A machine with that program and the variant's parameters: `used`, or a new one for NULL. */
struct machine *model_machine(struct machine *used, const struct arch *arch,
                              const struct model_programs *built, size_t variant, size_t run_type);

/* "MATH_ISOLATE, tile_cnt=8,mathop=Add": the second part serves as a -k filter. */
const char *model_variant_words(struct arena *arena, const struct sweep *sweep, size_t variant,
                                size_t run_type);

#endif
