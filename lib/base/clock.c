#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_steady(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double clock_wall(void)
{
    return seconds_on(CLOCK_REALTIME);
}

struct unique_id clock_unique_id(void)
{
    uint64_t bits = 0;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        bits = (uint64_t)getpid() << 40 ^ (uint64_t)(clock_steady() * 1e9);
    struct unique_id id;
    snprintf(id.text, sizeof id.text, "%016" PRIx64, bits);
    return id;
}
