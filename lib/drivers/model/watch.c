#include "drivers/model/watch.h"

#include "base/clock.h"
#include "drivers/model/build.h"

static const double SECONDS_BETWEEN_LOOKS = 0.25;
enum { CYCLES_BETWEEN_CHANCES = 2000 };

struct vigil {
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

static void look(struct vigil *vigil)
{
    struct model_watcher *watcher = vigil->plan->watcher;
    struct model_view view = {.point = vigil->point,
                              .cycle = watch_cycle(vigil->machine),
                              .core_count = vigil->plan->arch->cores,
                              .hardware = &vigil->tracks};
    struct arena arena = {0};

    if (view.cycle == 0 || (watcher->every == 0 && watcher->shown_at > 0 &&
                            clock_steady() - watcher->shown_at < SECONDS_BETWEEN_LOOKS))
        return;
    for (unsigned core = 0; core < view.core_count; core++)
        view.cores[core] = watch_core(&arena, vigil->machine, core);
    tracks_take(&vigil->tracks, vigil->machine);
    watcher->show(watcher->context, &view);
    watcher->shown_at = clock_steady();
    arena_free(&arena);
}

static int poll_machine(void *context, struct error *err)
{
    struct vigil *vigil = context;

    look(vigil);
    return vigil->limits->poll(vigil->limits->context, err);
}

int model_watch_run(struct machine *machine, const struct machine_limits *limits,
                    const struct job *job, const char *point, struct error *err)
{
    struct vigil vigil = {job->recipe.state, limits, machine, .point = point};
    const cycle_t every = vigil.plan->watcher->every;
    struct machine_limits watched = *limits;

    watched.poll = poll_machine;
    watched.context = &vigil;
    watched.poll_cycles = every ? every : CYCLES_BETWEEN_CHANCES;
    tracks_start(&vigil.tracks, machine, vigil.plan->arch);

    const int rc = machine_run(machine, &watched, err);
    if (rc == 0 && (every || vigil.plan->watcher->shown_at == 0))
        look(&vigil);
    tracks_free(&vigil.tracks);
    return rc;
}
