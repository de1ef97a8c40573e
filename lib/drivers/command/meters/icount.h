/* Running a command under sweepdiff-icount, the separate program of cmd/icount. Its icount.h
 * gives the files that it writes. */
#ifndef DRIVERS_COMMAND_METERS_ICOUNT_H
#define DRIVERS_COMMAND_METERS_ICOUNT_H

#include "base/digest.h"
#include "base/process.h"

struct icount {
    const char *folder;     /* the tool's */
    struct digest identity; /* equal where one program gives one count */
};

/* ERR_INPUT, with what to install, when this machine cannot count. */
int icount_find(struct icount *out, struct arena *arena, struct error *err);

struct icount_options {
    const char *report;   /* a folder, which is emptied */
    bool shares_clock;    /* a wall clock also counts the run's other processes */
    bool marks_children;  /* it leaps by 100 seconds or more over the life of another */
    bool skips_compilers; /* Go's and Rust's run natively, and count as lost */
    bool by_address;      /* also leave the file "addresses" there, for a profile */
};

/* Makes `process`, which must be a shell, run under the tool. Call after its `env` is complete. */
int icount_wrap(struct process *process, struct arena *arena, const struct icount *icount,
                struct icount_options options, struct error *err);

struct counts {
    /* Instructions. */
    double shell;    /* of the shell that runs the command line, and its subshells */
    double programs; /* of all other processes */
    double untimed;  /* of those among them that did not read a clock twice */
    double waived;   /* not counted: short turns of threads that a timer woke */

    double clock_reads; /* by the programs */
    double cycle_reads; /* those of them that were of the time-stamp counter */
    bool saw_leap;      /* a clock was read after one */
    size_t lost;        /* processes that were killed before they could report */
};

int icount_read(struct counts *out, const char *report, struct error *err);

#endif
