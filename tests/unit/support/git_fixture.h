/* Real git repositories for tests, cut off from the user's configuration. */
#ifndef SUPPORT_GIT_FIXTURE_H
#define SUPPORT_GIT_FIXTURE_H

#include "cache/pool.h"
#include "support/check.h"

#define PATHS(...) fixture_paths((const char *[]){__VA_ARGS__, NULL})
#define FIXTURE_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

extern const struct path_set whole_commit;

/* A cmocka setup: a new home folder, and fixed names and dates, so that one script gives one id. */
int fixture_setup(void **state);
/* A cmocka teardown: ends the leases and closes the repositories that the calls below gave. */
int fixture_teardown(void **state);

/* Runs bash in `dir`, where `put FILE TEXT` writes a line, and `commit NAME` commits everything
 * under that message and tag. */
const char *fixture_run(const char *dir, const char *script);
/* A new repository on branch main, after `script` has run in it. */
const char *fixture_repository(const char *script);

struct repo *fixture_open(const char *dir);
/* The same through the git program, as when a hook calls us. */
struct repo *fixture_open_with_git(const char *dir);
const char *fixture_id(struct repo *repo, const char *ref);
struct path_set *fixture_paths(const char *const *entries);
/* Fills in a missing root and path set, and takes any ref as the commit. */
struct worktree *fixture_lease(struct worktree_request request);
void fixture_release(struct worktree *tree, bool remove);
/* The root that fixture_lease uses. */
const char *fixture_pool(void);

/* Every name, mode, date and byte below `dir`, but for the path `except`, which may be NULL. */
const char *fixture_fingerprint(const char *dir, const char *except);
/* Every name, mode and byte below `dir`, but for git's own folders. */
const char *fixture_contents(const char *dir);
/* The paths of the files alone, sorted, with a space between. */
const char *fixture_files(const char *dir);
const char *fixture_joined(const struct strlist *list);

#endif
