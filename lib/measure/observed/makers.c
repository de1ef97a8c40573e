/* Each stored text starts with a letter: 'c' and a commit begins a maker, 'r' is a file that it
 * read, 'm' the digest and path of one that it made, and 'o' the origin of that. */
#include "measure/observed/makers.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "observe/content.h"

enum { MOST_MAKERS = 16 };

/* Other settings do not change where a build writes. */
static const char *stored_path(const struct survey *survey)
{
    const struct job *job = survey->known->job;
    struct digest key = {0};
    digest_add_text(&key, repo_common_dir(job->repo));
    digest_add_text(&key, job->test->build ? job->test->build : job->test->run);
    return arena_printf(survey->arena, "%s/shared-outputs/%s", job->home, digest_hex(key).text);
}

void makers_load(struct makers *out, const struct survey *survey)
{
    struct arena *arena = survey->arena;
    struct strlist texts = {0};
    struct maker *maker = NULL;
    *out = (struct makers){0};
    observations_load_texts(&texts, arena, stored_path(survey), ERROR_IGNORED);
    for (size_t i = 0; i < texts.count; i++) {
        const char kind = texts.items[i][0];
        const char *text = texts.items[i] + 1;
        struct digest content;
        if (kind == 'c') {
            maker = ARENA_PUSH(arena, out->items, out->count);
            *maker = (struct maker){.commit = text};
        } else if (maker && kind == 'r') {
            strlist_push(&maker->read, arena, text);
        } else if (maker && kind == 'm' && strlen(text) > DIGEST_HEX_LENGTH &&
                   digest_parse(&content, arena_strndup(arena, text, DIGEST_HEX_LENGTH))) {
            *ARENA_PUSH(arena, maker->files, maker->count) =
                (struct made_file){.path = text + DIGEST_HEX_LENGTH, .content = content};
            dictionary_add(&out->paths, arena, text + DIGEST_HEX_LENGTH);
        } else if (maker && kind == 'o' && maker->count) {
            maker->files[maker->count - 1].origin = text;
        }
    }
}

/* A copy mostly keeps its name; a program is worth a look at every file of its size. */
static const char *find_origin(const struct survey *survey, const struct made_file *file)
{
    struct stat made;
    const bool is_program = lstat(file->path, &made) == 0 && made.st_mode & S_IXUSR;
    const char *name = fs_base_name(file->path);
    for (size_t i = 0; i < survey->build.count; i++) {
        const struct touch *touch = &survey->build.touches[i];
        const char *own = survey_below(survey->slot, touch->path);
        struct stat info;
        if (own && touch_reads(touch) && (is_program || text_equal(fs_base_name(own), name)) &&
            lstat(touch->path, &info) == 0 && info.st_size == made.st_size &&
            digest_equal(content_digest(touch->path, NULL, false), file->content))
            return own;
    }
    return NULL;
}

static struct maker describe(const struct survey *survey, const struct strlist *paths)
{
    struct maker maker = {.commit = survey->commit};
    const struct footprint *step = NULL;
    for (size_t i = 0; (step = survey_step(survey, i)); i++) {
        for (size_t j = 0; j < step->count; j++) {
            const char *path = survey_below(survey->tree, step->touches[j].path);
            if (path && touch_reads(&step->touches[j]) && !step->touches[j].born)
                strlist_push(&maker.read, survey->arena, path);
        }
    }
    for (size_t i = 0; i < paths->count; i++) {
        struct made_file *file = ARENA_PUSH(survey->arena, maker.files, maker.count);
        *file = (struct made_file){.path = paths->items[i],
                                   .content = content_digest(paths->items[i], NULL, false)};
        file->origin = find_origin(survey, file);
    }
    return maker;
}

int makers_add(struct makers *makers, const struct survey *survey, const struct strlist *paths,
               struct error *err)
{
    struct arena *arena = survey->arena;
    struct strlist texts = {0};
    *ARENA_PUSH(arena, makers->items, makers->count) = describe(survey, paths);
    for (size_t i = makers->count > MOST_MAKERS ? makers->count - MOST_MAKERS : 0;
         i < makers->count; i++) {
        const struct maker *maker = &makers->items[i];
        strlist_pushf(&texts, arena, "c%s", maker->commit);
        for (size_t j = 0; j < maker->read.count; j++)
            strlist_pushf(&texts, arena, "r%s", maker->read.items[j]);
        for (size_t j = 0; j < maker->count; j++) {
            const struct made_file *file = &maker->files[j];
            strlist_pushf(&texts, arena, "m%s%s", digest_hex(file->content).text, file->path);
            if (file->origin)
                strlist_pushf(&texts, arena, "o%s", file->origin);
        }
    }
    return observations_save_texts(stored_path(survey), &texts, err);
}

bool makers_know(const struct makers *makers, const char *path)
{
    return dictionary_has(&makers->paths, path);
}

static const struct made_file *file_of(const struct maker *maker, const char *path)
{
    for (size_t i = 0; i < maker->count; i++)
        if (text_equal(maker->files[i].path, path))
            return &maker->files[i];
    return NULL;
}

const struct maker *makers_find(const struct makers *makers, const struct survey *survey,
                                const char *path, struct digest content)
{
    const struct maker *found = NULL;
    for (size_t i = 0; i < makers->count && !(found && text_equal(found->commit, survey->commit));
         i++) {
        const struct made_file *file = file_of(&makers->items[i], path);
        found = file && digest_equal(file->content, content) ? &makers->items[i] : found;
    }
    return found;
}

/* As slow.so and libslow.so are after slow.c. */
static bool is_named_after(const char *made, const char *source)
{
    const char *name = fs_base_name(made);
    const char *stem = fs_base_name(source);
    const size_t length = strcspn(stem, ".");
    name += text_starts_with(name, "lib") && !text_starts_with(stem, "lib") ? strlen("lib") : 0;
    return length && strcspn(name, ".") == length && strncmp(name, stem, length) == 0;
}

/* Of the files that the maker read and this commit has changed, a build that goes by content reads
 * at least one. For a program that is run, each counts. So does a source that this commit lacks. */
const char *makers_skipped_work(const struct maker *maker, const struct survey *survey,
                                const struct touch *touch)
{
    struct arena *arena = survey->arena;
    const struct job *job = survey->known->job;
    const struct made_file *file = file_of(maker, touch->path);
    const char *origin = file->origin ? fs_join(arena, survey->slot, file->origin) : NULL;
    if (origin && fs_exists(origin) && !text_equal(maker->commit, survey->commit) &&
        !digest_equal(content_digest(origin, NULL, false), file->content))
        return strchr(file->origin, '/') ? strchr(file->origin, '/') + 1 : file->origin;

    struct strlist changed = {0};
    repo_changed_files(&changed, arena, job->repo, maker->commit, survey->commit,
                       &job->recipe.inputs, ERROR_IGNORED);
    const char *skipped = NULL;
    bool reads_some = false;
    for (size_t i = 0; i < maker->read.count; i++) {
        if (!strlist_sorted_has(&changed, maker->read.items[i]))
            continue;
        const char *own = fs_join(arena, survey->tree, maker->read.items[i]);
        if (survey_uses(survey, own))
            reads_some = true;
        else if (fs_exists(own))
            skipped = maker->read.items[i];
        if (!fs_exists(own) && is_named_after(touch->path, own) &&
            touch_reads(footprint_find(&survey->runs[0], touch->path)))
            return maker->read.items[i];
    }
    const bool is_run = touch_has(footprint_find(&survey->runs[0], touch->path), ACTION_LOAD);
    return is_run || (!reads_some && !survey->kept) ? skipped : NULL;
}
