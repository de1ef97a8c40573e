/* libFuzzer's way into the target that FUZZ_TARGET names. */
#include <signal.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const char *bytes, size_t size);

/* libFuzzer counts wall time, which says little on a busy machine. At the limit on CPU time it gets
 * the signal on which it prints its totals and exits. */
static void stop(int number)
{
    (void)number;
    raise(SIGUSR1);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    sigaction(SIGXCPU, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESTART}, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    struct arena arena = {0};
    FUZZ_TARGET(&arena, (struct fuzz_input){bytes, size});
    arena_free(&arena);
    return 0;
}
