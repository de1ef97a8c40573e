#include "results/read/formats/jq/watchdog.h"

#include <errno.h>

#include "base/limits.h"
#include "base/process.h"

enum { NANOSECONDS = 1000000000, TICK = NANOSECONDS / 10 };

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS;
}

static bool is_due(const struct watchdog *watchdog)
{
    return process_interrupted() ||
           seconds_on(watchdog->clock) - watchdog->start >
               watchdog->seconds + (double)watchdog->results / LIMIT_JQ_RESULTS_A_SECOND;
}

/* The interpreter looks at the flag that jq_halt sets before each of its instructions. */
static void *watch(void *context)
{
    struct watchdog *watchdog = context;
    pthread_mutex_lock(&watchdog->lock);
    while (!watchdog->is_over && !is_due(watchdog)) {
        struct timespec next = {0};
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_sec += (next.tv_nsec + TICK) / NANOSECONDS;
        next.tv_nsec = (next.tv_nsec + TICK) % NANOSECONDS;
        pthread_cond_clockwait(&watchdog->wake, &watchdog->lock, CLOCK_MONOTONIC, &next);
    }
    watchdog->has_halted = !watchdog->is_over && !jq_halted(watchdog->jq);
    if (watchdog->has_halted)
        jq_halt(watchdog->jq, jv_invalid(), jv_invalid());
    pthread_mutex_unlock(&watchdog->lock);
    return NULL;
}

int watchdog_start(struct watchdog *out, jq_state *jq, size_t size, struct error *err)
{
    *out = (struct watchdog){.jq = jq,
                             .seconds = LIMIT_JQ_SECONDS + (double)size / (double)MEBIBYTES(1),
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .wake = PTHREAD_COND_INITIALIZER};
    pthread_getcpuclockid(pthread_self(), &out->clock);
    out->start = seconds_on(out->clock);
    errno = pthread_create(&out->thread, NULL, watch, out);
    return errno ? error_errno(err, "cannot start a thread") : 0;
}

bool watchdog_stop(struct watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    watchdog->is_over = true;
    pthread_cond_signal(&watchdog->wake);
    pthread_mutex_unlock(&watchdog->lock);
    pthread_join(watchdog->thread, NULL);
    return watchdog->has_halted;
}
