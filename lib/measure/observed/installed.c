#include "measure/observed/installed.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "observe/content.h"

/* A library goes by its name without the version. */
static const char *name_of(struct arena *arena, const char *path)
{
    const char *name = fs_base_name(path);
    const char *version = strstr(name, ".so.");
    return version ? arena_strndup(arena, name, (size_t)(version - name) + strlen(".so")) : name;
}

static bool is_own_file(const struct survey *survey, const struct touch *touch)
{
    return touch->found == FOUND_FILE && touch_reads(touch) && survey_owns(survey, touch->path);
}

static bool reads_what_was_built(const struct survey *survey)
{
    const struct footprint *run = &survey->runs[0];
    for (const struct touch *touch = run->touches; touch < run->touches + run->count; touch++)
        if (is_own_file(survey, touch) && footprint_made(&survey->build, touch->path))
            return true;
    return false;
}

/* As a program does that is linked with the library, or a script that opens it. */
static bool own_file_names(const struct survey *survey, const char *name)
{
    const struct footprint *run = &survey->runs[0];
    bool found = false;
    for (size_t i = 0; !found && i < run->count; i++) {
        struct buffer bytes = {0};
        found = is_own_file(survey, &run->touches[i]) && content_is_code(run->touches[i].path) &&
                fs_read(&bytes, run->touches[i].path, ERROR_IGNORED) == 0 &&
                memmem(bytes.data, bytes.size, name, strlen(name));
        buffer_free(&bytes);
    }
    return found;
}

/* The build's version of an outside file, if it differs and the run uses none; else NULL. */
static const char *unused_namesake(const struct survey *survey, const char *path, const char *name)
{
    const struct footprint *build = &survey->build;
    const char *found = NULL;
    for (size_t i = 0; i < build->count; i++) {
        const char *own = build->touches[i].path;
        if (!text_starts_with(fs_base_name(own), name) || survey_zone(survey, own) != ZONE_OWN ||
            !text_equal(name_of(survey->arena, own), name) || !footprint_made(build, own) ||
            !content_is_code(own))
            continue;
        own = fs_resolve(survey->arena, own);
        if (touch_reads(footprint_find(&survey->runs[0], own)) ||
            digest_equal(content_digest(own, NULL, true), content_digest(path, NULL, true)))
            return NULL;
        found = survey_zone(survey, own) == ZONE_OWN ? own : found;
    }
    return found;
}

int installed_review(const struct survey *survey, struct error *err)
{
    const struct footprint *run = &survey->runs[0];
    const struct job *job = survey->known->job;
    for (const struct touch *touch = run->touches; touch < run->touches + run->count; touch++) {
        const bool is_library = touch_has(touch, ACTION_MAP);
        if (touch->found != FOUND_FILE || !(is_library || touch_has(touch, ACTION_LOAD)) ||
            survey_zone(survey, touch->path) != ZONE_OUTSIDE ||
            dictionary_has(&survey->shared_paths, touch->path) || footprint_made(run, touch->path))
            continue;
        const char *name = name_of(survey->arena, touch->path);
        const char *own = unused_namesake(survey, touch->path, name);
        if (!own)
            continue;
        const char *from_top = survey_below(survey->tree, own);
        const char *cause = arena_printf(
            survey->arena, "%.12s builds its own '%s', but its run loads the installed '%s'",
            survey->commit, from_top ? from_top : own, touch->path);
        if (!reads_what_was_built(survey) || (is_library && own_file_names(survey, name)))
            return error_set(err, ERR_INPUT, cause,
                             is_library ? "start 'run' with LD_LIBRARY_PATH set to the folder of "
                                          "the built library"
                                        : "name the built program by its path, or start 'run' "
                                          "with its folder first in PATH",
                             "cannot measure '%s'", job->test->name);
        observer_note(job->observer, "%s, so a change to that does not show", cause);
    }
    return 0;
}

const char *installed_module_source(const struct survey *survey, const char *path)
{
    static const char *const roots[] = {"", "src/", "lib/", "python/"};
    static const char folder[] = "-packages/";
    const char *module = strstr(path, folder);
    if (!module || !text_ends_with(path, ".py"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        const char *name = arena_printf(survey->arena, "%s%s", roots[i], module + strlen(folder));
        const char *own = fs_join(survey->arena, survey->tree, name);
        if (fs_is_file(own) && !footprint_find(&survey->runs[0], own))
            return name;
    }
    return NULL;
}
