#include "measure/accept.h"

#include "base/text.h"
#include "config/acceptance.h"
#include "repo/reverts.h"
#include "stats/filter.h"
#include "stats/rule.h"

struct excuse {
    const struct filter *filter; /* NULL for every point */
    double limit;
};

/* False when the acceptance is for another test. */
static bool make_excuse(struct excuse *out, struct comparison *comparison,
                        struct acceptance acceptance)
{
    *out = (struct excuse){.limit = acceptance.limit};
    if (!rule_name_matches(acceptance.test, comparison->settings->name))
        return false;
    if (acceptance.filter)
        out->filter = filter_compile(&comparison->arena, comparison->pairing, acceptance.filter);
    return true;
}

static bool names(const struct excuse *excuse, const struct point *point)
{
    return !excuse->filter || filter_matches(excuse->filter, point->id);
}

static bool is_within(const struct excuse *excuse, const struct point *point)
{
    return !rule_exceeds(1, 1 + point->worse, (struct limits){.threshold = excuse->limit});
}

static int find_trailers(struct trailers *out, struct comparison *comparison, const char *tip,
                         struct error *err)
{
    struct arena *arena = &comparison->arena;
    const struct job *job = &comparison->experiment->job;
    struct trailers all;
    int rc = messages_find(&all, arena, job->repo, comparison->sides[SIDE_BASELINE].commit.id,
                           comparison->sides[SIDE_CURRENT].commit.id, ACCEPT_TRAILER, err);
    *out = (struct trailers){0};
    struct reverts reverts = {0};
    for (size_t i = 0; rc == 0 && i < all.count; i++) {
        const char *commit = all.items[i].commit;
        if (i == 0 || !text_equal(commit, all.items[i - 1].commit)) {
            rc = reverts_find(&reverts, arena, job->repo, commit, tip, &job->recipe.inputs, err);
            if (rc == 0 && reverts.standing)
                strlist_add(&comparison->notes, arena,
                            arena_printf(arena,
                                         ACCEPT_TRAILER
                                         " in %.12s accepts nothing: %.12s reverted that commit",
                                         commit, reverts.standing));
        }
        if (!reverts.standing)
            *ARENA_PUSH(arena, out->items, out->count) = all.items[i];
    }
    return rc;
}

void accept_apply_one(struct comparison *comparison, const char *text, const char *source)
{
    struct arena *arena = &comparison->arena;
    struct verdict *verdict = &comparison->verdict;
    struct acceptance acceptance;
    struct error err;
    if (acceptance_parse(&acceptance, arena, text, &err) < 0) {
        strlist_pushf(&comparison->notes, arena, "%s accepts nothing: %s; %s", source, err.cause,
                      err.hint);
        return;
    }
    struct excuse excuse;
    if (!make_excuse(&excuse, comparison, acceptance))
        return;

    size_t accepted = 0;
    size_t beyond = 0;
    for (struct point *point = verdict->points; point < verdict->points + verdict->count; point++) {
        if (point->status != POINT_REGRESSION || !names(&excuse, point))
            continue;
        if (!is_within(&excuse, point)) {
            beyond++;
        } else {
            point->status = POINT_ACCEPTED;
            accepted++;
        }
    }
    strlist_pushf(&comparison->notes, arena, "%s (%s) accepts %zu regression%s%s", source, text,
                  accepted, text_plural(accepted),
                  beyond ? arena_printf(arena, ", but not %zu over its limit", beyond) : "");
}

int accept_is_offered(bool *out, const struct experiment *experiment,
                      const struct subject sides[SIDE_COUNT], struct error *err)
{
    SCOPED(arena) arena = {0};
    struct trailers trailers = {0};
    const int rc =
        messages_find(&trailers, &arena, experiment->job.repo, sides[SIDE_BASELINE].commit.id,
                      sides[SIDE_CURRENT].commit.id, ACCEPT_TRAILER, err);
    *out = trailers.count || experiment->settings.accept.count;
    return rc;
}

int accept_apply(struct comparison *comparison, struct error *err)
{
    if (!comparison->verdict.counts[POINT_REGRESSION])
        return 0;
    struct arena *arena = &comparison->arena;
    struct trailers trailers;
    const int rc =
        find_trailers(&trailers, comparison, comparison->sides[SIDE_CURRENT].commit.id, err);
    if (rc < 0)
        return rc;
    accept_apply_settings(comparison);
    for (size_t i = 0; i < trailers.count; i++)
        accept_apply_one(comparison, trailers.items[i].value,
                         arena_printf(arena, ACCEPT_TRAILER " in %.12s", trailers.items[i].commit));
    verdict_conclude(&comparison->verdict, &comparison->settings->rule);
    return 0;
}

void accept_apply_settings(struct comparison *comparison)
{
    if (!comparison->verdict.counts[POINT_REGRESSION])
        return;
    for (size_t i = 0; i < comparison->settings->accept.count; i++)
        accept_apply_one(comparison, comparison->settings->accept.items[i], "--accept");
    verdict_conclude(&comparison->verdict, &comparison->settings->rule);
}

int accept_list(struct strlist *out, struct comparison *comparison, struct error *err)
{
    struct trailers trailers;
    const int rc =
        find_trailers(&trailers, comparison, comparison->sides[SIDE_CURRENT].commit.id, err);
    strlist_extend(out, &comparison->arena, &comparison->settings->accept);
    for (size_t i = 0; rc == 0 && i < trailers.count; i++)
        strlist_push(out, &comparison->arena, trailers.items[i].value);
    return rc;
}

int accept_find_excuses(struct excuses *out, struct comparison *comparison, const char *tip,
                        struct error *err)
{
    struct arena *arena = &comparison->arena;
    struct trailers trailers;
    const int rc = find_trailers(&trailers, comparison, tip, err);
    *out = (struct excuses){0};
    for (size_t i = 0; rc == 0 && i < trailers.count; i++) {
        struct acceptance acceptance;
        struct excuse excuse;
        struct error malformed;
        if (acceptance_parse(&acceptance, arena, trailers.items[i].value, &malformed) == 0 &&
            make_excuse(&excuse, comparison, acceptance))
            *ARENA_PUSH(arena, out->items, out->count) = excuse;
    }
    return rc;
}

bool accept_is_excused(const struct excuses *excuses, const struct point *point)
{
    for (size_t i = 0; point->worse > 0 && i < excuses->count; i++)
        if (names(&excuses->items[i], point) && is_within(&excuses->items[i], point))
            return true;
    return false;
}
