#include "drivers/registry.h"

#include "base/text.h"
#include "drivers/command/command.h"
#include "drivers/llk/llk.h"
#include "drivers/model/llk/harness.h"
#include "drivers/model/llk/serve.h"
#include "drivers/model/model.h"

const struct driver *const all_drivers[] = {&driver_command, &driver_model, &driver_llk, NULL};

const struct driver *driver_for_commands(void)
{
    return &driver_command;
}

const struct driver *driver_find(const char *name)
{
    const struct driver *const *driver = all_drivers;
    while (*driver && !text_equal((*driver)->name, name))
        driver++;
    return *driver;
}

int driver_check_name(const struct settings *settings, struct arena *arena, struct error *err)
{
    if (!settings->driver_entry || driver_find(settings->driver))
        return 0;
    struct strlist names = {0};
    for (const struct driver *const *driver = all_drivers; *driver; driver++)
        strlist_push(&names, arena, (*driver)->name);
    return node_error(err, settings->driver_entry,
                      arena_printf(arena, "use one of %s", strlist_join(&names, arena, ", ")),
                      "driver: '%s' is not a driver", settings->driver);
}

int driver_for_settings(const struct driver **out, const struct driver *driver,
                        const struct settings *settings, struct error *err)
{
    *out = settings->on_model && driver == &driver_llk ? &driver_llk_on_model : driver;
    if (settings->on_model && !(*out)->simulated)
        return error_set(err, ERR_INPUT, "only the kernels of an LLK test can run there",
                         "leave out --on-model", "cannot run '%s' on the model", settings->name);
    return 0;
}

int driver_serve_card(const char *folder, struct error *err)
{
    return model_serve_card(stdin, stdout, folder, err);
}

bool driver_is_arch(const char *word)
{
    return text_equal(word, "wormhole") || text_equal(word, "blackhole") ||
           text_equal(word, "quasar");
}
