/* cmocka, and what most unit tests need besides. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/arena.h"
#include "base/error.h"

/* Lives until the test program ends. */
extern struct arena test_arena;
/* The report of the last call that was given it. */
extern struct error test_error;

/* Fails with the text of test_error unless `call` returns 0. */
#define assert_ok(call) check_ok((call), #call, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
/* `call` returns `code`, and some part of test_error holds `part`. */
#define assert_fails(call, code, part) check_fails((call), (code), (part), __FILE__, __LINE__)

void check_ok(int rc, const char *call, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_fails(int rc, int code, const char *part, const char *file, int line);

/* A new empty folder that is removed when the test program ends. */
const char *test_dir(void);
/* Writes `text` to `name` below `dir`, and returns the path. */
const char *test_write(const char *dir, const char *name, const char *text);
/* Runs a bash script in `dir`, which must succeed, and returns its trimmed stdout. */
const char *test_shell(const char *dir, const char *fmt, ...) PRINTF_LIKE(2, 3);

#define SAMPLE(...) \
    ((struct numbers){(double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

/* Within a billionth of a positive `expected`. */
void assert_close(double actual, double expected);

#endif
