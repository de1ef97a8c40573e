/* Answers from libgit2, for ordinary repositories. What it cannot answer, it asks of git. */
#include "repo/internal.h"

#include <git2.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

#if LIBGIT2_VER_MAJOR == 1 && LIBGIT2_VER_MINOR < 2
#define git_oidarray_dispose git_oidarray_free
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable() ((void)0)
#define __lsan_enable() ((void)0)
#endif

/* Variables that libgit2 ignores, or reads otherwise than git does. */
static const char *const special_variables[] = {
    "GIT_DIR",        "GIT_WORK_TREE",        "GIT_COMMON_DIR",
    "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",  "GIT_GRAFT_FILE",       "GIT_REPLACE_REF_BASE",
};

static void start_library(void)
{
    git_libgit2_init();
    /* Git does not hash the trees and blobs that it reads either. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
}

static int stop_at_special_setting(const git_config_entry *entry, void *context)
{
    static const char *const keys[] = {"extensions.partialclone", "extensions.objectformat",
                                       "extensions.refstorage"};
    (void)context;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(entry->name, keys[i]))
            return 1;
    return text_starts_with(entry->name, "remote.") && text_ends_with(entry->name, ".promisor");
}

static int stop_at_ref(const char *name, void *context)
{
    (void)name;
    (void)context;
    return 1;
}

/* libgit2 opens shallow, grafted and partial clones and those with replace refs, then gives other
 * answers than git's. */
static bool is_ordinary(struct arena *arena, git_repository *library)
{
    const char *common = git_repository_commondir(library);
    git_config *config = NULL;
    const bool ordinary =
        !fs_exists(fs_join(arena, common, "shallow")) &&
        !fs_exists(fs_join(arena, common, "info/grafts")) &&
        git_repository_config(&config, library) == 0 &&
        git_config_foreach(config, stop_at_special_setting, NULL) == 0 &&
        git_reference_foreach_glob(library, "refs/replace/*", stop_at_ref, NULL) == 0;
    git_config_free(config);
    return ordinary;
}

/* To git there is no working tree from there, but to libgit2 there is. */
static bool is_within_git_dir(struct arena *arena, const git_repository *library, const char *dir)
{
    return !git_repository_is_bare(library) &&
           fs_below(arena, git_repository_commondir(library), dir);
}

/* libgit2 knows neither safe.bareRepository nor the settings in the environment. */
static bool may_be_refused(git_repository *library)
{
    if (!git_repository_is_bare(library))
        return false;
    git_config *config = NULL;
    git_config_entry *entry = NULL;
    const bool is_set = git_repository_config(&config, library) < 0 ||
                        git_config_get_entry(&entry, config, "safe.barerepository") == 0;
    git_config_entry_free(entry);
    git_config_free(config);
    return is_set || getenv("GIT_CONFIG_COUNT") || getenv("GIT_CONFIG_PARAMETERS") ||
           getenv("GIT_CONFIG_GLOBAL") || getenv("GIT_CONFIG_SYSTEM");
}

/* Git decides whether to trust such a repository. Before 1.4.3, libgit2 opens any. */
static bool is_anothers(const char *path)
{
    struct stat status;
    return path && (stat(path, &status) < 0 || status.st_uid != geteuid());
}

/* libgit2 1.5 leaks a little whenever it checks a repository's extensions or a foreign owner. */
static git_repository *open_library(const char *dir)
{
    git_repository *library = NULL;
    __lsan_disable();
    const int rc = git_repository_open_ext(&library, dir, GIT_REPOSITORY_OPEN_FROM_ENV, NULL);
    __lsan_enable();
    return rc == 0 ? library : NULL;
}

bool libgit2_open(struct repo *repo)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    for (size_t i = 0; i < COUNT_OF(special_variables); i++)
        if (getenv(special_variables[i]))
            return false;
    pthread_once(&started, start_library);

    struct arena *arena = &repo->arena;
    git_repository *library = open_library(repo->location.dir);
    if (!library || !is_ordinary(arena, library) || may_be_refused(library) ||
        is_anothers(git_repository_path(library)) || is_anothers(git_repository_workdir(library)) ||
        is_within_git_dir(arena, library, repo->location.dir)) {
        git_repository_free(library);
        return false;
    }
    const char *root = git_repository_workdir(library);
    repo->backend = &backend_libgit2;
    repo->library = library;
    repo->root = root ? fs_absolute(arena, root) : NULL;
    repo->git_dir = fs_absolute(arena, git_repository_path(library));
    repo->common_dir = fs_absolute(arena, git_repository_commondir(library));
    repo->index_file = fs_join(arena, repo->git_dir, "index");
    strlist_push(&repo->object_dirs, arena, fs_join(arena, repo->common_dir, "objects"));
    return true;
}

/* Should this fail, git finds the objects when libgit2 does not. */
void libgit2_add_objects(struct repo *repo, const char *dir)
{
    git_odb *odb = NULL;
    if (repo->library && git_repository_odb(&odb, repo->library) == 0)
        git_odb_add_disk_alternate(odb, dir);
    git_odb_free(odb);
}

void libgit2_close(struct repo *repo)
{
    git_repository_free(repo->library);
}

static const char *id_text(struct arena *arena, const git_oid *oid)
{
    char text[TREE_ID_SIZE];
    return arena_strdup(arena, git_oid_tostr(text, sizeof text, oid));
}

static void describe(struct commit *out, struct arena *arena, git_commit *commit)
{
    const char *subject = git_commit_summary(commit);
    *out = (struct commit){.id = id_text(arena, git_commit_id(commit)),
                           .subject = arena_strdup(arena, subject ? subject : ""),
                           .author = arena_strdup(arena, git_commit_author(commit)->name),
                           .time = git_commit_time(commit)};
    for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
        strlist_push(&out->parents, arena, id_text(arena, git_commit_parent_id(commit, i)));
}

static int resolve(struct commit *out, struct arena *arena, struct repo *repo, const char *ref,
                   struct error *err)
{
    git_object *named = NULL;
    git_object *commit = NULL;
    int rc = 0;
    /* libgit2 reads these forms with regular expressions of another dialect, and leaks on each. */
    const bool plain = !strpbrk(ref, ":{") && !strstr(ref, "-g");
    /* Git alone converts a message from another encoding. */
    if (plain && git_revparse_single(&named, repo->library, ref) == 0 &&
        git_object_peel(&commit, named, GIT_OBJECT_COMMIT) == 0 &&
        !git_commit_message_encoding((git_commit *)commit))
        describe(out, arena, (git_commit *)commit);
    else
        rc = backend_program.resolve(out, arena, repo, ref, err);
    git_object_free(commit);
    git_object_free(named);
    return rc;
}

static int has_ref(bool *out, struct repo *repo, const char *name, struct error *err)
{
    git_oid oid;
    const int rc = git_reference_name_to_id(&oid, repo->library, name);
    if (rc < 0 && rc != GIT_ENOTFOUND)
        return backend_program.has_ref(out, repo, name, err);
    *out = rc == 0;
    return 0;
}

static int merge_base(const char **id, struct arena *arena, struct repo *repo, const char *a,
                      const char *b, struct error *err)
{
    git_oid one;
    git_oid two;
    git_oidarray bases = {0};
    int rc = 0;
    /* Among several equally good bases, git's choice counts. */
    if (git_oid_fromstr(&one, a) == 0 && git_oid_fromstr(&two, b) == 0 &&
        git_merge_bases(&bases, repo->library, &one, &two) == 0 && bases.count == 1)
        *id = id_text(arena, &bases.ids[0]);
    else
        rc = backend_program.merge_base(id, arena, repo, a, b, err);
    git_oidarray_dispose(&bases);
    return rc;
}

static int first_parents(struct strlist *out, struct arena *arena, struct repo *repo,
                         const char *from, const char *to, struct error *err)
{
    git_revwalk *walk = NULL;
    git_oid oid;
    struct strlist newest_first = {0};
    bool ok = git_revwalk_new(&walk, repo->library) == 0 &&
              git_revwalk_simplify_first_parent(walk) == 0 && git_oid_fromstr(&oid, to) == 0 &&
              git_revwalk_push(walk, &oid) == 0 && git_oid_fromstr(&oid, from) == 0 &&
              git_revwalk_hide(walk, &oid) == 0;
    int step = 0;
    while (ok && (step = git_revwalk_next(&oid, walk)) == 0)
        strlist_push(&newest_first, arena, id_text(arena, &oid));
    git_revwalk_free(walk);
    if (step != GIT_ITEROVER)
        return backend_program.first_parents(out, arena, repo, from, to, err);
    for (size_t i = newest_first.count; i-- > 0;)
        strlist_push(out, arena, newest_first.items[i]);
    return 0;
}

static int tree_id(const char **id, struct arena *arena, struct repo *repo, const char *commit,
                   struct error *err)
{
    git_oid oid;
    git_commit *found = NULL;
    if (git_oid_fromstr(&oid, commit) < 0 || git_commit_lookup(&found, repo->library, &oid) < 0)
        return backend_program.tree_id(id, arena, repo, commit, err);
    *id = id_text(arena, git_commit_tree_id(found));
    git_commit_free(found);
    return 0;
}

static int load_folder(struct tree_entry *folder, struct error *err)
{
    struct arena *arena = &folder->tree->arena;
    git_oid oid;
    git_tree *tree = NULL;
    if (git_oid_fromstr(&oid, folder->id) < 0 ||
        git_tree_lookup(&tree, folder->tree->repo->library, &oid) < 0)
        return backend_program.load_folder(folder, err);
    folder->count = git_tree_entrycount(tree);
    folder->children = arena_alloc(arena, folder->count, sizeof *folder->children);
    for (size_t i = 0; i < folder->count; i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        folder->children[i] =
            (struct tree_entry){.tree = folder->tree,
                                .name = arena_strdup(arena, git_tree_entry_name(entry)),
                                .id = id_text(arena, git_tree_entry_id(entry)),
                                .mode = git_tree_entry_filemode(entry)};
    }
    folder->loaded = true;
    git_tree_free(tree);
    return 0;
}

static int read_blob(struct buffer *out, struct repo *repo, const char *id, struct error *err)
{
    git_oid oid;
    git_blob *blob = NULL;
    if (git_oid_fromstr(&oid, id) < 0 || git_blob_lookup(&blob, repo->library, &oid) < 0)
        return backend_program.read_blob(out, repo, id, err);
    buffer_append(out, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
    git_blob_free(blob);
    return 0;
}

const struct backend backend_libgit2 = {
    .resolve = resolve,
    .has_ref = has_ref,
    .merge_base = merge_base,
    .first_parents = first_parents,
    .tree_id = tree_id,
    .load_folder = load_folder,
    .read_blob = read_blob,
};
