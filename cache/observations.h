/* What tracing has shown. Each is a file of cache/sealed.h whose body is texts that end in NUL:
 *
 *     store/v1/observations/<test>/<key>.sources   what a build and run read of their commit
 *     store/v1/observations/<test>/<key>.seen      an observation; the key covers those sources
 *     store/v1/toolchains/<key>                    facts of observe/facts.h, which runs name
 *     shared-outputs/<test>                        what builds wrote outside their worktrees
 *
 * A file that is absent or damaged only causes a commit to be built and measured again. */
#ifndef CACHE_OBSERVATIONS_H
#define CACHE_OBSERVATIONS_H

#include "cache/sealed.h"
#include "cache/store.h"

#define OBSERVATIONS_KIND "observation"

struct observation {
    struct digest name;     /* repo_sources_state of `sources`, at each commit that it holds for */
    struct digest inputs;   /* of the commit that was traced */
    struct strlist sources; /* as repo_sources_state takes them */
    struct digest code;     /* of all that the run read */
    bool doubtful;          /* the run may depend on more than that */
    bool settled;           /* later runs read nothing else */
    bool leaves_files;      /* its first run leaves files that later ones find */
    bool shares;            /* it uses what builds write outside their worktrees */
    bool reads_worktree;
    struct strlist checkout;  /* the files that it read of the user's checkout, from its top */
    struct strlist installed; /* its Python modules, in place of which it imports installed ones */
    struct strlist facts;     /* on all else that it read; dropped once stored or checked */
    struct digest toolchain;
    struct digest clone; /* of the path of the checkout from which it was made */
};

/* `test` covers all that decides what a build and run do, but for the commit. */
int observations_save(const struct store *store, struct digest test,
                      const struct observation *observation, struct error *err);
/* This home folder's observation of that name and the pulled ones, without their `sources`. Returns
 * how many. */
size_t observations_load(struct observation **out, struct arena *arena, const struct store *store,
                         struct digest test, struct digest name);
/* The newest `most` pulled lists of sources and as many of this home folder's, newest last, in an
 * array for ARENA_PUSH. Returns how many. */
size_t observations_load_sources(struct strlist **out, struct arena *arena,
                                 const struct store *store, struct digest test, size_t most);

const char *observations_toolchain_path(struct arena *arena, const struct store *store,
                                        const char *key);
/* Appends the facts of that toolchain, which may have been pulled. */
int observations_load_toolchain(struct strlist *out, struct arena *arena, const struct store *store,
                                const char *key, struct error *err);

/* Appends the texts of such a file. */
void observations_split(struct strlist *out, struct arena *arena, const struct sealed *file);
int observations_save_texts(const char *path, const struct strlist *texts, struct error *err);
/* Appends them. */
int observations_load_texts(struct strlist *out, struct arena *arena, const char *path,
                            struct error *err);

#endif
