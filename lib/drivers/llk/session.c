/* The sessions of drivers/llk/parts.h: their locks, and what a hang or a shared folder asks for. */
#include "base/clock.h"
#include "base/fs.h"
#include "cache/lock.h"
#include "drivers/llk/parts.h"

static int lock_builds(struct lock *out, const struct job *job, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    return lock_wait(out, llk->build_lock, "the LLK build folder", job->observer, err);
}

int llk_session_build(const struct job *job, struct driver_side *side,
                      const struct llk_session *session, struct error *err)
{
    struct lock lock = {0};
    int rc = lock_builds(&lock, job, err);
    if (rc == 0)
        rc = llk_pytest_produce(job, side, session, err);
    lock_release(&lock);
    return rc;
}

/* The workers' own reports, which a killed consumer leaves in the build folder, would be merged
 * into the next one's. */
static int remove_old_results(const struct job *job, const struct driver_side *side,
                              const struct llk_session *session, struct error *err)
{
    const char *reports =
        fs_join(side->arena, llk_pytest_build_folder(side, session), "tt-llk-build/temp_perf_data");
    struct strlist names = {0};
    int rc = fs_remove(llk_reports_folder(job, side), err);
    if (rc == 0 && fs_is_dir(reports))
        rc = fs_list(&names, side->arena, reports, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = fs_remove(fs_join(side->arena, reports, names.items[i]), err);
    return rc;
}

static int sweep(bool *hung, const struct job *job, struct driver_side *side,
                 const struct llk_session *session, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    const struct llk_state *state = side->state;
    struct lock lock = {0};
    struct llk_span built = {0};
    *hung = false;
    int rc = remove_old_results(job, side, session, err);
    if (rc == 0 && state->shares_build_folder) {
        rc = lock_builds(&lock, job, err);
        built.start = clock_wall();
        if (rc == 0)
            rc = llk_pytest_produce(job, side, session, err);
        built.end = clock_wall();
    }
    /* The first run gets its reset too, so that every run starts from the same state. */
    if (rc == 0 && llk->reset)
        rc = llk_card_reset(side->log, job->observer, err);
    if (rc == 0)
        rc = llk_pytest_consume(hung, job, side, session,
                                state->shares_build_folder ? &built : NULL, err);
    lock_release(&lock);
    return rc;
}

int llk_session_run(const struct job *job, struct driver_side *side,
                    const struct llk_session *session, struct error *err)
{
    const struct llk *llk = job->recipe.state;
    bool hung = false;
    int rc = sweep(&hung, job, side, session, err);
    if (hung && llk->reset) {
        observer_note(job->observer, "TENSIX TIMED OUT at %.12s; resetting the card to try again",
                      side->commit);
        rc = sweep(&hung, job, side, session, err);
    }
    side->hung = hung;
    if (hung) {
        error_cause(err, "the card hung (TENSIX TIMED OUT)%s",
                    llk->reset ? ", and again after a reset" : "");
        error_hint(err, "reset it with 'tt-smi -r'; the same command then resumes%s",
                   llk->reset ? "" : ". RESET_BETWEEN_RUNS=1 resets and retries by itself");
    }
    return rc;
}

int llk_session_probe(const struct job *job, struct driver_side *side,
                      const struct llk_session *session, struct error *err)
{
    const struct llk_state *state = side->state;
    struct lock lock = {0};
    int rc = session->builds_apart ? fs_remove(llk_pytest_build_folder(side, session), err) : 0;
    if (rc == 0 && session->builds_apart && !state->shares_build_folder)
        rc = llk_session_build(job, side, session, err);
    if (rc == 0)
        rc = lock_wait(&lock, job->recipe.device_lock, "the device", job->observer, err);
    if (rc == 0)
        rc = llk_session_run(job, side, session, err);
    lock_release(&lock);
    return rc;
}
