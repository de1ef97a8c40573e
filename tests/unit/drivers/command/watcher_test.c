#include "support/check.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/process.h"
#include "drivers/command/meters/watcher.h"

static void *keep_allocating(void *is_over)
{
    for (size_t size = 0; !*(atomic_bool *)is_over; size = (size + 16) % 512)
        free(heap_alloc(1, size));
    return NULL;
}

/* A fork could inherit a lock of AddressSanitizer's allocator, and wait for it for ever. */
static void a_watcher_starts_beside_a_thread_that_allocates(void **state)
{
    (void)state;
    atomic_bool is_over = false;
    pthread_t thread;
    struct watcher *watchers[4];
    assert_int_equal(pthread_create(&thread, NULL, keep_allocating, &is_over), 0);
    for (size_t i = 0; i < COUNT_OF(watchers); i++)
        assert_ok(watcher_start(&watchers[i], 1, &test_error));
    is_over = true;
    pthread_join(thread, NULL);
    for (size_t i = 0; i < COUNT_OF(watchers); i++) {
        const struct process process = {.argv = (const char *const[]){"sleep", "0.2", NULL},
                                        .ancestor = &watchers[i]->runs->root};
        assert_ok(process_check(NULL, &process, ERR_RUN, "cannot sleep", &test_error));
        watchers[i]->runs->is_over = true;
        assert_ok(watcher_finish(watchers[i], &test_error));
        assert_true(watchers[i]->runs->summary.blocked_seconds > 0);
        watcher_free(watchers[i]);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    watcher_enter(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_watcher_starts_beside_a_thread_that_allocates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
