/* remote_push. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/dictionary.h"
#include "base/fs.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/pulled.h"
#include "cache/remote/tree.h"
#include "cache/sealed.h"

struct sending {
    struct remote_copy *copy;
    struct arena *arena;
    double horizon;
    struct dictionary there;   /* the paths that the remote has or is about to get */
    struct dictionary refused; /* the names that failed their checks */
    struct strlist old;        /* the paths that were held back for their age */
    struct buffer changes;
    const char *commit;
    bool has_changes;
};

static int commit_changes(struct sending *sending, struct error *err)
{
    const int rc = sending->changes.size && !sending->copy->request->dry_run
                       ? remote_copy_commit(&sending->commit, sending->copy, "Add results",
                                            &sending->changes, err)
                       : 0;
    buffer_clear(&sending->changes);
    return rc;
}

static bool is_there(const struct sending *sending, const char *name)
{
    SCOPED(arena) arena = {0};
    return dictionary_has(&sending->there, shared_remote_path(&arena, name));
}

/* False when it is gone, there already, or skipped. Gives a file with versions its name. */
static bool read_new(struct shared_file *file, struct buffer *bytes, struct arena *arena,
                     struct sending *sending)
{
    const char *dir = sending->copy->store.dir;
    if ((!file->kind->has_versions && is_there(sending, file->name)) ||
        dictionary_has(&sending->refused, file->own_name))
        return false;
    const char *path = fs_join(arena, dir, pulled_locate(arena, dir, file->own_name));
    struct stat info;
    struct error why;
    if (lstat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return false;
    int rc = shared_check_size((uint64_t)info.st_size, &why);
    if (rc == 0)
        rc = fs_read(bytes, path, &why);
    if (rc == 0 && file->kind->has_versions) {
        file->name = pulled_version_name(arena, file->own_name, buffer_text(bytes));
        if (is_there(sending, file->name))
            return false;
    }
    if (rc == 0)
        rc = shared_check(file, arena, bytes, &why);
    if (rc < 0 && rc != ERR_NOT_FOUND) {
        dictionary_add(&sending->refused, sending->arena,
                       arena_strdup(sending->arena, file->own_name));
        remote_copy_skip(sending->copy, file->own_name, why.cause);
    }
    return rc == 0;
}

/* A record of release 0.2.0 has no time, and is as old as its newest run. */
static bool is_old(const struct sending *sending, const struct shared_file *file)
{
    SCOPED(arena) arena = {0};
    const char *dir = sending->copy->store.dir;
    bool old = file->time < sending->horizon;
    for (size_t i = 0; old && file->time == 0 && i < file->needs.count; i++) {
        const struct sealed run = sealed_peek(
            &arena, fs_join(&arena, dir, pulled_locate(&arena, dir, file->needs.items[i])));
        old = strtod(sealed_text(&run, "time"), NULL) < sending->horizon;
    }
    return old;
}

/* A file that is `needed` by another goes whatever its age. A record goes only with all its runs.
 */
static int send_file(struct sending *sending, const char *own_name, bool needed, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) bytes = {0};
    struct shared_file file = {
        .kind = shared_kind_of(own_name), .own_name = own_name, .name = own_name};
    if (!file.kind || (file.kind->is_list && !needed) ||
        !read_new(&file, &bytes, &arena, sending) || file.is_unfinished)
        return 0;
    const char *path = arena_strdup(sending->arena, shared_remote_path(&arena, file.name));
    if (!needed && is_old(sending, &file)) {
        strlist_push(&sending->old, sending->arena, path);
        return 0;
    }
    for (size_t i = 0; i < file.needs.count; i++) {
        const int rc = send_file(sending, file.needs.items[i], true, err);
        if (rc < 0 || (file.kind->item == ITEM_RECORD && !is_there(sending, file.needs.items[i])))
            return rc;
    }
    dictionary_add(&sending->there, sending->arena, path);
    tally_add(&sending->copy->result->files[file.kind->item], &(struct item){.bytes = bytes.size});
    buffer_printf(&sending->changes, "M 100644 inline %s\ndata %zu\n", path, bytes.size);
    buffer_append(&sending->changes, bytes.data, bytes.size);
    buffer_putc(&sending->changes, '\n');
    sending->has_changes = true;
    return sending->changes.size < MEBIBYTES(LIMIT_SHARED_MIB) ? 0 : commit_changes(sending, err);
}

static int send_folder(struct sending *sending, const char *folder, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    int rc = fs_list_tree(&names, &arena, fs_join(&arena, sending->copy->store.dir, folder), err);
    rc = rc == ERR_NOT_FOUND ? 0 : rc;
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *name = fs_join(&arena, folder, names.items[i]);
        rc = is_there(sending, name) ? 0 : send_file(sending, name, false, err);
        if (rc == 0)
            rc = process_check_interrupt(err);
    }
    return rc;
}

static int propose(const char **commit, struct remote_copy *copy, struct error *err)
{
    static const char *const folders[] = {"runs", "comparisons", "explanations", "observations"};
    SCOPED(arena) arena = {0};
    struct sending sending = {.copy = copy, .arena = &arena, .commit = copy->tip};
    struct remote_entries entries;
    int rc = remote_tree_list(&entries, &arena, copy, NULL, err);
    if (rc == 0)
        rc = remote_tree_horizon(&sending.horizon, copy, &entries, err);
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].is_plain)
            dictionary_add(&sending.there, &arena, entries.items[i].path);
    for (size_t i = 0; rc == 0 && i < COUNT_OF(folders); i++)
        rc = send_folder(&sending, folders[i], err);
    if (rc == 0)
        rc = commit_changes(&sending, err);
    for (size_t i = 0; i < sending.old.count; i++)
        copy->result->too_old += !dictionary_has(&sending.there, sending.old.items[i]);
    *commit = sending.has_changes && !copy->request->dry_run ? sending.commit : NULL;
    buffer_free(&sending.changes);
    return rc;
}

static int push(struct remote_copy *copy, struct error *err)
{
    return remote_copy_update(copy, propose, err);
}

int remote_push(struct remote_result *out, struct arena *arena,
                const struct remote_request *request, struct error *err)
{
    return remote_with_copy(out, arena, request, "push to", push, err);
}
