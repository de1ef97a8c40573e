/* Lines of the form "Key: value" in commit messages. */
#ifndef REPO_MESSAGES_H
#define REPO_MESSAGES_H

#include "repo/repo.h"

struct trailer {
    const char *commit;
    const char *value;
};

struct trailers {
    struct trailer *items;
    size_t count;
};

/* The values of `key`, in any letter case, in the commits that `to` holds and `from` does not. A
 * line counts wherever it stands, since a squash merge moves trailers into the body. */
int messages_find(struct trailers *out, struct arena *arena, struct repo *repo, const char *from,
                  const char *to, const char *key, struct error *err);

#endif
