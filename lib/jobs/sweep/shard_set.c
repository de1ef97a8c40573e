#include "jobs/sweep/shard_set.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/keys.h"

enum { MOST_NAMED = 10 };

static int refuse_foreign(const struct shard_member *first, const struct shard_member *other,
                          struct shard_fact fact, const char *other_text, const char *what,
                          struct error *err)
{
    SCOPED(arena) arena = {0};
    error_set(err, ERR_INPUT, NULL,
              "give only the shards of one run, whose commands differ in nothing but --group", "%s",
              what);
    error_cause(err, "'%s' and '%s' differ in their %s%s", first->source, other->source, fact.name,
                fact.is_digest ? "" : arena_printf(&arena, ": %s and %s", fact.text, other_text));
    return ERR_INPUT;
}

static int check_alike(const struct shard_member *first, const struct shard_member *other,
                       const char *what, struct error *err)
{
    SCOPED(arena) arena = {0};
    if (first->split.count != other->split.count)
        return refuse_foreign(
            first, other,
            (struct shard_fact){.name = "--splits",
                                .text = arena_printf(&arena, "%u", first->split.count)},
            arena_printf(&arena, "%u", other->split.count), what, err);
    for (size_t i = 0; i < first->fact_count; i++)
        if (!text_equal(first->facts[i].text, other->facts[i].text))
            return refuse_foreign(first, other, first->facts[i], other->facts[i].text, what, err);
    if (digest_equal(first->split.shared, other->split.shared))
        return 0;
    return refuse_foreign(
        first, other,
        (struct shard_fact){.name = "arguments or file of durations", .is_digest = true}, NULL,
        what, err);
}

/* The first of that group, or NULL. */
static const struct shard_member *find_group(const struct shard_set *set, unsigned group)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].split.group == group)
            return &set->items[i];
    return NULL;
}

static int refuse_missing(const struct shard_set *set, size_t missing, const char *what,
                          struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist groups = {0};
    for (unsigned group = 1; groups.count < missing && groups.count < MOST_NAMED; group++)
        if (!find_group(set, group))
            strlist_pushf(&groups, &arena, "%u", group);
    error_set(err, ERR_INPUT, NULL,
              "a shard that fails leaves no result, so see its log; if it had no test, lower "
              "--splits",
              "%s", what);
    error_cause(err, "shard%s %s%s of %u %s missing", text_plural(missing),
                strlist_join(&groups, &arena, ", "), missing > groups.count ? " and more" : "",
                set->items->split.count, missing == 1 ? "is" : "are");
    return ERR_INPUT;
}

int shard_set_check_complete(const struct shard_set *set, const char *what, struct error *err)
{
    for (size_t i = 1; i < set->count; i++)
        if (check_alike(set->items, &set->items[i], what, err) < 0)
            return ERR_INPUT;
    size_t missing = set->items->split.count;
    for (const struct shard_member *own = set->items; own < set->items + set->count; own++) {
        const struct shard_member *first = find_group(set, own->split.group);
        missing -= first == own;
        if (first == own || set->may_repeat)
            continue;
        error_set(err, ERR_INPUT, NULL, "give each shard once, and check each job's --group", "%s",
                  what);
        error_cause(err, "'%s' and '%s' are both shard %u of %u", first->source, own->source,
                    own->split.group, own->split.count);
        return ERR_INPUT;
    }
    return missing ? refuse_missing(set, missing, what, err) : 0;
}

static int refuse_overlap(const struct shard_member *first, const struct shard_member *other,
                          size_t row, const char *what, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist cells = {0};
    for (size_t column = 0; column < table_columns(other->table); column++)
        if (*table_cell(other->table, row, column))
            strlist_pushf(&cells, &arena, "%s=%s", table_column_name(other->table, column),
                          table_cell(other->table, row, column));
    const char *named = strlist_join(&cells, &arena, " ");
    error_set(err, ERR_INPUT, NULL,
              "every shard must collect the same tests in the same order, and no two tests may "
              "write the same row",
              "%s", what);
    error_cause(err, "shards %u and %u overlap, so some test may be in none: both have %.*s",
                first->split.group, other->split.group, UTF8_CUT(named, 700));
    return ERR_INPUT;
}

int shard_set_check_apart(const struct shard_set *set, const char *what, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(key_set) seen = {0};
    const struct shard_member **owners = NULL;
    size_t owned = 0;
    int rc = 0;
    for (const struct shard_member *own = set->items; rc == 0 && own < set->items + set->count;
         own++) {
        if (!own->table)
            continue;
        struct digest *keys = keys_of_rows(own->table);
        for (size_t row = 0; rc == 0 && row < table_rows(own->table); row++) {
            const uint32_t number = key_set_add(&seen, keys[row]);
            if (number >= owned)
                *ARENA_PUSH(&arena, owners, owned) = own;
            else if (owners[number]->split.group != own->split.group)
                rc = refuse_overlap(owners[number], own, row, what, err);
        }
        free(keys);
    }
    return rc;
}
