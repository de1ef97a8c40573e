#include "cmd/watch.h"

#include "base/text.h"
#include "jobs/sweep/report/watch.h"

static void show(void *context, const struct model_view *view)
{
    struct console *console = context;
    struct buffer text = {0};
    watch_terminal(&text, view, console->colour_err);
    console_remark(console, &text);
}

int watch_attach(struct experiment *experiment, const char *every, struct console *console,
                 struct error *err)
{
    struct job *job = &experiment->job;
    struct model_watcher *watcher = arena_alloc(job->arena, 1, sizeof *watcher);
    *watcher = (struct model_watcher){.show = show, .context = console};
    if (every && (!text_to_unsigned(&watcher->every, every) || !watcher->every))
        return usage_error(err, &cmd_sweep, "--watch-every takes a number of cycles, not '%s'",
                           every);
    if (!job->driver->can_be_watched)
        return error_set(err, ERR_INPUT, "only the model's cores can be seen as they run",
                         "leave out --watch", "cannot watch '%s'", job->test->name);
    model_watch_plan(job, watcher);
    return 0;
}
