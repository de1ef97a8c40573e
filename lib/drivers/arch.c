#include "drivers/arch.h"

#include <stdlib.h>
#include <strings.h>

int driver_chosen_arch(const char **out, const struct settings *test, struct error *err)
{
    static const char *const chips[] = {"wormhole", "blackhole", "quasar"};
    const char *chosen = getenv("CHIP_ARCH");
    *out = test->arch;
    if (*out || !chosen || !*chosen)
        return 0;
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        *out = strcasecmp(chosen, chips[i]) == 0 ? chips[i] : *out;
    return *out ? 0
                : error_set(err, ERR_INPUT, "it is not wormhole, blackhole or quasar",
                            "correct it, or name the arch before the test",
                            "cannot use CHIP_ARCH=%s", chosen);
}
