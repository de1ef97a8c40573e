#include "jobs/accept.h"

#include "base/text.h"
#include "config/acceptance.h"
#include "repo/messages.h"
#include "stats/confirm.h"
#include "stats/filter.h"

/* `source` says where `text` was written. */
static void apply(struct comparison *comparison, const char *text, const char *source)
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
    if (!rule_name_matches(acceptance.test, comparison->settings->name))
        return;

    const struct filter *filter =
        acceptance.filter ? filter_compile(arena, verdict->pairing, acceptance.filter) : NULL;
    size_t accepted = 0;
    size_t beyond = 0;
    for (struct point *point = verdict->points; point < verdict->points + verdict->count; point++) {
        if (point->status != POINT_REGRESSION || (filter && !filter_matches(filter, point->id)))
            continue;
        if (confirm_exceeds(1, 1 + point->worse, (struct limits){.threshold = acceptance.limit})) {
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

int accept_apply(struct comparison *comparison, struct error *err)
{
    if (!comparison->verdict.counts[POINT_REGRESSION])
        return 0;
    struct arena *arena = &comparison->arena;
    struct trailers trailers;
    const int rc = messages_find(&trailers, arena, comparison->experiment->job.repo,
                                 comparison->sides[SIDE_BASELINE].commit.id,
                                 comparison->sides[SIDE_CURRENT].commit.id, "Perf-Accept", err);
    if (rc < 0)
        return rc;
    for (size_t i = 0; i < comparison->settings->accept.count; i++)
        apply(comparison, comparison->settings->accept.items[i], "--accept");
    for (size_t i = 0; i < trailers.count; i++)
        apply(comparison, trailers.items[i].value,
              arena_printf(arena, "Perf-Accept in %.12s", trailers.items[i].commit));
    verdict_conclude(&comparison->verdict, &comparison->settings->rule);
    return 0;
}

void accept_apply_settings(struct comparison *comparison)
{
    if (!comparison->verdict.counts[POINT_REGRESSION])
        return;
    for (size_t i = 0; i < comparison->settings->accept.count; i++)
        apply(comparison, comparison->settings->accept.items[i], "--accept");
    verdict_conclude(&comparison->verdict, &comparison->settings->rule);
}
