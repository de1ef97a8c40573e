/* sweepdiff-icount: a Valgrind tool that counts instructions, and under which the program's clocks
 * count them too, one to the nanosecond. It is a program of its own, linked with Valgrind's
 * libraries and with nothing of sweepdiff's. It has no C library.
 *
 * With --report=FOLDER, which must be empty at first, each process appends lines to FOLDER/counts:
 *
 *     EVENT PID ROLE INSTRUCTIONS WAIVED CLOCK_READS CYCLE_READS READS_AFTER_LEAP
 *
 * EVENT is "start", "exec" or "exit", and the numbers are those since the process's last line. ROLE
 * is "shell" for the first program and its forks, and otherwise "program". */
#ifndef CMD_ICOUNT_ICOUNT_H
#define CMD_ICOUNT_ICOUNT_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* What this process has executed, in all its threads. Valgrind runs one at a time. */
extern ULong icount_instructions;

/* The program's memory at an address that it gave to a system call; NULL if there is none. */
void *icount_memory(UWord address, SizeT size);

/* work.c */
/* A runtime's housekeeping thread wakes more often on a slow machine. So what a thread other than
 * the first does from a wait that ran out to the next such is a tick, and is waived up to this. */
enum { TICK_MOST = 10000 };
extern ULong work_waived;
/* `shared_file` holds a ULong, in which the run's processes add up their work. It may be NULL. */
void work_start(const HChar *shared_file);
void work_switch_thread(ThreadId thread);
void work_forget(void);
/* From now on, other processes may hear of this one's work. */
void work_publish(void);
void work_begin_tick(ThreadId thread);
ULong work_of_thread(ThreadId thread);
ULong work_of_process(void);
/* It stands still between calls of work_hear_others. */
ULong work_of_others(void);
void work_hear_others(void);

/* clocks.c */
#define SECOND 1000000000LL
#define MILLISECOND 1000000LL
#define MICROSECOND 1000LL
/* The start of 2024. A fixed date makes srand(time(0)) repeat; one in the past ages no cache. */
#define EPOCH (1704067200 * SECOND)
enum {
    REALTIME,
    MONOTONIC,
    PROCESS_TIME,
    THREAD_TIME,
    REALTIME_COARSE = 5,
    REALTIME_ALARM = 8,
    TAI = 11
};
struct clock_reads {
    ULong all;
    ULong cycles;
    ULong after_leap;
};
extern struct clock_reads clocks_reads;
/* With `marks_children`, the clocks leap whenever another process's work may have been timed, by
 * more than any honest result. `ended` is the number of the run's processes that are over. */
void clocks_start(Bool marks_children, ULong ended);
void clocks_before_fork(ThreadId thread);
void clocks_forked(Bool is_child);
Long clocks_steady(void);
void clocks_skip_to(Long time);
Long clocks_value(ThreadId thread, Int clock);
/* Writes a timespec or a timeval, by its `unit`. */
void clocks_put(void *address, Long nanoseconds, Long unit);
ULong clocks_cycles(void);
/* The same, counted in `clocks_reads`. */
ULong clocks_read_cycles(void);
void clocks_after_call(ThreadId thread, UInt number, const UWord *args, SysRes result);

/* waits.c */
void waits_start(void);
/* Called by the translated code, while the call's arguments can still be changed. */
void waits_before_call(void);
/* True when the call's end begins a tick. */
Bool waits_after_call(ThreadId id, UInt number, SysRes result);

/* chance.c: random numbers that are the same in every run, so that hash seeds are. */
void chance_start(void);
void chance_forked(Bool is_child);
ULong chance_read_rdrand(void);
void chance_after_call(UInt number, const UWord *args, SysRes result);

/* addresses.c: with --addresses=yes, FOLDER/addresses gets a line "COUNT OFFSET FILE" for each
 * instruction that a process has executed. OFFSET is hexadecimal, from the start of the file; code
 * that is in no file has its address, and "-". One instruction may have several lines. One
 * counter serves the `length` instructions that `statements` starts with. */
ULong *addresses_counter(IRStmt *const *statements, SizeT length);
void addresses_flush(const HChar *path);
void addresses_reset(void);

#endif
