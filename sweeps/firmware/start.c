/* Start-up, and the library functions that GCC may call in freestanding code. */
#include "perf.h"

/* Every core leaves reset here, with its number in a0 and sp at the top of its local RAM. The
 * loader has already filled in static variables. */
__attribute__((noreturn)) void perf_start(uint32_t core)
{
    static void (*const entries[])(void) = {unpack_main, math_main, pack_main, sfpu_main};
    void (*const entry)(void) = entries[core];

    __asm__ volatile("mv tp, %0" : : "r"(TENSIX_MAP_PROFILER + core * TENSIX_MAP_PROFILER_BYTES));
    {
        ZONE_SCOPED("KERNEL");
        entry();
        PROFILER_SYNC();
    }
    __asm__ volatile("ecall"); /* halts the core */
    __builtin_unreachable();
}

__attribute__((weak)) void sfpu_main(void)
{
}

/* Weak, so that a kernel may bring faster ones. */

__attribute__((weak)) void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
    return to;
}

__attribute__((weak)) void *memmove(void *to, const void *from, size_t size)
{
    const bool backwards = (uintptr_t)to > (uintptr_t)from;

    for (size_t i = 0; i < size; i++) {
        const size_t at = backwards ? size - 1 - i : i;
        ((unsigned char *)to)[at] = ((const unsigned char *)from)[at];
    }
    return to;
}

__attribute__((weak)) void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)to)[i] = (unsigned char)byte;
    return to;
}

__attribute__((weak)) int memcmp(const void *left, const void *right, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const int difference = ((const unsigned char *)left)[i] - ((const unsigned char *)right)[i];
        if (difference != 0)
            return difference;
    }
    return 0;
}
