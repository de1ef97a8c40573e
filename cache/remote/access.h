/* Letting a repository of ours reach a remote just as the user's does. Their settings go into git's
 * environment, and so are neither stored nor on a command line. */
#ifndef CACHE_REMOTE_ACCESS_H
#define CACHE_REMOTE_ACCESS_H

#include "repo/git.h"

struct git_setting {
    const char *key; /* its section and name are in lower case */
    const char *value;
    bool is_general; /* from the user's or the system's file */
};

struct access {
    const char *remote;  /* as git is to be told */
    const char *address; /* its URL, without any credential */
    const char *top;     /* of the user's checkout, from where git takes paths; or NULL */
    bool sha256;
    struct git_setting *settings;
    size_t setting_count;
};

/* Reads the settings in force in the working directory, which need not be in a repository. */
int access_read(struct access *out, struct arena *arena, const char *remote, struct error *err);
/* Where to run git for the bare repository `git_dir`, which exists. */
int access_location(struct git_location *out, struct arena *arena, const struct access *access,
                    const char *git_dir, struct error *err);

/* `text` without the user, password and query of any URL in it. */
const char *access_hide_secrets(struct arena *arena, const char *text);

#endif
