#include "measure/observed/survey.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "measure/observed/reading.h"
#include "repo/sources.h"

const char *survey_below(const char *dir, const char *path)
{
    if (!dir || !text_starts_with(path, dir))
        return NULL;
    const char *rest = path + strlen(dir);
    return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

enum zone survey_zone(const struct survey *survey, const char *path)
{
    if (survey_below(survey->slot, path))
        return ZONE_OWN;
    /* Slots differ only in the number after the last hyphen. */
    const size_t shared = (size_t)(strrchr(survey->slot, '-') + 1 - survey->slot);
    if (strncmp(path, survey->slot, shared) == 0)
        return ZONE_OTHER_SLOT;
    return strstr(path, ".git/objects/") ? ZONE_BOOKKEEPING : ZONE_OUTSIDE;
}

bool survey_owns(const struct survey *survey, const char *path)
{
    return survey_zone(survey, path) == ZONE_OWN || dictionary_has(&survey->shared_paths, path);
}

const struct footprint *survey_step(const struct survey *survey, size_t index)
{
    return !index ? &survey->build : index <= survey->run_count ? &survey->runs[index - 1] : NULL;
}

bool survey_uses(const struct survey *survey, const char *path)
{
    const struct footprint *step = NULL;
    for (size_t i = 0; (step = survey_step(survey, i)); i++)
        if (touch_reads(footprint_find(step, path)) || touch_writes(footprint_find(step, path)))
            return true;
    return false;
}

bool survey_doubts_dates(const struct survey *survey)
{
    double oldest_source = INFINITY;
    double newest_output = -INFINITY;
    const struct footprint *step = NULL;
    for (size_t i = 0; !survey->kept && (step = survey_step(survey, i)); i++) {
        for (const struct touch *touch = step->touches; touch < step->touches + step->count;
             touch++) {
            struct stat info;
            if (touch->found != FOUND_FILE || touch_writes(touch) ||
                touch_writes(footprint_find(&survey->build, touch->path)) ||
                lstat(touch->path, &info) < 0)
                continue;
            const double date = (double)info.st_mtim.tv_sec + (double)info.st_mtim.tv_nsec * 1e-9;
            const char *source = survey_below(survey->tree, touch->path);
            if (source && !strstr(touch->path, "/.git/") && !survey_uses(survey, touch->path))
                oldest_source = fmin(oldest_source, date);
            /* Python knows a source by its size and the whole second of its date. */
            else if (survey_zone(survey, touch->path) == ZONE_OUTSIDE)
                newest_output = fmax(newest_output,
                                     text_ends_with(touch->path, ".pyc") ? floor(date) + 1 : date);
        }
    }
    return oldest_source < newest_output;
}

static void add_source(struct dictionary *sources, struct arena *arena, int kind, const char *path)
{
    dictionary_add(sources, arena, arena_printf(arena, "%c%s", kind, path));
}

static void add_touch(struct dictionary *sources, struct arena *arena, const struct touch *touch,
                      const char *path)
{
    const char *git = strstr(arena_printf(arena, "/%s/", path), "/.git/");
    if (git) {
        if (touch_reads(touch) || touch_has(touch, ACTION_LIST))
            add_source(sources, arena, SOURCE_COMMIT, "");
        return;
    }
    /* A temporary file's name is often random, and would make each list a new one. */
    if (touch->found == FOUND_NOTHING && touch->born && !fs_exists(touch->path) &&
        (!touch->sought || touch_has(touch, ACTION_TAKE)))
        return;
    add_source(sources, arena, touch_has(touch, ACTION_TAKE) ? SOURCE_TREE : SOURCE_ENTRY, path);
    if (touch_has(touch, ACTION_LIST))
        add_source(sources, arena, SOURCE_LISTING, path);
    /* A folder on the way may become a link, behind which the file is found after all. */
    for (const char *end = path; (end = strchr(end, '/')); end++) {
        const char *folder = arena_strndup(arena, path, (size_t)(end - path));
        add_source(sources, arena, SOURCE_ENTRY, folder);
        add_source(sources, arena, SOURCE_ENTRY, fs_join(arena, folder, ".gitattributes"));
    }
}

/* A build that found earlier output, or was partly hidden, may depend on anything. */
static void find_sources(struct observation *out, const struct survey *survey)
{
    struct arena *arena = survey->arena;
    struct dictionary sources = {0};
    const struct footprint *step = NULL;
    if (survey->kept || survey->build.doubt || out->doubtful) {
        add_source(&sources, arena, SOURCE_INPUTS, "");
    } else {
        add_source(&sources, arena, SOURCE_ENTRY, ".gitattributes");
        add_source(&sources, arena, SOURCE_ENTRY, ".gitmodules");
    }
    const bool whole = sources.texts.count == 1;
    for (size_t i = 0; !whole && i < survey->inherited.count; i++)
        add_source(&sources, arena, SOURCE_ENTRY, survey->inherited.items[i]);
    for (size_t i = 0; (step = survey_step(survey, i)); i++) {
        for (size_t j = 0; j < step->count; j++) {
            const char *path = survey_below(survey->tree, step->touches[j].path);
            if (path && (!whole || text_starts_with(path, ".git/")))
                add_touch(&sources, arena, &step->touches[j], path);
        }
    }
    out->sources = sources.texts;
    strlist_sort(&out->sources);
}

int survey_conclude(struct survey *survey, struct error *err)
{
    struct observation *observation =
        arena_alloc(survey->known->job->arena, 1, sizeof *observation);
    observation->shares = survey->shared_count > 0;
    reading_digest_run(observation, survey);
    find_sources(observation, survey);
    int rc = reading_find_facts(observation, survey, err);
    if (rc == 0)
        rc = known_add(survey->known, observation, survey->commit, err);
    observation->facts = (struct strlist){0};
    survey->observation = observation;
    return rc;
}
