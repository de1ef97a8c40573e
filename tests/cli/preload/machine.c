/* A library to preload into sweepdiff, which then sees the same machine wherever it runs: "rig",
 * with one core of an "Example Processor" and 8 GiB. Its calendar is $CLOCK_AHEAD seconds ahead.
 * Its boot id is $BOOT_ID, if that is set. Children are left alone. */
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

__attribute__((constructor)) static void start(void)
{
    unsetenv("LD_PRELOAD");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int uname(struct utsname *system)
{
    *system = (struct utsname){.sysname = "Linux", .nodename = "rig", .machine = "riscv64"};
    return 0;
}

FILE *fopen(const char *path, const char *mode)
{
    static char processor[] = "processor\t: 0\nmodel name\t: Example Processor\n\n";
    char *boot = getenv("BOOT_ID");
    if (boot && strcmp(path, "/proc/sys/kernel/random/boot_id") == 0)
        return fmemopen(boot, strlen(boot), "r");
    return strcmp(path, "/proc/cpuinfo") == 0 ? fmemopen(processor, strlen(processor), "r")
                                              : REAL(fopen)(path, mode);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    const int rc = REAL(clock_gettime)(clock, now);
    const char *ahead = clock == CLOCK_REALTIME ? getenv("CLOCK_AHEAD") : NULL;
    now->tv_sec += ahead ? strtol(ahead, NULL, 10) : 0;
    return rc;
}

long sysconf(int name)
{
    return name == _SC_PHYS_PAGES ? (8L << 30) / getpagesize() : REAL(sysconf)(name);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores)
{
    (void)process;
    CPU_ZERO_S(size, cores);
    CPU_SET_S(0, size, cores);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
