#include "drivers/command/detect/detect.h"

#include "drivers/command/detect/kinds.h"

struct strlist project_find(struct project *project, const char *globs, const char *pattern)
{
    struct strlist files = {0};
    if (project->rc == 0)
        project->rc = repo_search(&files, project->arena, project->repo, project->commit, globs,
                                  pattern, project->err);
    return files;
}

bool project_says(struct project *project, const char *globs, const char *pattern)
{
    return project_find(project, globs, pattern).count > 0;
}

bool project_has(struct project *project, const char *path)
{
    bool exists = false;
    if (project->rc == 0)
        project->rc = repo_has_path(&exists, project->repo, project->commit, path, project->err);
    return exists;
}

const char *project_text(struct project *project, const char *path)
{
    struct buffer text = {0};
    if (project_has(project, path))
        project->rc = repo_read_file(&text, project->repo, project->commit, path, project->err);
    return buffer_finish(&text, project->arena);
}

int detect_tests(struct found_tests *out, struct arena *arena, struct repo *repo,
                 const char *commit, struct error *err)
{
    struct project project = {.arena = arena, .repo = repo, .commit = commit, .err = err};
    for (const struct project_kind *kind = project_kinds; kind->test.name; kind++) {
        if ((kind->last_resort && out->count) ||
            (kind->manifest && !project_has(&project, kind->manifest)))
            continue;
        struct found_test test = kind->test;
        project.files = project_find(&project, kind->globs, kind->sign);
        if (project.files.count && (!kind->fit || kind->fit(&test, &project)))
            *ARENA_PUSH(arena, out->items, out->count) = test;
    }
    return project.rc;
}
