/* What the tracer writes down, and footprint.c reads. A record is an action, what was found, a
 * text and a NUL. The writer runs in a fork of a process that may have threads, so it never
 * allocates. */
#ifndef OBSERVE_JOURNAL_H
#define OBSERVE_JOURNAL_H

#include <stdbool.h>
#include <sys/types.h>

enum journal_action {
    /* The text is an absolute path that leads through no link. */
    ACTION_EXAMINE,
    ACTION_READ,
    ACTION_LOAD, /* executed */
    ACTION_MAP,  /* as code, which the loader does with a library */
    ACTION_LIST,
    ACTION_TAKE,    /* renamed or linked, with all that is below it */
    ACTION_AMEND,   /* written in a way that keeps what was there */
    ACTION_REPLACE, /* made, emptied or removed */
    ACTION_ARRIVE,  /* the new name of what was taken */
    /* The text is a phrase. */
    ACTION_DOUBT,     /* something may have been read unseen */
    ACTION_DISTURBED, /* tracing changed what a program did */
    ACTION_REFUSED,   /* the command runs untraced */
    ACTION_START,
    ACTION_END, /* the text is the number of calls */
};

enum found { FOUND_NOTHING, FOUND_FILE, FOUND_FOLDER, FOUND_LINK, FOUND_SPECIAL };

void journal_open(int fd);
void journal_remark(enum journal_action action, const char *text);
/* Follows the absolute `path` as `process` would, and records each link on the way. `path` has room
 * for PATH_MAX bytes, and becomes where it ended. */
enum found journal_path(enum journal_action action, char *path, pid_t process, bool follow);
/* False if a record was lost. */
bool journal_flush(void);

#endif
