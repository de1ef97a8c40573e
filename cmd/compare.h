#ifndef CMD_COMPARE_H
#define CMD_COMPARE_H

#include "cmd/command.h"

/* `sweepdiff compare` in the repository that holds `dir`, returning as a command's `run` does. The
 * JSON object is handed back instead of printed. */
int compare_in(json_t **json, const char *dir, struct args *args, struct console *console,
               struct error *err);

#endif
