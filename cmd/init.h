/* What `new` shares with `init`. */
#ifndef CMD_INIT_H
#define CMD_INIT_H

#include "cmd/command.h"

/* Where starter files go: --out-dir, else the top of the working tree. */
int init_find_root(const char **out, struct args *args, struct error *err);

/* Adds the root and the files to both forms of the output. */
void init_show_written(struct buffer *text, json_t *json, struct arena *arena, const char *root,
                       const struct strlist *written);

#endif
