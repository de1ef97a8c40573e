#include "measure/executor.h"

static int add(struct executor *executor, struct comparison *comparison, struct error *err)
{
    (void)executor, (void)comparison, (void)err;
    return 0;
}

static int run(struct executor *executor, struct error *err)
{
    (void)executor, (void)err;
    return 0;
}

static int collect(struct executor *executor, struct comparison *comparison, struct error *err)
{
    (void)executor;
    return comparison_measure(comparison, err);
}

struct executor *executor_local(void)
{
    static struct executor local = {.add = add, .run = run, .collect = collect};
    return &local;
}

void executor_close(struct executor *executor)
{
    if (executor && executor->close)
        executor->close(executor);
}
