/* The result store. Below <home>/store/v1, in files of cache/sealed.h:
 *
 *     runs/<arch>/<test>/<variant>/<inputs>/<host>/<generation>-<number>-<id>.run
 *     comparisons/<key>/record      the runs that a comparison was judged on
 *     comparisons/<key>/<id>.run    its confirming runs
 *     explanations/<key>            why one point is slower with one set of inputs than another
 *
 * cache/observations.h adds to these, and cache/pulled.h says where those from a remote are. A run
 * is never changed, and only cache/gc.h deletes one. One that cannot be trusted is set aside, by
 * adding ".aside" to its name. Any number of processes may read and add to the store at once. */
#ifndef CACHE_STORE_H
#define CACHE_STORE_H

#include "base/buffer.h"
#include "base/digest.h"
#include "base/observer.h"
#include "cache/home.h"
#include "results/pairing/pairing.h"

/* The kinds of its files, for cache/sealed.h. */
#define STORE_RUN "run"
#define STORE_RECORD "comparison"
#define STORE_EXPLANATION "explanation"

struct store {
    const char *dir;
    struct host host;
    const char *machine;             /* host_machine */
    const struct observer *observer; /* hears of files that are set aside */
    bool without_pulled;             /* see store_load_explanation */
};

/* Touches nothing on disk. */
struct store store_open(struct arena *arena, const struct home *home, struct host host,
                        const struct observer *observer);

/* Full runs are interchangeable when these and the host are equal. */
struct run_key {
    const char *arch;
    const char *test;
    struct digest variant;
    struct digest inputs;
};

/* The user asked for no tracing. */
#define RUN_UNTRACED "untraced"

struct run {
    const char *name;       /* its path in the store */
    const char *commit;     /* one of the commits that have these inputs */
    const char *invocation; /* shared by the runs that were interleaved with it */
    struct host host;
    const char *machine; /* host_machine, or "" where a release did not say */
    /* What else must be as it was for the run to be reused; "" where a release did not say. */
    const char *conditions;
    const char *toolchain; /* its name in cache/observations.h, or RUN_UNTRACED */
    double time;           /* when it ended, in seconds since 1970 */
    double seconds;        /* how long it took */
    struct table *table;
};

/* Whether it ended at `since` or later. With a `since` above 0, one that the clock says is still to
 * come does not count: nobody knows its age. */
bool run_is_since(const struct run *run, double since);

/* Whether this very machine made it, and not just one with its name and hardware. That is taken on
 * trust of this home folder's own runs, except in a CI job for those that name another machine. */
bool store_is_from_here(const struct store *store, const struct run *run);

/* The array is in an arena; the tables belong to the list. */
struct run_list {
    struct run *items;
    size_t count;
};

void run_list_clear(struct run_list *list);

/* Appends this host's newest runs of the latest generation, oldest first: at most `wanted`, and
 * only those that run_is_since. */
int store_load_runs(struct run_list *out, struct arena *arena, const struct store *store,
                    const struct run_key *key, size_t wanted, double since, struct error *err);
/* Likewise, but from one other folder: another host's, or one that was pulled. Those that cannot be
 * read are passed over. */
int store_load_foreign_runs(struct run_list *out, struct arena *arena, const struct store *store,
                            const struct run_key *key, size_t wanted, struct error *err);

/* Likewise, of the first such folder with `wanted` runs that pass `serves`, which gets no table. */
int store_find_foreign_runs(struct run_list *out, struct arena *arena, const struct store *store,
                            const struct run_key *key, size_t wanted,
                            bool (*serves)(void *context, const struct run *run), void *context,
                            struct error *err);

/* Appends the full runs of every host and generation, unchecked and without their tables. Those of
 * one folder are together, oldest first. */
int store_peek_runs(struct run_list *out, struct arena *arena, const struct store *store,
                    const struct run_key *key, struct error *err);
/* ERR_NOT_FOUND when the run is gone, or was damaged and is now set aside. */
int store_load_run(struct run *out, struct arena *arena, const struct store *store,
                   const char *name, struct error *err);

/* These two set run->name and run->host. A new generation hides the earlier runs of `key`. */
int store_save_run(struct run *run, struct arena *arena, const struct store *store,
                   const struct run_key *key, bool new_generation, struct error *err);
int store_save_confirming_run(struct run *run, struct arena *arena, const struct store *store,
                              struct digest comparison, struct error *err);

/* Whether a later generation hides this full run. */
bool store_is_superseded(const struct store *store, const struct run *run);

/* Tells the observer `why`. */
int store_set_aside(const struct store *store, const char *name, const char *why,
                    struct error *err);

/* What a comparison was judged on. Each side's full runs come first, then its confirming runs. */
struct record {
    struct digest inputs[SIDE_COUNT];
    struct digest rule;
    struct run_list runs[SIDE_COUNT];
    size_t full;
    bool finished;
    bool version1; /* a release up to 0.2.0 made it, by the procedure of stats/judge/version1.h */
};

const char *store_record_name(struct arena *arena, struct digest comparison);
const char *store_record_path(struct arena *arena, const struct store *store,
                              struct digest comparison);
int store_save_record(const struct store *store, struct digest comparison,
                      const struct record *record, struct error *err);
/* Fills the runs, `full`, `finished` and `version1`. They stay empty when there is no record, or
 * when it or one of its runs is gone or damaged. */
int store_load_record(struct record *out, struct arena *arena, const struct store *store,
                      struct digest comparison, struct error *err);

/* Appends the name of that record, and those of the pulled ones, newest first. */
void store_list_records(struct strlist *out, struct arena *arena, const struct store *store,
                        struct digest comparison);
/* As store_load_record, for one of those. */
int store_load_named_record(struct record *out, struct arena *arena, const struct store *store,
                            const char *name, struct error *err);

/* Starts a file of cache/sealed.h with the fields `file`, its name in the store, and `time`. */
void store_begin_file(struct buffer *file, const char *kind, const char *name, double time);

int store_save_explanation(const struct store *store, struct digest key, const char *stage,
                           const char *text, struct error *err);
/* ERR_NOT_FOUND when there is none. Saving it again heals ERR_DAMAGED. A pulled one is used where
 * there is no other, unless the store is `without_pulled`. */
int store_load_explanation(const char **stage, const char **text, struct arena *arena,
                           const struct store *store, struct digest key, struct error *err);

#endif
