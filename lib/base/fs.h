/* Files and folders. A missing path gives ERR_NOT_FOUND, any other refusal ERR_IO. */
#ifndef BASE_FS_H
#define BASE_FS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/strlist.h"

/* True for a dangling link too. */
bool fs_exists(const char *path);
/* These two follow links. */
bool fs_is_dir(const char *path);
bool fs_is_file(const char *path);
/* Unlike !fs_exists, false when the system refuses to say. */
bool fs_is_gone(const char *path);

char *fs_join(struct arena *arena, const char *dir, const char *name);
/* `path` from the working directory, without resolving links. It need not exist. */
char *fs_absolute(struct arena *arena, const char *path);
/* The absolute path, with the links resolved in as much of it as exists. */
char *fs_resolve(struct arena *arena, const char *path);
/* `path` as seen from `dir`, "" for `dir` itself, or NULL when it lies elsewhere. */
const char *fs_below(struct arena *arena, const char *dir, const char *path);
char *fs_parent(struct arena *arena, const char *path);
const char *fs_base_name(const char *path);
/* By their spelling alone. */
bool fs_same_parent(const char *a, const char *b);
/* `text` as one harmless path component. Different texts stay different. */
char *fs_safe_name(struct arena *arena, const char *text);

/* Appends the whole content to `out`. Pipes work too. Past LIMIT_FILE_MIB it gives ERR_INPUT. */
int fs_read(struct buffer *out, const char *path, struct error *err);
/* The rest of an open file, whose start is in `out` and counts towards the limit. */
int fs_read_fd(struct buffer *out, int fd, const char *name, struct error *err);
/* For a file that we wrote, and so must be able to read. */
int fs_read_any_size(struct buffer *out, const char *path, struct error *err);

/* Appends the names in `dir`, without "." and "..", and sorts `out`. */
int fs_list(struct strlist *out, struct arena *arena, const char *dir, struct error *err);
/* Appends the path from `dir` of everything below it but folders, sorted. Follows no link. */
int fs_list_tree(struct strlist *out, struct arena *arena, const char *dir, struct error *err);

int fs_make_dirs(const char *path, struct error *err);
/* Removes a file or a whole folder, read-only parts too. Follows no link. Absence is fine. */
int fs_remove(const char *path, struct error *err);

enum fs_write_flags {
    FS_SYNC = 1, /* on the disk, with its folders, on return: for data that is costly to remake */
    FS_EXCLUSIVE = 2, /* fail rather than replace a file */
};

/* A temporary file's name is this and a clock_unique_id. */
#define FS_TEMPORARY_PREFIX ".tmp-"

/* A file that appears whole or not at all, through a hidden temporary file beside it.
 * After fs_begin succeeds, call fs_commit or fs_abandon; abandoning after a commit does nothing. */
struct fs_pending {
    int fd;
    char *path;
    char *temporary;
};

/* Makes missing parent folders. */
int fs_begin(struct fs_pending *out, const char *path, struct error *err);
int fs_append(struct fs_pending *file, const void *bytes, size_t size, struct error *err);
int fs_commit(struct fs_pending *file, unsigned flags, struct error *err);
void fs_abandon(struct fs_pending *file);

/* Begin, append and commit in one call. */
int fs_write(const char *path, const void *bytes, size_t size, unsigned flags, struct error *err);

#endif
