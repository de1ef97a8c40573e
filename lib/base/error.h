/* Failure reports. Library code fills one in; only cmd/ prints or exits.
 * A fallible call returns 0 or a negative ERR_* code, takes its outputs first and the error last.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))

enum {
    ERR_NOT_FOUND = -1,   /* the thing asked for does not exist */
    ERR_INPUT = -2,       /* bad usage, or a file that cannot be understood */
    ERR_IO = -3,          /* the system refused */
    ERR_DAMAGED = -4,     /* a file that we wrote fails its checks */
    ERR_BUILD = -5,       /* the measured commit does not build */
    ERR_RUN = -6,         /* its benchmark failed, hung or gave no usable result */
    ERR_INTERRUPTED = -7, /* the user pressed Ctrl-C */
    ERR_OTHER_ARCH = -8,  /* the test is for another arch than the one chosen */
    ERR_NO_PROGRAM = -9,  /* an optional program is needed, and is missing or broken */
};

/* Each text is a lower-case phrase without a final stop; all but `what` may be empty. */
struct error {
    char what[1024];   /* "cannot read 'nightly.csv'" */
    char cause[2048];  /* "line 14 has 3 cells, but the header has 5" */
    char hint[1024];   /* the user's next step */
    char log[1024];    /* the path of a log that tells more */
    char detail[4096]; /* the last lines of that log */
};

/* error_set(err, code, cause, hint, fmt, ...) replaces the whole report, formats `what` and gives
 * `code`. `cause` and `hint` may be NULL, and any argument may point into `err`. Never allocates.
 */
#define error_set(err, code, ...) (error_fill(err, __VA_ARGS__), error_code(code))

/* error_errno(err, fmt, ...) has errno as the cause. ENOENT gives ERR_NOT_FOUND, else ERR_IO. */
#define error_errno(err, ...) \
    error_code(error_fill_errno(err, __VA_ARGS__) ? ERR_NOT_FOUND : ERR_IO)

/* For a call whose report nobody reads. */
#define ERROR_IGNORED (&(struct error){0})

/* Replace one part of a report that is already set. */
void error_cause(struct error *err, const char *fmt, ...) PRINTF_LIKE(2, 3);
void error_hint(struct error *err, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* Puts a caller's view on top: the old `what` moves to the front of the cause. Returns `code`. */
int error_wrap(struct error *err, int code, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Names the log at `path` in the report and copies its last lines. */
void error_attach_log(struct error *err, const char *path);

/* The parts of the two macros, which let a static analyser see that their result is a failure. */
void error_fill(struct error *err, const char *cause, const char *hint, const char *fmt, ...)
    PRINTF_LIKE(4, 5);
bool error_fill_errno(struct error *err, const char *fmt, ...) PRINTF_LIKE(2, 3);
static inline int error_code(int code)
{
    return code;
}

#endif
