/* The meter `time`: a harness's figures as they are, and under --time the command's own. */
#include <math.h>

#include "drivers/command/meters/meter.h"

static int wrap(struct process *process, struct meter_run *run, struct error *err)
{
    (void)err;
    process->measure_memory = run->job->test->time;
    return 0;
}

static int collect(struct meter_run *run, struct error *err)
{
    (void)err;
    if (!run->job->test->time)
        return 0;
    meter_put(run, (struct metric){.name = "wall_time", .unit = "ns"},
              trunc(run->result.wall_seconds * 1e9));
    meter_put(run, (struct metric){.name = "cpu_time", .unit = "ns"},
              trunc(run->result.cpu_seconds * 1e9));
    meter_put(run, (struct metric){.name = "peak_memory", .unit = "B"},
              (double)run->result.peak_bytes);
    return 0;
}

const struct meter meter_time = {.name = "time", .wrap = wrap, .collect = collect};
