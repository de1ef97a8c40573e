#include "jobs/merge/shard.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cache/sealed.h"
#include "jobs/merge/rule_json.h"
#include "measure/accept.h"
#include "results/codec.h"

#define KIND "shard"

enum { POINT_NUMBERS = 16 };

const char *shard_note(struct arena *arena, const struct comparison *comparison)
{
    const struct split *split = &comparison->experiment->split;
    if (!split->count)
        return NULL;
    return arena_printf(arena,
                        "this is shard %u of %u, which cannot judge a test that the two commits "
                        "put in different shards; 'sweepdiff merge' gives the verdict",
                        split->group, split->count);
}

static json_t *text_json(const char *text)
{
    return json_of_text(text, utf8_repair);
}

static json_t *digest_json(struct digest digest)
{
    return json_string(digest_hex(digest).text);
}

static struct digest judging_of(const struct settings *settings)
{
    struct digest digest = rule_digest(&settings->rule);
    digest_add_number(&digest, settings->rule.fail_on);
    digest_add_list(&digest, &settings->aliases);
    digest_add_list(&digest, &settings->accept);
    digest_add_number(&digest, settings->iterations);
    digest_add_number(&digest, settings->max_iterations);
    return digest;
}

/* Not the variant, which has the group in it and may have the host's own tools. */
static struct digest measuring_of(const struct experiment *experiment)
{
    const struct settings *settings = &experiment->settings;
    const char *const texts[] = {experiment->job.driver->name, experiment->job.recipe.meter,
                                 settings->build, settings->run, settings->filter};
    struct digest digest = experiment->overlay_digest;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        digest_add_text(&digest, texts[i]);
    digest_add_number(&digest, settings->speed_of_light);
    digest_add_list(&digest, &settings->read.metrics);
    return digest;
}

/* Less those that the merge makes anew, of all the points. */
static json_t *own_notes(struct comparison *comparison)
{
    struct arena *arena = &comparison->arena;
    const char *about_shard = shard_note(arena, comparison);
    struct strlist all = {0};
    struct strlist own = {0};
    comparison_notes(&all, arena, comparison);
    for (size_t i = 0; i < all.count; i++)
        if (!text_equal(all.items[i], about_shard) &&
            !strlist_has(&comparison->verdict.notes, all.items[i]) &&
            !(comparison->pairing && strlist_has(pairing_notes(comparison->pairing), all.items[i])))
            strlist_add(&own, arena, all.items[i]);
    return json_of_texts(&own, utf8_repair);
}

/* Appends the runs to `tables`. */
static json_t *side_json(struct buffer *tables, const struct comparison *comparison, enum side side)
{
    const struct subject *subject = &comparison->sides[side];
    const struct run_list *runs = &comparison->record.runs[side];
    json_t *sizes = json_array();
    for (size_t i = 0; comparison->pairing && i < runs->count; i++) {
        const size_t before = tables->size;
        codec_encode(tables, runs->items[i].table);
        json_array_append_new(sizes, json_integer((json_int_t)(tables->size - before)));
    }
    return json_pack("{so,so,so,so,so}", "commit", text_json(subject->commit.id), "subject",
                     text_json(subject->commit.subject), "label", text_json(subject->label),
                     "inputs", digest_json(comparison->record.inputs[side]), "runs", sizes);
}

static json_t *shard_json(struct buffer *tables, struct comparison *comparison)
{
    const struct experiment *experiment = comparison->experiment;
    const struct settings *settings = comparison->settings;
    json_t *object = json_pack(
        "{so,so,sb,so,sI,sI,so,so,so,so,so,sI,sI,sb,sb,sb,so}", "test", text_json(settings->name),
        "arch", text_json(experiment->job.recipe.arch), "simulated",
        experiment->job.driver->simulated, "host",
        text_json(experiment->workspace->store.host.name), "group",
        (json_int_t)experiment->split.group, "splits", (json_int_t)experiment->split.count,
        "arguments", digest_json(experiment->split.shared), "judging",
        digest_json(judging_of(settings)), "measuring", digest_json(measuring_of(experiment)),
        "rule", rule_to_json(&settings->rule), "aliases",
        json_of_texts(&settings->aliases, utf8_repair), "iterations",
        (json_int_t)settings->iterations, "full", (json_int_t)comparison->record.full, "identical",
        comparison->identical, "same_code", comparison->same_code, "at_once",
        comparison->verdict.at_once, "notes", own_notes(comparison));
    json_object_set_new(object, "times_the_host",
                        json_boolean(experiment->job.recipe.times_the_host));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        json_object_set_new(object, side_name(side), side_json(tables, comparison, side));
    return object;
}

static void put_point(struct buffer *out, const struct point *point)
{
    const double numbers[POINT_NUMBERS] = {point->id.row,
                                           point->id.metric,
                                           point->values[SIDE_BASELINE],
                                           point->values[SIDE_CURRENT],
                                           point->worse,
                                           point->low,
                                           point->high,
                                           point->first_run,
                                           point->end_run,
                                           point->runs[SIDE_BASELINE],
                                           point->runs[SIDE_CURRENT],
                                           point->status,
                                           point->suspect,
                                           point->bistable,
                                           point->ignored,
                                           point->unsure};
    for (size_t i = 0; i < POINT_NUMBERS; i++)
        buffer_printf(out, "%.17g%c", numbers[i], i + 1 < POINT_NUMBERS ? ' ' : '\n');
}

static struct point take_point(char **text)
{
    double numbers[POINT_NUMBERS];
    for (size_t i = 0; i < POINT_NUMBERS; i++)
        numbers[i] = strtod(*text, text);
    return (struct point){.id = {(uint32_t)numbers[0], (uint32_t)numbers[1]},
                          .values = {numbers[2], numbers[3]},
                          .worse = numbers[4],
                          .low = (float)numbers[5],
                          .high = (float)numbers[6],
                          .first_run = (uint16_t)numbers[7],
                          .end_run = (uint16_t)numbers[8],
                          .runs = {(uint16_t)numbers[9], (uint16_t)numbers[10]},
                          .status = (uint8_t)numbers[11],
                          .suspect = numbers[12] != 0,
                          .bistable = numbers[13] != 0,
                          .ignored = numbers[14] != 0,
                          .unsure = numbers[15] != 0};
}

int shard_save(const char *dir, struct comparison *comparison, const struct strlist *tests,
               enum shard_outcome outcome, struct error *err)
{
    struct strlist accepted = {0};
    const int rc = accept_list(&accepted, comparison, err);
    if (rc < 0)
        return rc;
    SCOPED(buffer) tables = {0};
    json_t *object = shard_json(&tables, comparison);
    json_object_set_new(object, "accept", json_of_texts(&accepted, utf8_repair));
    json_object_set_new(object, "tests", json_of_texts(tests, utf8_repair));
    json_object_set_new(object, "new", json_boolean(outcome == SHARD_NEW));
    json_object_set_new(object, "flawed", json_boolean(outcome == SHARD_FLAWED));
    json_object_set_new(object, "points", json_integer((json_int_t)comparison->verdict.count));
    char *head = json_dumps(object, JSON_COMPACT);
    json_decref(object);

    struct buffer file = {0};
    sealed_begin(&file, KIND);
    sealed_field(&file, "release", SWEEPDIFF_VERSION);
    sealed_end_fields(&file);
    buffer_append(&file, head, strlen(head) + 1);
    free(head);
    for (size_t i = 0; i < comparison->verdict.count; i++)
        put_point(&file, &comparison->verdict.points[i]);
    buffer_putc(&file, '\0');
    buffer_append(&file, buffer_text(&tables), tables.size);
    return sealed_write(&file, fs_join(&comparison->arena, dir, SPLIT_FILE), err);
}

/* "" when there is none. */
static const char *text_at(struct arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return arena_strdup(arena, text ? text : "");
}

static unsigned count_at(const json_t *object, const char *key)
{
    return (unsigned)json_integer_value(json_object_get(object, key));
}

static bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void read_facts(struct shard *shard, struct arena *arena, const json_t *object)
{
    const struct shard_fact facts[] = {
        {"arch", shard->settings.arch, false},
        {"rule, aliases or number of runs", text_at(arena, object, "judging"), true},
        {"way of building and measuring", text_at(arena, object, "measuring"), true},
        {"baseline's inputs", text_at(arena, json_object_get(object, "baseline"), "inputs"), true},
        {"current side's inputs", text_at(arena, json_object_get(object, "current"), "inputs"),
         true},
        {"outcome at the baseline", shard->is_new ? "cannot run" : "runs", false},
    };
    shard->member.facts = memcpy(arena_alloc(arena, 1, sizeof facts), facts, sizeof facts);
    shard->member.fact_count = COUNT_OF(facts);
}

static void read_head(struct shard *shard, struct arena *arena, const json_t *object)
{
    struct settings *settings = &shard->settings;
    *settings = settings_default();
    settings->name = text_at(arena, object, "test");
    settings->arch = text_at(arena, object, "arch");
    settings->rule = rule_from_json(arena, json_object_get(object, "rule"));
    settings->rule.arch = settings->arch;
    settings->aliases = json_to_texts(arena, json_object_get(object, "aliases"));
    settings->accept = json_to_texts(arena, json_object_get(object, "accept"));
    settings->iterations = count_at(object, "iterations");
    shard->member.split.count = count_at(object, "splits");
    shard->member.split.group = count_at(object, "group");
    digest_parse(&shard->member.split.shared, text_at(arena, object, "arguments"));
    shard->tests = json_to_texts(arena, json_object_get(object, "tests"));
    shard->notes = json_to_texts(arena, json_object_get(object, "notes"));
    shard->host = text_at(arena, object, "host");
    shard->identical = flag_at(object, "identical");
    shard->same_code = flag_at(object, "same_code");
    shard->is_new = flag_at(object, "new");
    shard->is_flawed = flag_at(object, "flawed");
    shard->at_once = flag_at(object, "at_once");
    shard->times_the_host = flag_at(object, "times_the_host");
    shard->record.full = count_at(object, "full");
    shard->point_count = count_at(object, "points");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const json_t *own = json_object_get(object, side_name(side));
        shard->sides[side] = (struct subject){.label = text_at(arena, own, "label"),
                                              .commit = {.id = text_at(arena, own, "commit"),
                                                         .subject = text_at(arena, own, "subject")},
                                              .simulated = flag_at(object, "simulated")};
        digest_parse(&shard->record.inputs[side], text_at(arena, own, "inputs"));
    }
    read_facts(shard, arena, object);
}

static int refuse_damaged(const char *path, struct error *err)
{
    return error_set(err, ERR_DAMAGED, "it is cut off or changed",
                     "copy it again, or run that shard again", "the shard '%s' is damaged", path);
}

static int read_runs(struct shard *shard, struct arena *arena, const json_t *object,
                     const char *bytes, const char *end, struct error *err)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const json_t *sizes = json_object_get(json_object_get(object, side_name(side)), "runs");
        struct run_list *runs = &shard->record.runs[side];
        for (size_t i = 0; i < json_array_size(sizes); i++) {
            const size_t size = (size_t)json_integer_value(json_array_get(sizes, i));
            struct table *table = NULL;
            if (size > (size_t)(end - bytes) ||
                codec_decode(&table, bytes, size, shard->member.source, err) < 0)
                return refuse_damaged(shard->member.source, err);
            *ARENA_PUSH(arena, runs->items, runs->count) = (struct run){.table = table};
            bytes += size;
        }
    }
    return 0;
}

static int read_body(struct shard *shard, struct arena *arena, const struct sealed *file,
                     struct error *err)
{
    const char *end = file->body + file->body_size;
    char *points = memchr(file->body, '\0', file->body_size);
    const char *tables = points ? memchr(points + 1, '\0', (size_t)(end - points - 1)) : NULL;
    json_t *object = tables ? json_loads(file->body, 0, NULL) : NULL;
    if (!object)
        return refuse_damaged(shard->member.source, err);
    read_head(shard, arena, object);
    const int rc = read_runs(shard, arena, object, tables + 1, end, err);
    json_decref(object);
    points++;
    shard->points = arena_alloc(arena, shard->point_count, sizeof *shard->points);
    for (size_t i = 0; i < shard->point_count; i++)
        shard->points[i] = take_point(&points);
    return rc;
}

int shard_load(struct shard *out, struct arena *arena, const char *path, struct error *err)
{
    *out = (struct shard){.member.source = path};
    struct sealed file;
    int rc = sealed_read(&file, arena, path, KIND, err);
    if (rc == ERR_DAMAGED)
        rc = refuse_damaged(path, err);
    if (rc == 0 && !text_equal(sealed_text(&file, "release"), SWEEPDIFF_VERSION))
        rc = error_set(err, ERR_INPUT,
                       arena_printf(arena, "sweepdiff %s wrote it, and this is " SWEEPDIFF_VERSION,
                                    sealed_text(&file, "release")),
                       "measure and merge with one release", "cannot merge '%s'", path);
    if (rc == 0)
        rc = read_body(out, arena, &file, err);
    buffer_free(&file.bytes);
    return rc;
}

void shard_free(struct shard *shard)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&shard->record.runs[side]);
}
