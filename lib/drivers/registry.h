/* The drivers that there are. */
#ifndef DRIVERS_REGISTRY_H
#define DRIVERS_REGISTRY_H

#include "drivers/driver.h"
#include "results/tensix/chips.h"

/* The chips that may stand before a test's name. */
#define DRIVER_ARCHS CHIP_NAMES

/* Ends with NULL. Where two discover a test of one name, the earlier has it. */
extern const struct driver *const all_drivers[];

/* The one for a test that has a `run` and names no driver. */
const struct driver *driver_for_commands(void);

/* NULL when none has that name. */
const struct driver *driver_find(const char *name);

/* Refuses settings that name a driver which is not there. */
int driver_check_name(const struct settings *settings, struct arena *arena, struct error *err);

/* The one that runs a test of `driver` with these settings. Refuses `on_model` for a command. */
int driver_for_settings(const struct driver **out, const struct driver *driver,
                        const struct settings *settings, struct error *err);

/* Serves the LLK harness on the standard streams: see drivers/model/llk/serve.h. */
int driver_serve_card(const char *folder, struct error *err);

bool driver_is_arch(const char *word);

#endif
