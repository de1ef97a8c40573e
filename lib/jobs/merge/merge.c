#include "jobs/merge/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

int merge_find(struct strlist *out, struct arena *arena, const char *dir, struct error *err)
{
    SCOPED(arena) scratch = {0};
    struct strlist names = {0};
    const int rc = fs_list_tree(&names, &scratch, dir, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        if (text_equal(fs_base_name(names.items[i]), SPLIT_FILE))
            strlist_push(out, arena, fs_join(arena, dir, names.items[i]));
    return rc;
}

static int load_all(struct merge *merge, const struct strlist *places, struct error *err)
{
    struct arena *arena = &merge->arena;
    struct strlist paths = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < places->count; i++) {
        if (fs_is_dir(places->items[i]))
            rc = merge_find(&paths, arena, places->items[i], err);
        else
            strlist_push(&paths, arena, places->items[i]);
    }
    if (rc == 0 && !paths.count)
        return error_set(
            err, ERR_INPUT, "there is no " SPLIT_FILE " below it",
            "give the --out-dir of each 'sweepdiff compare ... -- --splits N --group K'",
            "'%s' holds no shard", strlist_join(places, arena, "', '"));
    for (size_t i = 0; rc == 0 && i < paths.count; i++)
        rc = shard_load(ARENA_PUSH(arena, merge->shards, merge->shard_count), arena, paths.items[i],
                        err);
    return rc;
}

static int by_test_and_group(const void *a, const void *b)
{
    const struct shard *x = a;
    const struct shard *y = b;
    const int order = strcmp(x->settings.name, y->settings.name);
    if (order)
        return order;
    if (x->member.split.group != y->member.split.group)
        return x->member.split.group < y->member.split.group ? -1 : 1;
    return strcmp(x->member.source, y->member.source);
}

static void gather_tests(struct merge *merge)
{
    if (merge->shard_count)
        qsort(merge->shards, merge->shard_count, sizeof *merge->shards, by_test_and_group);
    for (size_t i = 0; i < merge->shard_count; i++) {
        const char *name = merge->shards[i].settings.name;
        if (!i || !text_equal(name, merge->shards[i - 1].settings.name))
            *ARENA_PUSH(&merge->arena, merge->tests, merge->test_count) =
                (struct merged_test){.name = name, .shards = &merge->shards[i]};
        merge->tests[merge->test_count - 1].count++;
    }
}

static int check_test(const struct merged_test *test, struct error *err)
{
    SCOPED(arena) arena = {0};
    const char *what = arena_printf(&arena, "cannot merge the shards of '%s'", test->name);
    struct shard_set set = {0};
    for (size_t i = 0; i < test->count; i++)
        *ARENA_PUSH(&arena, set.items, set.count) = test->shards[i].member;
    int rc = shard_set_check_complete(&set, what, err);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        set.count = 0;
        for (const struct shard *shard = test->shards; shard < test->shards + test->count;
             shard++) {
            const struct run_list *runs = &shard->record.runs[side];
            for (size_t run = 0; run < shard->record.full && run < runs->count; run++) {
                struct shard_member *member = ARENA_PUSH(&arena, set.items, set.count);
                *member = shard->member;
                member->table = runs->items[run].table;
            }
        }
        rc = shard_set_check_apart(&set, what, err);
    }
    return rc;
}

/* A test that failed in every shard has left no file at all. */
static int check_none_lost(const struct merge *merge, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    for (size_t i = 0; i < merge->test_count; i++)
        strlist_push(&names, &arena, merge->tests[i].name);
    for (const struct shard *shard = merge->shards; shard < merge->shards + merge->shard_count;
         shard++)
        for (size_t i = 0; i < shard->tests.count; i++)
            if (!strlist_sorted_has(&names, shard->tests.items[i]))
                return error_set(
                    err, ERR_INPUT,
                    arena_printf(
                        &arena,
                        "all are missing, though the command that wrote '%s' was to compare it too",
                        shard->member.source),
                    "a shard that fails leaves no result, so see its log",
                    "cannot merge the shards of '%s'", shard->tests.items[i]);
    return 0;
}

/* One verdict is about one change. */
static int check_one_change(const struct merge *merge, struct error *err)
{
    const struct shard *first = merge->shards;
    for (const struct shard *shard = first; shard < first + merge->shard_count; shard++) {
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            if (text_equal(first->sides[side].commit.id, shard->sides[side].commit.id))
                continue;
            error_set(err, ERR_INPUT, NULL, "give only the shards of one run",
                      "cannot merge the shards of different commits");
            error_cause(err, "the %s side is %.12s in '%s', but %.12s in '%s'", side_name(side),
                        first->sides[side].commit.id, first->member.source,
                        shard->sides[side].commit.id, shard->member.source);
            return ERR_INPUT;
        }
    }
    return 0;
}

int merge_open(struct merge *out, const struct strlist *places, struct error *err)
{
    *out = (struct merge){0};
    int rc = load_all(out, places, err);
    if (rc < 0)
        return rc;
    gather_tests(out);
    rc = check_one_change(out, err);
    for (size_t i = 0; rc == 0 && i < out->test_count; i++)
        rc = check_test(&out->tests[i], err);
    return rc < 0 ? rc : check_none_lost(out, err);
}

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->shard_count; i++)
        shard_free(&merge->shards[i]);
    arena_free(&merge->arena);
}
