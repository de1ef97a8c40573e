#include "jobs/bisect/route.h"

#include "base/process.h"
#include "base/text.h"
#include "measure/ancestry.h"

int versions_find(struct version **out, struct versions *versions, struct commit commit,
                  struct error *err)
{
    const struct job *job = &versions->experiment->job;
    struct arena *arena = versions->arena;
    struct inputs inputs = {0};
    int rc = experiment_inputs(&inputs, arena, versions->experiment, commit.id, err);
    const bool lacks_test = rc == ERR_NOT_FOUND;
    if (lacks_test)
        rc = repo_inputs(&inputs, arena, job->repo, commit.id, &job->recipe.inputs, err);
    if (rc < 0)
        return rc;

    const uint32_t index = key_set_add(&versions->inputs, inputs.digest);
    if (index == versions->count) {
        struct version *version = arena_alloc(arena, 1, sizeof *version);
        *version = (struct version){.commit = commit,
                                    .unusable = lacks_test,
                                    .trouble = lacks_test ? "it does not have the test" : NULL};
        *ARENA_PUSH(arena, versions->items, versions->count) = version;
    }
    *out = versions->items[index];
    return 0;
}

struct version *versions_stand_in(struct versions *versions, struct version *version)
{
    struct known *known = &versions->experiment->known;
    const struct observation *seen = versions->experiment->traces && !version->medians
                                         ? known_find(known, version->commit.id)
                                         : NULL;
    for (size_t i = 0; seen && i < versions->count; i++)
        if (versions->items[i]->medians && known_covers(known, seen, versions->items[i]->commit.id))
            return versions->items[i];
    return version;
}

void versions_free(struct versions *versions)
{
    key_set_free(&versions->inputs);
}

static int resolve(struct commit *out, struct versions *versions, const char *id, struct error *err)
{
    return repo_resolve(out, versions->arena, versions->experiment->job.repo, id, err);
}

static int make_route(struct route *out, struct versions *versions, const struct strlist *ids,
                      struct error *err)
{
    struct route route = {.commits = ids->count ? ids->count - 1 : 0};
    for (size_t i = 0; i < ids->count; i++) {
        struct stop stop = {.parent = i ? ids->items[i - 1] : NULL};
        int rc = process_check_interrupt(err);
        if (rc == 0)
            rc = resolve(&stop.commit, versions, ids->items[i], err);
        if (rc == 0)
            rc = versions_find(&stop.version, versions, stop.commit, err);
        if (rc < 0)
            return rc;
        if (!route.count || route.stops[route.count - 1].version != stop.version)
            *ARENA_PUSH(versions->arena, route.stops, route.count) = stop;
    }
    *out = route;
    return 0;
}

/* The first of the commit's parents that holds `ancestor`, or their count. */
static int holding_parent(size_t *out, struct repo *repo, const struct commit *commit,
                          const char *ancestor, struct error *err)
{
    for (*out = 0; *out < commit->parents.count; ++*out) {
        bool holds = false;
        const int rc = ancestry_holds(&holds, repo, commit->parents.items[*out], ancestor, err);
        if (rc < 0 || holds)
            return rc;
    }
    return 0;
}

/* Appends `from`, and then each commit up to `to` after one of its parents. */
static int add_path(struct strlist *out, struct versions *versions, const char *from,
                    const char *to, struct error *err)
{
    struct arena *arena = versions->arena;
    struct repo *repo = versions->experiment->job.repo;
    if (text_equal(from, to)) {
        strlist_push(out, arena, from);
        return 0;
    }
    struct strlist chain = {0};
    struct commit entry = {0};
    size_t first = 0;
    size_t parent = 0;
    int rc = repo_first_parents(&chain, arena, repo, from, to, err);
    if (rc == 0)
        rc = ancestry_first_holder(&first, repo, &chain, from, err);
    if (rc == 0 && first < chain.count)
        rc = resolve(&entry, versions, chain.items[first], err);
    if (rc == 0)
        rc = holding_parent(&parent, repo, &entry, from, err);
    if (rc == 0 && parent >= entry.parents.count)
        rc = error_set(err, ERR_INPUT, "the history between them is incomplete",
                       "in a shallow clone, " REPO_DEEPEN_HINT,
                       "cannot find the way from %.12s to %.12s", from, to);
    if (rc == 0)
        rc = add_path(out, versions, from, entry.parents.items[parent], err);
    for (size_t i = first; rc == 0 && i < chain.count; i++)
        strlist_push(out, arena, chain.items[i]);
    return rc;
}

int route_between(struct route *out, struct versions *versions, const char *from, const char *to,
                  struct error *err)
{
    struct strlist ids = {0};
    const int rc = add_path(&ids, versions, from, to, err);
    return rc < 0 ? rc : make_route(out, versions, &ids, err);
}

int route_of_branch(struct route *out, struct versions *versions, const char *trunk,
                    const char *tip, struct error *err)
{
    struct arena *arena = versions->arena;
    struct strlist chain = {0};
    struct commit oldest = {0};
    int rc = repo_first_parents(&chain, arena, versions->experiment->job.repo, trunk, tip, err);
    if (rc == 0 && chain.count)
        rc = resolve(&oldest, versions, chain.items[0], err);
    if (rc < 0)
        return rc;
    struct strlist ids = {0};
    if (oldest.parents.count)
        strlist_push(&ids, arena, oldest.parents.items[0]);
    strlist_extend(&ids, arena, &chain);
    return make_route(out, versions, &ids, err);
}
