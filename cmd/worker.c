/* What a Slurm job runs: it opens the tests as the submitter's command line did, and measures the
 * pairs of its order. */
#include "measure/slurm/worker.h"
#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cmd/chosen_tests.h"
#include "measure/worktrees.h"

static int do_tasks(const struct slurm_order *order, const struct chosen_tests *chosen,
                    bool refresh, struct error *err)
{
    const double refresh_since = refresh ? clock_wall() : 0;
    struct experiment *open = NULL;
    int rc = 0;
    for (const struct slurm_task *task = order->tasks;
         rc == 0 && task < order->tasks + order->count; task++) {
        struct experiment *wanted = NULL;
        for (size_t i = 0; i < chosen->count; i++)
            if (text_equal(chosen->experiments[i]->settings.name, task->test))
                wanted = chosen->experiments[i];
        if (open && open != wanted)
            worktrees_release_all(open, true);
        open = wanted;
        rc = open ? slurm_worker_do(order, task, open, refresh_since, err)
                  : error_set(err, ERR_INPUT, "the configuration or the arch differs on this node",
                              "name the arch, and run the same command again",
                              "cannot find the test '%s'", task->test);
    }
    if (open)
        worktrees_release_all(open, true);
    return rc;
}

static int work(const struct slurm_order *order, struct args *args, struct console *console,
                struct error *err)
{
    const char *const *line = order->command_line.items;
    const struct command *command = text_equal(line[0], "compare") ? &cmd_compare : &cmd_history;
    int rc = args_parse(args, command, (char *const *)line + 1, err);
    if (rc < 0)
        return rc;

    struct workspace workspace;
    struct chosen_tests chosen;
    const char *scratch = NULL;
    rc = workspace_open(&workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = slurm_worker_move_in(&scratch, &workspace, err);
    if (rc == 0)
        rc = chosen_tests_open(&chosen, &workspace, command, args, &order->commits, err);
    if (rc == 0)
        rc = do_tasks(order, &chosen, args->refresh, err);
    if (scratch)
        fs_remove(scratch, ERROR_IGNORED);
    workspace_close(&workspace);
    return rc;
}

static int run_worker(struct args *args, struct console *console, struct error *err)
{
    if (args->words.count != 1)
        return usage_error(err, &cmd_worker, "a worker takes one order");
    struct slurm_order order;
    struct args submitted = {0};
    int rc = slurm_order_read(&order, &args->arena, args->words.items[0], err);
    if (rc == 0)
        rc = work(&order, &submitted, console, err);
    arena_free(&submitted.arena);
    return rc;
}

static const struct option_group *const groups[] = {NULL};

const struct command cmd_worker = {
    .name = "worker", .usage = "worker ORDER", .groups = groups, .run = run_worker};
