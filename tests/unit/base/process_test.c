#include "support/check.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"

#define SHELL(script) ((const char *[]){"bash", "-c", script, NULL})

/* Waits for the process named in `dir`/pid to be gone, or a zombie. */
static void assert_ends(const char *dir)
{
    test_shell(dir, "for i in $(seq 600); do"
                    "  grep -qs '^State:.[^Z]' /proc/$(cat pid)/status || exit 0; sleep 0.05; "
                    "done; exit 1");
}

static void output_survives_a_child_that_reopens_stdout(void **state)
{
    (void)state;
    assert_string_equal(test_shell(NULL, "echo one; echo two >/dev/stdout; echo three"),
                        "one\ntwo\nthree");
}

static void large_input_and_output_do_not_stall(void **state)
{
    (void)state;
    enum { SIZE = 3000000 };
    struct buffer output = {0};
    struct buffer errors = {0};
    const struct process process = {.argv = SHELL("tee /dev/stderr"),
                                    .input = arena_alloc(&test_arena, SIZE, 1),
                                    .input_size = SIZE,
                                    .output = &output,
                                    .errors = &errors};
    assert_ok(process_check(NULL, &process, ERR_RUN, "tee", &test_error));
    assert_int_equal(output.size, SIZE);
    assert_int_equal(errors.size, SIZE);
    buffer_free(&output);
    buffer_free(&errors);
}

static void long_output_is_kept_whole_and_a_flood_is_not_kept(void **state)
{
    (void)state;
    enum { MEBIBYTE = 1 << 20 };
    SCOPED(buffer) output = {0};
    struct process_result result;
    struct process process = {.argv = SHELL("head -c 20M /dev/zero; echo end"),
                              .output = &output,
                              .log = fs_join(&test_arena, test_dir(), "log"),
                              .most_output = (size_t)40 * MEBIBYTE};
    assert_ok(process_run(&result, &process, &test_error));
    assert_int_equal(output.size, 20 * MEBIBYTE + 4);
    assert_string_equal(output.data + output.size - 4, "end\n");
    buffer_clear(&output);
    process.argv = SHELL("cat /dev/zero");
    assert_ok(process_run(&result, &process, &test_error));
    assert_true(result.flooded);
    assert_in_range(output.size, 1, 16 * MEBIBYTE);
}

static void a_failure_shows_the_end_of_its_log(void **state)
{
    (void)state;
    const struct process process = {.argv = SHELL("seq 1000; echo broken >&2; exit 3"),
                                    .log = fs_join(&test_arena, test_dir(), "log")};
    assert_fails(process_check(NULL, &process, ERR_BUILD, "the build failed", &test_error),
                 ERR_BUILD, "status 3");
    assert_contains(test_error.detail, "1000\nbroken");
    assert_null(strstr(test_error.detail, "900"));
    assert_string_equal(test_error.log, process.log);
}

static void a_missing_program_is_named(void **state)
{
    (void)state;
    struct process_result result;
    const struct process process = {.argv = (const char *[]){"no-such-program", NULL}};
    assert_fails(process_run(&result, &process, &test_error), ERR_NOT_FOUND,
                 "install no-such-program");
}

static void the_environment_is_edited_and_loses_git_dir(void **state)
{
    (void)state;
    setenv("GIT_DIR", "/elsewhere", 1);
    setenv("DROPPED", "1", 1);
    struct buffer output = {0};
    struct process process = {.argv = SHELL("echo ${GIT_DIR-none} ${DROPPED-none} $SET"),
                              .output = &output};
    strlist_pushv(&process.env, &test_arena, "SET=first", "DROPPED", "SET=last", NULL);
    assert_ok(process_check(NULL, &process, ERR_RUN, "echo", &test_error));
    assert_string_equal(buffer_finish(&output, &test_arena), "none none last\n");
}

static void a_timeout_ends_even_what_ignores_sigterm_in_a_group_of_its_own(void **state)
{
    (void)state;
    const struct process process = {
        .argv = SHELL("trap '' TERM; set -m; sleep 600 & echo $! >pid; wait"),
        .dir = test_dir(),
        .timeout = 1};
    assert_fails(process_check(NULL, &process, ERR_RUN, "the run failed", &test_error), ERR_RUN,
                 "timeout of 1s");
    assert_ends(process.dir);
}

static void the_group_dies_when_we_are_killed(void **state)
{
    (void)state;
    const struct process process = {.argv = SHELL("sleep 600 & echo $! >new; mv new pid; wait"),
                                    .dir = test_dir()};
    const pid_t owner = fork();
    if (owner == 0)
        _exit(process_check(NULL, &process, ERR_RUN, "sleep", &test_error));
    test_shell(process.dir, "until [ -e pid ]; do sleep 0.02; done");
    kill(owner, SIGKILL);
    waitpid(owner, NULL, 0);
    assert_ends(process.dir);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_survives_a_child_that_reopens_stdout),
        cmocka_unit_test(large_input_and_output_do_not_stall),
        cmocka_unit_test(long_output_is_kept_whole_and_a_flood_is_not_kept),
        cmocka_unit_test(a_failure_shows_the_end_of_its_log),
        cmocka_unit_test(a_missing_program_is_named),
        cmocka_unit_test(the_environment_is_edited_and_loses_git_dir),
        cmocka_unit_test(a_timeout_ends_even_what_ignores_sigterm_in_a_group_of_its_own),
        cmocka_unit_test(the_group_dies_when_we_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
