/* The samples of a running command's processes. */
#include "support/check.h"

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "drivers/command/meters/activity.h"

static void the_busiest_process_may_have_worked_on_after_the_last_sample(void **state)
{
    (void)state;
    int go_on[2];
    assert_int_equal(pipe(go_on), 0);
    struct activity activity = {0};
    activity_start(&activity);
    activity.root = getpid();
    const pid_t child = fork();
    if (child == 0) {
        const ssize_t size = read(go_on[0], &(char){0}, 1);
        while (size == 1 && clock() < CLOCKS_PER_SEC / 10)
            continue;
        _exit(0);
    }
    while (activity.summary.busiest_seconds == 0)
        activity_sample(&activity);
    assert_int_equal(write(go_on[1], "", 1), 1);
    assert_int_equal(waitpid(child, NULL, 0), child);

    const struct activity_summary summary = activity_finish(&activity);
    activity_free(&activity);
    assert_true(summary.cpu_seconds < 0.1);
    assert_true(summary.busiest_seconds >= 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_busiest_process_may_have_worked_on_after_the_last_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
