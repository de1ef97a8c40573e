/* Answers from the git program, for any repository that it can read. */
#include "repo/internal.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

static int explain_refusal(const struct repo *repo, struct error *err)
{
    if (strstr(err->cause, "not a git repository"))
        return error_set(err, ERR_NOT_FOUND, NULL,
                         "run this inside the repository that you want to measure",
                         "'%s' is not in a git repository", repo->location.dir);
    const char *hint = strstr(err->cause, "safe.bareRepository")
                           ? "name the repository, as git asks: set GIT_DIR to its folder"
                           : "make 'git status' work there first";
    return error_set(err, ERR_INPUT, err->cause, hint, "git refuses to open the repository at '%s'",
                     repo->location.dir);
}

/* A hook that runs during a push is lent the pushed objects in this way. */
static void add_lent_objects(struct repo *repo)
{
    const char *lent =
        repo->location.keep_git_env ? getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES") : NULL;
    struct strlist dirs = {0};
    strlist_split(&dirs, &repo->arena, lent ? lent : "", ":");
    for (size_t i = 0; i < dirs.count; i++)
        strlist_push(&repo->object_dirs, &repo->arena, fs_absolute(&repo->arena, dirs.items[i]));
}

int program_open(struct repo *repo, struct error *err)
{
    enum { GIT_DIR, COMMON_DIR, OBJECTS, INDEX, FORMAT, ANSWERS };
    struct arena *arena = &repo->arena;
    struct buffer text = {0};
    struct strlist lines = {0};
    /* The last question fails where there is no working tree, after the others are answered. */
    const int status = git_try(&text, &repo->location,
                               GIT_ARGS("rev-parse", "--path-format=absolute", "--git-dir",
                                        "--git-common-dir", "--git-path", "objects", "--git-path",
                                        "index", "--show-object-format", "--show-toplevel"),
                               NULL, err);
    git_split(&lines, arena, &text, '\n');
    buffer_free(&text);
    if (status < 0)
        return status;
    if (status > 0 && lines.count < ANSWERS)
        return explain_refusal(repo, err);
    if (lines.count != ANSWERS + (status == 0 ? 1U : 0U) || lines.items[GIT_DIR][0] != '/')
        return error_set(err, ERR_INPUT, "git is too old, or the folder's name holds a line break",
                         "use git 2.31 or later", "cannot open the repository at '%s'",
                         repo->location.dir);

    repo->backend = &backend_program;
    repo->git_dir = lines.items[GIT_DIR];
    repo->common_dir = lines.items[COMMON_DIR];
    repo->index_file = lines.items[INDEX];
    repo->sha256 = text_equal(lines.items[FORMAT], "sha256");
    repo->root = lines.items[ANSWERS];
    strlist_push(&repo->object_dirs, arena, lines.items[OBJECTS]);
    add_lent_objects(repo);
    return 0;
}

/* For commands that print one id, or fail when there is none. */
static int ask_id(const char **id, struct arena *arena, struct repo *repo, const char *const *args,
                  struct error *err)
{
    struct buffer text = {0};
    const int status = git_try(&text, &repo->location, args, NULL, err);
    const char *answer = text_trim(buffer_finish(&text, arena));
    if (status != 0)
        return status < 0 ? status : ERR_NOT_FOUND;
    *id = answer;
    return 0;
}

static int describe(struct commit *out, struct arena *arena, struct repo *repo, const char *id,
                    struct error *err)
{
    struct buffer text = {0};
    const int status = git_try(&text, &repo->location,
                               GIT_ARGS("rev-list", "--max-count=1", "--encoding=UTF-8",
                                        "--format=%H%n%P%n%ct%n%an%n%s",
                                        arena_printf(arena, "%s^{commit}", id), "--"),
                               NULL, err);
    char *rest = buffer_finish(&text, arena);
    if (status < 0)
        return status;
    const char *lines[6] = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        lines[i] = strsep(&rest, "\n");
    if (status > 0 || !lines[5])
        return error_set(err, ERR_NOT_FOUND, NULL, NULL, "%s is not a commit", id);
    *out = (struct commit){.id = lines[1],
                           .time = strtoll(lines[3], NULL, 10),
                           .author = lines[4],
                           .subject = lines[5]};
    strlist_split(&out->parents, arena, lines[2], " ");
    return 0;
}

static int resolve(struct commit *out, struct arena *arena, struct repo *repo, const char *ref,
                   struct error *err)
{
    const char *id = NULL;
    const int rc =
        ask_id(&id, arena, repo, GIT_ARGS("rev-parse", "--verify", "--end-of-options", ref), err);
    return rc < 0 ? rc : describe(out, arena, repo, id, err);
}

static int has_ref(bool *out, struct repo *repo, const char *name, struct error *err)
{
    const int status = git_try(NULL, &repo->location,
                               GIT_ARGS("show-ref", "--verify", "--quiet", name), NULL, err);
    *out = status == 0;
    return status < 0 ? status : 0;
}

static int merge_base(const char **id, struct arena *arena, struct repo *repo, const char *a,
                      const char *b, struct error *err)
{
    const int rc = ask_id(id, arena, repo, GIT_ARGS("merge-base", a, b), err);
    /* Git says nothing when the commits are merely unrelated. */
    return rc == ERR_NOT_FOUND && err->cause[0] ? ERR_IO : rc;
}

static int first_parents(struct strlist *out, struct arena *arena, struct repo *repo,
                         const char *from, const char *to, struct error *err)
{
    return git_lines(out, arena, &repo->location,
                     GIT_ARGS("rev-list", "--first-parent", "--reverse", to, "--not", from, "--"),
                     NULL, err);
}

static int tree_id(const char **id, struct arena *arena, struct repo *repo, const char *commit,
                   struct error *err)
{
    const char *name = arena_printf(arena, "%s^{tree}", commit);
    return ask_id(id, arena, repo, GIT_ARGS("rev-parse", "--verify", "--end-of-options", name),
                  err);
}

/* Each record is "mode type id\tpath", and a folder comes straight before what it holds. So an
 * entry's folder is found by following last children down from the top. */
static void add_record(struct tree_entry *top, char *record)
{
    struct arena *arena = &top->tree->arena;
    const unsigned mode = (unsigned)strtoul(strsep(&record, " "), NULL, 8);
    strsep(&record, " ");
    const char *id = strsep(&record, "\t");
    if (!record)
        return;
    struct tree_entry *folder = top;
    for (char *slash; folder->count && (slash = strchr(record, '/')); record = slash + 1)
        folder = &folder->children[folder->count - 1];
    *ARENA_PUSH(arena, folder->children, folder->count) =
        (struct tree_entry){.tree = top->tree,
                            .name = arena_strdup(arena, record),
                            .id = arena_strdup(arena, id),
                            .mode = mode,
                            .loaded = true};
}

static int load_folder(struct tree_entry *folder, struct error *err)
{
    struct buffer text = {0};
    const int rc =
        git_run(&text, &folder->tree->repo->location,
                GIT_ARGS("ls-tree", "-r", "-t", "-z", "--full-tree", folder->id), NULL, err);
    for (size_t at = 0; rc == 0 && at < text.size;) {
        char *record = text.data + at;
        at += strlen(record) + 1;
        add_record(folder, record);
    }
    folder->loaded = rc == 0;
    buffer_free(&text);
    return rc;
}

static int read_blob(struct buffer *out, struct repo *repo, const char *id, struct error *err)
{
    return git_run(out, &repo->location, GIT_ARGS("cat-file", "blob", id), NULL, err);
}

const struct backend backend_program = {
    .resolve = resolve,
    .has_ref = has_ref,
    .merge_base = merge_base,
    .first_parents = first_parents,
    .tree_id = tree_id,
    .load_folder = load_folder,
    .read_blob = read_blob,
};
