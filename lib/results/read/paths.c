/* Which files a path, a folder or a glob stands for. */
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "results/keys.h"
#include "results/read/reader.h"

/* Each worker holds one whole file, so this bounds the raw bytes in memory. It may exceed the
 * cores: three files then take one and a half turns on two, not two. */
enum { MOST_WORKERS = 4 };
enum { MOST_NAMES_IN_NOTE = 5 };

struct found_file {
    const char *path;
    bool required; /* else it lay in a folder, and may turn out not to be a result */
    struct table *table;
    struct buffer gathered; /* criterion's results below the path, which are one run */
};

struct search {
    struct arena arena;
    const struct read_options *options;
    struct found_file *files;
    size_t count;
    struct key_set seen; /* files and folders, by device and inode */
    bool passed_companion;
    struct buffer criterion; /* of the folder being walked */
};

static bool has_any_extension(const char *path, const char *const *extensions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (read_has_extension(path, extensions[i]))
            return true;
    return false;
}

/* What the harness derives from a raw report and writes beside it. */
static bool is_companion(const char *path)
{
    return read_has_extension(path, ".post.csv") || read_has_extension(path, ".counters.csv") ||
           read_has_extension(path, ".post.parquet") ||
           read_has_extension(path, ".counters.parquet");
}

/* The harness also writes a whole run as <tag>/<tag>.parquet, beside its <m>/<m>.csv. The folder
 * may have been renamed since, so the usual tags count too. */
static bool is_copy_of_run(const char *path)
{
    static const char usual[] = "@(local|+([0-9]))-@(+([0-9])T+([0-9])Z|+([a-z])-+([0-9])).parquet";
    if (!read_has_extension(path, ".parquet"))
        return false;
    SCOPED(arena) arena = {0};
    const char *name = fs_base_name(path);
    const char *folder = fs_resolve(&arena, fs_parent(&arena, fs_absolute(&arena, path)));
    struct strlist beside = {0};
    if (read_module_of_path(&arena, fs_join(&arena, folder, name)) ||
        fnmatch(usual, name, FNM_EXTMATCH) == 0)
        fs_list(&beside, &arena, folder, ERROR_IGNORED);
    for (size_t i = 0; i < beside.count; i++)
        if (fs_is_file(
                arena_printf(&arena, "%s/%s/%s.csv", folder, beside.items[i], beside.items[i])))
            return true;
    return false;
}

static bool is_derived(const char *path)
{
    return is_companion(path) || is_copy_of_run(path);
}

static bool has_result_extension(const char *path)
{
    static const char *const extensions[] = {".csv", ".tsv", ".json", ".parquet"};
    return has_any_extension(path, extensions, COUNT_OF(extensions));
}

/* Documents, programs and backups may quote results, but are not a run. */
static bool is_never_a_result(const char *name)
{
    static const char *const extensions[] = {".md",  ".rst", ".html", ".yml", ".yaml", ".png",
                                             ".svg", ".pdf", ".py",   ".sh",  ".c",    ".h",
                                             ".go",  ".bak", ".orig", ".tmp", "~"};
    return has_any_extension(name, extensions, COUNT_OF(extensions)) ||
           text_starts_with(name, "regression_report.") || text_starts_with(name, "README") ||
           text_ends_with(name, "provenance.json");
}

bool read_passes_over(const char *name)
{
    return is_companion(name) || is_never_a_result(name) || read_has_extension(name, ".xml");
}

static bool is_new(struct search *search, const struct stat *info)
{
    const uint64_t identity[] = {info->st_dev, info->st_ino};
    const size_t before = search->seen.count;
    return key_set_add(&search->seen, digest_of(identity, sizeof identity)) == before;
}

static void add_file(struct search *search, const char *path, bool required)
{
    *ARENA_PUSH(&search->arena, search->files, search->count) =
        (struct found_file){.path = arena_strdup(&search->arena, path), .required = required};
}

static bool is_criterion_baseline(struct arena *arena, const char *folder)
{
    return fs_is_file(fs_join(arena, folder, "estimates.json")) &&
           fs_is_file(fs_join(arena, folder, "benchmark.json"));
}

/* Joins a benchmark's two files into the document that formats/jq/criterion.jq reads. */
static int gather_criterion(struct search *search, const char *folder, struct error *err)
{
    static const char *const parts[] = {"benchmark", "estimates"};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(parts); i++) {
        SCOPED(buffer) part = {0};
        const char *path = arena_printf(&search->arena, "%s/%s.json", folder, parts[i]);
        rc = fs_read(&part, path, err);
        buffer_printf(&search->criterion, "%s\"%s\": %s", i ? ", " : "{", parts[i],
                      buffer_text(&part));
    }
    buffer_puts(&search->criterion, "}\n");
    return rc;
}

static int add_folder(struct search *search, const char *folder, struct error *err)
{
    if (is_criterion_baseline(&search->arena, folder))
        return gather_criterion(search, folder, err);
    /* Beside its last run, "new", a benchmark keeps earlier ones and their "change". */
    const bool has_last_run =
        is_criterion_baseline(&search->arena, fs_join(&search->arena, folder, "new"));
    struct strlist names = {0};
    int rc = fs_list(&names, &search->arena, folder, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = fs_join(&search->arena, folder, name);
        struct stat info;
        if (name[0] == '.' || (has_last_run && !text_equal(name, "new") &&
                               fs_is_file(fs_join(&search->arena, path, "estimates.json"))))
            continue;
        if (stat(path, &info) < 0) {
            if (has_result_extension(name) && !is_companion(name))
                rc = error_errno(err, "cannot read '%s'", path);
        } else if (S_ISDIR(info.st_mode)) {
            rc = is_new(search, &info) ? add_folder(search, path, err) : 0;
        } else if (is_derived(path)) {
            search->passed_companion = true;
        } else if (S_ISREG(info.st_mode) && !is_never_a_result(name) && is_new(search, &info)) {
            add_file(search, path,
                     read_module_of_path(&search->arena, path) ||
                         read_has_extension(name, ".parquet") ||
                         (info.st_size == 0 && has_result_extension(name)));
        }
    }
    return rc;
}

static int add_path(struct search *search, const char *path, struct error *err)
{
    struct stat info;
    if (stat(path, &info) < 0)
        return error_errno(err, "cannot read '%s'", path);
    if (!is_new(search, &info))
        return 0;
    if (S_ISDIR(info.st_mode))
        return add_folder(search, path, err);
    add_file(search, path, true);
    return 0;
}

/* "*.csv" means the raw reports, unless it matches nothing but their companions. */
static int add_matches(struct search *search, const char *pattern, struct error *err)
{
    glob_t matches = {0};
    int rc = 0;
    if (glob(pattern, GLOB_BRACE | GLOB_TILDE, NULL, &matches) != 0)
        rc = error_set(err, ERR_NOT_FOUND, "no file matches it", "check the pattern",
                       "cannot read '%s'", pattern);
    bool only_companions = true;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        only_companions = only_companions && is_derived(matches.gl_pathv[i]);
    for (size_t i = 0; rc == 0 && i < matches.gl_pathc; i++)
        if (only_companions || !is_derived(matches.gl_pathv[i]))
            rc = add_path(search, matches.gl_pathv[i], err);
    globfree(&matches);
    return rc;
}

static int read_one(void *context, size_t index, struct error *err)
{
    const struct search *search = context;
    struct found_file *file = &search->files[index];
    if (file->gathered.size)
        return read_bytes(&file->table, file->gathered.data, file->gathered.size, file->path,
                          search->options, err);
    if (file->required)
        return read_file(&file->table, file->path, search->options, err);
    const int rc = read_if_result(&file->table, file->path, search->options, err);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

/* Of the XML in a folder, only Catch2's is expected to be a result. */
static void note_others(struct table *table, struct search *search)
{
    struct strlist names = {0};
    size_t others = 0;
    for (const struct found_file *file = search->files; file < search->files + search->count;
         file++)
        if (!file->table && !read_has_extension(file->path, ".xml") &&
            ++others <= MOST_NAMES_IN_NOTE)
            strlist_push(&names, &search->arena, file->path);
    if (others > names.count)
        strlist_pushf(&names, &search->arena, "and %zu more", others - names.count);
    if (others)
        table_add_note(table, "left out, as not in a known format: %s",
                       strlist_join(&names, &search->arena, ", "));
}

static int refuse_empty(const struct search *search, const char *where, struct error *err)
{
    /* Asked for by name, the file says what is wrong with it. */
    struct table *table = NULL;
    if (search->count && read_file(&table, search->files[0].path, search->options, err) < 0)
        return error_wrap(err, ERR_INPUT, "'%s' holds no results", where);
    table_free(table);
    return error_set(err, ERR_INPUT,
                     search->passed_companion
                         ? "it has only .post.csv or .counters.csv files, which are left out"
                         : "it has no result file",
                     "give the folder of the raw reports, or name the files with a quoted glob",
                     "'%s' holds no results", where);
}

int read_all(struct table_list *out, const char *where, const struct read_options *options,
             struct error *err)
{
    struct search search = {.options = options};
    int rc = fs_exists(where) || !strpbrk(where, "*?[{~") ? add_path(&search, where, err)
                                                          : add_matches(&search, where, err);
    if (search.criterion.size) {
        add_file(&search, where, true);
        search.files[search.count - 1].gathered = search.criterion;
    }

    if (rc == 0)
        rc = parallel_for(search.count, parallel_cores() > 1 ? MOST_WORKERS : 1, read_one, &search,
                          NULL, err);

    struct table_list list = {.items = heap_alloc(search.count, sizeof *list.items)};
    for (size_t i = 0; i < search.count; i++)
        if (search.files[i].table)
            list.items[list.count++] = search.files[i].table;
    if (rc == 0 && list.count == 0)
        rc = refuse_empty(&search, where, err);
    else if (rc == 0)
        note_others(list.items[0], &search);

    if (rc == 0)
        *out = list;
    else
        table_list_free(&list);
    buffer_free(&search.criterion);
    key_set_free(&search.seen);
    arena_free(&search.arena);
    return rc;
}

void table_list_free(struct table_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        table_free(list->items[i]);
    free(list->items);
    *list = (struct table_list){0};
}
