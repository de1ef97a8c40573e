/* Writing a commit's files into a folder of ours, in which git then works as in a sparse checkout.
 * Make a plan, clear the folder of whatever is not right, mark the files that are, then write. */
#ifndef REPO_CHECKOUT_H
#define REPO_CHECKOUT_H

#include <sys/stat.h>

#include "base/observer.h"
#include "repo/repo.h"

struct checkout_file {
    const char *path;      /* from the top of the folder */
    struct digest content; /* equal whenever git would write the same */
    /* The caller's: the file that is there and right already, or NULL to have it written. */
    const struct stat *present;
};

struct checkout {
    struct checkout_file **files; /* sorted by path, those of submodules among them */
    size_t file_count;
    struct digest links; /* covers every symbolic link and its target */
    bool filtered;       /* a filter of the user's may run, whose output could name the folder */
    struct checkout_part **parts; /* the repository and its submodules */
    size_t part_count;
    struct arena arena;
};

/* Fetches what a partial clone lacks, too. Call checkout_free whatever it returns. */
int checkout_plan(struct checkout *out, struct repo *repo, const char *commit,
                  const struct path_set *set, const struct observer *observer, struct error *err);
void checkout_free(struct checkout *checkout);

/* The first file of the plan whose path does not sort before `path`, or NULL. */
struct checkout_file *checkout_first_from(const struct checkout *checkout, const char *path);

/* Writes the files that are not present, whose places must be free, and makes each .git anew.
 * `dir` is absolute, and git takes at most `workers` cores. It leaves the repository as it is, so
 * threads may write several plans at once. */
int checkout_write(const struct checkout *checkout, const char *dir, size_t workers,
                   const struct observer *observer, struct error *err);

#endif
