/* --executor and its options, for the commands that can spread their comparisons over machines. */
#ifndef CMD_EXECUTOR_H
#define CMD_EXECUTOR_H

#include "cmd/command.h"
#include "measure/executor.h"

extern const struct option_group options_executor;

/* `commits` are those that chosen_tests_open was given. */
int executor_open(struct executor **out, struct workspace *workspace, const struct command *command,
                  const struct args *args, const struct strlist *commits, struct error *err);

#endif
