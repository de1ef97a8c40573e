/* .sweepdiff.yml: settings for every test, and under `tests` the settings of each. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/settings.h"

#define CONFIG_FILE_NAME ".sweepdiff.yml"

struct config {
    const char *source; /* NULL when there is no file */
    struct settings shared;
    struct settings *tests; /* in the file's order; each has inherited the shared settings */
    size_t count;
};

/* What holds when there is no file. */
struct config config_default(void);

/* `source` names the bytes in messages. The whole file is checked, not just the tests asked for. */
int config_parse(struct config *out, struct arena *arena, const char *bytes, size_t size,
                 const char *source, struct error *err);

int config_read(struct config *out, struct arena *arena, const char *path, struct error *err);

/* NULL when the file has no entry for the test. */
const struct settings *config_find(const struct config *config, const char *name);

#endif
