/* Paths by which a command could reach something other than its own commit's files. */
#ifndef DRIVERS_COMMAND_PATHS_H
#define DRIVERS_COMMAND_PATHS_H

#include "drivers/driver.h"

/* Appends the absolute paths that a shell line seems to read, with a leading "~" or variable
 * expanded. It is a guess: the line is not run. */
void command_paths_named(struct strlist *out, struct arena *arena, const char *script);

/* Notes a path of the user's checkout that the test's commands name, since both sides get that. */
void command_paths_warn(const struct job *job);

/* Where PATH, PYTHONPATH and their like lead into the user's checkout, appends to `env` a value in
 * which the worktree's copy of that folder comes first. A folder in which the user's
 * environment would have both sides build becomes one of the side's own. */
void command_paths_redirect(struct strlist *env, const struct job *job,
                            const struct driver_side *side);

/* Replaces the side's own folders in a result by words, so that both sides' names match. */
void command_paths_blur(struct buffer *result, const struct driver_side *side);

/* Adds to the hint of a failed command, if it or its output names something that only the user's
 * checkout has. */
void command_paths_suggest_overlay(const struct job *job, const struct driver_side *side,
                                   struct error *err);

#endif
