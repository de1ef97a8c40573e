#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/process.h"

struct crew {
    int (*work)(void *context, size_t index, struct error *err);
    void *context;
    size_t count;
    bool heeds_interrupt;
    pthread_mutex_t mutex; /* guards the rest */
    size_t next;
    size_t failed_index;
    int rc;
    struct error *err;
};

size_t parallel_cores(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

/* Does one piece; false when none is left. */
static bool take_turn(struct crew *crew)
{
    pthread_mutex_lock(&crew->mutex);
    const size_t index = crew->rc == 0 ? crew->next++ : crew->count;
    pthread_mutex_unlock(&crew->mutex);
    if (index >= crew->count)
        return false;

    struct error err;
    int rc = crew->heeds_interrupt ? process_check_interrupt(&err) : 0;
    if (rc == 0)
        rc = crew->work(crew->context, index, &err);
    pthread_mutex_lock(&crew->mutex);
    if (rc < 0 && index < crew->failed_index) {
        crew->failed_index = index;
        crew->rc = rc;
        *crew->err = err;
    }
    pthread_mutex_unlock(&crew->mutex);
    return true;
}

static void *help(void *crew)
{
    while (take_turn(crew))
        ;
    return NULL;
}

static int run_crew(struct crew crew, size_t workers, const struct observer *observer)
{
    pthread_mutex_init(&crew.mutex, NULL);
    crew.failed_index = SIZE_MAX;
    workers = workers ? workers : parallel_cores();
    workers = workers < crew.count ? workers : crew.count;

    pthread_t *threads = heap_alloc(workers, sizeof *threads);
    size_t started = 0;
    while (started + 1 < workers && pthread_create(&threads[started], NULL, help, &crew) == 0)
        started++;
    while (take_turn(&crew))
        observer_tick(observer);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    pthread_mutex_destroy(&crew.mutex);
    return crew.rc;
}

int parallel_for(size_t count, size_t workers,
                 int (*work)(void *context, size_t index, struct error *err), void *context,
                 const struct observer *observer, struct error *err)
{
    return run_crew(
        (struct crew){
            .work = work, .context = context, .count = count, .heeds_interrupt = true, .err = err},
        workers, observer);
}

int parallel_finish(size_t count, size_t workers,
                    int (*work)(void *context, size_t index, struct error *err), void *context,
                    struct error *err)
{
    return run_crew((struct crew){.work = work, .context = context, .count = count, .err = err},
                    workers, NULL);
}
