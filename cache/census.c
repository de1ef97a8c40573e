#include "cache/census.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "cache/pulled.h"
#include "cache/sealed.h"
#include "cache/store.h"

struct taking {
    struct census *out;
    struct arena *arena;
    struct store store;
    struct strlist recorded; /* every run that a whole record names, sorted */
};

static void add_record(struct taking *taking, const struct item *item)
{
    SCOPED(arena) scratch = {0};
    struct sealed file;
    struct strlist names = {0};
    const int rc = sealed_read(&file, &scratch, item->path, STORE_RECORD, ERROR_IGNORED);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++)
        sealed_texts(&names, &scratch, &file, side_name(side));
    taking->out->partial |= rc < 0 && rc != ERR_DAMAGED && rc != ERR_NOT_FOUND;
    struct census_record record = {.item = item};
    for (size_t i = 0; i < names.count; i++)
        strlist_push(&record.runs, taking->arena,
                     fs_join(taking->arena, taking->store.dir,
                             pulled_locate(&scratch, taking->store.dir, names.items[i])));
    if (!census_lost_run(&record))
        strlist_extend(&taking->recorded, taking->arena, &record.runs);
    *ARENA_PUSH(taking->arena, taking->out->records, taking->out->record_count) = record;
    buffer_free(&file.bytes);
}

/* Takes the arch and test from the path of a full run, and tells whether it is one. */
static bool name_test(struct census_run *run, struct taking *taking, const char *path)
{
    const char *name = pulled_strip(path + strlen(taking->store.dir) + 1);
    if (!text_starts_with(name, "runs/"))
        return false;
    const char *arch = name + strlen("runs/");
    const size_t length = strcspn(arch, "/");
    const char *test = arch + length + (arch[length] == '/');
    run->arch = arena_strndup(taking->arena, arch, length);
    run->test = arena_strndup(taking->arena, test, strcspn(test, "/"));
    return true;
}

/* Neighbours mostly say the same, and a store may have a million of them. */
static const char *keep_text(struct arena *arena, const char *text, const char *last)
{
    return text_equal(text, last) ? last : arena_strdup(arena, text);
}

/* `record` is the one in the run's folder, or NULL. */
static void add_run(struct taking *taking, const struct item *item,
                    const struct census_record *record)
{
    struct census *census = taking->out;
    SCOPED(arena) scratch = {0};
    const struct sealed file = sealed_peek(&scratch, item->path);
    const struct census_run last =
        census->run_count ? census->runs[census->run_count - 1] : (struct census_run){0};
    struct census_run run = {
        .item = item,
        .arch = "",
        .test = "",
        .commit = keep_text(taking->arena, sealed_text(&file, "commit"), last.commit),
        .toolchain = keep_text(taking->arena, sealed_text(&file, "toolchain"), last.toolchain),
        .host = {keep_text(taking->arena, sealed_text(&file, "host"), last.host.name),
                 keep_text(taking->arena, sealed_text(&file, "hardware"), last.host.hardware)}};
    if (!text_to_number(&run.time, sealed_text(&file, "time")))
        run.time = item->modified;
    if (name_test(&run, taking, item->path))
        run.generation = strtoul(fs_base_name(item->path), NULL, 10);
    else if (record && record->runs.count)
        name_test(&run, taking, record->runs.items[0]);
    *ARENA_PUSH(taking->arena, census->runs, census->run_count) = run;
}

static void mark_unused(struct taking *taking)
{
    struct census *census = taking->out;
    const struct census_run *latest = NULL; /* the last in the folder */
    for (size_t i = census->run_count; i-- > 0;) {
        struct census_run *run = &census->runs[i];
        if (!latest || !fs_same_parent(latest->item->path, run->item->path))
            latest = run;
        const enum item_kind kind = run->item->kind;
        const bool hidden = kind == ITEM_CONFIRMING_RUN || run->generation < latest->generation;
        const bool recorded =
            census->partial || strlist_sorted_has(&taking->recorded, run->item->path);
        run->unused = kind == ITEM_RUN_ASIDE || (hidden && !recorded);
    }
}

void census_take(struct census *out, struct arena *arena, const struct home *home,
                 const struct inventory *inventory)
{
    *out = (struct census){.partial = inventory->incomplete};
    struct taking taking = {
        .out = out, .arena = arena, .store = store_open(arena, home, (struct host){0}, NULL)};
    for (size_t i = 0; i < inventory->count; i++)
        if (inventory->items[i].kind == ITEM_RECORD)
            add_record(&taking, &inventory->items[i]);
    strlist_sort(&taking.recorded);

    /* The names of records sort after those of the runs beside them. */
    size_t next = 0;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct item *item = &inventory->items[i];
        next += item->kind == ITEM_RECORD;
        if (item->kind != ITEM_RUN && item->kind != ITEM_CONFIRMING_RUN &&
            item->kind != ITEM_RUN_ASIDE && item->kind != ITEM_EXPLANATION)
            continue;
        const bool beside =
            next < out->record_count && fs_same_parent(out->records[next].item->path, item->path);
        add_run(&taking, item, beside ? &out->records[next] : NULL);
    }
    mark_unused(&taking);
}

const char *census_lost_run(const struct census_record *record)
{
    for (size_t i = 0; i < record->runs.count; i++)
        if (fs_is_gone(record->runs.items[i]))
            return record->runs.items[i];
    return NULL;
}

/* Either as the user knows it, or as a listing shows it. */
static bool is_named(const char *folder, const char *name)
{
    SCOPED(arena) arena = {0};
    return text_equal(folder, name) || text_equal(folder, fs_safe_name(&arena, name));
}

bool census_selects(const struct run_filter *filter, const struct census_run *run)
{
    bool test = !filter->tests.count;
    for (size_t i = 0; !test && i < filter->tests.count; i++)
        test = is_named(run->test, filter->tests.items[i]);
    return test && (!filter->arch || is_named(run->arch, filter->arch)) &&
           (!filter->host || text_equal(run->host.name, filter->host)) &&
           (filter->before == 0 || run->time < filter->before) && (!filter->unused || run->unused);
}

static int compare_groups(const struct census_run *a, const struct census_run *b)
{
    int order = strcmp(a->test, b->test);
    order = order ? order : strcmp(a->arch, b->arch);
    order = order ? order : strcmp(a->host.name, b->host.name);
    return order ? order : strcmp(a->host.hardware, b->host.hardware);
}

static int compare_runs(const void *left, const void *right)
{
    const struct census_run *a = *(const struct census_run *const *)left;
    const struct census_run *b = *(const struct census_run *const *)right;
    const int order = compare_groups(a, b);
    return order ? order : strcmp(a->commit, b->commit);
}

size_t census_group(struct census_group **out, struct arena *arena, const struct census *census,
                    const struct run_filter *filter)
{
    const struct census_run **runs = arena_alloc(arena, census->run_count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < census->run_count; i++)
        if (census->runs[i].item->kind != ITEM_EXPLANATION &&
            census_selects(filter, &census->runs[i]))
            runs[count++] = &census->runs[i];
    qsort(runs, count, sizeof(void *), compare_runs);

    size_t groups = 0;
    *out = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct census_run *run = runs[i];
        if (!groups || compare_groups(runs[i - 1], run) != 0)
            *ARENA_PUSH(arena, *out, groups) =
                (struct census_group){.sample = run, .oldest = run->time, .newest = run->time};
        struct census_group *group = &(*out)[groups - 1];
        tally_add(&group->runs, run->item);
        group->commits += *run->commit && (i == 0 || compare_runs(&runs[i - 1], &runs[i]) != 0);
        group->unused += run->unused;
        group->oldest = fmin(group->oldest, run->time);
        group->newest = fmax(group->newest, run->time);
    }
    return groups;
}
