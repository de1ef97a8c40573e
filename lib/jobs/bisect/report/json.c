/* The JSON of jobs/bisect/report/report.h. */
#include "report/comparison/json.h"
#include "jobs/bisect/report/report.h"
#include "report/comparison/causes.h"

enum { MOST_LISTED_POINTS = 100 };

static void set_points(json_t *object, const struct bisection *bisection, struct readings readings)
{
    struct arena arena = {0};
    const struct verdict verdict = bisect_as_verdict(&arena, bisection, readings);
    json_t *points = json_array();
    for (size_t i = 0; i < verdict.count && i < MOST_LISTED_POINTS; i++) {
        json_t *point = report_json_point(&verdict, &verdict.points[i]);
        json_object_del(point, "baseline_runs");
        json_object_del(point, "current_runs");
        json_set_count(point, "runs", readings.items[i].runs);
        json_array_append_new(points, point);
    }
    json_set_count(object, "points", readings.count);
    json_object_set(object, "delta_pct", json_object_get(json_array_get(points, 0), "delta_pct"));
    json_object_set_new(object, "worst_points", points);
    arena_free(&arena);
}

static json_t *culprit_json(const struct bisection *bisection, const struct culprit *culprit)
{
    json_t *candidates = json_array();
    for (size_t i = 0; i < culprit->candidate_count; i++)
        json_array_append_new(candidates, report_json_text(culprit->candidates[i].id));
    json_t *object = json_pack("{ss so so so ss ss? so}", "commit", culprit->commit.id, "author",
                               report_json_text(culprit->commit.author), "subject",
                               report_json_text(culprit->commit.subject), "candidates", candidates,
                               "parent", culprit->parent, "merged_by", culprit->merge, "files",
                               report_json_texts(&culprit->files));
    set_points(object, bisection, culprit->readings);
    json_object_set_new(object, "causes", causes_json(&culprit->causes));
    return object;
}

static void rename_member(json_t *object, const char *old, const char *new)
{
    json_object_set(object, new, json_object_get(object, old));
    json_object_del(object, old);
}

/* What a comparison of the ends says of the test, the commits and the rule. */
json_t *bisect_json_dry_run(const struct bisection *bisection)
{
    struct arena arena = {0};
    struct strlist notes = {0};
    bisect_notes(&notes, &arena, bisection);
    json_t *object = report_json_dry_run(&bisection->ends);
    rename_member(object, "baseline", "good");
    rename_member(object, "current", "bad");
    json_set_texts(object, "notes", notes);
    json_t *commits = json_object();
    json_set_count(commits, "in_range", bisection->route.commits);
    json_set_count(commits, "changing_inputs", bisection->route.count - 1);
    json_set_count(commits, "measured", bisection_commits_measured(bisection));
    json_object_set_new(object, "commits", commits);
    arena_free(&arena);
    return object;
}

static json_t *stepped_over_json(const struct bisection *bisection)
{
    json_t *list = json_array();
    for (size_t i = 0; i < bisection->versions.count; i++) {
        const struct version *version = bisection->versions.items[i];
        if (version->stepped_over)
            json_array_append_new(list, json_pack("{ss so so}", "commit", version->commit.id,
                                                  "reason", report_json_text(version->trouble),
                                                  "log", report_json_text(version->log)));
    }
    return list;
}

static json_t *stretches_json(const struct bisection *bisection, const struct stretch *stretches,
                              size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *entry =
            json_pack("{ss ss}", "from", stretches[i].from.id, "to", stretches[i].to.id);
        set_points(entry, bisection, stretches[i].readings);
        json_array_append_new(list, entry);
    }
    return list;
}

json_t *bisect_json(const struct bisection *bisection, const char *report)
{
    static const char *const verdicts[] = {[BISECT_PASS] = "pass",
                                           [BISECT_CULPRIT] = "regression",
                                           [BISECT_CREEP] = "creep",
                                           [BISECT_UNCONFIRMED] = "unconfirmed"};
    json_t *object = bisect_json_dry_run(bisection);
    json_object_set_new(
        object, "verdict",
        json_string(
            verdicts[bisection_fails(bisection) ? BISECT_CULPRIT : bisect_outcome(bisection)]));
    const size_t undecided = bisection_undecided(bisection);
    json_object_set_new(object, "conclusive", json_boolean(!undecided));
    json_set_count(json_set_member(object, "counts", json_object()), "undecided", undecided);
    json_t *sweeps = json_object_get(object, "sweeps");
    json_object_del(sweeps, "planned");
    json_set_count(sweeps, "measured", bisection->measured);
    json_set_count(sweeps, "reused", bisection->runs.count - bisection->measured);
    json_set_count(object, "points", bisection->regressed.count);

    json_t *culprits = json_array();
    for (size_t i = 0; i < bisection->culprits.count; i++)
        json_array_append_new(culprits, culprit_json(bisection, &bisection->culprits.items[i]));
    json_object_set_new(object, "culprits", culprits);
    json_object_set_new(object, "creeps",
                        stretches_json(bisection, bisection->creeps, bisection->creep_count));
    json_object_set_new(object, "undecided",
                        stretches_json(bisection, bisection->doubts, bisection->doubt_count));
    json_object_set_new(object, "skipped", stepped_over_json(bisection));
    json_set_text(object, "report", report);
    return object;
}
