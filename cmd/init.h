#ifndef CMD_INIT_H
#define CMD_INIT_H

#include "cmd/command.h"

/* Where starter files go: --out-dir, else the top of the working tree. */
int init_find_root(const char **out, struct args *args, struct error *err);

#endif
