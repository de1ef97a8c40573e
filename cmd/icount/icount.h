/* sweepdiff-icount: a Valgrind tool that counts instructions, and under which the program's clocks
 * count them too, one to the nanosecond. It is a program of its own, linked with Valgrind's
 * libraries and with nothing of sweepdiff's. It has no C library.
 *
 * With --report=FOLDER, which must be empty at first, each process appends lines to FOLDER/counts:
 *
 *     EVENT PID ROLE INSTRUCTIONS CLOCK_READS
 *
 * EVENT is "start", "exec" or "exit", and the two numbers are those since the process's last line.
 * ROLE is "shell" for the first program and its forks, "worker" for a fork of another program that
 * had read a clock, and otherwise "program". */
#ifndef CMD_ICOUNT_ICOUNT_H
#define CMD_ICOUNT_ICOUNT_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* What this process has executed, in all its threads. Valgrind runs one at a time. */
extern ULong icount_instructions;

/* The program's memory at an address that it gave to a system call; NULL if there is none. */
void *icount_memory(UWord address, SizeT size);

/* clocks.c */
extern ULong clocks_reads;
/* With `marks_children`, the clocks leap whenever another process's work may have been timed, by
 * more than any honest result. `ended` is the number of the run's processes that are over. */
void clocks_start(Bool marks_children, ULong ended);
void clocks_switch_thread(ThreadId thread, ULong blocks);
void clocks_forked(Bool is_child);
/* The instructions that count, which are all but those of idle threads' ticks. */
ULong clocks_work(void);
void clocks_forget(void);
ULong clocks_cycles(void);
/* The same, counted in `clocks_reads`. */
ULong clocks_read_cycles(void);
/* Called by the translated code, while the call's arguments can still be changed. */
void clocks_before_call(void);
void clocks_after_call(ThreadId id, UInt number, const UWord *args, SysRes result);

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
