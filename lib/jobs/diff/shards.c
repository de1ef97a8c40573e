#include "jobs/diff/shards.h"

#include "base/fs.h"
#include "base/text.h"
#include "jobs/sweep/provenance.h"
#include "jobs/sweep/shard_set.h"

/* The shards of one test on one chip. */
struct test {
    const char *name;
    struct shard_set set;
};

struct tests {
    struct test *items;
    size_t count;
};

static void add_file(struct tests *tests, struct arena *arena, const struct table *table)
{
    struct provenance provenance = {0};
    provenance_read(&provenance, arena, table_source(table), ERROR_IGNORED);
    if (!provenance.split.count)
        return;
    const char *name = arena_printf(arena, "%s on %s", provenance.test,
                                    provenance.arch ? provenance.arch : "an unknown arch");
    size_t at = 0;
    while (at < tests->count && !text_equal(tests->items[at].name, name))
        at++;
    if (at == tests->count)
        *ARENA_PUSH(arena, tests->items, tests->count) =
            (struct test){.name = name, .set.may_repeat = true};

    struct shard_fact *code = arena_alloc(arena, 1, sizeof *code);
    *code = (struct shard_fact){"commit or edits", provenance.inputs_digest, true};
    struct shard_set *set = &tests->items[at].set;
    *ARENA_PUSH(arena, set->items, set->count) =
        (struct shard_member){.source = table_source(table),
                              .split = provenance.split,
                              .facts = code,
                              .fact_count = 1,
                              .table = table};
}

static int check_side(struct comparison *comparison, enum side side, struct error *err)
{
    struct arena *arena = &comparison->arena;
    const struct run_list *runs = &comparison->record.runs[side];
    const char *where = comparison->sides[side].label;
    struct tests tests = {0};
    for (size_t i = 0; i < runs->count; i++)
        add_file(&tests, arena, runs->items[i].table);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < tests.count; i++) {
        const struct shard_set *set = &tests.items[i].set;
        if (fs_is_file(where)) {
            strlist_pushf(&comparison->notes, arena,
                          "'%s' is only shard %u of %u; for a verdict on the whole test, give a "
                          "folder of them all",
                          where, set->items->split.group, set->items->split.count);
            continue;
        }
        const char *what =
            arena_printf(arena, "'%s' is not one whole run of %s", where, tests.items[i].name);
        rc = shard_set_check_complete(set, what, err);
        if (rc == 0)
            rc = shard_set_check_apart(set, what, err);
    }
    return rc;
}

int diff_check_shards(struct comparison *comparison, struct error *err)
{
    const int rc = check_side(comparison, SIDE_BASELINE, err);
    return rc < 0 ? rc : check_side(comparison, SIDE_CURRENT, err);
}
