/* Halts a jq program that works for too long, or on Ctrl-C. libjq has no limit of its own. */
#ifndef RESULTS_READ_FORMATS_JQ_WATCHDOG_H
#define RESULTS_READ_FORMATS_JQ_WATCHDOG_H

#include <jq.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "base/error.h"

struct watchdog {
    jq_state *jq;
    double seconds;        /* of CPU time, before any result */
    atomic_size_t results; /* each earns some more */
    clockid_t clock;
    double start;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_over;
    bool has_halted;
};

/* Watches the calling thread, which runs `jq` on a text of `size` bytes. */
int watchdog_start(struct watchdog *out, jq_state *jq, size_t size, struct error *err);
/* True if it halted the program. */
bool watchdog_stop(struct watchdog *watchdog);

#endif
