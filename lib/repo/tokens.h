/* The tokens with which a comment may be posted. They are kept out of our environment, so that no
 * build, benchmark, Slurm job or digest gets one. Only git does, for its credential helpers. */
#ifndef REPO_TOKENS_H
#define REPO_TOKENS_H

#include "base/error.h"
#include "base/strlist.h"

/* Call before any thread starts. */
void tokens_withhold(void);

/* What the variable held then, or NULL. */
const char *tokens_get(const char *name);
/* Adds to the hint of a command that failed, if it went without a token that other tools use. */
void tokens_explain(struct error *err);
/* Appends "NAME=value" for each. */
void tokens_add_to(struct strlist *env, struct arena *arena);

#endif
