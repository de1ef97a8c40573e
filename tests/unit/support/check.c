#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"

struct arena test_arena;
struct error test_error;

static const char *scratch_root;

/* Of the caller's environment, a test keeps only what is listed here. */
__attribute__((constructor)) static void forget_the_caller(void)
{
    static const char *const kept[] = {"PATH", "TMPDIR", "SWEEPDIFF_TEST_BUILDS", "REGENERATE",
                                       "SEEDS"};
    const char *values[COUNT_OF(kept)];

    /* The texts that a program starts with outlive clearenv. */
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        values[i] = getenv(kept[i]);
    clearenv();
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (values[i])
            setenv(kept[i], values[i], 1);
    }
    setenv("HOME", "/nonexistent", 1);
    setenv("LANG", "C.UTF-8", 1);
    setenv("TZ", "UTC", 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    setenv("GIT_ATTR_NOSYSTEM", "1", 1);
    umask(022);
}

static const char *error_text(void)
{
    return arena_printf(&test_arena, "%s: %s; %s\n%s", test_error.what, test_error.cause,
                        test_error.hint, test_error.detail);
}

void check_ok(int rc, const char *call, const char *file, int line)
{
    if (rc != 0) {
        print_error("%s returned %d: %s\n", call, rc, error_text());
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part)) {
        print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(null)");
        _fail(file, line);
    }
}

void check_fails(int rc, int code, const char *part, const char *file, int line)
{
    if (rc != code) {
        print_error("returned %d, not %d: %s\n", rc, code, rc ? error_text() : "no error");
        _fail(file, line);
    }
    check_contains(error_text(), part, file, line);
}

static void remove_scratch(void)
{
    fs_remove(scratch_root, &test_error);
}

const char *test_dir(void)
{
    if (!scratch_root) {
        const char *base = getenv("TMPDIR");
        scratch_root = mkdtemp(fs_join(&test_arena, base ? base : "/tmp", "sweepdiff-test-XXXXXX"));
        assert_non_null(scratch_root);
        atexit(remove_scratch);
    }
    const char *dir = mkdtemp(fs_join(&test_arena, scratch_root, "XXXXXX"));
    assert_non_null(dir);
    return dir;
}

const char *test_write(const char *dir, const char *name, const char *text)
{
    const char *path = fs_join(&test_arena, dir, name);
    assert_ok(fs_write(path, text, strlen(text), 0, &test_error));
    return path;
}

const char *test_shell(const char *dir, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    const char *script = arena_vprintf(&test_arena, fmt, args);
    va_end(args);

    struct buffer output = {0};
    struct buffer errors = {0};
    const struct process shell = {
        .argv = (const char *[]){"bash", "-eo", "pipefail", "-c", script, NULL},
        .dir = dir,
        .output = &output,
        .errors = &errors};
    const int rc = process_check(NULL, &shell, ERR_RUN, script, &test_error);
    buffer_free(&errors);
    char *text = buffer_finish(&output, &test_arena);
    assert_ok(rc);
    return text_trim(text);
}

void assert_close(double actual, double expected)
{
    if (!(fabs(actual - expected) <= 1e-9 * expected))
        fail_msg("%.17g is not %.17g", actual, expected);
}
