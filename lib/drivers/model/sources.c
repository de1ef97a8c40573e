#include "drivers/model/sources.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

#define EMBEDDED_FIRMWARE "sweeps/firmware/"

static void add_file(struct model_sources *sources, struct arena *arena, struct embedded_file file)
{
    *ARENA_PUSH(arena, sources->files, sources->count) = file;
    digest_add_text(&sources->digest, file.path);
    digest_add(&sources->digest, file.data, file.size);
}

void model_sources_add_firmware(struct model_sources *sources, struct arena *arena)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!text_starts_with(file->path, EMBEDDED_FIRMWARE))
            continue;

        const char *path = fs_join(arena, MODEL_FIRMWARE, file->path + strlen(EMBEDDED_FIRMWARE));
        add_file(sources, arena, (struct embedded_file){path, file->data, file->size});
    }
}

static void put_line_mark(struct buffer *text, size_t line, const char *path)
{
    buffer_printf(text, "#line %zu \"", line);
    for (const char *c = path; *c; c++)
        buffer_printf(text, "\\%03o", (unsigned char)*c);
    buffer_puts(text, "\"\n");
}

/* The line marks send the error for an unknown name to sweep.yml, and for a missing brace to the
 * end of kernel.c. */
static void append_axis_values(struct buffer *kernel, const char *path, const struct sweep *sweep)
{
    size_t lines = 1;

    for (size_t i = 0; i + 1 < kernel->size; i++)
        lines += kernel->data[i] == '\n';
    buffer_puts(kernel, "\n\n");
    put_line_mark(kernel, lines, path);
    buffer_puts(kernel, "static const unsigned perf_axis_values[] "
                        "__attribute__((used, section(\".axis_values\"))) = {\n");
    for (size_t i = 0; i < sweep->axis_count; i++) {
        for (size_t j = 0; j < sweep->axes[i].count; j++) {
            put_line_mark(kernel, sweep->axes[i].values[j].line, sweep->file);
            buffer_printf(kernel, "%s,\n", sweep->axes[i].values[j].c_text);
        }
    }
    put_line_mark(kernel, lines, path);
    buffer_puts(kernel, "0};\n");
}

static int list_folder(struct strlist *paths, struct arena *arena, const char *tree,
                       const char *folder, struct error *err)
{
    const char *dir = fs_join(arena, tree, folder);
    struct strlist names = {0};
    const int rc = fs_is_dir(dir) ? fs_list_tree(&names, arena, dir, err) : 0;

    for (size_t i = 0; rc == 0 && i < names.count; i++)
        if (fs_is_file(fs_join(arena, dir, names.items[i])))
            strlist_add(paths, arena, fs_join(arena, folder, names.items[i]));
    return rc;
}

int model_sources_add_sweep(struct model_sources *sources, struct arena *arena, const char *tree,
                            const char *folder, const struct sweep *sweep, struct error *err)
{
    const char *kernel = fs_join(arena, folder, "kernel.c");
    struct strlist paths = {0};
    int rc = list_folder(&paths, arena, tree, folder, err);

    if (rc == 0)
        rc = list_folder(&paths, arena, tree, MODEL_KERNELS, err);
    if (rc == 0 && !strlist_has(&paths, kernel))
        return error_set(err, ERR_BUILD, "a sweep needs a kernel.c beside its sweep.yml",
                         "commit one that defines unpack_main, math_main and pack_main",
                         "cannot find '%s'", kernel);
    for (size_t i = 0; rc == 0 && i < paths.count; i++) {
        struct buffer text = {0};

        rc = fs_read(&text, fs_join(arena, tree, paths.items[i]), err);
        if (text_equal(paths.items[i], kernel))
            append_axis_values(&text, kernel, sweep);

        const size_t size = text.size;
        add_file(sources, arena,
                 (struct embedded_file){paths.items[i], buffer_finish(&text, arena), size});
    }
    return rc;
}

bool model_sources_is_firmware(const struct embedded_file *file)
{
    return text_starts_with(file->path, MODEL_FIRMWARE "/");
}

/* The files that one .c file needs, as far as they are known. */
struct closure {
    const struct model_sources *all;
    bool *needed;
    size_t *unread; /* those among them that are still to be searched */
    size_t unread_count;
};

static void need(struct closure *closure, size_t index)
{
    if (!closure->needed[index])
        closure->unread[closure->unread_count++] = index;
    closure->needed[index] = true;
}

/* Every file with that base name, wherever the compiler would look; for NULL, every file. */
static void need_named(struct closure *closure, const char *name)
{
    for (size_t i = 0; i < closure->all->count; i++)
        if (!name || text_equal(fs_base_name(closure->all->files[i].path), name))
            need(closure, i);
}

/* Whether `word` follows the '#' of a directive, perhaps behind a comment or a line break. */
static bool is_directive(const char *text, const char *word)
{
    while (word > text && (word[-1] == ' ' || word[-1] == '\t'))
        word--;
    return word > text &&
           (word[-1] == '#' || (word - text > 1 && (text_starts_with(word - 2, "*/") ||
                                                    text_starts_with(word - 2, "\\\n"))));
}

/* The base name between the quotes or brackets at `at`, or NULL when it is not spelled out. */
static const char *included_name(struct arena *arena, const char *at)
{
    at += strspn(at, " \t");
    if (*at != '"' && *at != '<')
        return NULL;

    const size_t length = strcspn(at + 1, "\">\\\n");
    return at[1 + length] == (*at == '<' ? '>' : '"')
               ? fs_base_name(arena_strndup(arena, at + 1, length))
               : NULL;
}

static void need_includes(struct closure *closure, struct arena *arena, const char *text)
{
    static const char word[] = "include";

    if (strstr(text, "__has_include") || strstr(text, ".include") || strstr(text, ".incbin"))
        need_named(closure, NULL);
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (is_directive(text, at))
            need_named(closure, included_name(arena, at + strlen(word)));
}

struct model_sources model_sources_seen_by(const struct model_sources *all, struct arena *arena,
                                           size_t index, const char *definition)
{
    struct closure closure = {all, arena_alloc(arena, all->count, sizeof(bool)),
                              .unread = arena_alloc(arena, all->count, sizeof(size_t))};
    struct model_sources seen = {0};

    for (size_t i = 0; i < all->count; i++)
        if (i == index || model_sources_is_firmware(&all->files[i]))
            need(&closure, i);
    while (closure.unread_count > 0)
        need_includes(&closure, arena, all->files[closure.unread[--closure.unread_count]].data);
    for (size_t i = 0; i < all->count; i++) {
        if (closure.needed[i])
            add_file(&seen, arena, all->files[i]);
        else if (text_equal(all->files[i].path, definition))
            *ARENA_PUSH(arena, seen.files, seen.count) = all->files[i];
    }
    return seen;
}

int model_sources_write(const struct model_sources *sources, const char *dir, struct error *err)
{
    SCOPED(arena) arena = {0};
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < sources->count; i++) {
        const struct embedded_file *file = &sources->files[i];

        rc = fs_write(fs_join(&arena, dir, file->path), file->data, file->size, 0, err);
    }
    return rc;
}
