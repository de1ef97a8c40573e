#include "base/fs.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/limits.h"
#include "base/text.h"

enum { READ_CHUNK = 64 * 1024, LONGEST_SAFE_NAME = 80 };

bool fs_exists(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0;
}

bool fs_is_gone(const char *path)
{
    return !fs_exists(path) && errno == ENOENT;
}

bool fs_is_dir(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool fs_is_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

/* Without printf, since a checkout joins several paths for each of its files. */
char *fs_join(struct arena *arena, const char *dir, const char *name)
{
    const size_t length = strlen(dir);
    char *path = arena_alloc(arena, length + strlen(name) + 2, 1);
    stpcpy(stpcpy(stpcpy(path, dir), length && dir[length - 1] != '/' ? "/" : ""), name);
    return path;
}

char *fs_absolute(struct arena *arena, const char *path)
{
    char *cwd = path[0] == '/' ? NULL : getcwd(NULL, 0);
    while (cwd && text_starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    char *absolute = fs_join(arena, cwd ? cwd : "", cwd && text_equal(path, ".") ? "" : path);
    free(cwd);
    for (size_t end = strlen(absolute); end > 1 && absolute[end - 1] == '/'; end--)
        absolute[end - 1] = '\0';
    return absolute;
}

char *fs_resolve(struct arena *arena, const char *path)
{
    char *absolute = fs_absolute(arena, path);
    char *real = realpath(absolute, NULL);
    char *resolved = real ? arena_strdup(arena, real) : absolute;
    if (!real && absolute[0] == '/' && absolute[1])
        resolved =
            fs_join(arena, fs_resolve(arena, fs_parent(arena, absolute)), fs_base_name(absolute));
    free(real);
    return resolved;
}

const char *fs_below(struct arena *arena, const char *dir, const char *path)
{
    const char *top = fs_join(arena, fs_resolve(arena, dir), "");
    const char *resolved = fs_resolve(arena, path);
    if (text_equal(fs_join(arena, resolved, ""), top))
        return "";
    return text_starts_with(resolved, top) ? resolved + strlen(top) : NULL;
}

char *fs_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_strdup(arena, ".");
    return arena_strndup(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *fs_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool fs_same_parent(const char *a, const char *b)
{
    const ptrdiff_t length = fs_base_name(a) - a;
    return fs_base_name(b) - b == length && strncmp(a, b, (size_t)length) == 0;
}

char *fs_safe_name(struct arena *arena, const char *text)
{
    char *name = arena_strndup(arena, text, strnlen(text, LONGEST_SAFE_NAME));
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && (c == name || !strchr("-.+", *c)))
            *c = '_';
    if (*name && strcmp(name, text) == 0)
        return name;
    return arena_printf(arena, "%s-%.8s", name, digest_hex(digest_of(text, strlen(text))).text);
}

static int refuse_size(const char *path, struct error *err)
{
    error_set(err, ERR_INPUT, NULL,
              "check that this is the file you meant; results can be split into several files in "
              "a folder",
              "cannot read '%s'", path);
    error_cause(err, "it is larger than the limit of %d MiB", LIMIT_FILE_MIB);
    return ERR_INPUT;
}

static int read_open_file(struct buffer *out, int fd, const char *path, size_t total, size_t limit,
                          struct error *err)
{
    struct stat info;
    const size_t size = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    if (size > limit)
        return refuse_size(path, err);
    buffer_reserve(out, size + READ_CHUNK);
    while (total <= limit) {
        char *end = buffer_reserve(out, READ_CHUNK);
        const size_t room = out->capacity - out->size - 1;
        const ssize_t got = read(fd, end, room > limit - total ? limit - total + 1 : room);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return error_errno(err, "cannot read '%s'", path);
        end[got] = '\0';
        out->size += (size_t)got;
        total += (size_t)got;
        if (got == 0)
            return 0;
    }
    return refuse_size(path, err);
}

static int read_file(struct buffer *out, const char *path, size_t limit, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read '%s'", path);
    const int rc = read_open_file(out, fd, path, 0, limit, err);
    close(fd);
    return rc;
}

int fs_read(struct buffer *out, const char *path, struct error *err)
{
    return read_file(out, path, MEBIBYTES(LIMIT_FILE_MIB), err);
}

int fs_read_fd(struct buffer *out, int fd, const char *name, struct error *err)
{
    return read_open_file(out, fd, name, out->size, MEBIBYTES(LIMIT_FILE_MIB), err);
}

int fs_read_any_size(struct buffer *out, const char *path, struct error *err)
{
    return read_file(out, path, SIZE_MAX, err);
}

int fs_list(struct strlist *out, struct arena *arena, const char *dir, struct error *err)
{
    DIR *stream = opendir(dir);
    if (!stream)
        return error_errno(err, "cannot list '%s'", dir);
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(stream)); errno = 0)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            strlist_push(out, arena, arena_strdup(arena, entry->d_name));
    const int rc = errno ? error_errno(err, "cannot list '%s'", dir) : 0;
    closedir(stream);
    strlist_sort(out);
    return rc;
}

int fs_list_tree(struct strlist *out, struct arena *arena, const char *dir, struct error *err)
{
    struct strlist folders = {0};
    strlist_push(&folders, arena, "");
    for (size_t next = 0; next < folders.count; next++) {
        struct strlist names = {0};
        const int rc = fs_list(&names, arena, fs_join(arena, dir, folders.items[next]), err);
        if (rc < 0)
            return rc;
        for (size_t i = 0; i < names.count; i++) {
            const char *path = fs_join(arena, folders.items[next], names.items[i]);
            struct stat info;
            const bool folder =
                lstat(fs_join(arena, dir, path), &info) == 0 && S_ISDIR(info.st_mode);
            strlist_push(folder ? &folders : out, arena, path);
        }
    }
    strlist_sort(out);
    return 0;
}

int fs_make_dirs(const char *path, struct error *err)
{
    if (!*path || fs_is_dir(path))
        return 0;
    SCOPED(arena) arena = {0};
    const char *parent = fs_parent(&arena, path);
    int rc = text_equal(parent, path) ? 0 : fs_make_dirs(parent, err);
    if (rc == 0 && mkdir(path, 0777) < 0) {
        const int number = errno;
        if (!fs_is_dir(path)) {
            errno = number == EEXIST ? ENOTDIR : number;
            rc = error_errno(err, "cannot make the folder '%s'", path);
        }
    }
    return rc;
}

int fs_remove(const char *path, struct error *err)
{
    struct stat info;
    if (lstat(path, &info) < 0)
        return errno == ENOENT ? 0 : error_errno(err, "cannot remove '%s'", path);
    if (!S_ISDIR(info.st_mode))
        return unlink(path) < 0 && errno != ENOENT ? error_errno(err, "cannot remove '%s'", path)
                                                   : 0;

    /* Build tools such as Go's leave read-only folders. */
    if ((info.st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, S_IRWXU);
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    int rc = fs_list(&names, &arena, path, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = fs_remove(fs_join(&arena, path, names.items[i]), err);
    if (rc == 0 && rmdir(path) < 0)
        rc = error_errno(err, "cannot remove '%s'", path);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}
