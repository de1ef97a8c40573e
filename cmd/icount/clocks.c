/* Every clock that a program can read, and the waits that depend on one. */
#include "icount.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define SECOND 1000000000LL
#define MILLISECOND 1000000LL
#define MICROSECOND 1000LL
/* The start of 2024. A fixed date makes srand(time(0)) repeat; one in the past ages no cache. */
#define EPOCH (1704067200 * SECOND)
#define UPTIME (1000 * SECOND)
/* The meter takes a result of this size or more for the time of another process. */
#define LEAP (100 * SECOND)
#define PATIENCE (500 * MILLISECOND)
/* Seconds beyond which a time means "never", and would overflow. */
#define NEVER 4000000000LL

enum {
    REALTIME,
    MONOTONIC,
    PROCESS_TIME,
    THREAD_TIME,
    REALTIME_COARSE = 5,
    REALTIME_ALARM = 8,
    TAI = 11
};
enum { ABSOLUTE = 1, FUTEX_COMMAND = 0x7f, USAGE_OF_CHILDREN = -1, USAGE_OF_THREAD = 1 };
enum {
    KEEP_ZOMBIE = 0x1000000,
    TIMED_OUT = 110,
    TICKS_A_SECOND = 100,
    LONGEST_LEAP = 1000,
    IDLE_SHARE = 50
};

/* A runtime's housekeeping thread wakes by the real clock, so more often on a slow machine. This
 * much of what a thread other than the first does after a wait that ran out is not counted. */
enum { TICK_ALLOWANCE = 10000, FIRST_THREAD = 1 };

struct thread {
    ULong instructions; /* up to `switched_at` */
    ULong allowance;    /* what is left of TICK_ALLOWANCE */
    Long wait_until;    /* on the steady clock, for the call that it is in; 0 for no limit */
    Long wait_length;
    /* When its last wait ran out: the process's work and its own, and how long it had been idle. */
    ULong work_at_timeout;
    ULong own_at_timeout;
    Long idle_for;
    /* The kernel gets `real` in place of a deadline that the program gave. */
    PtrdiffT changed_register;
    UWord own_argument;
    struct vki_timespec real[2];
};

ULong clocks_reads;

static struct thread *threads;
static ThreadId running;
static ULong switched_at;
static ULong work;   /* the threads' instructions, up to `switched_at` */
static Long skipped; /* what the wall clocks have gained on the count */
static Bool marks;
static Long children;
static Long leaps;
static Long children_time;

void clocks_start(Bool marks_children, ULong ended)
{
    threads = VG_(calloc)("threads", VG_N_THREADS, sizeof *threads);
    marks = marks_children;
    /* For a script that runs `date` before and after its work. */
    skipped = marks ? (Long)ended * LEAP : 0;
}

void clocks_switch_thread(ThreadId thread, ULong blocks)
{
    (void)blocks;
    struct thread *last = &threads[running];
    const ULong executed = icount_instructions - switched_at;
    const ULong waived = VG_MIN(executed, last->allowance);
    last->allowance -= waived;
    last->instructions += executed - waived;
    work += executed - waived;
    switched_at = icount_instructions;
    running = thread;
}

ULong clocks_work(void)
{
    clocks_switch_thread(running, 0);
    return work;
}

void clocks_forget(void)
{
    threads[running].instructions = work = 0;
    switched_at = icount_instructions;
}

void clocks_forked(Bool is_child)
{
    children = is_child ? 0 : children + 1;
}

static Long steady(void)
{
    return UPTIME + (Long)clocks_work() + skipped;
}

static Bool is_calendar(Int clock)
{
    return clock == REALTIME || clock == REALTIME_COARSE || clock == REALTIME_ALARM || clock == TAI;
}

/* A negative id names the CPU clock of a process, or with its third bit set of a thread. */
static Long clock_value(ThreadId thread, Int clock)
{
    clocks_switch_thread(running, 0);
    if (clock == THREAD_TIME || (clock < 0 && clock & 4))
        return (Long)threads[thread].instructions;
    if (clock == PROCESS_TIME || clock < 0)
        return (Long)clocks_work();
    return steady() + (is_calendar(clock) ? EPOCH : 0);
}

ULong clocks_cycles(void)
{
    return (ULong)steady();
}

ULong clocks_read_cycles(void)
{
    clocks_reads++;
    return clocks_cycles();
}

/* A timespec or a timeval, by its `unit`. */
static void put_time(void *address, Long nanoseconds, Long unit)
{
    Long *parts = address;
    parts[0] = nanoseconds / SECOND;
    parts[1] = nanoseconds % SECOND / unit;
}

/* Negative for none, or one that the kernel will refuse. */
static Long get_time(UWord address, Long unit)
{
    const Long *parts = icount_memory(address, 2 * sizeof(Long));
    if (!parts || parts[0] < 0 || parts[0] > NEVER || parts[1] < 0 || parts[1] >= SECOND / unit)
        return -1;
    return parts[0] * SECOND + parts[1] * unit;
}

#define REGISTER(name) offsetof(VexGuestAMD64State, guest_##name)
static const PtrdiffT argument_registers[] = {REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
                                              REGISTER(R10), REGISTER(R8),  REGISTER(R9)};

static UWord get_register(PtrdiffT offset)
{
    UWord value = 0;
    VG_(get_shadow_regs_area)(running, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

static void set_register(ThreadId thread, PtrdiffT offset, UWord value)
{
    VG_(set_shadow_regs_area)(thread, 0, offset, sizeof value, (const UChar *)&value);
}

static UWord argument(Int index)
{
    return get_register(argument_registers[index]);
}

static void wait_for(Long length)
{
    threads[running].wait_length = length;
    threads[running].wait_until = length > 0 ? steady() + length : 0;
}

/* Gives the kernel a deadline that is as far off on its clock as the program's is on ours. The
 * argument points at `count` times, of which the deadline is the last. */
static void wait_until(Int index, Int clock, SizeT count)
{
    struct thread *thread = &threads[running];
    const UWord address = argument(index);
    const void *own = icount_memory(address, count * sizeof *thread->real);
    /* A call that a signal has restarted comes here again. */
    if (!own || address == (UWord)thread->real)
        return;
    const Long deadline = get_time(address + (count - 1) * sizeof *thread->real, 1);
    if (deadline <= 0)
        return;
    const Long left = VG_MAX(deadline - clock_value(running, clock), 0);
    struct vki_timespec now;
    VG_(clock_gettime)(&now, clock);
    VG_(memcpy)(thread->real, own, count * sizeof *thread->real);
    put_time(&thread->real[count - 1], now.tv_sec * SECOND + now.tv_nsec + left, 1);
    thread->changed_register = argument_registers[index];
    thread->own_argument = address;
    set_register(running, thread->changed_register, (UWord)thread->real);
    wait_for(left);
}

/* A timer's clock is not among the arguments, but our two kinds are decades apart. */
static void set_timer(void)
{
    if (argument(1) & ABSOLUTE)
        wait_until(2,
                   get_time(argument(2) + sizeof(struct vki_timespec), 1) >= EPOCH ? REALTIME
                                                                                   : MONOTONIC,
                   2);
}

static void wait_on_futex(void)
{
    const UWord command = argument(1) & FUTEX_COMMAND;
    if (command == VKI_FUTEX_WAIT)
        wait_for(get_time(argument(3), 1));
    else if (command == VKI_FUTEX_LOCK_PI)
        wait_until(3, REALTIME, 1);
    else if (command == VKI_FUTEX_WAIT_BITSET || command == VKI_FUTEX_WAIT_REQUEUE_PI)
        wait_until(3, argument(1) & VKI_FUTEX_CLOCK_REALTIME ? REALTIME : MONOTONIC, 1);
}

void clocks_before_call(void)
{
    if (!threads[running].own_argument)
        wait_for(0);
    switch (get_register(REGISTER(RAX))) {
    case __NR_futex:
        wait_on_futex();
        break;
    case __NR_clock_nanosleep:
        if (argument(1) & ABSOLUTE && argument(0) <= TAI)
            wait_until(2, (Int)argument(0), 1);
        else
            wait_for(get_time(argument(2), 1));
        break;
    case __NR_mq_timedsend:
    case __NR_mq_timedreceive:
        wait_until(4, REALTIME, 1);
        break;
    case __NR_timer_settime:
    case __NR_timerfd_settime:
        set_timer();
        break;
    case __NR_nanosleep:
        wait_for(get_time(argument(0), 1));
        break;
    case __NR_ppoll:
        wait_for(get_time(argument(2), 1));
        break;
    case __NR_select:
    case __NR_pselect6:
        wait_for(
            get_time(argument(4), get_register(REGISTER(RAX)) == __NR_select ? MICROSECOND : 1));
        break;
    case __NR_poll:
        wait_for((Int)argument(2) * MILLISECOND);
        break;
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
        wait_for((Int)argument(3) * MILLISECOND);
        break;
    default:
        break;
    }
}

static Bool has_run_out(UInt number, SysRes result)
{
    if (number == __NR_futex || number == __NR_mq_timedsend || number == __NR_mq_timedreceive)
        return sr_isError(result) && sr_Err(result) == TIMED_OUT;
    return number != __NR_timer_settime && number != __NR_timerfd_settime && !sr_isError(result) &&
           sr_Res(result) == 0;
}

/* A wait is no work, so it leaves the clocks alone. But a process that does next to nothing between
 * two waits is waiting for the clock itself, and would do so for ever. A thread other than the
 * first must see that for longer, since the one that works may only be short of a processor. */
static void end_wait(struct thread *thread)
{
    const Bool is_first = thread == &threads[FIRST_THREAD];
    const ULong all = clocks_work() - thread->work_at_timeout;
    const ULong own = thread->instructions - thread->own_at_timeout;
    const Bool is_idle = thread->work_at_timeout && all - own < TICK_ALLOWANCE &&
                         (Long)own < thread->wait_length / IDLE_SHARE;
    thread->idle_for = is_idle ? thread->idle_for + thread->wait_length : 0;
    if (is_idle && (is_first || thread->idle_for >= PATIENCE))
        skipped += VG_MAX(thread->wait_until - steady(), 0);
    thread->work_at_timeout = work;
    thread->own_at_timeout = thread->instructions;
    thread->allowance = is_first ? 0 : TICK_ALLOWANCE;
}

/* Each leap is longer than the last, so that it shows though a harness takes off the time of an
 * empty command. None is made while a child lives, whose timeout it might end. */
static void reap(UWord usage)
{
    children -= children > 0;
    if (marks && !children) {
        leaps += leaps < LONGEST_LEAP;
        skipped += leaps * LEAP;
        children_time += leaps * LEAP;
    }
    if (usage) {
        put_time(&((struct vki_rusage *)usage)->ru_utime, marks ? leaps * LEAP : 0, MICROSECOND);
        put_time(&((struct vki_rusage *)usage)->ru_stime, 0, MICROSECOND);
    }
}

static void answer_usage(ThreadId thread, Int who, struct vki_rusage *usage)
{
    const Long own = clock_value(thread, who == USAGE_OF_THREAD ? THREAD_TIME : PROCESS_TIME);
    put_time(&usage->ru_utime, who == USAGE_OF_CHILDREN ? children_time : own, MICROSECOND);
    put_time(&usage->ru_stime, 0, MICROSECOND);
}

static void answer_times(ThreadId thread, struct vki_tms *times)
{
    const Long tick = SECOND / TICKS_A_SECOND;
    if (times)
        *times = (struct vki_tms){.tms_utime = (Long)clocks_work() / tick,
                                  .tms_cutime = children_time / tick};
    set_register(thread, REGISTER(RAX), (UWord)(steady() / tick));
}

/* False for a call that reads no clock. */
static Bool answer(ThreadId thread, UInt number, const UWord *args)
{
    const Long date = clock_value(thread, REALTIME);
    if (number == __NR_clock_gettime) {
        put_time((void *)args[1], clock_value(thread, (Int)args[0]), 1);
    } else if (number == __NR_gettimeofday && args[0]) {
        put_time((void *)args[0], date, MICROSECOND);
    } else if (number == __NR_getrusage) {
        answer_usage(thread, (Int)args[0], (struct vki_rusage *)args[1]);
    } else if (number == __NR_times) {
        answer_times(thread, (struct vki_tms *)args[0]);
    } else if (number == __NR_time) {
        if (args[0])
            *(Long *)args[0] = date / SECOND;
        set_register(thread, REGISTER(RAX), (UWord)(date / SECOND));
    } else {
        return False;
    }
    return True;
}

void clocks_after_call(ThreadId id, UInt number, const UWord *args, SysRes result)
{
    struct thread *thread = &threads[id];
    if (thread->own_argument)
        set_register(id, thread->changed_register, thread->own_argument);
    if (thread->wait_until && has_run_out(number, result))
        end_wait(thread);
    thread->own_argument = 0;
    thread->wait_until = 0;
    if (sr_isError(result))
        return;
    clocks_reads += answer(id, number, args);
    if (number == __NR_wait4 && sr_Res(result))
        reap(args[3]);
    if (number == __NR_waitid && !(args[3] & KEEP_ZOMBIE) && args[2] &&
        ((const vki_siginfo_t *)args[2])->si_signo)
        reap(args[4]);
}
