/* Every clock that a program can read. */
#include "icount.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define UPTIME (1000 * SECOND)
#define LEAP (100 * SECOND)

enum { USAGE_OF_CHILDREN = -1, USAGE_OF_THREAD = 1, KEEP_ZOMBIE = 0x1000000 };
enum { TICKS_A_SECOND = 100, LONGEST_LEAP = 1000 };

struct clock_reads clocks_reads;

static Long skipped; /* what the wall clocks have gained on the count */
static Bool marks;
static Bool has_leapt;
static Long children;
static Long leaps;
static Long children_time;
static ULong others_accounted; /* the other processes' work that is not the next child's */

void clocks_start(Bool marks_children, ULong ended)
{
    marks = marks_children;
    /* For a script that runs `date` before and after its work. */
    has_leapt = marks && ended;
    skipped = marks ? (Long)ended * LEAP : 0;
    others_accounted = work_of_others();
}

void clocks_before_fork(ThreadId thread)
{
    (void)thread;
    work_hear_others();
    if (!children)
        others_accounted = work_of_others();
}

void clocks_forked(Bool is_child)
{
    children = is_child ? 0 : children + 1;
}

Long clocks_steady(void)
{
    return UPTIME + (Long)(work_of_process() + work_of_others()) + skipped;
}

void clocks_skip_to(Long time)
{
    skipped += VG_MAX(time - clocks_steady(), 0);
}

static Bool is_calendar(Int clock)
{
    return clock == REALTIME || clock == REALTIME_COARSE || clock == REALTIME_ALARM || clock == TAI;
}

/* A negative id names the CPU clock of a process, or with its third bit set of a thread. */
Long clocks_value(ThreadId thread, Int clock)
{
    if (clock == THREAD_TIME || (clock < 0 && clock & 4))
        return (Long)work_of_thread(thread);
    if (clock == PROCESS_TIME || clock < 0)
        return (Long)work_of_process();
    return clocks_steady() + (is_calendar(clock) ? EPOCH : 0);
}

static void count_read(void)
{
    clocks_reads.all++;
    clocks_reads.after_leap += has_leapt;
}

ULong clocks_cycles(void)
{
    return (ULong)clocks_steady();
}

ULong clocks_read_cycles(void)
{
    count_read();
    clocks_reads.cycles++;
    return clocks_cycles();
}

void clocks_put(void *address, Long nanoseconds, Long unit)
{
    Long *parts = address;
    parts[0] = nanoseconds / SECOND;
    parts[1] = nanoseconds % SECOND / unit;
}

/* A child's time is what the other processes have done since the last one's was taken. Each leap is
 * longer than the last, so that it shows though a harness takes off the time of an empty command.
 * None is made while a child lives, whose timeout it might end. */
static void reap(UWord usage)
{
    Long time = (Long)(work_of_others() - others_accounted);
    others_accounted = work_of_others();
    children -= children > 0;
    if (marks && !children) {
        leaps += leaps < LONGEST_LEAP;
        skipped += leaps * LEAP;
        time += leaps * LEAP;
        has_leapt = True;
    }
    children_time += time;
    if (usage) {
        clocks_reads.after_leap += has_leapt;
        clocks_put(&((struct vki_rusage *)usage)->ru_utime, time, MICROSECOND);
        clocks_put(&((struct vki_rusage *)usage)->ru_stime, 0, MICROSECOND);
    }
}

static void set_result(ThreadId thread, Long value)
{
    VG_(set_shadow_regs_area)
    (thread, 0, offsetof(VexGuestAMD64State, guest_RAX), sizeof value, (const UChar *)&value);
}

static void answer_usage(ThreadId thread, Int who, struct vki_rusage *usage)
{
    const Long own = clocks_value(thread, who == USAGE_OF_THREAD ? THREAD_TIME : PROCESS_TIME);
    clocks_put(&usage->ru_utime, who == USAGE_OF_CHILDREN ? children_time : own, MICROSECOND);
    clocks_put(&usage->ru_stime, 0, MICROSECOND);
}

static void answer_times(ThreadId thread, struct vki_tms *times)
{
    const Long tick = SECOND / TICKS_A_SECOND;
    if (times)
        *times = (struct vki_tms){.tms_utime = (Long)work_of_process() / tick,
                                  .tms_cutime = children_time / tick};
    set_result(thread, clocks_steady() / tick);
}

/* False for a call that reads no clock. */
static Bool answer(ThreadId thread, UInt number, const UWord *args)
{
    const Long date = clocks_value(thread, REALTIME);
    if (number == __NR_clock_gettime) {
        clocks_put((void *)args[1], clocks_value(thread, (Int)args[0]), 1);
    } else if (number == __NR_gettimeofday && args[0]) {
        clocks_put((void *)args[0], date, MICROSECOND);
    } else if (number == __NR_getrusage) {
        answer_usage(thread, (Int)args[0], (struct vki_rusage *)args[1]);
    } else if (number == __NR_times) {
        answer_times(thread, (struct vki_tms *)args[0]);
    } else if (number == __NR_time) {
        if (args[0])
            *(Long *)args[0] = date / SECOND;
        set_result(thread, date / SECOND);
    } else {
        return False;
    }
    return True;
}

/* Whether another process can have had no part in a call's result. Work that goes on beside a
 * benchmark that makes only these stays out of its times. */
static Bool is_private(UInt number, const UWord *args)
{
    switch (number) {
    case __NR_brk:
    case __NR_mmap:
    case __NR_mremap:
    case __NR_munmap:
    case __NR_mprotect:
    case __NR_madvise:
    case __NR_getpid:
    case __NR_gettid:
    case __NR_tgkill:
    case __NR_rt_sigprocmask:
    case __NR_rt_sigreturn:
        return True;
    default:
        return number == __NR_futex && args[1] & VKI_FUTEX_PRIVATE_FLAG;
    }
}

void clocks_after_call(ThreadId thread, UInt number, const UWord *args, SysRes result)
{
    if (!sr_isError(result) && answer(thread, number, args))
        count_read();
    else if (!is_private(number, args))
        work_hear_others();
    if (sr_isError(result))
        return;
    if (number == __NR_wait4 && sr_Res(result))
        reap(args[3]);
    if (number == __NR_waitid && !(args[3] & KEEP_ZOMBIE) && args[2] &&
        ((const vki_siginfo_t *)args[2])->si_signo)
        reap(args[4]);
}
