#include "measure/observed/shared.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "measure/observed/makers.h"
#include "observe/content.h"

#define OWN_FOLDER_HINT "build inside the worktree, or in $SWEEPDIFF_BUILD_DIR"

/* Keeps the mode and the date, by which a build tool knows its output. */
static int copy_file(const char *from, const char *to, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct stat info;
    if (lstat(from, &info) < 0)
        return error_errno(err, "cannot read '%s'", from);
    if (S_ISLNK(info.st_mode)) {
        char target[PATH_MAX] = {0};
        const int rc = fs_make_dirs(fs_parent(&arena, to), err);
        unlink(to);
        if (rc == 0 && (readlink(from, target, sizeof target - 1) < 0 || symlink(target, to) < 0))
            return error_errno(err, "cannot write '%s'", to);
        return rc;
    }
    const int fd = open(from, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read '%s'", from);
    struct fs_pending copy = {0};
    int rc = fs_begin(&copy, to, err);
    for (off_t done = 0; rc == 0 && done < info.st_size;)
        if (sendfile(copy.fd, fd, &done, (size_t)(info.st_size - done)) <= 0)
            rc = error_errno(err, "cannot write '%s'", to);
    if (rc == 0 && (fchmod(copy.fd, info.st_mode & ALLPERMS) < 0 ||
                    futimens(copy.fd, (struct timespec[]){info.st_atim, info.st_mtim}) < 0))
        rc = error_errno(err, "cannot write '%s'", to);
    if (rc == 0)
        rc = fs_commit(&copy, 0, err);
    fs_abandon(&copy);
    close(fd);
    return rc;
}

/* Under the other side's date, a source would be compiled again in each of this side's runs. */
static void copy_date(const char *from, const char *to)
{
    struct stat info;
    if (lstat(from, &info) == 0)
        utimensat(AT_FDCWD, to, (struct timespec[]){info.st_atim, info.st_mtim},
                  AT_SYMLINK_NOFOLLOW);
}

static int refuse_other_slot(const struct survey *survey, const struct footprint *step,
                             const struct touch *touch, struct error *err)
{
    if (!touch_reads(touch) || touch->found != FOUND_FILE)
        return 0;
    /* A compiler's cache may check the files that an entry was made from, and then read ours. */
    const char *twin =
        arena_printf(survey->arena, "%s%s", survey->slot, touch->path + strlen(survey->slot));
    if (step == &survey->build && strlen(touch->path) > strlen(survey->slot) &&
        (survey_uses(survey, twin) ||
         digest_equal(content_digest(twin, NULL, false), content_digest(touch->path, NULL, false))))
        return 0;
    return error_set(err, ERR_INPUT,
                     arena_printf(survey->arena, "%.12s reads '%s', which is in another worktree",
                                  survey->commit, touch->path),
                     "a link or a setting that an earlier build left leads there: remove it, "
                     "and " OWN_FOLDER_HINT,
                     "cannot measure '%s'", survey->known->job->test->name);
}

/* Git does not know what was built in the checkout, so no difference of the commits names it. */
static int refuse_checkouts_build(const struct survey *survey, const struct touch *touch,
                                  struct error *err)
{
    const struct footprint *run = &survey->runs[0];
    const char *name = survey_below(survey->checkout, touch->path);
    if (!name || touch->found != FOUND_FILE || !touch_has(touch, ACTION_LOAD) ||
        footprint_made(&survey->build, touch->path) || footprint_made(run, touch->path))
        return 0;
    const char *twin = fs_join(survey->arena, survey->tree, name);
    if (!footprint_made(&survey->build, twin) || !fs_is_file(twin) ||
        touch_reads(footprint_find(run, twin)) ||
        digest_equal(content_digest(twin, NULL, true), content_digest(touch->path, NULL, true)))
        return 0;
    return error_set(err, ERR_INPUT,
                     arena_printf(survey->arena,
                                  "%.12s builds its own '%s', but its run loads '%s' from your "
                                  "checkout",
                                  survey->commit, name, touch->path),
                     "name it by a relative path", "cannot measure '%s'",
                     survey->known->job->test->name);
}

struct review {
    struct survey *survey;
    struct makers makers;
    struct strlist made;
};

static int add_shared(struct survey *survey, const char *path, struct digest content,
                      bool is_copied, struct error *err)
{
    struct shared_file *file = ARENA_PUSH(survey->arena, survey->shared, survey->shared_count);
    *file = (struct shared_file){.path = path, .content = content, .stamp = content_stamp(path)};
    dictionary_add(&survey->shared_paths, survey->arena, path);
    if (!is_copied)
        return 0;
    file->copy =
        arena_printf(survey->arena, "%s/scratch/shared/%zu", survey->slot, survey->shared_count);
    return copy_file(path, file->copy, err);
}

/* A run may take no more of a file than its size or date, as Python does of a compiled source. */
static bool is_used(const struct survey *survey, const struct footprint *step,
                    const struct touch *touch)
{
    return touch_reads(touch) ||
           (step != &survey->build && touch->found == FOUND_FILE && touch_looks(touch));
}

/* Of a file outside the pool that `step` has used. */
static int review_file(struct review *review, const struct footprint *step,
                       const struct touch *touch, struct error *err)
{
    struct survey *survey = review->survey;
    const char *path = touch->path;
    const struct footprint *run = &survey->runs[0];
    const bool is_own = footprint_made(&survey->build, path) || footprint_made(run, path);
    if (dictionary_has(&survey->shared_paths, path) || !fs_exists(path) ||
        (fs_is_dir(path) && touch->found != FOUND_LINK) || touch->found == FOUND_SPECIAL ||
        (!is_own && !makers_know(&review->makers, path)))
        return 0;
    /* Data that the run writes is a count or a result, and a build reads its caches. */
    const bool is_written_by_run =
        touch_writes(footprint_find(run, path)) && footprint_is_newer(run, path);
    if ((step != run || is_written_by_run) && !content_is_code(path))
        return 0;

    const struct digest content = content_digest(path, NULL, false);
    const struct maker *maker = is_own ? NULL : makers_find(&review->makers, survey, path, content);
    if (is_own)
        strlist_push(&review->made, survey->arena, path);
    else if (!maker)
        return 0;
    const char *skipped = maker ? makers_skipped_work(maker, survey, touch) : NULL;
    if (skipped)
        return error_set(err, ERR_INPUT,
                         arena_printf(survey->arena,
                                      "both sides build '%s', and %.12s uses the copy that %.12s "
                                      "left there, although their '%s' differs",
                                      path, survey->commit, maker->commit, skipped),
                         OWN_FOLDER_HINT, "cannot measure '%s'", survey->known->job->test->name);
    if (maker && !strlist_has(&survey->inherited, maker->commit)) {
        strlist_push(&survey->inherited, survey->arena, maker->commit);
        strlist_extend(&survey->inherited, survey->arena, &maker->read);
    }
    return add_shared(survey, path, content, step == run, err);
}

int shared_review(struct survey *survey, struct error *err)
{
    struct review review = {.survey = survey};
    makers_load(&review.makers, survey);
    const struct footprint *const steps[] = {&survey->runs[0], &survey->build};
    int rc = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        for (size_t j = 0; rc == 0 && j < steps[i]->count; j++) {
            const struct touch *touch = &steps[i]->touches[j];
            const enum zone zone = survey_zone(survey, touch->path);
            if (zone == ZONE_OTHER_SLOT)
                rc = refuse_other_slot(survey, steps[i], touch, err);
            else if (zone == ZONE_OUTSIDE && is_used(survey, steps[i], touch))
                rc = review_file(&review, steps[i], touch, err);
            if (rc == 0 && zone == ZONE_OUTSIDE && steps[i] != &survey->build)
                rc = refuse_checkouts_build(survey, touch, err);
        }
    }
    return rc < 0 || !review.made.count ? rc
                                        : makers_add(&review.makers, survey, &review.made, err);
}

int shared_restore(struct survey *survey, struct error *err)
{
    struct known *known = survey->known;
    for (size_t i = 0; i < survey->shared_count; i++) {
        struct shared_file *file = &survey->shared[i];
        if (!file->copy || digest_equal(content_stamp(file->path), file->stamp))
            continue;
        if (!digest_equal(content_digest(file->path, NULL, false), file->content)) {
            if (!known->has_restored)
                observer_note(known->job->observer,
                              "both sides build '%s', so each side's copy is put back before it "
                              "runs; build in $SWEEPDIFF_BUILD_DIR to avoid that",
                              file->path);
            known->has_restored = true;
            if (copy_file(file->copy, file->path, err) < 0)
                return ERR_IO;
        } else {
            copy_date(file->copy, file->path);
        }
        file->stamp = content_stamp(file->path);
    }
    const char *changed = facts_first_changed(&known->finder, &survey->loaded);
    if (!changed)
        return 0;
    return error_set(err, ERR_INPUT,
                     arena_printf(survey->arena,
                                  "the run of %.12s reads '%s', which has changed since its build",
                                  survey->commit, changed),
                     "if the other side's build wrote it, " OWN_FOLDER_HINT
                     "; else run the command again",
                     "cannot measure '%s'", known->job->test->name);
}

/* Python lists the folder of every module, and a corpus may grow by a download. */
static bool would_find(const struct footprint *run, const char *path)
{
    SCOPED(arena) arena = {0};
    const struct touch *touch = footprint_find(run, path);
    if (touch)
        return touch->found == FOUND_NOTHING && !touch_writes(touch);
    return touch_has(footprint_find(run, fs_parent(&arena, path)), ACTION_LIST) &&
           !text_ends_with(path, ".py") && content_is_code(path);
}

int shared_refuse_added(const struct survey *survey, const struct survey *other, struct error *err)
{
    for (size_t i = 0; survey->run_count && i < other->shared_count; i++) {
        const char *path = other->shared[i].path;
        const struct touch *made = footprint_find(&other->build, path);
        if (other->shared[i].copy && footprint_made(&other->build, path) &&
            (!made || made->found == FOUND_NOTHING) && !footprint_made(&survey->build, path) &&
            would_find(&survey->runs[0], path))
            return error_set(err, ERR_INPUT,
                             arena_printf(survey->arena,
                                          "the run of %.12s would find '%s', which only the build "
                                          "of %.12s makes",
                                          survey->commit, path, other->commit),
                             OWN_FOLDER_HINT, "cannot measure '%s'",
                             survey->known->job->test->name);
    }
    return 0;
}

const char *shared_displaced(const struct survey *survey)
{
    for (size_t i = 0; i < survey->shared_count; i++) {
        const struct shared_file *file = &survey->shared[i];
        if (file->copy && !digest_equal(content_stamp(file->path), file->stamp) &&
            !digest_equal(content_digest(file->path, NULL, false), file->content))
            return file->path;
    }
    return NULL;
}

static bool makes_and_reads(const struct survey *survey, const char *path)
{
    const struct touch *touch = footprint_find(&survey->runs[0], path);
    return touch_has(touch, ACTION_REPLACE) && touch_has(touch, ACTION_READ);
}

const char *shared_by_runs(const struct survey *a, const struct survey *b)
{
    for (size_t i = 0; a->run_count && b->run_count && i < a->runs[0].count; i++) {
        const char *path = a->runs[0].touches[i].path;
        if (survey_zone(a, path) == ZONE_OUTSIDE && makes_and_reads(a, path) &&
            makes_and_reads(b, path))
            return path;
    }
    return NULL;
}

bool shared_is_possible(const struct survey *survey)
{
    for (size_t i = 0; i < survey->build.count; i++) {
        const char *path = survey->build.touches[i].path;
        if (survey_zone(survey, path) == ZONE_OUTSIDE && footprint_made(&survey->build, path) &&
            fs_exists(path))
            return true;
    }
    return false;
}
