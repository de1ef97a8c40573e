/* The --watch of `sweep`. */
#ifndef CMD_WATCH_H
#define CMD_WATCH_H

#include "cmd/command.h"
#include "measure/experiment.h"

/* Has the experiment's runs shown on stderr. `every` is the text of --watch-every, or NULL. */
int watch_attach(struct experiment *experiment, const char *every, struct console *console,
                 struct error *err);

#endif
