/* The calls that wait for a time: their deadlines, and what their end does to the clocks. */
#include "icount.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define PATIENCE (500 * MILLISECOND)
/* Seconds beyond which a time means "never", and would overflow. */
#define NEVER 4000000000LL

enum { ABSOLUTE = 1, FUTEX_COMMAND = 0x7f, TIMED_OUT = 110 };
enum { FIRST_THREAD = 1, IDLE_SHARE = 50 };

struct thread {
    Long wait_until; /* on the steady clock, for the call that it is in; 0 for no limit */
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

static struct thread *threads;

void waits_start(void)
{
    threads = VG_(calloc)("threads", VG_N_THREADS, sizeof *threads);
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
    VG_(get_shadow_regs_area)(VG_(get_running_tid)(), (UChar *)&value, 0, offset, sizeof value);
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
    struct thread *thread = &threads[VG_(get_running_tid)()];
    thread->wait_length = length;
    thread->wait_until = length > 0 ? clocks_steady() + length : 0;
}

/* Gives the kernel a deadline that is as far off on its clock as the program's is on ours. The
 * argument points at `count` times, of which the deadline is the last. */
static void wait_until(Int index, Int clock, SizeT count)
{
    struct thread *thread = &threads[VG_(get_running_tid)()];
    const UWord address = argument(index);
    const void *own = icount_memory(address, count * sizeof *thread->real);
    /* A call that a signal has restarted comes here again. */
    if (!own || address == (UWord)thread->real)
        return;
    const Long deadline = get_time(address + (count - 1) * sizeof *thread->real, 1);
    if (deadline <= 0)
        return;
    const Long left = VG_MAX(deadline - clocks_value(VG_(get_running_tid)(), clock), 0);
    struct vki_timespec now;
    VG_(clock_gettime)(&now, clock);
    VG_(memcpy)(thread->real, own, count * sizeof *thread->real);
    clocks_put(&thread->real[count - 1], now.tv_sec * SECOND + now.tv_nsec + left, 1);
    thread->changed_register = argument_registers[index];
    thread->own_argument = address;
    set_register(VG_(get_running_tid)(), thread->changed_register, (UWord)thread->real);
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

void waits_before_call(void)
{
    if (!threads[VG_(get_running_tid)()].own_argument)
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
static void end_wait(ThreadId id)
{
    struct thread *thread = &threads[id];
    const Bool is_first = id == FIRST_THREAD;
    const ULong all = work_of_process() - thread->work_at_timeout;
    const ULong own = work_of_thread(id) - thread->own_at_timeout;
    const Bool is_idle = thread->work_at_timeout && all - own < TICK_MOST &&
                         (Long)own < thread->wait_length / IDLE_SHARE;
    thread->idle_for = is_idle ? thread->idle_for + thread->wait_length : 0;
    if (is_idle && (is_first || thread->idle_for >= PATIENCE))
        clocks_skip_to(thread->wait_until);
    thread->work_at_timeout = work_of_process();
    thread->own_at_timeout = work_of_thread(id);
    if (!is_first)
        work_begin_tick(id);
}

Bool waits_after_call(ThreadId id, UInt number, SysRes result)
{
    struct thread *thread = &threads[id];
    const Bool has_ended = thread->wait_until && has_run_out(number, result);
    if (thread->own_argument)
        set_register(id, thread->changed_register, thread->own_argument);
    if (has_ended)
        end_wait(id);
    thread->own_argument = 0;
    thread->wait_until = 0;
    return has_ended && id != FIRST_THREAD;
}
