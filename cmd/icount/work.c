/* The instructions that count: a thread's, this process's, and the whole run's. */
#include "icount.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vki.h"

/* Valgrind's core has this, but declares it only for itself. */
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int fd,
                                               Off64T offset);

struct thread {
    ULong work;
    Bool is_in_tick;
    ULong tick; /* what it has executed in that, which is not yet in `work` */
};

ULong work_waived;

static struct thread *threads;
static ThreadId running;
static ULong settled_at;
static ULong work;
static ULong *shared; /* what all processes have published; NULL if they share no clock */
static Bool publishes;
static ULong published;
static ULong heard; /* the other processes' work, as of the last call that could depend on it */

void work_start(const HChar *shared_file)
{
    threads = VG_(calloc)("threads", VG_N_THREADS, sizeof *threads);
    if (!shared_file)
        return;
    const Int fd = VG_(fd_open)(shared_file, VKI_O_RDWR, 0);
    const SysRes mapping = VG_(am_shared_mmap_file_float_valgrind)(
        VKI_PAGE_SIZE, VKI_PROT_READ | VKI_PROT_WRITE, fd, 0);
    if (sr_isError(mapping)) {
        VG_(fmsg)("cannot map %s\n", shared_file);
        VG_(exit)(1);
    }
    VG_(close)(fd);
    shared = (ULong *)sr_Res(mapping);
    work_hear_others();
}

static void settle(void)
{
    struct thread *thread = &threads[running];
    thread->tick += icount_instructions - settled_at;
    settled_at = icount_instructions;
    if (thread->is_in_tick && thread->tick <= TICK_MOST)
        return;
    thread->work += thread->tick;
    work += thread->tick;
    thread->tick = 0;
    thread->is_in_tick = False;
    if (shared && publishes) {
        __atomic_fetch_add(shared, work - published, __ATOMIC_SEQ_CST);
        published = work;
    }
}

void work_switch_thread(ThreadId thread)
{
    settle();
    running = thread;
}

void work_forget(void)
{
    threads[running].work = work = 0;
    settled_at = icount_instructions;
}

void work_publish(void)
{
    publishes = True;
}

void work_begin_tick(ThreadId thread)
{
    settle();
    work_waived += threads[thread].tick;
    threads[thread].tick = 0;
    threads[thread].is_in_tick = True;
}

void work_hear_others(void)
{
    if (shared)
        heard = __atomic_load_n(shared, __ATOMIC_SEQ_CST) - published;
}

ULong work_of_thread(ThreadId thread)
{
    settle();
    return threads[thread].work;
}

ULong work_of_process(void)
{
    settle();
    return work;
}

ULong work_of_others(void)
{
    return heard;
}
