/* A YAML file as a tree. Aliases and merge keys are resolved, so nodes may share their children. A
 * key that stands twice in one mapping is an error, and so is a file past base/limits.h. */
#ifndef CONFIG_YAML_H
#define CONFIG_YAML_H

#include "config/node.h"

/* `file` names the bytes in messages. A file without content gives a NODE_EMPTY. */
int yaml_read(struct node *out, struct arena *arena, const char *bytes, size_t size,
              const char *file, struct error *err);

#endif
