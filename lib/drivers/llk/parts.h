/* What the files of the llk driver share. */
#ifndef DRIVERS_LLK_PARTS_H
#define DRIVERS_LLK_PARTS_H

#include "base/observer.h"
#include "drivers/driver.h"

/* Where a commit keeps Tenstorrent's LLK harness, and which files a build of it reads. */

#define LLK_IN_METAL "tt_metal/tt-llk"

/* From the harness's root, which is called <llk> below. */
#define LLK_MODULES "tests/python_tests"
#define LLK_HEADERS "tests/hw_specific"
#define LLK_SETUP_SCRIPT "tests/setup_testing_env.sh"

struct llk_layout {
    const char *root;   /* <llk> as a prefix: "tt_metal/tt-llk/" in tt-metal, "" in tt-llk */
    const char *module; /* from LLK_MODULES: "perf_matmul.py" or "quasar/perf_pack_quasar.py" */
};

/* Appends the names of the perf_* modules; none when the commit holds no harness. */
int llk_layout_list(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err);

/* The place of a module in the last of `commits` that has it. `name` may have its folder. */
int llk_layout_find(struct llk_layout *out, const struct job *job, const char *name,
                    const struct strlist *commits, struct error *err);

/* Fills the recipe's definition, inputs, optional paths and overlay. Needs its arch. */
int llk_layout_plan(struct job *job, const struct llk_layout *layout, const struct strlist *commits,
                    struct error *err);

/* Whether the file at `path` from <llk> exists in `commit` and holds `text`. */
int llk_layout_mentions(bool *out, struct repo *repo, const char *commit, const char *root,
                        const char *path, const char *text, struct error *err);

/* The two pytest phases of the LLK harness: the producer compiles every kernel of a module, and the
 * consumer runs them on the card. */

/* The modules that plugin.py and listing.py become. */
#define LLK_PLUGIN "sweepdiff_llk"
#define LLK_LISTING_PLUGIN "sweepdiff_llk_listing"

#define LLK_DESELECTED_HINT \
    "check -k, and that the tests carry the perf marker; SFPU sweeps need '-- --mode perf'"

/* The commands, less whatever names a worktree. */
struct llk_pytest {
    struct llk_layout layout;
    struct strlist producer;
    struct strlist consumer;
    struct strlist env;
};

/* When a build ran, in seconds since 1970. */
struct llk_span {
    double start;
    double end;
};

/* Whether the test's own runs give counters, of which Quasar has none. */
bool llk_is_counted(const struct job *job);

/* Refuses arguments that would spoil a sweep, and fills the recipe's variant. */
int llk_pytest_plan(struct llk_pytest *out, struct job *job, const struct llk_layout *layout,
                    const struct strlist *commits, struct error *err);

/* The recipe's state. */
struct llk {
    struct llk_pytest pytest;
    bool reset; /* RESET_BETWEEN_RUNS */
    bool only_lists;
    const char *dump_option; /* pytest's, for a .counters.csv; NULL unless every commit has one */
    /* Held by every build, since it may turn out to write to a folder that all sides share, and by
     * a run from such a folder. Taken after the device lock, never before it. */
    const char *build_lock;
};

/* A side's. */
struct llk_state {
    bool shares_build_folder;
};

/* How a build and its runs differ from the test's own, which {0} is. Each has only the side's
 * `cases`. */
struct llk_session {
    struct strlist args;
    struct strlist env;
    bool builds_apart; /* its kernels are others than the test's own, and must not replace those */
};

/* The folder that the kernels are meant to be built in. */
const char *llk_pytest_build_folder(const struct driver_side *side,
                                    const struct llk_session *session);

/* A file that the plugins of the last phase read or wrote. */
const char *llk_pytest_session_file(const struct driver_side *side, const char *name);

/* ERR_BUILD when pytest fails. */
int llk_pytest_produce(const struct job *job, struct driver_side *side,
                       const struct llk_session *session, struct error *err);

/* ERR_RUN when pytest fails; `hung` then tells whether the card did. Unless `built` is NULL, a test
 * fails when it opens a kernel that was written at any other time. */
int llk_pytest_consume(bool *hung, const struct job *job, struct driver_side *side,
                       const struct llk_session *session, const struct llk_span *built,
                       struct error *err);

/* The phases with their locks. */

int llk_session_build(const struct job *job, struct driver_side *side,
                      const struct llk_session *session, struct error *err);
/* The caller holds the device lock. Leaves the reports of this run, and no others. */
int llk_session_run(const struct job *job, struct driver_side *side,
                    const struct llk_session *session, struct error *err);
/* On a built side: any build that the session needs, then a run. Only that holds the card. */
int llk_session_probe(const struct job *job, struct driver_side *side,
                      const struct llk_session *session, struct error *err);

/* What the last run left. */

enum llk_report { LLK_TIMES, LLK_COUNTERS, LLK_RAW_COUNTERS };

const char *llk_reports_folder(const struct job *job, const struct driver_side *side);
/* All its reports of that kind, as one table. ERR_RUN when there is none that can be used. */
int llk_reports_read(struct table **out, const struct job *job, const struct driver_side *side,
                     enum llk_report kind, struct error *err);
/* Marks the rows of its table with their cases, or fills the side's census. */
void llk_cases_apply(struct table *table, const struct driver_side *side);

/* The driver's `explain`. */
int llk_counters_explain(struct reason *out, struct arena *arena, const struct job *job,
                         struct driver_side *const sides[SIDE_COUNT],
                         struct table *const points[SIDE_COUNT], double by, struct error *err);

/* The attached Tenstorrent card, through tt-smi. */

/* "wormhole" or "blackhole". tt-smi is slow, so it is asked once a process. Main thread only. */
int llk_card_arch(const char **out, const struct observer *observer, struct error *err);

/* The caller holds the device lock. */
int llk_card_reset(const char *log, const struct observer *observer, struct error *err);

/* The sfpi compiler, which the LLK harness expects in <llk>/tests/sfpi. It is downloaded rather
 * than tracked, and each commit pins its version. */

/* Links the pinned version into the side's worktree: the user's copy if it is that version, else
 * the one in the home folder, which the commit's own set-up script fetches when first needed. */
int llk_sfpi_provide(const struct job *job, const struct llk_layout *layout,
                     struct driver_side *side, struct error *err);

#endif
