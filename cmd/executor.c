#include "cmd/executor.h"

#include "base/text.h"
#include "measure/slurm/slurm.h"

enum { DEFAULT_MAX_JOBS = 32 };

int executor_open(struct executor **out, struct workspace *workspace, const struct command *command,
                  const struct args *args, const struct strlist *commits, struct error *err)
{
    *out = executor_local();
    if (!args->executor || text_equal(args->executor, "local"))
        return args->partition || args->constraint || args->gres || args->max_jobs
                   ? usage_error(err, command,
                                 "--partition, --constraint, --gres and --max-jobs need "
                                 "--executor slurm")
                   : 0;
    if (!text_equal(args->executor, "slurm"))
        return usage_error(err, command, "the executor is 'local' or 'slurm', not '%s'",
                           args->executor);
    if (args->keep_worktrees)
        return usage_error(err, command, "--keep-worktrees cannot keep a Slurm job's worktrees");
    uint64_t max_jobs = DEFAULT_MAX_JOBS;
    if (args->max_jobs && (!text_to_unsigned(&max_jobs, args->max_jobs) || !max_jobs))
        return usage_error(err, command, "--max-jobs takes a whole number from 1 up, not '%s'",
                           args->max_jobs);

    struct slurm_options options = {.partition = args->partition,
                                    .constraint = args->constraint,
                                    .gres = args->gres,
                                    .max_jobs = max_jobs,
                                    .refresh = args->refresh,
                                    .commits = *commits};
    strlist_push(&options.command_line, &workspace->arena, command->name);
    for (char *const *word = args->argv; word && *word; word++)
        strlist_push(&options.command_line, &workspace->arena, *word);
    *out = slurm_open(workspace, &options);
    return 0;
}

static const struct option_spec options[] = {
    {.name = "executor",
     .value_name = "local|slurm",
     .offset = offsetof(struct args, executor),
     .help = "measure here (the default), or each pair of commits on a cluster's node"},
    {.name = "partition",
     .value_name = "NAME",
     .offset = offsetof(struct args, partition),
     .help = "for sbatch"},
    {.name = "constraint",
     .value_name = "FEATURES",
     .offset = offsetof(struct args, constraint),
     .help = "for sbatch"},
    {.name = "gres",
     .value_name = "RESOURCES",
     .offset = offsetof(struct args, gres),
     .help = "for sbatch"},
    {.name = "max-jobs",
     .value_name = "N",
     .offset = offsetof(struct args, max_jobs),
     .help = "share the pairs among at most this many jobs (32)"},
    {0},
};

const struct option_group options_executor = {"Many machines", options};
