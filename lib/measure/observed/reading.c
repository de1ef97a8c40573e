#include "measure/observed/reading.h"

#include "base/fs.h"
#include "base/text.h"
#include "measure/observed/installed.h"
#include "observe/content.h"

/* These choose other programs and libraries without changing a file that was seen. */
static const char *const search_variables[] = {
    "LD_LIBRARY_PATH", "LD_PRELOAD", "LIBRARY_PATH",     "CPATH",
    "PKG_CONFIG_PATH", "PYTHONPATH", "NODE_PATH",        "CLASSPATH",
    "GOROOT",          "JAVA_HOME",  "RUSTUP_TOOLCHAIN", "PYENV_VERSION",
};

/* Whether what was there before the step can have mattered to it. */
static bool is_input(const struct footprint *step, const struct touch *touch)
{
    return !touch->born && touch_looks(touch) &&
           !(footprint_made(step, touch->path) && !touch->sought);
}

static struct digest digest_input(const struct survey *survey, const struct touch *touch)
{
    struct fact_finder *finder = &survey->known->finder;
    const char *own = survey_below(survey->slot, touch->path);
    struct digest digest = {0};
    digest_add_text(&digest, own ? own : touch->path);
    digest_add_number(&digest, touch->found);
    if (touch->found == FOUND_NOTHING)
        return digest;
    /* A library is opened to be loaded; a program that is opened is being read as data. */
    const bool loaded = touch_has(touch, ACTION_MAP) ||
                        (touch_has(touch, ACTION_LOAD) && !touch_has(touch, ACTION_READ));
    digest_add_digest(&digest,
                      survey_owns(survey, touch->path)
                          ? content_digest(touch->path, survey->slot, loaded)
                          : fact_digest(fact_take(survey->arena, finder, FACT_FILE, touch->path)));
    struct strlist names = {0};
    if (touch_has(touch, ACTION_LIST))
        fs_list(&names, survey->arena, touch->path, ERROR_IGNORED);
    digest_add_list(&digest, &names);
    return digest;
}

/* Whether the next run can tell that this one wrote the path, as by failing to make a folder. */
static bool leaves_mark(const struct survey *survey, const struct footprint *run,
                        const struct touch *touch)
{
    if (!touch_writes(touch))
        return false;
    const bool came_or_went = fs_exists(touch->path) != (touch->found != FOUND_NOTHING);
    const struct touch *folder = footprint_find(run, fs_parent(survey->arena, touch->path));
    const bool grows = touch_has(touch, ACTION_AMEND) && touch_looks(touch);
    return came_or_went &&
           (grows || touch->sought || touch_has(folder, ACTION_LIST) || fs_is_dir(touch->path));
}

/* What it held when it was read is then lost. */
static bool has_changed(const struct survey *survey, const struct footprint *run,
                        const struct touch *touch)
{
    if (touch->found == FOUND_FOLDER)
        return touch_has(touch, ACTION_TAKE);
    if (touch->found == FOUND_NOTHING)
        return touch_reads(touch) || fs_exists(touch->path);
    return (touch_writes(touch) || survey_zone(survey, touch->path) != ZONE_OWN) &&
           footprint_is_newer(run, touch->path);
}

void reading_digest_run(struct observation *out, struct survey *survey)
{
    const struct footprint *run = &survey->runs[survey->run_count - 1];
    const struct observation *first = survey->run_count > 1 ? survey->observation : NULL;
    struct fact_finder *finder = &survey->known->finder;
    out->doubtful = run->doubt || run->alters_kernel || survey->build.alters_kernel;
    out->settled = true;
    if (first) {
        out->code = first->code;
        out->doubtful |= first->doubtful || facts_first_changed(finder, &survey->left);
        out->reads_worktree = first->reads_worktree;
    }
    for (const struct touch *touch = run->touches; touch < run->touches + run->count; touch++) {
        out->settled &= !leaves_mark(survey, run, touch);
        if (!first && touch->born && touch->sought)
            strlist_push(&survey->left, survey->arena,
                         fact_take(survey->arena, finder, FACT_FILE, touch->path));
        /* What a run has made follows from what it read. */
        const struct touch *earlier = first ? footprint_find(&survey->runs[0], touch->path) : NULL;
        if (!is_input(run, touch) || (earlier && earlier->born && earlier->sought))
            continue;
        out->doubtful |= has_changed(survey, run, touch);
        out->reads_worktree |= touch_reads(touch) && survey_owns(survey, touch->path);
        digest_add_unordered(&out->code, digest_input(survey, touch));
    }
    out->leaves_files = first || !out->settled;
    out->doubtful |= first && !out->settled;
}

struct finding {
    struct survey *survey;
    struct observation *out;
    struct dictionary seen;
    struct dictionary toolchain;
};

static bool is_written(const struct survey *survey, const char *path)
{
    const struct footprint *step = NULL;
    for (size_t i = 0; (step = survey_step(survey, i)); i++) {
        const struct touch *touch = footprint_find(step, path);
        if (footprint_made(step, path) ||
            (touch_writes(touch) && touch->found != FOUND_FOLDER && !content_is_code(path)))
            return true;
    }
    return dictionary_has(&survey->shared_paths, path);
}

/* Data that a build changes in place holds both sides' changes, so no copy of it is one side's.
 * Tools keep their caches that way too. */
static bool is_amended_data(const struct survey *survey, const struct touch *touch)
{
    const char *path = touch->path;
    return touch->found == FOUND_FILE && touch_reads(touch) && !touch_writes(touch) &&
           touch_has(footprint_find(&survey->build, path), ACTION_AMEND) &&
           !dictionary_has(&survey->shared_paths, path) && !strstr(path, "/.") &&
           !strcasestr(path, "cache") && footprint_is_newer(&survey->build, path);
}

/* Returns the fact if it is one of the toolchain. */
static const char *add_outside(struct finding *finding, const struct touch *touch)
{
    struct survey *survey = finding->survey;
    struct fact_finder *finder = &survey->known->finder;
    struct observation *out = finding->out;
    const char *path = touch->path;
    const char *fact = fact_take(survey->arena, finder, FACT_FILE, path);
    const bool is_new = !dictionary_has(&finding->seen, path);
    dictionary_add(&finding->seen, survey->arena, path);
    if (touch_has(touch, ACTION_LIST))
        strlist_push(&out->facts, survey->arena,
                     fact_take(survey->arena, finder, FACT_LISTING, path));
    const char *in_checkout = survey_below(survey->checkout, path);
    /* Python only looks at a source whose compiled form it has. */
    if (in_checkout && touch->found != FOUND_NOTHING &&
        (touch_reads(touch) || text_ends_with(path, ".py")))
        strlist_push(&out->checkout, finder->arena, arena_strdup(finder->arena, in_checkout));

    const bool is_tool = touch->found == FOUND_LINK || touch_has(touch, ACTION_LOAD) ||
                         (touch->found == FOUND_FILE && content_is_code(path));
    if (is_new && !is_tool)
        strlist_push(&out->facts, survey->arena, fact);
    if (is_tool && (touch->found == FOUND_LINK || touch_has(touch, ACTION_LOAD)) &&
        facts_is_command(path))
        dictionary_add(&finding->toolchain, survey->arena,
                       fact_take(survey->arena, finder, FACT_COMMAND, fs_base_name(path)));
    return touch->found == FOUND_NOTHING ? fact_take(survey->arena, finder, FACT_NO_CODE, path)
           : is_tool                     ? fact
                                         : NULL;
}

int reading_find_facts(struct observation *out, struct survey *survey, struct error *err)
{
    struct known *known = survey->known;
    struct finding finding = {.survey = survey, .out = out};
    struct strlist tools = {0};
    /* Kept output was made by programs that this build may not have needed. */
    if (survey->kept)
        observations_load_texts(
            &tools, survey->arena,
            observations_toolchain_path(survey->arena, known->store, survey->kept), ERROR_IGNORED);
    for (size_t i = 0; i < COUNT_OF(search_variables); i++)
        strlist_push(&tools, survey->arena,
                     fact_take(survey->arena, &known->finder, FACT_VARIABLE, search_variables[i]));
    survey->loaded = (struct strlist){0};
    const struct footprint *step = NULL;
    for (size_t i = 0; (step = survey_step(survey, i)); i++) {
        for (const struct touch *touch = step->touches; touch < step->touches + step->count;
             touch++) {
            if (survey_zone(survey, touch->path) != ZONE_OUTSIDE || !is_input(step, touch))
                continue;
            if (i > 0 && is_amended_data(survey, touch)) {
                out->shares = true;
                strlist_push(&survey->loaded, survey->arena,
                             fact_take(survey->arena, &known->finder, FACT_FILE, touch->path));
            }
            if (is_written(survey, touch->path))
                continue;
            const char *module = i == 1 ? installed_module_source(survey, touch->path) : NULL;
            if (module)
                strlist_push(&out->installed, known->finder.arena,
                             arena_strdup(known->finder.arena, module));
            const char *tool = add_outside(&finding, touch);
            if (tool)
                strlist_push(&tools, survey->arena, tool);
            if (tool && i > 0 && (touch_reads(touch) || touch->found == FOUND_NOTHING))
                strlist_push(&survey->loaded, survey->arena, tool);
        }
    }
    for (size_t i = 0; i < tools.count; i++)
        dictionary_add(&finding.toolchain, survey->arena, tools.items[i]);
    return known_add_toolchain(&out->toolchain, known, &finding.toolchain.texts, err);
}
