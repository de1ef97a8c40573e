#include "drivers/model/watch.h"

#include "base/clock.h"
#include "drivers/model/build.h"

static const double SECONDS_BETWEEN_LOOKS = 0.25;
enum { CYCLES_BETWEEN_CHANCES = 2000 };

struct watched_run {
    const struct model_plan *plan;
    const struct machine_limits *limits;
    struct machine *machine;
    const char *point;
    struct tracks tracks;
};

void model_watch_plan(struct job *job, struct model_watcher *watcher)
{
    ((struct model_plan *)job->recipe.state)->watcher = watcher;
}

static void look(struct watched_run *watched_run)
{
    struct model_watcher *watcher = watched_run->plan->watcher;
    struct model_view view = {.point = watched_run->point,
                              .cycle = watch_cycle(watched_run->machine),
                              .core_count = watched_run->plan->arch->cores,
                              .hardware = &watched_run->tracks};
    SCOPED(arena) arena = {0};

    if (view.cycle == 0 || (watcher->every == 0 && watcher->shown_at > 0 &&
                            clock_steady() - watcher->shown_at < SECONDS_BETWEEN_LOOKS))
        return;
    for (unsigned core = 0; core < view.core_count; core++)
        view.cores[core] = watch_core(&arena, watched_run->machine, core);
    tracks_take(&watched_run->tracks, watched_run->machine);
    watcher->show(watcher->context, &view);
    watcher->shown_at = clock_steady();
}

static int poll_machine(void *context, struct error *err)
{
    struct watched_run *watched_run = context;

    look(watched_run);
    return watched_run->limits->poll(watched_run->limits->context, err);
}

int model_watch_run(struct machine *machine, const struct machine_limits *limits,
                    const struct job *job, const char *point, struct error *err)
{
    struct watched_run watched_run = {job->recipe.state, limits, machine, .point = point};
    const cycle_t every = watched_run.plan->watcher->every;
    struct machine_limits watched = *limits;

    watched.poll = poll_machine;
    watched.context = &watched_run;
    watched.poll_cycles = every ? every : CYCLES_BETWEEN_CHANCES;
    tracks_start(&watched_run.tracks, machine, watched_run.plan->arch);

    const int rc = machine_run(machine, &watched, err);
    if (rc == 0 && (every || watched_run.plan->watcher->shown_at == 0))
        look(&watched_run);
    tracks_free(&watched_run.tracks);
    return rc;
}
