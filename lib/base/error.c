#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/utf8.h"

enum { LOG_TAIL_LINES = 20 };

static void copy_into(char *out, size_t size, const char *text)
{
    const size_t length = utf8_cut(text, size - 1);
    memcpy(out, text, length);
    out[length] = '\0';
}

static void format_into(char *out, size_t size, const char *fmt, va_list args) PRINTF_LIKE(3, 0);

/* Goes through a copy, so that an argument may be the text being replaced. */
static void format_into(char *out, size_t size, const char *fmt, va_list args)
{
    char copy[sizeof(((struct error *)0)->cause) + 1];
    vsnprintf(copy, size + 1, fmt, args);
    copy_into(out, size, copy);
}

void error_fill(struct error *err, const char *cause, const char *hint, const char *fmt, ...)
{
    struct error fresh = {0};
    va_list args;
    va_start(args, fmt);
    format_into(fresh.what, sizeof fresh.what, fmt, args);
    va_end(args);
    copy_into(fresh.cause, sizeof fresh.cause, cause ? cause : "");
    copy_into(fresh.hint, sizeof fresh.hint, hint ? hint : "");
    *err = fresh;
}

static const char *errno_hint(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case EEXIST:
        return "check the path";
    case EACCES:
    case EPERM:
    case EROFS:
        return "check the permissions, or choose another folder";
    case ENOSPC:
    case EDQUOT:
        return "free some disk space, then run the same command again";
    case EIO:
    case ESTALE:
        return "run the same command again; if this persists, check the disk";
    case EMFILE:
    case ENFILE:
        return "raise the limit on open files with 'ulimit -n', then run the same command again";
    default:
        return NULL;
    }
}

bool error_fill_errno(struct error *err, const char *fmt, ...)
{
    const int number = errno;
    char what[sizeof err->what];
    va_list args;
    va_start(args, fmt);
    format_into(what, sizeof what, fmt, args);
    va_end(args);
    error_fill(err, strerror(number), errno_hint(number), "%s", what);
    return number == ENOENT;
}

void error_cause(struct error *err, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    format_into(err->cause, sizeof err->cause, fmt, args);
    va_end(args);
}

void error_hint(struct error *err, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    format_into(err->hint, sizeof err->hint, fmt, args);
    va_end(args);
}

int error_wrap(struct error *err, int code, const char *fmt, ...)
{
    error_cause(err, "%s%s%s", err->what, err->cause[0] ? ": " : "", err->cause);
    va_list args;
    va_start(args, fmt);
    format_into(err->what, sizeof err->what, fmt, args);
    va_end(args);
    return code;
}

void error_attach_log(struct error *err, const char *path)
{
    snprintf(err->log, sizeof err->log, "%s", path);
    err->detail[0] = '\0';
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    const off_t room = (off_t)sizeof err->detail - 1;
    const off_t size = lseek(fd, 0, SEEK_END);
    const ssize_t got = pread(fd, err->detail, (size_t)room, size > room ? size - room : 0);
    close(fd);

    size_t end = got > 0 ? (size_t)got : 0;
    while (end > 0 && err->detail[end - 1] == '\n')
        end--;
    size_t start = end;
    for (int lines = 0; start > 0; start--) {
        char *c = &err->detail[start - 1];
        if (*c == '\n' && ++lines == LOG_TAIL_LINES)
            break;
        if (*c == '\0')
            *c = ' ';
    }
    memmove(err->detail, err->detail + start, end - start);
    err->detail[end - start] = '\0';
}
